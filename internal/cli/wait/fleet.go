package wait

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	apierrors "k8s.io/apimachinery/pkg/api/errors"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	hubstatus "github.com/fleetroll/fleetroll/hub/status"
)

// judgeFleet asks for the Plans only if status shows another release or attempt.
func (w *Tracker) judgeFleet(rollout *fleet.FleetRollout, plans func() ([]fleet.Plan, error)) (*Result, error) {
	status := &rollout.Status
	w.Release = cmp.Or(w.Release, rollout.Spec.ExpectedRelease)
	switch isNew := !w.seen && !w.is(status.Release); {
	case w.Release == "" && rollout.Spec.Release == nil:
		// Until another tool's change arrives, the latest release is the one before.
		return nil, fmt.Errorf("FleetRollout %s has no spec.release, so its latest release may not be yours: name one with --release", rollout.Name)
	case status.ObservedGeneration != rollout.Generation:
		return nil, nil
	case isNew && w.Release != "" && fleet.Runs(status.Running, w.Release):
		// A commit that changes no pod, or that reverts a rolled back one, has no attempt of its own.
		return w.End(doneCode(status)), nil
	case status.Phase == fleet.PhasePending && !w.seen && status.Wave == "":
		// While nothing can start, or a change is on its way, status still names the release before.
		return nil, nil
	}
	w.Release = cmp.Or(w.Release, status.Release)
	if w.attempt != "" && w.attempt != status.Attempt {
		if end, err := w.lostItsID(plans); end != nil || err != nil && !apierrors.IsForbidden(err) {
			return end, nil
		}
	}
	judge := w.named
	if w.Release == rollout.Spec.ExpectedRelease {
		judge = w.expected
	}
	end, err := judge(status, plans)
	if w.is(status.Release) {
		w.attempt = status.Attempt
	}
	return end, err
}

// lostItsID returns how the attempt that was seen ended, if other images have since been released
// under its id, as happens with a tag that moves. A retry has the same images, and is followed.
func (w *Tracker) lostItsID(plans func() ([]fleet.Plan, error)) (*Result, error) {
	history, err := plans()
	i := slices.IndexFunc(history, func(plan fleet.Plan) bool { return plan.Spec.Attempt == w.attempt })
	if err != nil || i < 0 {
		return nil, err
	}
	for _, later := range history[i+1:] {
		if w.is(later.Spec.Release.ID) && !maps.Equal(later.Spec.Release.Images, history[i].Spec.Release.Images) {
			return w.End(codes[cmp.Or(history[i].Status.Outcome, fleet.OutcomeSuperseded)]), nil
		}
	}
	return nil, nil
}

// expected takes the hub's word, which is Healthy only once the clusters run the expected
// release. That may need no attempt, and the name may be only some of an attempt's images.
func (w *Tracker) expected(status *fleet.FleetRolloutStatus, plans func() ([]fleet.Plan, error)) (*Result, error) {
	isShown := fleet.Runs(strings.Split(status.Release, fleet.NameSeparator), w.Release)
	if isShown {
		w.seen, w.fullID = true, status.Release
	}
	switch code, ended := codeOf(status); {
	case isShown && ended:
		return w.End(code), nil
	case isShown:
		return nil, nil
	case w.seen:
		return w.named(status, plans)
	case status.Reason == fleet.ReasonArmed:
		return w.End(Done), nil
	case status.Phase == fleet.PhaseHealthy:
		return w.End(code), nil
	default:
		return nil, nil
	}
}

// named judges a release by its id: from status while that shows it, and else from the Plans.
func (w *Tracker) named(status *fleet.FleetRolloutStatus, plans func() ([]fleet.Plan, error)) (*Result, error) {
	isShown := w.is(status.Release)
	if isShown {
		w.seen = true
		if code, ended := codeOf(status); ended {
			return w.End(code), nil
		}
		if status.Phase != fleet.PhasePending {
			return nil, nil
		}
	}
	history, err := plans()
	switch isReplaced := w.seen && !isShown; {
	case err == nil && isReplaced && !slices.ContainsFunc(history, func(plan fleet.Plan) bool { return w.is(plan.Spec.Release.ID) }):
		// Its Plan has expired or was deleted, and no more will be said of it.
		return w.End(Superseded), nil
	case err == nil:
		return w.inHistory(history), nil
	case isReplaced && apierrors.IsForbidden(err):
		return nil, fmt.Errorf("release %s has taken the place of %s, and only the Plans say how that ended: %w", status.Release, w.Release, err)
	default:
		// It may yet begin, and the server may yet answer.
		return nil, nil
	}
}

func (w *Tracker) is(id string) bool {
	return id == cmp.Or(w.fullID, w.Release)
}

// codeOf returns how the release that status names has ended, if it has.
func codeOf(status *fleet.FleetRolloutStatus) (code Code, ended bool) {
	if status.Reason == fleet.ReasonArmed {
		// The fleet is healthy, as it is back on the expected release. The one that status names was rolled back.
		return RolledBack, true
	}
	if hubstatus.IsCatchUpStalled(status) {
		return Partial, true
	}
	code, ended = map[fleet.Phase]Code{fleet.PhaseHealthy: doneCode(status), fleet.PhaseRolledBack: RolledBack, fleet.PhaseFailed: Failed}[status.Phase]
	return code, ended
}

// doneCode returns the code of a release that the clusters run.
func doneCode(status *fleet.FleetRolloutStatus) Code {
	if status.Reason == fleet.ReasonPartial || status.Reason == fleet.ReasonDiverged || hubstatus.IsCatchUpStalled(status) {
		return Partial
	}
	return Done
}

// inHistory returns how the release's last attempt ended, or nil if it has not.
func (w *Tracker) inHistory(plans []fleet.Plan) *Result {
	var replaced bool
	for i, plan := range slices.Backward(plans) {
		switch outcome := plan.Status.Outcome; {
		case !w.is(plan.Spec.Release.ID) && (w.seen || keptName(plans[:i+1]) != w.Release):
			replaced = replaced || !outcome.TurnedBack()
		case outcome == "":
			return nil
		case outcome.Kept() && replaced && !w.seen && plan.Spec.Change != nil:
			// A revert in Git may be bringing it back.
			return nil
		case outcome.Kept() && replaced && !w.seen:
			// That it once succeeded must not pass for the fleet running it.
			return w.End(Superseded)
		default:
			return w.End(codes[outcome])
		}
	}
	return nil
}

// keptName returns the name that the last Plan's change was committed under, if the hub had to make up an id for it.
// Say that app:v2 has completed, and a second commit changes only settings: its id is config-5f1c, and its name still app:v2.
func keptName(plans []fleet.Plan) string {
	hasMadeUpID := func(plan fleet.Plan) bool {
		return plan.Spec.Change != nil && plan.Spec.Change.Unnamed && strings.HasPrefix(plan.Spec.Release.ID, "config-")
	}
	if !hasMadeUpID(plans[len(plans)-1]) {
		return ""
	}
	for _, plan := range slices.Backward(plans) {
		switch {
		case hasMadeUpID(plan) || !plan.Status.Outcome.Kept():
		case plan.Spec.Change == nil:
			// No commit has the id of a spec.release.
			return ""
		default:
			return plan.Spec.Release.ID
		}
	}
	return ""
}
