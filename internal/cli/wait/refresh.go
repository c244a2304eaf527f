package wait

import (
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
)

// Fleet judges a FleetRollout. A result that is there at the first look may be older than a change that the hub
// has yet to hear of. It then calls refresh, which must set the annotation, and begins anew once the hub has removed that.
func (w *Tracker) Fleet(rollout *fleet.FleetRollout, plans func() ([]fleet.Plan, error), refresh func() error) (*Result, error) {
	if w.isRefreshing && rollout.Annotations[observe.RefreshAnnotation] != "" {
		return nil, nil
	}
	before := *w
	end, err := w.judgeFleet(rollout, plans)
	if end == nil || w.hasLooked {
		w.hasLooked, w.isRefreshing = w.hasLooked || rollout.Status.ObservedGeneration == rollout.Generation, false
		return end, err
	}
	*w = before
	switch err := refresh(); {
	case err == nil:
		w.hasLooked, w.isRefreshing = true, true
	case apierrors.IsForbidden(err) && rollout.Spec.Release != nil && w.Release != "":
		// The hub has seen the release of that name. With no name, the wait may be meant for a change that is on its way.
		return end, nil
	case apierrors.IsForbidden(err), apierrors.IsInvalid(err):
		return nil, fmt.Errorf("%s, but that was so before this wait began, and to ask whether another change is on its way you need patch on the FleetRollout; for a spec.release, --release is enough: %w", end, err)
	}
	// Any other error may pass, and the next look tries again.
	return nil, nil
}
