package link

import (
	"context"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// rollbackDigests is all that RollbackTemplates keeps of a ReleaseState.
type rollbackDigests struct {
	assignment string
	digests    []string
}

func parseRollbackDigests(object *unstructured.Unstructured) (rollbackDigests, error) {
	spec, err := kube.Decode[state.Spec](object, "spec")
	found := rollbackDigests{assignment: spec.Assignment}
	for _, target := range spec.Targets {
		// An undo moves each baseline up by one, and status would then call the objects of the last one missing.
		digests := append(follow.RollbackTemplates(target), target.Baseline(2).Template)
		found.digests = append(found.digests, without(digests, []string{""})...)
	}
	return found, err
}

// RollbackTemplates returns a reader for each template that the fleet may take a Rollout back to, by its digest.
// A reader gives nil for one that someone has deleted. The pass is woken when there are others.
func RollbackTemplates(ctx context.Context, access kube.Access, rollout types.NamespacedName) (map[string]func() (workload.Template, error), error) {
	found, _, err := watch.Get(ctx, access.Pass, watch.Query{Kind: state.Kind}, parseRollbackDigests, rollout)
	if err != nil && !meta.IsNoMatchError(err) {
		return nil, err
	}
	saved := &store{client: access.Client, name: rollout, inHand: map[string]workload.Template{}}
	readers := map[string]func() (workload.Template, error){}
	for _, digest := range found.digests {
		readers[digest] = func() (workload.Template, error) {
			template, err := saved.readTemplate(ctx, found.assignment, digest)
			return template, client.IgnoreNotFound(err)
		}
	}
	return readers, nil
}
