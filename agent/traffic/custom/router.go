// Package custom routes by rewriting any network object in place: Istio's by
// built-in rules, and others by a user's script.
//
// Every split is worked out from the object as its owner wrote it. That form is
// found anew in each pass, from the live object and from two annotations that
// say what the agent last found and what it made of it.
package custom

import (
	"context"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/custom/istio"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=networking.istio.io,resources=virtualservices;destinationrules,verbs=get;list;watch;patch

// rewriter knows one kind of object.
type rewriter interface {
	// rewrite returns the owner's content with the splits of next in it.
	rewrite(ctx context.Context, owners content, next *rewriteState) (content, error)
	// revert returns the live content without the agent's changes. It runs no script.
	revert(live content, last history) content
}

type router struct {
	scope traffic.Scope
	ref   rollouts.ObjectRef
}

// New returns the router for a network object.
func New(scope traffic.Scope, ref rollouts.ObjectRef) traffic.Router {
	return router{scope: scope, ref: ref}
}

// Plan implements traffic.Router.
func (r router) Plan(ctx context.Context, split *rollouts.TrafficSplit) (traffic.Change, error) {
	live, err := r.scope.Get(ctx, r.ref.GroupVersionKind(), r.ref.Name)
	var change traffic.Change
	switch {
	case split == nil && live == nil && (err == nil || meta.IsNoMatchError(err) || apierrors.IsNotFound(err)):
		return change, nil
	case err == nil && live == nil:
		return change, fmt.Errorf("there is no %s %s", r.ref.Kind, r.ref.Name)
	case err == nil:
		change, err = r.plan(ctx, live, split)
	}
	switch {
	case apierrors.IsForbidden(err):
		return change, fmt.Errorf("%s %s: the agent needs a role that lets it get, list, watch and patch %s: %w",
			r.ref.Kind, r.ref.Name, r.ref.GroupVersionKind().GroupKind(), err)
	case err != nil:
		return change, fmt.Errorf("%s %s: %w", r.ref.Kind, r.ref.Name, err)
	}
	return change, nil
}

func (r router) plan(ctx context.Context, live *unstructured.Unstructured, split *rollouts.TrafficSplit) (traffic.Change, error) {
	last, err := historyOf(live)
	if err != nil {
		return traffic.Change{}, err
	}
	own := share{Owner: r.scope.Owner.Kind + " " + r.scope.Owner.Name, CanaryService: r.scope.CanaryService, Split: split}
	holder, held := last.Shares[r.scope.StableService]
	switch {
	case split == nil && len(last.Shares) > 0 && holder.Owner != own.Owner:
		return traffic.Change{}, nil
	case held && holder.Owner != own.Owner:
		return traffic.Change{}, fmt.Errorf("%s already splits the traffic of Service %s in it", holder.Owner, r.scope.StableService)
	}
	next := last.with(r.scope.StableService, own)
	kind := r.rewriter(live, last, split)
	owners := kind.revert(contentOf(live), last)

	if len(next.Shares) > 0 {
		after, err := rewritten(ctx, kind, live, owners, next)
		if err == nil {
			return traffic.ChangeTo(live, after, false), nil
		}
		// Another Service's split must not block the restoring. Its own pass reports the error.
		if split != nil {
			return traffic.Change{}, err
		}
	}
	return traffic.ChangeTo(live, owners.in(live), true), nil
}

// rewriter prefers what is built in, because clusters hold outdated scripts for Istio.
func (r router) rewriter(live *unstructured.Unstructured, last history, split *rollouts.TrafficSplit) rewriter {
	switch r.ref.GroupVersionKind().GroupKind() {
	case istio.VirtualServiceKind:
		return virtualService{scope: r.scope, split: split}
	case istio.DestinationRuleKind:
		return destinationRule{}
	default:
		return scripted{access: r.scope.Access, live: live, last: last}
	}
}

func rewritten(ctx context.Context, kind rewriter, live *unstructured.Unstructured, owners content, next rewriteState) (*unstructured.Unstructured, error) {
	written, err := kind.rewrite(ctx, owners, &next)
	if err != nil {
		return nil, err
	}
	after := written.in(live)
	return after, history{rewriteState: next, original: &owners, written: written}.writeTo(after)
}
