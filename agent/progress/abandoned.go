package progress

import (
	"cmp"
	"time"

	"github.com/fleetroll/fleetroll/agent/progress/routing"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// An abandoned revision is one that has pods, and is neither stable nor being released. Under a grant or with routing,
// stable pods replace its own before the first step. Where they cannot, its pods stay until new ones replace them.

// defaultDeadline is a Deployment's own, for a Rollout that has none.
const defaultDeadline = 10 * time.Minute

// replacesAbandoned reports whether stable pods replace abandoned ones now. Once a step has begun, they would take the room of its pods.
func replacesAbandoned(in Input, s stage.State) bool {
	// A slow plugin may make some after the first step has begun. Beside a pin they get no requests, and must not take the stable pods' place.
	isPinnedOut := in.Workload.Plugin != nil && routing.SettingOf(s.Traffic).Pin != ""
	// A fix that has lost its break-glass annotation goes no further, and so would never replace them.
	hasLostGrant := s.Attempt == rollouts.BreakGlassAttempt && !isGranted(in, s.CurrentStepIndex)
	// Break-glass does not wait for that, and blue-green has the room.
	return rejectsAbandoned(in) && (isBeforeFirstStep(s) || hasLostGrant) || isPinnedOut || s.Attempt == rollouts.BreakGlassAttempt && in.Workload.KeepsOld
}

// rejectsAbandoned reports whether abandoned pods have no grant, or get no requests from routes.
func rejectsAbandoned(in Input) bool {
	return in.Rollout.Spec.Grant != nil || in.Rollout.RoutesTraffic()
}

func isBeforeFirstStep(s stage.State) bool {
	return s.Stage == stage.Pending && s.CurrentStepIndex == 1
}

// isReplacementBlocked reports whether those stable pods would lack a ConfigMap or a Secret.
func isReplacementBlocked(in Input, s stage.State) bool {
	return replacesAbandoned(in, s) && in.Workload.Abandoned > 0 && isRollbackBlocked(in)
}

// mustReplaceAbandonedFirst reports whether the first step waits until an abandoned revision has no pods. Say v3 comes while
// v2 has 3 of 4 pods. Lifting a pin would send stable traffic to v2, and setting one would leave all of it to one pod.
func mustReplaceAbandonedFirst(in Input, s stage.State) bool {
	return rejectsAbandoned(in) && isBeforeFirstStep(s) && in.Workload.Abandoned > 0 && !isRollbackBlocked(in) && !isStableDown(in, s)
}

// isStableDown reports whether stable pods fail to take over from abandoned ones. That is plain if only those
// serve, and too few of them. Otherwise the stable pods may just be slow, so they get half the deadline.
// That also covers those that cannot be created, as when a policy now refuses their image.
func isStableDown(in Input, s stage.State) bool {
	w := in.Workload
	if w.Reverted {
		w.StablePods = w.UpdatedPods
	}
	isOutage := !w.Serving && len(w.StablePods) > 0 && w.StableReady == 0 && w.Available >= w.Abandoned
	return isOutage || s.NotReadySince != nil && untilStableIsDown(in, s) == 0
}

func untilStableIsDown(in Input, s stage.State) time.Duration {
	timeout := cmp.Or(seconds(in.Rollout.Spec.ProgressDeadlineSeconds), defaultDeadline) / 2
	return timeUntil(in, s.NotReadySince.Add(timeout))
}
