package simulation

import (
	"slices"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// knownFaults are the product's faults that the simulation shows. docs/testing.md says how to keep this list.
// In the scripts, a is in the first wave and b in the second, and each has 4 pods of v0.
var knownFaults = []knownFault{
	// A cluster runs only what the waves before it ran.
	{
		name:   "held changes that differ count as one, if their images agree or none is new",
		breaks: []check{templateIsProven},
		script: func(w *world) {
			a, b := w.atRest()
			a.write("tool", "v1")
			b.write("tool", "v1-c")
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			change := v.attempt.spec.Change
			return change != nil && (change.Unnamed || imageOf(v.template) == v.attempt.image && v.hasNewSettings()) && v.followsAnotherTemplate()
		},
	},

	// A rollback lands.
	{
		name:   "a change that is still rolling when the Rollout is made becomes the baseline, ready or not",
		breaks: []check{groupIsReady, podsAreGranted, lastWriterWins, endMatchesStatus},
		script: func(w *world) {
			a, b := w.twoWaves()
			w.badImages["v1"] = true
			a.write("tool", "v1")
			w.settle()
			a.write("tool", "v1-c")
			b.write("tool", "v1")
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			return slices.ContainsFunc(v.cluster.facts.arrivals, func(a arrival) bool {
				isSubject := a.template == contentOf(v.template) || v.check == groupIsReady && imageOf(a.template) == v.attempt.image
				return isSubject && a.seat == nil && !a.isWhole && v.cluster.incidents.sinceAbout(epoch, adopted, func(t template) bool { return t == a.template })
			})
		},
	},

	// Status is true.
	{
		name:   "a change with no name is called complete in a cluster that has lost it",
		breaks: []check{endMatchesStatus},
		script: func(w *world) {
			a, b := w.atRest(approveStep, func(spec *fleet.FleetRolloutSpec) { spec.Waves = nil })
			a.write("tool", "v0-c")
			b.write("tool", "v0-c")
			w.settle()
			w.approve()
			w.settle()
			w.away(func() {
				b.write("tool", "v0")
				w.settle()
				w.approve()
			}, b)
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			a := v.attempt
			return a != nil && a.spec.Change != nil && a.spec.Change.Unnamed && a.isKept() && v.seat() != nil && v.seat().done &&
				!v.seat().isRelease(v.cluster.deployment.latest().template) && v.cluster.runsOnly(v.cluster.isBaseline)
		},
	},
	{
		name:   "a member that cannot get back to its baseline says that it has a release of that image, since other pods serve",
		breaks: []check{groupIsReady},
		script: func(w *world) {
			a, b := w.twoWaves(func(spec *fleet.FleetRolloutSpec) {
				spec.Rollout.Strategy.Progression().Steps[0] = stepTo("3", 0)
			}, approveStep)
			b.write("tool", "old")
			w.settle()
			a.write("tool", "v1")
			b.write("tool", "v1")
			w.settle()
			a.breakImage("v0")
			a.write("tool", "v0-c")
			b.write("tool", "v0")
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			c, s := v.cluster, v.seat()
			isBrokenRelease := func(t template) bool { return c.isBaseline(t) && imageOf(t) == v.attempt.image }
			return v.attempt.spec.Change != nil && s.done && !s.began && c.strayTemplate() != "" && c.incidents.sinceAbout(v.attempt.startedAt, podsBroken, isBrokenRelease)
		},
	},

	// A restored hub replays nothing.
	{
		name:   "a Rollout whose Assignment a restore has lost stays for ever, and holds its workload",
		breaks: []check{endMatchesStatus},
		script: func(w *world) {
			_, b := w.twoWaves()
			w.hub.takeBackup()
			w.settle()
			w.hub.restore()
			leaveOrJoin(w, b)
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			c := v.cluster
			return c.assignment.latest() == nil && c.rollout.latest() != nil && c.incidents.since(c.world.now, assignmentLost)
		},
	},
}

func (v *violation) seat() *seat {
	return v.attempt.seats[v.cluster.name]
}

func (v *violation) hasNewSettings() bool {
	return !slices.ContainsFunc(v.seat().baselinesBefore, func(t template) bool { return settingsOf(t) == settingsOf(v.template) })
}

// followsAnotherTemplate reports whether a cluster of an earlier wave has finished the attempt, with another template.
func (v *violation) followsAnotherTemplate() bool {
	return slices.ContainsFunc(v.attempt.wavesBefore(v.seat()), func(earlier *wave) bool {
		return slices.ContainsFunc(earlier.members, func(s *seat) bool { return s.done && !s.templates.Has(v.template) })
	})
}
