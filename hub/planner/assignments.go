package planner

import (
	"maps"
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/placement"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/waves"
)

// assign gives an Assignment to each selected cluster, and to each member of a running
// attempt however it has been relabelled. All others are withdrawn. It returns those that change.
func assign(s *snapshot.Snapshot, h history.History, steered waves.Result) map[string]fleet.AssignmentSpec {
	base := fleet.AssignmentSpec{Namespace: s.FleetRollout.Namespace, Name: s.FleetRollout.Name, Rollout: s.MemberRollout(), History: h.Ended()}
	if s.Spec.Release != nil {
		base.Reserved = slices.Sorted(maps.Keys(s.Spec.Release.Images))
	}
	specs := make(map[string]fleet.AssignmentSpec, len(s.Placed.Selected))
	add := func(a *waves.Attempt, members snapshot.Members) {
		inAttempt, differences := withAttempt(base, a), placement.ByCluster(a.Spec.Overrides, a.Status.LateOverrides)
		for _, m := range members {
			if m.Exempt != snapshot.Removed {
				specs[m.Name] = forCluster(s, withPosition(inAttempt, a, m, s.Gate), differences, m.Name)
			}
		}
	}
	if steered.Attempt != nil {
		base = withAttempt(base, steered.Attempt)
		add(steered.Attempt, steered.Attempt.Members)
	}
	if steered.CatchUp != nil {
		add(steered.CatchUp, steered.CatchingUp())
	}
	differences := placement.ByCluster(s.Placed.Overrides)
	for _, name := range s.Placed.Selected {
		if _, isAssigned := specs[name]; isAssigned {
			continue
		}
		spec, stored := forCluster(s, base, differences, name), s.Assignments[name]
		if s.Invalid == nil {
			specs[name] = spec
		} else if stored == nil || stored.Spec.Withdrawn {
			// An invalid spec changes no member's Rollout, but a member without one must not let changes through.
			if holding := placement.HoldingRollout(base.Rollout, s.Spec.Overrides, s.Clusters[name].Labels); holding != nil {
				spec.Rollout = *holding
				specs[name] = spec
			}
		}
	}
	for name, stored := range s.Assignments {
		spec, isAssigned := specs[name]
		_, exists := s.Clusters[name]
		// An invalid spec must not undo anything.
		isDeselected := !isAssigned && (s.Invalid == nil || !exists)
		// A member lets go of one workload before it is given another.
		changesWorkload := isAssigned && !stored.Spec.Rollout.WorkloadRef.SameObject(spec.Rollout.WorkloadRef)
		if isDeselected || changesWorkload {
			specs[name] = withdrawn(stored.Spec, h)
		}
	}
	return changedAssignments(s, specs)
}

func withAttempt(spec fleet.AssignmentSpec, a *waves.Attempt) fleet.AssignmentSpec {
	spec.Attempt, spec.Release, spec.Change, spec.Rollout, spec.Ratios = a.Spec.Attempt, &a.Spec.Release, a.Spec.Change, a.Spec.Rollout, a.Ratios()
	spec.ReleaseSerial = a.Spec.ReleaseSerial
	return spec
}

func withPosition(spec fleet.AssignmentSpec, a *waves.Attempt, m *snapshot.Member, stored *fleet.GateSpec) fleet.AssignmentSpec {
	spec.Rollout, spec.AllowedRevision = *a.Waves[m.Wave].Rollout, a.AllowedRevision(m)
	// A late joiner's bit is stored before it is told which bit is its own.
	if gate := stored.For(spec.Attempt); !m.IsLateJoiner() || gate.IsOf(spec.Attempt) && m.Position.Latecomer <= gate.Latecomers {
		spec.Seat = &m.Position
	}
	return spec
}

// forCluster adds a cluster's overrides, and whether it is suspended.
func forCluster(s *snapshot.Snapshot, spec fleet.AssignmentSpec, byCluster map[string]fleet.Differences, cluster string) fleet.AssignmentSpec {
	spec.Suspended = s.IsSuspended(cluster, spec.Attempt)
	if differences, differs := byCluster[cluster]; differs {
		spec.Rollout = differences.Rollout(spec.Rollout)
		if spec.Release != nil {
			spec.Release = new(differences.Release(*spec.Release))
		}
	}
	return spec
}

// withdrawn keeps the history current until it has the member's attempt, so that one that returns late learns what became of that.
func withdrawn(spec fleet.AssignmentSpec, h history.History) fleet.AssignmentSpec {
	if !spec.WithdrawsOrphan() && (!spec.Withdrawn || spec.OutcomeOf(spec.Attempt) == "") {
		spec.Withdrawn, spec.History = true, h.Ended()
	}
	return spec
}
