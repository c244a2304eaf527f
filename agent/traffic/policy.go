package traffic

import (
	"context"
	"fmt"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/agent/watch"
)

// Policy is a kind that tells proxies how to reach a Service, by that Service's name. Without
// a copy for the canary Service, they would reach the new pods in another way, such as without TLS.
type Policy struct {
	Kind schema.GroupVersionKind
	// Retarget returns the spec that says of one Service what an object says of another, or nil if it says nothing of that.
	Retarget func(object *unstructured.Unstructured, from, to string) map[string]any
}

// PlanCopies returns the writes that give a scope's canary Service the stable one's policies, or that
// remove those copies. A canary Service that has a policy of its owner's gets none.
func (p Policy) PlanCopies(ctx context.Context, scope Scope, wanted bool) (Change, error) {
	all, err := watch.List(ctx, scope.Access.Pass, watch.Query{Kind: p.Kind, Namespace: scope.Namespace}, watch.Whole)
	switch {
	case meta.IsNoMatchError(err), apierrors.IsNotFound(err):
		return Change{}, nil
	case err != nil:
		return Change{}, fmt.Errorf("cannot read each %s of Service %s: %w", p.Kind.Kind, scope.StableService, err)
	}
	byName, copies := map[string]*unstructured.Unstructured{}, map[string]*unstructured.Unstructured{}
	for _, object := range all {
		byName[object.GetName()] = object
		if p.Retarget(object, scope.CanaryService, scope.CanaryService) != nil && scope.Owns(object) {
			copies[object.GetName()] = object
		}
	}
	wanted = wanted && !slices.ContainsFunc(all, func(object *unstructured.Unstructured) bool {
		return !scope.Owns(object) && p.Retarget(object, scope.CanaryService, scope.CanaryService) != nil
	})

	var change Change
	for _, original := range all {
		spec := p.Retarget(original, scope.StableService, scope.CanaryService)
		if spec == nil || !wanted {
			continue
		}
		name := copyName(original.GetName(), scope.StableService)
		live := copies[name]
		canary := live.DeepCopy()
		switch {
		case live == nil && byName[name] != nil:
			return Change{}, fmt.Errorf("a %s %s exists, and is not for Service %s: rename it", p.Kind.Kind, name, scope.CanaryService)
		case live == nil:
			canary = scope.NewCanary(original, name)
		}
		CopyMetadata(original, canary)
		canary.Object["spec"] = spec
		change.Add(ChangeTo(live, canary, false))
		delete(copies, name)
	}
	for _, surplus := range copies {
		if surplus.GetDeletionTimestamp() == nil {
			change.Writes = append(change.Writes, Write{Before: surplus})
		}
	}
	// A message names the first, and must not change from pass to pass.
	slices.SortFunc(change.Writes, func(a, b Write) int { return strings.Compare(a.Subject(), b.Subject()) })
	return change, nil
}

// copyName has the Service in it, as one policy may be for several that are in release.
func copyName(policy, service string) string {
	if policy != service {
		policy += "-" + service
	}
	return CanaryName(policy, validation.DNS1123SubdomainMaxLength)
}
