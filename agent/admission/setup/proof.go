package setup

import (
	"context"
	"errors"
	"sync"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/wait"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/manager"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=rollouts.kruise.io,resources=rollouts,verbs=create

// settleTimeout is how long controllers wait for the webhooks. Past it, they run and report what is wrong.
const settleTimeout = 10 * time.Second

// proof shows by dry runs that the API server has taken the leader's registration in.
type proof struct {
	server *Server
	client client.Client
}

// Start returns once the webhooks are in force.
func (p proof) Start(ctx context.Context) error {
	settle := sync.OnceFunc(func() { close(p.server.settled) })
	defer settle()
	defer time.AfterFunc(settleTimeout, settle).Stop()
	select {
	case <-p.server.registered:
	case <-ctx.Done():
		return nil
	}

	backoff := wait.Backoff{Duration: 50 * time.Millisecond, Factor: 1.5, Steps: 100, Cap: 10 * time.Second}
	err := backoff.DelayFunc().Until(ctx, true, true, func(ctx context.Context) (bool, error) {
		if p.server.besideKruise.Load() {
			// Its webhooks would answer the probes, and the agent has nothing to hold yet.
			return true, nil
		}
		err := errors.Join(p.probeValidation(ctx), p.probeConversion(ctx))
		if err != nil {
			ctrl.LoggerFrom(ctx).Info("Waiting for the API server to call the webhook", "host", p.server.endpoint.Load().serverName(), "answer", err)
		}
		return err == nil, nil
	})
	p.server.inForce.Store(err == nil)
	return nil
}

// probeValidation relies on this: only the webhook refuses an empty strategy as invalid.
func (p proof) probeValidation(ctx context.Context) error {
	probe := &rollouts.Rollout{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, Name: hold.ProbeManager}}
	switch err := p.client.Create(ctx, probe, client.DryRunAll); {
	case apierrors.IsInvalid(err):
		return nil
	case err == nil:
		return errors.New("an invalid Rollout was admitted")
	default:
		return err
	}
}

// probeConversion relies on this: a dry run is converted to the stored version and
// back, and only the webhook adds the style annotation.
func (p proof) probeConversion(ctx context.Context) error {
	probe := &v1alpha1.Rollout{
		ObjectMeta: metav1.ObjectMeta{
			Namespace:   metav1.NamespaceDefault,
			Name:        hold.ProbeManager,
			Annotations: map[string]string{v1alpha1.RollingTypeAnnotation: v1alpha1.StylePartition},
		},
		Spec: v1alpha1.RolloutSpec{
			ObjectRef: v1alpha1.ObjectRef{WorkloadRef: rollouts.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: hold.ProbeManager}},
			Strategy:  v1alpha1.Strategy{Canary: &v1alpha1.CanaryStrategy{Steps: []v1alpha1.Step{{Replicas: new(intstr.FromInt32(1))}}}},
		},
	}
	if err := p.client.Create(ctx, probe, client.DryRunAll); err != nil {
		return err
	}
	if probe.Annotations[v1alpha1.RollingStyleAnnotation] == "" {
		return errors.New("a v1alpha1 Rollout was not converted")
	}
	return nil
}

// AfterRegistration returns a manager whose controllers start once the API server
// trusts this run's certificate. To track who owns which field, the API server
// converts in every write to a Rollout that was once written in v1alpha1, and
// forgets the owners if it cannot.
func (s *Server) AfterRegistration(inner ctrl.Manager) ctrl.Manager {
	return delayedManager{Manager: inner, start: s.settled}
}

type delayedManager struct {
	ctrl.Manager
	start <-chan struct{}
}

func (m delayedManager) Add(runnable manager.Runnable) error {
	return m.Manager.Add(manager.RunnableFunc(func(ctx context.Context) error {
		select {
		case <-m.start:
			return runnable.Start(ctx)
		case <-ctx.Done():
			return nil
		}
	}))
}
