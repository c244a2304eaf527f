package progress

import (
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// withGlassBroken returns the input as it stands for a release that the cluster's own
// operator has freed from its grant, and whether that is so.
func withGlassBroken(in Input) (Input, bool) {
	revision := in.Rollout.Annotations[rollouts.BreakGlassAnnotation]
	if in.Rollout.Spec.Grant == nil || in.Workload.Hold == nil || revision == "" || revision != in.Workload.Revision && revision != in.Workload.Template {
		return in, false
	}
	in.Rollout = in.Rollout.DeepCopy()
	in.Rollout.Spec.Grant, in.Rollout.Spec.Strategy.Paused = nil, false
	return in, true
}

// takeGlass goes on from where the release is, or starts it again if it was aborted. The
// attempt in status tells the grant's writer, even if that looks only when the annotation is gone.
func (m *machine) takeGlass() {
	if !m.glassBroken || m.release.Attempt == rollouts.BreakGlassAttempt {
		return
	}
	if m.isAborted() {
		m.begin()
	}
	m.release.Attempt = rollouts.BreakGlassAttempt
}
