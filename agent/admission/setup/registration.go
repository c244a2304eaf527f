package setup

import (
	"bytes"
	"context"
	"fmt"
	"sync"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=mutatingwebhookconfigurations;validatingwebhookconfigurations,resourceNames=fleetroll-agent,verbs=list;watch;create;patch

var (
	mutatingQuery   = watch.Query{Kind: admissionregistrationv1.SchemeGroupVersion.WithKind("MutatingWebhookConfiguration"), Name: hold.WebhookName}
	validatingQuery = watch.Query{Kind: admissionregistrationv1.SchemeGroupVersion.WithKind("ValidatingWebhookConfiguration"), Name: hold.WebhookName}

	// everything is the one request of this package's controllers.
	everything = ctrl.Request{NamespacedName: client.ObjectKey{Name: hold.WebhookName}}
)

// registration tells the API server of the webhooks, and keeps what it was told right.
//
// Only the leader repairs, or two versions would fight during an upgrade. Behind
// a Service, every replica also registers each bundle before it serves from it.
type registration struct {
	server  *Server
	client  client.Client
	watcher *watch.Watcher
	// bundle is the one that this replica last registered.
	bundle   []byte
	announce func()
}

func (s *Server) keepRegistered(ctx context.Context, manager ctrl.Manager, direct client.Client, pool *watch.Pool) error {
	r := &registration{
		server:   s,
		client:   client.WithFieldOwner(direct, kube.EngineManager),
		watcher:  pool.NewWatcher(),
		announce: sync.OnceFunc(func() { close(s.registered) }),
	}
	options := reconciling.Options(1)
	options.NeedLeaderElection = new(false)
	err := ctrl.NewControllerManagedBy(manager).Named("registration").
		WatchesRawSource(r.watcher).WatchesRawSource(atStartAndElection(manager)).WithOptions(options).Complete(r)
	if err != nil {
		return err
	}
	// The caches could not list Rollouts that are stored in v1alpha1 without the conversion, and no leader is elected before they have.
	if s.endpoint.Load().isService() {
		return s.renew(ctx, r.client, func(e endpoint) error { return r.register(ctx, e, true) })
	}
	return s.claimConversion(ctx, r.client)
}

func atStartAndElection(manager ctrl.Manager) source.Source {
	return source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
		queue.Add(everything)
		go func() {
			select {
			case <-manager.Elected():
				queue.Add(everything)
			case <-ctx.Done():
			}
		}()
		return nil
	})
}

// Reconcile follows the Secret, and undoes what others have done to the registration.
func (r *registration) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pass := r.watcher.Begin(request)
	defer pass.End()
	// The configurations are read for their events, by which a standby also learns of a rotation.
	for _, query := range []watch.Query{mutatingQuery, validatingQuery} {
		if _, err := watch.List(ctx, pass, query, versionOf); err != nil {
			return ctrl.Result{}, err
		}
	}
	conversions, err := watch.List(ctx, pass, crdQuery, conversionOf)
	if err != nil {
		return ctrl.Result{}, err
	}
	kruise, err := takeover.Registered(ctx, pass)
	if err != nil {
		return ctrl.Result{}, err
	}
	if kruise != "" && !r.server.besideKruise.Load() {
		ctrl.LoggerFrom(ctx).Info("Leaving all Rollouts alone", "cause", kruise)
	}
	r.server.besideKruise.Store(kruise != "")

	leads := r.server.leads()
	// A Secret that cannot be watched must not keep the webhooks from being registered.
	result, unwatched := r.server.watchSecret(ctx, pass)
	err = r.server.renew(ctx, r.client, func(e endpoint) error {
		isNew := !bytes.Equal(e.caBundle, r.bundle)
		if !leads && (!e.isService() || !isNew) {
			return nil
		}
		isRight := len(conversions) == 1 && equality.Semantic.DeepEqual(&conversions[0], e.conversion())
		// A Kruise that runs takes the conversion back, and each change breaks every watch on Rollouts.
		return r.register(ctx, e, !isRight && (isNew || kruise == ""))
	})
	if err != nil {
		return ctrl.Result{}, err
	}
	if leads {
		r.announce()
	}
	return result, unwatched
}

func (r *registration) register(ctx context.Context, e endpoint, conversionToo bool) error {
	if conversionToo {
		if err := e.registerConversion(ctx, r.client); err != nil {
			return err
		}
	}
	if err := r.client.Apply(ctx, e.mutatingWhileInstalled(e.mutating()), client.ForceOwnership); err != nil {
		return fmt.Errorf("registering the mutating webhook: %w", err)
	}
	if err := r.client.Apply(ctx, e.validatingWhileInstalled(e.validating()), client.ForceOwnership); err != nil {
		return fmt.Errorf("registering the validating webhook: %w", err)
	}
	r.bundle = e.caBundle
	return nil
}

// version tells one form of a configuration from another.
type version struct {
	uid        types.UID
	generation int64
	// caBundle is that of the webhook on built-in kinds.
	caBundle string
}

func versionOf(object *unstructured.Unstructured) (version, error) {
	found := version{uid: object.GetUID(), generation: object.GetGeneration()}
	configuration := &admissionregistrationv1.MutatingWebhookConfiguration{}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, configuration)
	for _, webhook := range configuration.Webhooks {
		if webhook.Name == "hold"+webhookDomain {
			found.caBundle = string(webhook.ClientConfig.CABundle)
		}
	}
	return found, err
}
