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

// Watches is the agent's Reader.
type Watches struct{}

// ReplicaSets implements Reader.
func (Watches) ReplicaSets(ctx context.Context, owner *adapter.Object) ([]*ReplicaSet, error) {
	query, err := owner.Children(replicaSetKind)
	if err != nil {
		return nil, err
	}
	return watch.List(ctx, owner.Access.Pass, query, DigestReplicaSet)
}

// Pods implements Reader.
func (Watches) Pods(ctx context.Context, owner *adapter.Object) ([]workload.Pod, error) {
	return owner.Pods(ctx)
}

// Canaries implements Reader.
func (Watches) Canaries(ctx context.Context, owner *adapter.Object, selector string) ([]*unstructured.Unstructured, error) {
	query := watch.Query{Kind: owner.GroupVersionKind(), Namespace: owner.GetNamespace(), Labels: selector}
	return watch.List(ctx, owner.Access.Pass, query, watch.Whole)
}
