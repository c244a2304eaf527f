// Package unhold does by hand what the agent would at the end of a release, for when the agent is down and a fix must ship.
// It runs in the kubectl plugin, with the rights of its user.
package unhold

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/dynamic"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/conflict"
)

// Run hands a workload and its routes back, and says what follows. With revert, or after an abort, the workload first gets its stable template.
// A route that cannot be restored does not keep the workload held, so there may be both a report and an error.
func Run(ctx context.Context, config *rest.Config, c client.Client, namespace string, ref rollouts.ObjectRef, revert bool) (string, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	access, err := accessFor(ctx, config, c)
	if err != nil {
		return "", err
	}
	object, err := open(ctx, access, namespace, ref)
	if err != nil {
		return "", err
	}
	claimants, err := hold.Claimants(ctx, c, namespace, ref)
	if err != nil && !meta.IsNoMatchError(err) {
		return "", err
	}
	var networkErr error
	if len(claimants) > 0 {
		rollout := &claimants[0]
		if hold.Probe(ctx, c, object.Unstructured) == nil {
			return "", fmt.Errorf("nothing was done, as the agent is running: abort Rollout %s, or set its spec.disabled", rollout.Name)
		}
		revert = revert || isAborted(rollout, object.State())
		networkErr = restoreNetwork(ctx, access, rollout)
	}

	var outcome string
	err = conflict.Retry(func() (err error) {
		outcome, err = handBack(ctx, access, namespace, ref, revert)
		return err
	})
	if err != nil {
		return "", errors.Join(networkErr, err)
	}
	return outcome + " Until the agent is back, a change of its template reaches all pods with no steps.", networkErr
}

// accessFor writes as the agent does, so that the webhook is not called.
func accessFor(ctx context.Context, config *rest.Config, c client.Client) (kube.Access, error) {
	objects, err := dynamic.NewForConfig(config)
	if err != nil {
		return kube.Access{}, err
	}
	watcher := watch.NewPool(objects, c.RESTMapper()).NewWatcher()
	// Nothing reads the queue: a single pass does it all.
	err = watcher.Start(ctx, workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]()))
	return kube.Access{Pass: watcher.Begin(reconcile.Request{}), Client: client.WithFieldOwner(c, kube.EngineManager)}, err
}

// open reads the workload by its name, which needs no right beyond its namespace.
func open(ctx context.Context, access kube.Access, namespace string, ref rollouts.ObjectRef) (*adapter.Object, error) {
	object := kube.Stub(catalog.ToWrite(access.Client.RESTMapper(), ref.GroupVersionKind()), namespace, ref.Name)
	if err := access.Client.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return nil, err
	}
	if hold.Of(object) == nil && kube.Annotation(object, rollouts.HoldAnnotation) != "" {
		return nil, fmt.Errorf("the annotation %s of %s is damaged: restore the fields that it overrode, and remove it", rollouts.HoldAnnotation, ref)
	}
	// The adapters expect a workload as the cache has it.
	object.SetManagedFields(nil)
	object, err := hold.Expand(ctx, access.Client, object)
	if err != nil {
		return nil, err
	}
	kind, err := catalog.AdapterFor(object, rollouts.StylePartition)
	return &adapter.Object{Unstructured: object, Access: access, Adapter: kind}, err
}

// isAborted also counts an abort that the agent has not lived to take.
func isAborted(rollout *rollouts.Rollout, w workload.State) bool {
	release, grant := rollout.Status.Release(), rollout.Spec.Grant
	if grant != nil && grant.Mode == rollouts.GrantAbort && grant.Revision == w.Template {
		return true
	}
	hasAborted := release.Failure != nil && release.Failure.Aborted && release.Revision == w.Revision
	return hasAborted || rollout.Annotations[rollouts.AbortAnnotation] == w.Revision
}

func handBack(ctx context.Context, access kube.Access, namespace string, ref rollouts.ObjectRef, revert bool) (string, error) {
	object, err := open(ctx, access, namespace, ref)
	if err != nil {
		return "", err
	}
	err = object.Edit(ctx, func(changed *unstructured.Unstructured) {
		kube.SetAnnotation(changed, rollouts.UnheldAnnotation, "true")
	})
	record := hold.Of(object.Unstructured)
	if err != nil || record == nil {
		return ref.String() + " is not held.", err
	}
	driver, err := object.Adapter.Inspect(ctx, object)
	if err != nil {
		return "", err
	}
	outcome := ref.String() + " is handed back, and rolls on to its latest template."
	if isReverted := driver.Progress().Reverted; isReverted || revert && record.From != "" {
		outcome = ref.String() + " is handed back with its stable template. Revert or fix its manifest before that is applied again."
		if !isReverted {
			if err := object.Defer(ctx, driver, record.Hold); err != nil {
				return "", err
			}
			if driver, err = object.Adapter.Inspect(ctx, object); err != nil {
				return "", err
			}
		}
	}
	return outcome, driver.HandBack(ctx, workload.Dismissed)
}
