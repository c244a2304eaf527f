package waves

import (
	"cmp"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/placement"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// maxLateJoiners keeps a Plan within the size of an object. Any more wait for the next attempt.
const maxLateJoiners = 2000

// addLateJoiners adds the clusters that have come into a wave since the attempt began, excluded.
// It freezes what the Plan lacks for them, as the spec has it now.
func addLateJoiners(a Attempt) Attempt {
	known, status := sets.New(a.Members.Names()...), a.Status
	for _, placed := range a.hub.Placed.Waves {
		joiners := len(status.Latecomers)
		for _, g := range placed.Groups {
			for _, name := range g.Members {
				if !known.Has(name) && len(status.Latecomers) < maxLateJoiners {
					status = withLateJoiner(status, fleet.Latecomer{Cluster: name, Wave: placed.Name}, a.hub.Placed.Overrides)
				}
			}
		}
		if len(status.Latecomers) > joiners && a.waveIndex(placed.Name) < 0 {
			placed.Groups = []fleet.Group{}
			status.LateWaves = append(slices.Clip(status.LateWaves), placed)
		}
	}
	if len(status.Latecomers) > len(a.Status.Latecomers) {
		a.Status = status
		a = withMembers(a)
	}
	a = exclude(a, a.Members.Where(func(m *member) bool { return m.Position.Latecomer > a.Gate.Latecomers }))
	a.Gate.Latecomers = max(a.Gate.Latecomers, length(status.Latecomers))
	return a
}

func withLateJoiner(status fleet.PlanStatus, joiner fleet.Latecomer, overrides []fleet.PlannedOverride) fleet.PlanStatus {
	for _, override := range overrides {
		if slices.Contains(override.Members, joiner.Cluster) {
			status.LateOverrides = placement.WithOverride(status.LateOverrides, joiner.Cluster, override.Differences)
		}
	}
	status.Latecomers = append(slices.Clip(status.Latecomers), joiner)
	return status
}

// excludeAbsent excludes the members that are exempt or have failed, and those that have stopped while catching up.
// Where no step has opened yet, it includes the others again, but for late joiners, which admit lets in.
func excludeAbsent(a Attempt) Attempt {
	var absent, present members
	for _, w := range a.Waves {
		mayLeaveBehind := a.isWithinMaxUnreachable(w)
		// A late joiner that the wave has started over for stays, until a planned member needs its room.
		hasPlanned := w.Members.Any(func(m *member) bool { return !m.IsLateJoiner() && m.Exempt == "" && !m.Failed && !m.IsDone() })
		for _, m := range w.Members {
			isCatchingUp := m.Position.Group < a.Gate.Group && !m.IsDone()
			lacksChange, isLeftBehind := a.LacksChange(m) && !a.IsUnnamed(), !m.Live && mayLeaveBehind
			hasStopped := m.Report.State == fleet.MemberBlocked || lacksChange || isLeftBehind || a.Differs(m)
			switch {
			case m.Exempt != "", m.Failed, isCatchingUp && hasStopped, m.IsLateJoiner() && !a.isOpenTo(m) && hasPlanned:
				absent = append(absent, m)
			case !a.Includes(m) && !a.isOpenTo(m) && !m.IsLateJoiner():
				present = append(present, m)
			}
		}
	}
	return include(exclude(a, absent), present)
}

// admit includes the members that have returned or joined, within their waves' windows and
// maxConcurrent. It also returns the time until a window opens for one that is left waiting.
func admit(a Attempt) (_ Attempt, nextWindow time.Duration) {
	if returned := a.returnedToEmptyWave(); len(returned) > 0 {
		return restartWave(a, returned), 0
	}
	for _, w := range a.Waves {
		waiting := w.Members.Where(func(m *member) bool { return a.AwaitsAdmission(m) && a.mayFollow(m) })
		if len(waiting) == 0 {
			continue
		}
		starting := waiting.Where(isUnfinished)
		if closed := a.closedWindow(w); closed != nil && len(starting) > 0 {
			starting, nextWindow = nil, timing.Sooner(nextWindow, max(0, closed.Until.Sub(a.hub.Now)))
		}
		starting = starting[:max(0, min(length(starting), a.room(w)))]
		if len(a.Gate.Measured) > 0 {
			starting = nil
		} else if len(starting) > 0 && a.hasAnalysis() && a.Stage() == Succeeded {
			a = startMeasuring(a, starting)
		}
		if starting.Any(func(m *member) bool { return m.Position.Group == a.Gate.Group }) && a.Gate.Step < w.Promotion() {
			// It will wait at this step with the others, and must have the whole pause and analysis.
			a.Gate.PauseStartTime = nil
			a = editAnalysis(a, analysis.Retract)
		}
		a = include(a, append(waiting.Where((*member).IsDone), starting...))
	}
	return a, nextWindow
}

// returnedToEmptyWave returns the members that await admission to the wave at the cursor, if that has lost all others.
func (a Attempt) returnedToEmptyWave() members {
	w := a.Wave()
	if w == nil || w.Members.Any(func(m *member) bool { return a.isInFlight(m) || a.Includes(m) && countsTowardBudget(m) }) {
		return nil
	}
	return w.Members.Where(func(m *member) bool {
		return a.AwaitsAdmission(m) && countsTowardBudget(m) && !m.IsDone() && a.isOpenTo(m)
	})
}

// restartWave puts the cursor before the first step again. With its one cluster suspended at step 1,
// a wave passes steps 2 and 3 with nothing to watch. On its return, that cluster must not skip their pauses.
func restartWave(a Attempt, returned members) Attempt {
	a = editAnalysis(moveTo(a, returned[0].Position.Group, 0), analysis.Reset)
	return include(a, returned.Where(func(m *member) bool { return m == returned[0] || !m.IsLateJoiner() }))
}

// AwaitsAdmission reports whether an excluded member is there, and fit to go through the steps.
func (a Attempt) AwaitsAdmission(m *snapshot.Member) bool {
	if a.Includes(m) || m.Exempt != "" || m.Failed {
		return false
	}
	hasRelease := m.Report.Reason != fleet.MemberAwaitingChange || a.IsUnnamed()
	canStart := m.Report.State == fleet.MemberIdle && m.Report.Armed && hasRelease && !a.Differs(m)
	return (canStart || m.Report.State == fleet.MemberDone) && a.hub.Assignments[m.Name].Spec.Seat != nil
}

// mayFollow reports whether the cursor has gone where a member would follow it.
func (a Attempt) mayFollow(m *member) bool {
	switch w := a.Waves[m.Wave]; {
	case !a.isOpenTo(m):
		return false
	case a.hasAnalysis() && a.Stage() == Progressing && !m.IsDone():
		// The fleet's gates measure only at the cursor.
		return len(w.Groups) > 0 && m.Position.Group == a.Gate.Group && !a.isAtPromotion()
	case a.Gate.Group > w.lastGroup:
		return true
	case len(w.Groups) == 0:
		// The cursor counts another wave's steps.
		return false
	case m.Position.Group == a.Gate.Group || m.IsDone():
		return true
	default:
		// It takes approvals as given, so another member must have been through them. And the next group goes first.
		return a.Gate.Step > 0 && w.Members.Any(func(other *member) bool {
			return other.Position.Group < a.Gate.Group && other.IsDone() && countsTowardBudget(other) && a.Includes(other)
		})
	}
}

// AdmissionWait says what keeps the members of a wave from catching up with a completed release.
func (a Attempt) AdmissionWait(w *Wave) *Wait {
	return cmp.Or(first(a, stopRules), checkClusterFailures(a), a.closedWindow(w), waitFor(Analysis, a.Members.Where(a.isMeasured)), &Wait{Reason: Concurrency})
}

// catchUp admits members to a completed release. A failure now rolls nobody else back, but past the budget it stops admissions.
func catchUp(a Attempt) Result {
	a = addLateJoiners(a)
	// Reports are about the latest attempt only, and members return to this one if a later one is rolled back.
	a.Status.Failed = a.Members.Where(func(m *member) bool { return m.Failed && m.Exempt != snapshot.Suspended }).Names()
	a, wait := advanceMeasured(excludeAbsent(a))
	var nextWindow time.Duration
	if first(a, stopRules) == nil && checkClusterFailures(a) == nil {
		a, nextWindow = admit(a)
	}
	r := result(a, wait)
	r.Wait, r.RequeueAfter = nil, timing.Sooner(r.RequeueAfter, nextWindow)
	return r
}

// catchUpAfterRollback admits members to the last completed release. Say that c missed v2, and v3 was
// rolled back: c still needs v2, so the Gate of v3 carries the bits of v2.
func catchUpAfterRollback(a Attempt, succeeded *fleet.Plan) Result {
	if succeeded == nil || a.Gate.CatchUp == nil && !a.hub.Selected(a.Spec.Attempt).Any(isBehind) {
		return result(a, nil)
	}
	attempt := succeeded.Spec.Attempt
	isNew := a.Gate.CatchUp == nil || a.Gate.CatchUp.Attempt != attempt
	if isNew {
		a.Gate.CatchUp = &fleet.CatchUp{Attempt: attempt}
	}
	a.Gate.Paused = a.hub.Spec.Paused
	// What the later attempt skipped is skipped here too, but is no part of this Plan.
	plan := *succeeded
	plan.Status.Skipped = slices.Concat(succeeded.Status.Skipped, a.Status.Skipped)
	earlier := Open(a.hub, &plan, *a.Gate.For(attempt))
	if isNew {
		earlier = exclude(earlier, earlier.Members)
	}
	r := catchUp(earlier)
	r.Attempt.Status.Skipped = succeeded.Status.Skipped
	next := &r.Attempt.Gate
	a.Gate.CatchUp = &fleet.CatchUp{Attempt: attempt, Held: next.Held, Latecomers: next.Latecomers}
	a.Gate.Measured, a.Gate.Step, a.Gate.PauseStartTime, a.Gate.Sampling = next.Measured, next.Step, next.PauseStartTime, next.Sampling
	r.Attempt, r.CatchUp = &a, r.Attempt
	return r
}

func isBehind(m *member) bool {
	return m.Report.State == fleet.MemberReturned && m.Report.Behind && m.Exempt == ""
}

// CatchingUp returns the members that follow CatchUp instead of the latest attempt, once the stored Gate has their bits.
func (r Result) CatchingUp() snapshot.Members {
	a := r.CatchUp
	if a == nil || a.hub.Gate == nil || a.hub.Gate.CatchUp == nil {
		return nil
	}
	differences := placement.ByCluster(a.Spec.Overrides, a.Status.LateOverrides)
	return a.Members.Where(func(m *member) bool {
		stored, its := a.hub.Assignments[m.Name], differences[m.Name]
		// That release may have been of another workload.
		if stored == nil || m.Exempt == snapshot.Removed || !stored.Spec.Rollout.WorkloadRef.SameObject(its.Rollout(a.Spec.Rollout).WorkloadRef) {
			return false
		}
		if stored.Spec.Attempt == a.Spec.Attempt {
			return true
		}
		return m.Exempt == "" && !m.Failed && isBehind(a.hub.Member(m.Name, r.Attempt.Spec.Attempt))
	})
}
