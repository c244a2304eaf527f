package catalog

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Open returns the workload of a Rollout's spec with its adapter, or nil if it does not exist.
func Open(ctx context.Context, access kube.Access, namespace string, spec *rollouts.RolloutSpec) (*adapter.Object, error) {
	ref := spec.WorkloadRef
	kind, err := Lookup(ref.GroupVersionKind().GroupKind())
	if err != nil {
		return nil, err
	}
	ref.APIVersion = ToWrite(access.Client.RESTMapper(), ref.GroupVersionKind()).GroupVersion().String()
	object, err := access.Find(ctx, namespace, ref)
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", ref, explain(err, kind))
	}
	if object == nil {
		return nil, nil
	}
	if object, err = hold.Expand(ctx, access.Client, object); err != nil {
		return nil, err
	}
	chosen, err := AdapterFor(object, spec.Style())
	if err != nil {
		return nil, err
	}
	return &adapter.Object{Unstructured: object, Access: access, Adapter: chosen}, nil
}

// explain adds the way out to the errors that only the cluster's operator can fix.
func explain(err error, kind Kind) error {
	switch {
	case meta.IsNoMatchError(err):
		return fmt.Errorf("waiting for %s to be installed: %w", kind.GroupKind, err)
	case apierrors.IsForbidden(err):
		return fmt.Errorf("the agent needs RBAC to get, list, watch and patch %s: %w", kind.GroupKind, err)
	default:
		return err
	}
}
