package deployment

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
)

// Reader reads the objects around a Deployment. The agent watches them, and the simulation has them in memory.
type Reader interface {
	// ReplicaSets returns those that the owner's selector selects, in a slice that the caller may change.
	ReplicaSets(ctx context.Context, owner *adapter.Object) ([]*ReplicaSet, error)
	// Pods returns those that the owner's selector selects, oldest first.
	Pods(ctx context.Context, owner *adapter.Object) ([]workload.Pod, error)
	// Canaries returns the objects of the owner's kind that a label selector selects.
	Canaries(ctx context.Context, owner *adapter.Object, selector string) ([]*unstructured.Unstructured, error)
}

// Inspector is implemented by every adapter of this package.
type Inspector interface {
	// InspectWith is adapter.Adapter's Inspect, through a Reader.
	InspectWith(ctx context.Context, reader Reader, object *adapter.Object) (adapter.Driver, error)
}

// ReplicaSet is what DigestReplicaSet keeps of one.
type ReplicaSet = replicaSet

// watches is the agent's Reader.
type watches struct{}

func (watches) ReplicaSets(ctx context.Context, owner *adapter.Object) ([]*ReplicaSet, error) {
	query, err := owner.Children(replicaSetKind)
	if err != nil {
		return nil, err
	}
	return watch.List(ctx, owner.Access.Pass, query, DigestReplicaSet)
}

func (watches) Pods(ctx context.Context, owner *adapter.Object) ([]workload.Pod, error) {
	return owner.Pods(ctx)
}

func (watches) Canaries(ctx context.Context, owner *adapter.Object, selector string) ([]*unstructured.Unstructured, error) {
	query := watch.Query{Kind: owner.GroupVersionKind(), Namespace: owner.GetNamespace(), Labels: selector}
	return watch.List(ctx, owner.Access.Pass, query, watch.Whole)
}
