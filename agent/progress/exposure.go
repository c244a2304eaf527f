package progress

import (
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// stepGoal returns how the network should be in the current state of a release.
func (m *machine) stepGoal() setting {
	state := m.release.CurrentStepState
	switch {
	case !m.Rollout.RoutesTraffic():
		return setting{}
	case m.isPromoting():
		return m.promotionGoal()
	case state == rollouts.StepBeforeUpgrade && (!m.mayBegin() || m.Network.Unusable != "" || m.isDraining()):
		return m.idleGoal()
	}

	step := m.steps[m.release.CurrentStepIndex-1]
	goal := setting{split: step.Split()}
	w := m.Workload
	switch {
	case m.replacesAll(max(m.wanted(), m.count(step.Size()))) || !m.canPin():
		return setting{}
	case goal.split != nil && m.spec.Strategy.Progression().OwnsServices():
		goal.pin, goal.canary = w.StableHash, w.UpdatedHash
	case goal.split == nil && m.Rollout.SharedRouting() != "":
		// The TrafficRouting has the split. All that a step says is to take part.
		goal.split = &rollouts.TrafficSplit{}
	}

	if goal.split != nil && (state == rollouts.StepBeforeUpgrade || state == rollouts.StepUpgrade) {
		// The step before keeps its requests until this one has its pods.
		kept := m.idleGoal()
		goal.canary, goal.split = kept.canary, kept.split
	}
	if w.UpdatedAvailable == 0 {
		goal.split = nil
	}
	return goal
}

// replacesAll reports whether so many new pods leave no stable one, so that routes would send requests to an empty Service.
func (m *machine) replacesAll(pods int32) bool {
	w := m.Workload
	return !w.KeepsOld && w.Replicas > 0 && pods >= w.Replicas
}

// isDraining reports whether the first step waits for an abandoned revision's pods to
// be replaced. Until then a pin must neither be lifted, which would send them stable
// traffic, nor be set, which might leave all of it to a few pods.
func (m *machine) isDraining() bool {
	return m.Rollout.RoutesTraffic() && m.Workload.Abandoned > 0 && m.release.CurrentStepState == rollouts.StepBeforeUpgrade && m.release.CurrentStepIndex == 1
}

// idleGoal keeps what is set, as far as it still has the pods for it.
func (m *machine) idleGoal() setting {
	if m.replacesAll(m.wanted()) {
		// The workload has shrunk.
		return setting{}
	}
	goal, w := m.currentSetting(), m.Workload
	if m.wanted() == 0 || w.UpdatedAvailable == 0 || goal.canary != "" && goal.canary != w.UpdatedHash {
		goal.split = nil
	}
	if m.wanted() == 0 {
		goal.canary = ""
	}
	if !m.canPin() || m.wanted() == 0 && m.podsAreStable() && !m.mayBegin() {
		goal.pin = ""
	}
	return goal
}

// promotionGoal clears the network for pods that replace the stable ones. Blue-green
// first fills the new side, gives it all requests, and only then unpins the old.
func (m *machine) promotionGoal() setting {
	w, current := m.Workload, m.currentSetting()
	switch {
	case !w.KeepsOld || m.status.Traffic == nil || w.UpdatedAvailable == 0:
		return setting{}
	case m.release.FinalisingStep != rollouts.FinalisingRouteToNew:
		return m.idleGoal()
	}
	goal := setting{split: &rollouts.TrafficSplit{Weight: new(int32(100))}}
	if m.spec.Strategy.Progression().OwnsServices() {
		goal.pin, goal.canary = current.pin, w.UpdatedHash
	}
	if current.equal(goal) && m.unsettled() == "" {
		goal.pin = ""
	}
	return goal
}

// oldPodsMayGo reports whether a promotion has taken all requests off the old pods, where routes can.
func (m *machine) oldPodsMayGo() bool {
	return m.status.Traffic == nil || m.release.FinalisingStep == rollouts.FinalisingRouteToNew && m.currentSetting().pin == "" && m.unrouted == ""
}

// canPin reports whether narrowing a Service to the stable pods would leave it any that it has.
func (m *machine) canPin() bool {
	w := m.Workload
	return w.StableReady > 0 || w.Replicas == 0 || m.currentSetting().pin != "" && w.UpdatedReady == 0 && w.Abandoned == 0
}

// withdrawn is what is set now, with no requests for the new pods.
func (m *machine) withdrawn() setting {
	goal, w := m.currentSetting(), m.Workload
	// A revert may go to another revision than the pinned one, if the hold began in the middle of a rolling update.
	if goal.split = nil; !m.canPin() || w.Reverted && goal.pin != w.StableHash {
		goal.pin = ""
	}
	return goal
}

// retreat takes requests, then pods, then the Services away from all but the
// stable revision, and reports whether that is done.
func (m *machine) retreat() bool {
	goal := m.withdrawn()
	if m.podsAreStable() && m.currentSetting().split == nil && !m.isTrafficLeaving(goal) {
		goal = setting{}
	}
	routed := m.route(goal)
	if !m.isTrafficLeaving(goal) || m.podsAreStable() {
		m.plan.Ensure = &workload.Target{Drain: true, Abort: true}
	}
	if m.isWayBackShut() {
		m.awaitWayBack()
	}
	return m.podsAreStable() && routed && m.status.Traffic == nil
}

// unpinAfterRevert clears the network once a workload that was handed back has
// only stable pods again, and reports whether that is done.
func (m *machine) unpinAfterRevert() bool {
	w := m.Workload
	if goal := m.withdrawn(); goal.pin != "" && goal.pin == w.StableHash && (!w.AllUpdated || w.Abandoned > 0) {
		m.route(goal)
		m.say("%s is handed back; waiting for its new pods to go%s", m.spec.Subject(), text.InBrackets(m.blocker()))
		return false
	}
	return m.clearNetwork()
}
