package webhook

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"time"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/util/workqueue"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/webhook/certificate"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// +kubebuilder:rbac:groups=admissionregistration.k8s.io,resources=mutatingwebhookconfigurations;validatingwebhookconfigurations,resourceNames=fleetroll-agent,verbs=list;watch;create;patch
// +kubebuilder:rbac:groups=apiextensions.k8s.io,resources=customresourcedefinitions,resourceNames=rollouts.rollouts.kruise.io,verbs=list;watch;patch
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=fleetroll-agent,verbs=get

const (
	// ownerRole is installed and uninstalled with the agent, and has no namespace, as the owner of a configuration must not.
	ownerRole = "fleetroll-agent"
	// renewalInterval is how often the certificates' age is looked at. A change of their Secret is seen at once.
	renewalInterval = 24 * time.Hour
)

var (
	mutatingQuery   = watch.Query{Kind: admissionregistrationv1.SchemeGroupVersion.WithKind("MutatingWebhookConfiguration"), Name: configurationName}
	validatingQuery = watch.Query{Kind: admissionregistrationv1.SchemeGroupVersion.WithKind("ValidatingWebhookConfiguration"), Name: configurationName}
	crdQuery        = watch.Query{Kind: apiextensionsv1.SchemeGroupVersion.WithKind("CustomResourceDefinition"), Name: "rollouts.rollouts.kruise.io"}

	// everything is the one request of this package's controllers.
	everything = ctrl.Request{NamespacedName: client.ObjectKey{Name: configurationName}}
)

// registration tells the API server of the webhooks, and keeps what it was told right.
//
// Only the leader repairs, or two versions would fight during an upgrade. Behind
// a Service, every replica also registers each bundle before it serves from it.
type registration struct {
	server  *Server
	client  client.Client
	watcher *watch.Watcher
	// leads is false until this replica is elected, and always true without an election.
	leads func() bool
	// told is the bundle that this replica last registered.
	told     []byte
	announce func()
}

func (s *Server) keepRegistered(ctx context.Context, manager ctrl.Manager, direct client.Client, pool *watch.Pool, leads func() bool) error {
	r := &registration{
		server:   s,
		client:   client.WithFieldOwner(direct, kube.EngineManager),
		watcher:  pool.NewWatcher(),
		leads:    leads,
		announce: sync.OnceFunc(func() { close(s.registered) }),
	}
	options := reconciling.Options(1)
	options.NeedLeaderElection = new(false)
	err := ctrl.NewControllerManagedBy(manager).
		Named("registration").
		WatchesRawSource(r.watcher).
		WatchesRawSource(source.Func(func(ctx context.Context, queue workqueue.TypedRateLimitingInterface[ctrl.Request]) error {
			queue.Add(everything)
			go func() {
				select {
				case <-manager.Elected():
					queue.Add(everything)
				case <-ctx.Done():
				}
			}()
			return nil
		})).
		WithOptions(options).
		Complete(r)
	if err != nil {
		return err
	}
	return r.prepare(ctx)
}

// prepare runs before the caches start, which could not list Rollouts that are
// stored in v1alpha1 without the conversion. No leader is elected before then.
func (r *registration) prepare(ctx context.Context) error {
	if r.server.endpoint.Load().isService() {
		return r.renew(ctx, func(e endpoint) error { return r.register(ctx, e, true) })
	}
	crds := &unstructured.UnstructuredList{}
	crds.SetGroupVersionKind(crdQuery.Kind)
	if err := r.client.List(ctx, crds, client.MatchingFields{"metadata.name": crdQuery.Name}); err != nil {
		return fmt.Errorf("reading the Rollout CRD: %w", err)
	}
	for i := range crds.Items {
		if !r.leads() && kube.Field(&crds.Items[i], "spec.conversion.webhook.clientConfig.url") != nil {
			// It may be that of the copy that leads.
			return nil
		}
	}
	return r.registerConversion(ctx, *r.server.endpoint.Load())
}

// Reconcile follows the Secret, and undoes what others have done to the registration.
func (r *registration) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	pass := r.watcher.Begin(request)
	defer pass.End()
	// The configurations are read for their events, by which a standby also learns of a rotation.
	for _, query := range []watch.Query{mutatingQuery, validatingQuery} {
		if _, err := watch.List(ctx, pass, query, editionOf); err != nil {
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
	if was := r.server.besideKruise.Swap(kruise != ""); kruise != "" && !was {
		ctrl.LoggerFrom(ctx).Info("Leaving all Rollouts alone", "reason", kruise)
	}

	leads, isService := r.leads(), r.server.endpoint.Load().isService()
	// A Secret that cannot be watched must not keep the webhooks from being registered.
	unwatched := r.watchSecret(ctx, pass)
	err = r.renew(ctx, func(e endpoint) error {
		isNew := !bytes.Equal(e.caBundle, r.told)
		if !leads && (!isService || !isNew) {
			return nil
		}
		isRight := len(conversions) == 1 && equality.Semantic.DeepEqual(conversions[0], e.conversion())
		// A Kruise that runs takes the conversion back, and each change breaks every watch on Rollouts.
		return r.register(ctx, e, !isRight && (isNew || kruise == ""))
	})
	if err != nil {
		return ctrl.Result{}, err
	}
	if leads {
		r.announce()
	}
	if !isService || unwatched != nil {
		return ctrl.Result{}, unwatched
	}
	return ctrl.Result{RequeueAfter: renewalInterval}, nil
}

// watchSecret has a change of the certificates wake the registration.
func (r *registration) watchSecret(ctx context.Context, pass *watch.Pass) error {
	e := r.server.endpoint.Load()
	if !e.isService() {
		return nil
	}
	_, err := watch.Exists(ctx, pass, corev1.SchemeGroupVersion.WithKind("Secret"), types.NamespacedName{Namespace: e.namespace, Name: certificate.SecretName})
	return err
}

// renew has the latest endpoint registered, and then serves its certificate.
func (r *registration) renew(ctx context.Context, register func(endpoint) error) error {
	e := *r.server.endpoint.Load()
	if !e.isService() {
		return register(e)
	}
	role := &rbacv1.ClusterRole{}
	if err := r.client.Get(ctx, client.ObjectKey{Name: ownerRole}, role); err != nil {
		return fmt.Errorf("finding the owner of the webhook configurations: %w", err)
	}
	e.owner = metaapply.OwnerReference().WithAPIVersion(rbacv1.SchemeGroupVersion.String()).WithKind("ClusterRole").WithName(role.Name).WithUID(role.UID)
	ring, err := certificate.Store{Client: r.client, Namespace: e.namespace, Host: e.serverName()}.Sync(ctx, e.owner, time.Now())
	if err != nil {
		return err
	}
	serving, err := ring.Serving()
	if err != nil {
		return err
	}
	e.caBundle = ring.Bundle()
	r.server.endpoint.Store(&e)
	if err := register(e); err != nil {
		return err
	}
	r.server.certificate.Store(&serving)
	return nil
}

func (r *registration) register(ctx context.Context, e endpoint, conversionToo bool) error {
	if conversionToo {
		if err := r.registerConversion(ctx, e); err != nil {
			return err
		}
	}
	if err := r.client.Apply(ctx, e.mutating(), client.ForceOwnership); err != nil {
		return fmt.Errorf("registering the mutating webhook: %w", err)
	}
	if err := r.client.Apply(ctx, e.validating(), client.ForceOwnership); err != nil {
		return fmt.Errorf("registering the validating webhook: %w", err)
	}
	r.told = e.caBundle
	return nil
}

// registerConversion replaces the CRD's conversion whole. An apply would leave
// the Service of an earlier controller beside the URL, which is invalid.
func (r *registration) registerConversion(ctx context.Context, e endpoint) error {
	patch, err := json.Marshal([]map[string]any{{"op": "add", "path": "/spec/conversion", "value": e.conversion()}})
	if err != nil {
		return err
	}
	if err := r.client.Patch(ctx, kube.Stub(crdQuery.Kind, "", crdQuery.Name), client.RawPatch(types.JSONPatchType, patch)); err != nil {
		return fmt.Errorf("registering the conversion webhook: %w", err)
	}
	return nil
}

// edition tells one form of a configuration from another.
type edition struct {
	uid        types.UID
	generation int64
	// caBundle is that of the webhook on built-in kinds.
	caBundle string
}

func editionOf(object *unstructured.Unstructured) (edition, error) {
	found := edition{uid: object.GetUID(), generation: object.GetGeneration()}
	configuration := &admissionregistrationv1.MutatingWebhookConfiguration{}
	err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, configuration)
	for _, webhook := range configuration.Webhooks {
		if webhook.Name == "hold"+webhookDomain {
			found.caBundle = string(webhook.ClientConfig.CABundle)
		}
	}
	return found, err
}

func conversionOf(crd *unstructured.Unstructured) (*apiextensionsv1.CustomResourceConversion, error) {
	conversion := &apiextensionsv1.CustomResourceConversion{}
	raw, _ := kube.Field(crd, "spec.conversion").(map[string]any)
	return conversion, runtime.DefaultUnstructuredConverter.FromUnstructured(raw, conversion)
}
