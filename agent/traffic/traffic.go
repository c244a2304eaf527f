// Package traffic is what the engine knows of any router. A router only reads and
// plans: it derives its objects from the live ones, and returns the writes that
// would give a split. So a pass can tell whether a split is in effect, and try
// every step, before it changes anything.
package traffic

import (
	"cmp"
	"context"
	"errors"
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// Router sends a share of one Service's requests to its canary.
type Router interface {
	// Plan returns what a split still takes, and no writes once it is set. An
	// error names the object or script, and why the split cannot be had.
	//
	// A nil split gives the objects back as their owners last wrote them. That
	// only removes or restores, needs no script, and takes a missing object or
	// kind as done.
	Plan(ctx context.Context, split *rollouts.TrafficSplit) (Change, error)
}

// PlanAll joins the plans of some routers. The change has those that could be made, also if there is an error.
func PlanAll[R Router](ctx context.Context, routers []R, split *rollouts.TrafficSplit) (Change, error) {
	var all Change
	var errs []error
	for _, router := range routers {
		change, err := router.Plan(ctx, split)
		all.Add(change)
		errs = append(errs, err)
	}
	return all, errors.Join(errs...)
}

// Change is the way from the live objects to the wanted ones.
type Change struct {
	Writes []Write
	// Pending completes "waiting for ...", while what is written is not yet in effect.
	Pending string
	// RetryAfter is when to plan again, if Pending waits for a time and not for an object.
	RetryAfter time.Duration
}

// ChangeTo returns the change from a live object to a wanted one, which is none if they are equal.
func ChangeTo(live, wanted *unstructured.Unstructured, disowns bool) Change {
	if equality.Semantic.DeepEqual(live, wanted) {
		return Change{}
	}
	return Change{Writes: []Write{{Before: live, After: wanted, Disowns: disowns}}}
}

// Add joins another router's change to this one.
func (c *Change) Add(other Change) {
	c.Writes, c.Pending = append(c.Writes, other.Writes...), cmp.Or(c.Pending, other.Pending)
	c.RetryAfter = timing.Sooner(c.RetryAfter, other.RetryAfter)
}

// Write patches an object. It creates it if Before is nil, and deletes it if After is.
type Write struct {
	Before, After *unstructured.Unstructured
	// Disowns is true if the object is another's. The agent then keeps none of its fields, or its owner's next apply would conflict.
	Disowns bool
}

// Subject names the object that is written.
func (w Write) Subject() string {
	return kube.Describe(cmp.Or(w.Before, w.After))
}

// Scope is where a router works, for one pass.
type Scope struct {
	Access    kube.Access
	Namespace string
	// Owner owns the objects that a router creates.
	Owner metav1.OwnerReference
	// StableService and CanaryService are equal if pods are told apart by their labels.
	StableService, CanaryService string
	// Splits are all that the owner may have set. A router that has lost its record knows its edits by them.
	Splits []*rollouts.TrafficSplit
}

// Get returns an object of the scope's namespace, or nil if there is none. It stays
// watched for as long as each pass reads it, and must not be changed.
func (s Scope) Get(ctx context.Context, kind schema.GroupVersionKind, name string) (*unstructured.Unstructured, error) {
	query := watch.Query{Kind: kind, Namespace: s.Namespace, Name: name}
	object, _, err := watch.Get(ctx, s.Access.Pass, query, watch.Whole, types.NamespacedName{Namespace: s.Namespace, Name: name})
	return object, err
}

// Apply makes writes, in order. Each conflicts if its object has changed since it was read.
// One that fails ends only those to the same object, so that no route keeps another from being restored.
func Apply(ctx context.Context, access kube.Access, writes []Write) error {
	var errs []error
	failed := map[string]bool{}
	for _, write := range writes {
		subject := write.Subject()
		if failed[subject] {
			continue
		}
		if err := write.apply(ctx, access); err != nil {
			errs, failed[subject] = append(errs, err), true
		}
	}
	return errors.Join(errs...)
}

func (w Write) apply(ctx context.Context, access kube.Access) error {
	switch {
	case w.Before == nil:
		return access.Create(ctx, w.After)
	case w.After == nil:
		return access.Delete(ctx, w.Before.DeepCopy(), w.Before.GetUID())
	}
	if err := access.Patch(ctx, w.Before, w.After); err != nil || !w.Disowns {
		return err
	}
	// The webhook has done so within the write, unless it could not be reached.
	return access.Disown(ctx, w.After)
}
