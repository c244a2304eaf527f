package admission

import (
	"fmt"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// keepTemplate undoes a write's change of the template while the workload is on its
// way back, so that a tool which keeps applying the bad one cannot make it flap. It
// returns a warning for the writer if it did. Rollout may be nil.
func keepTemplate(rollout *rollouts.Rollout, stored, incoming *unstructured.Unstructured, now time.Time) (warning string, err error) {
	template, written := hold.TemplateOf(stored).Digest(), hold.TemplateOf(incoming).Digest()
	if !isKept(rollout, template, now) || isGlassBrokenFor(rollout, stored, template, written) {
		if written != template || hold.SetAside(stored) == nil {
			// This template is later than any that was set aside, or the write brings an old copy of one.
			kube.SetAnnotation(incoming, rollouts.SetAsideAnnotation, "")
		}
		return "", nil
	}
	if changed, err := hold.KeepTemplate(stored, incoming); !changed || err != nil {
		return "", err
	}
	return fmt.Sprintf("%s is going back from a release, and keeps its pod template until it is back or until %s; template %s is then applied, and held",
		kube.Describe(stored), rollout.Spec.Grant.KeepUntil.UTC().Format(time.RFC3339), written), nil
}

// isGlassBrokenFor reports whether the operator may mean the written template. Where the workload's own
// controller names revisions, one that has yet to be stored has no name, and any may be meant.
func isGlassBrokenFor(rollout *rollouts.Rollout, stored *unstructured.Unstructured, template, written string) bool {
	switch rollout.Annotations[rollouts.BreakGlassAnnotation] {
	case "":
		return false
	case written:
		return true
	}
	adapter, err := catalog.AdapterFor(stored, rollout.Spec.Style())
	return err == nil && adapter.Summarize(stored).Revision != template
}

func isKept(rollout *rollouts.Rollout, template string, now time.Time) bool {
	if rollout == nil {
		return false
	}
	grant := rollout.Spec.Grant
	return grant != nil && grant.Mode == rollouts.GrantRestore && grant.Revision == template && grant.KeepUntil != nil && now.Before(grant.KeepUntil.Time)
}
