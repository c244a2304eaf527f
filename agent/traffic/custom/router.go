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

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/custom/istio"
	"github.com/fleetroll/fleetroll/agent/traffic/script"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=networking.istio.io,resources=virtualservices;destinationrules,verbs=get;list;watch;patch

type router struct {
	scope traffic.Scope
	ref   rollouts.ObjectRef
	// scripts is where the script for a kind that is not built in is found.
	scripts script.Source
	// pace is set for a DestinationRule whose subset a VirtualService names.
	pace *pace
}

func newRouter(scope traffic.Scope, ref rollouts.ObjectRef) router {
	return router{scope: scope, ref: ref, scripts: script.Watched(scope.Access.Pass)}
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
	// What a script has done cannot be told from the owner's without the original.
	if err != nil && !istio.IsBuiltIn(r.ref.GroupVersionKind().GroupKind()) {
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
	own, wait := r.pace.next(own, holder)
	next := last.with(r.scope.StableService, own)
	owners := r.revert(contentOf(live), last, split)

	if len(next.Shares) > 0 {
		after, err := r.rewrite(ctx, live, owners, last, next)
		if err == nil {
			change := traffic.ChangeTo(live, after, true)
			if wait > 0 {
				change.Pending, change.RetryAfter = "the grace period between the subset in "+kube.Describe(live)+" and its route", wait
			}
			return change, nil
		}
		// Another Service's split must not block the restoring. Its own pass reports the error.
		if split != nil {
			return traffic.Change{}, err
		}
	}
	return traffic.ChangeTo(live, owners.in(live), true), nil
}

// revert returns the live content without the agent's changes. It runs no script. Split is the one that is being planned, or nil.
func (r router) revert(live content, last history, split *rollouts.TrafficSplit) content {
	isVirtualService := r.ref.GroupVersionKind().GroupKind() == istio.VirtualServiceKind && live.Spec != nil
	wasEdited := isVirtualService && len(last.Shares) > 0 && !live.equal(last.written)
	if !isVirtualService || last.original != nil && !wasEdited {
		return undoChanges(live, last)
	}
	spec := live.specCopy()
	if last.original == nil {
		r.dropLeftovers(spec, last, split)
	} else {
		r.backends(last.rewriteState).Revert(spec, last.original.specCopy(), last.written.specCopy())
	}
	live.Spec = spec
	return live
}

// dropLeftovers takes out of a VirtualService with no history what can still be known as the agent's.
func (r router) dropLeftovers(spec map[string]any, last history, split *rollouts.TrafficSplit) {
	backend := istio.Backend{Namespace: r.scope.Namespace, Stable: r.scope.StableService, Canary: r.scope.CanaryService}
	splits := []*rollouts.TrafficSplit{split}
	if split == nil {
		splits = r.scope.Splits
	}
	for _, split := range splits {
		backend.DropTwins(spec, split)
	}
	// With no trace of a write, a subset of the canary's name may well be the owner's.
	if backend.Canary != backend.Stable || last.isDamaged {
		backend.DropWeights(spec)
	}
}

// rewrite returns the live object with the owner's content, and the splits of next in that.
// It prefers what is built in, because clusters hold outdated scripts for Istio.
func (r router) rewrite(ctx context.Context, live *unstructured.Unstructured, owners content, last history, next rewriteState) (*unstructured.Unstructured, error) {
	written := owners
	var err error
	switch r.ref.GroupVersionKind().GroupKind() {
	case istio.VirtualServiceKind:
		written.Spec, err = r.splitRules(owners.specCopy(), next)
	case istio.DestinationRuleKind:
		written.Spec = istio.WithCanarySubset(owners.specCopy())
	default:
		written, err = r.rewriteByScript(ctx, live, owners, last, &next)
	}
	if err != nil {
		return nil, err
	}
	after := written.in(live)
	return after, history{rewriteState: next, original: &owners, written: written}.writeTo(after)
}

// splitRules puts the splits into a VirtualService's spec, and returns it.
func (r router) splitRules(spec map[string]any, next rewriteState) (map[string]any, error) {
	for _, backend := range r.backends(next) {
		if err := backend.Split(spec, next.Shares[backend.Stable].Split); err != nil {
			return nil, err
		}
	}
	return spec, nil
}

func (r router) backends(state rewriteState) istio.Backends {
	var backends istio.Backends
	for _, service := range state.services() {
		backends = append(backends, istio.Backend{Namespace: r.scope.Namespace, Stable: service, Canary: state.Shares[service].CanaryService})
	}
	return backends
}
