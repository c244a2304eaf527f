package progress

import (
	"time"

	"github.com/fleetroll/fleetroll/agent/progress/routing"
	"github.com/fleetroll/fleetroll/agent/progress/stage"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// route asks what would take the network toward a goal. A decision keeps one such answer, so a pass begins at most one change.
func route(in Input, s stage.State, goal routing.Setting) routing.Result {
	grace := routing.GracePeriod(in.Rollout.Spec.Strategy.Progression().TrafficRoutings)
	if in.Rollout.SharedRouting() != "" {
		grace = max(grace, rollouts.DefaultGracePeriodSeconds*time.Second)
	}
	return routing.Next(routing.Input{Current: s.Traffic, Goal: goal, Observed: in.Network, RevisionLabel: in.Workload.RevisionLabel, GracePeriod: grace, Now: in.Now})
}

// mayMovePods is false while requests are leaving some. Once zero replicas have left none, what a scale-up must not wake has to go at once.
func mayMovePods(in Input, network routing.Result) bool {
	w := in.Workload
	return !network.Draining || w.Replicas == 0 && w.Updated == 0 && w.Abandoned == 0
}

// waitAt returns the decision to keep an answer of route, and to wait for something.
func waitAt(s stage.State, network routing.Result, reason stage.Reason) decision {
	s.Traffic = network.Status
	return decision{state: s, wait: stage.Wait{For: reason, Network: network.Wait}}
}

// stepGoal returns how the network should be at a stage of a step, or of the promotion.
func stepGoal(in Input, s stage.State) routing.Setting {
	switch {
	case !in.Rollout.RoutesTraffic():
		return routing.Setting{}
	case s.Stage.IsPromotion():
		return promotionGoal(in, s)
	case s.Stage == stage.Pending && (!mayBegin(in, s) || isUnsteppable(in, s) || in.Network.Unusable != "" || mustReplaceAbandonedFirst(in, s)):
		return idleGoal(in, s)
	}

	w, current := in.Workload, stepNumbered(in, s.CurrentStepIndex)
	goal := routing.Setting{Split: current.Split()}
	switch {
	case replacesAll(in, max(stepTarget(in, s).Updated, count(in, s, current.Size()))) || !canPin(in, s):
		return routing.Setting{}
	case goal.Split != nil && in.Rollout.Spec.Strategy.Progression().OwnsServices():
		goal.Pin, goal.Canary = w.StableHash, w.UpdatedHash
	case goal.Split == nil && in.Rollout.SharedRouting() != "":
		// The TrafficRouting has the split. All that a step says is to take part.
		goal.Split = &rollouts.TrafficSplit{}
	}

	if goal.Split != nil && (s.Stage == stage.Pending || s.Stage == stage.Upgrading) {
		// The step before keeps its requests until this one has its pods.
		kept := idleGoal(in, s)
		goal.Canary, goal.Split = kept.Canary, kept.Split
	}
	if w.UpdatedAvailable == 0 || w.Replicas == 0 {
		goal.Split = nil
	}
	return goal
}

// replacesAll reports whether so many new pods leave no stable one, so that routes would send requests to an empty Service.
func replacesAll(in Input, pods int32) bool {
	w := in.Workload
	return !w.KeepsOld && w.Replicas > 0 && pods >= w.Replicas
}

// idleGoal keeps what is set, as far as it still has the pods for it.
func idleGoal(in Input, s stage.State) routing.Setting {
	w, goal, wanted := in.Workload, routing.SettingOf(s.Traffic), stepTarget(in, s).Updated
	if replacesAll(in, wanted) {
		// The workload has shrunk.
		return routing.Setting{}
	}
	selectsOtherRevision := goal.Canary != "" && goal.Canary != w.UpdatedHash
	if wanted == 0 || w.UpdatedAvailable == 0 || selectsOtherRevision {
		goal.Split = nil
	}
	if wanted == 0 {
		goal.Canary = ""
	}
	needsNoPin := wanted == 0 && podsAreStable(in, s) && !mayBegin(in, s)
	if needsNoPin || !canPin(in, s) {
		goal.Pin = ""
	}
	return goal
}

// promotionGoal clears the network for pods that replace the stable ones. Blue-green
// first fills the new side, gives it all requests, and only then unpins the old.
func promotionGoal(in Input, s stage.State) routing.Setting {
	w, current := in.Workload, routing.SettingOf(s.Traffic)
	switch {
	case !w.KeepsOld || s.Traffic == nil || w.UpdatedAvailable == 0:
		return routing.Setting{}
	case s.Stage == stage.Promoting:
		return idleGoal(in, s)
	}
	goal := routing.Setting{Split: &rollouts.TrafficSplit{Weight: new(int32(100))}}
	if in.Rollout.Spec.Strategy.Progression().OwnsServices() {
		goal.Pin, goal.Canary = current.Pin, w.UpdatedHash
	}
	if route(in, s, goal).Wait == nil {
		goal.Pin = ""
	}
	return goal
}

// oldPodsMayGo reports whether a promotion has taken all requests off the old pods, where routes can.
func oldPodsMayGo(s stage.State, network routing.Result) bool {
	if network.Status == nil {
		return true
	}
	return s.Stage == stage.Switching && network.Status.Pin == "" && network.Wait == nil
}

// canPin reports whether narrowing a Service to the stable pods would leave it any that it has, and drop none that stand in for them.
func canPin(in Input, s stage.State) bool {
	switch w := in.Workload; routing.SettingOf(s.Traffic).Pin {
	case "":
		return w.StableReady > 0 && w.Abandoned == 0 && !w.StableMayGo || w.Replicas == 0
	case w.StableHash:
		return w.StableReady > 0 || w.Replicas == 0 || w.UpdatedReady == 0 && w.Abandoned == 0
	default:
		// Another revision has become the stable one, as by a revert under a hold that began in a rolling update.
		return false
	}
}

// withdrawnGoal is what is set now, with no requests for the new pods.
func withdrawnGoal(in Input, s stage.State) routing.Setting {
	if !canPin(in, s) {
		// The rollback may never end, so nothing is left to its end.
		return routing.Setting{}
	}
	goal := routing.SettingOf(s.Traffic)
	goal.Split = nil
	return goal
}
