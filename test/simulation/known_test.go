package simulation

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// knownFaults are the product's faults that the simulation shows. docs/testing.md says how to keep this list.
// In the scripts, a is in the first wave and b in the second, and each has 4 pods of v0.
var knownFaults = []knownFault{
	// A cluster runs only what the waves before it ran.
	{
		name:   "a held change rides along with spec.release, past the first wave",
		breaks: []check{templateIsProven},
		script: func(w *world) {
			a, b := w.atRest()
			w.releaseAndSettle("v1")
			a.write("tool", "v1-c")
			b.write("tool", "v0-c")
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			return v.attempt.spec.Change == nil && imageOf(v.template) == v.attempt.image && v.hasNewSettings()
		},
	},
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
			return change != nil && (change.Unnamed || imageOf(v.template) == v.attempt.image && v.hasNewSettings())
		},
	},
	{
		name:   "a workload at zero replicas wakes on its newest template, and not on its baseline",
		breaks: []check{podsAreGranted},
		script: func(w *world) {
			_, b := w.atRest()
			b.scaleTo(0)
			w.settle()
			b.write("tool", "v1")
			b.scaleTo(4)
			w.settle()
		},
		explains: func(v *violation) bool {
			pods := v.cluster.facts.pods
			had, _ := total(pods[len(pods)-2].own())
			return v.world.writer == v.cluster.name+"/stock" && (had == 0 || v.cluster.wasWrittenAtZero(v.template))
		},
	},
	{
		name:   "a change at zero replicas is not held, so it starts no release, and the link writes over it",
		breaks: []check{fixShips, fixStays, lastWriterWins},
		script: func(w *world) {
			a, b := w.atRest()
			w.addRepository()
			w.releaseAndSettle("v1")
			w.decideAndSettle(fleet.ActionAbort)
			w.commitTemplate("v0")
			w.settle()
			a.scaleTo(0)
			b.scaleTo(0)
			w.settle()
			w.shipFix()
		},
		explains: func(v *violation) bool {
			if v.check != fixShips {
				return v.cluster.wasWrittenAtZero(v.template)
			}
			git := v.world.git
			return git != nil && slices.ContainsFunc(v.world.clusters, func(c *cluster) bool { return c.wasWrittenAtZero(git.template) })
		},
	},

	// A rollback lands.
	{
		name:   "a new local Rollout forgets the releases before it, and takes what runs for its baseline",
		breaks: []check{rollbackIsInOrder, endMatchesStatus, noReplay, rollbackIsFinal},
		script: func(w *world) {
			a, _ := w.atRest()
			w.releaseAndSettle("v1")
			deleteRollout(w, a)
			w.settle()
			w.decideAndSettle(fleet.ActionAbort)
		},
		explains: func(v *violation) bool {
			// The seat that it has forgotten is the one of the stray pods, or the last that it had begun.
			return slices.ContainsFunc(v.cluster.facts.seats, func(s *seat) bool {
				isForgotten := s.templates.Has(contentOf(v.template)) || v.template == "" && s == v.cluster.facts.current
				return isForgotten && v.cluster.incidents.since(s.beganAt, adopted, rolloutDeleted)
			})
		},
	},
	{
		name:   "a member keeps a release that was rolled back, once that has left the hub's history",
		breaks: []check{endMatchesStatus},
		script: func(w *world) {
			a, _ := w.atRest(func(spec *fleet.FleetRolloutSpec) { spec.Waves[0].MaxUnreachable = new(intstr.FromInt(1)) })
			w.releaseAndSettle("v1")
			w.silence(a)
			w.decideAndSettle(fleet.ActionAbort)
			for range 12 {
				w.releaseAndSettle(w.fresh("x"))
				w.decideAndSettle(fleet.ActionAbort)
			}
			w.reconnect(a)
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			return slices.ContainsFunc(v.cluster.facts.seats, func(s *seat) bool { return s.attempt.hasExpired && s.templates.Has(contentOf(v.template)) })
		},
	},
	{
		name:   "a revert during a rollback changes nothing, and the bad template is put back over it",
		breaks: []check{lastWriterWins, allIsHandedBack},
		script: func(w *world) {
			a, _ := w.atRest()
			w.addRepository()
			w.releaseAndSettle("v1")
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.stepUntil(func() bool { return a.deployment.latest().template == "v0" })
			revertCommit(w, nil)
			a.sync()
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			d := v.cluster.deployment.latest()
			if v.check == allIsHandedBack {
				// The bad template has yet to be put back.
				return d.manifest != nil && workload.SetAside(d.manifest) != nil && isRestartOf(v.cluster.facts.wanted, d.template)
			}
			return d.paused && v.cluster.isBaseline(v.template)
		},
	},
	{
		name:   "a workload that is made anew during a release loses its template to the rollback",
		breaks: []check{lastWriterWins},
		script: func(w *world) {
			a, _ := w.atRest()
			w.addRepository()
			w.releaseAndSettle("v1")
			toggleWorkload(w, a)
			w.release("v1-g")
			toggleWorkload(w, a)
			w.settle()
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			last := slices.IndexFunc(v.cluster.facts.pods, func(version snapshot) bool { return version.incarnation == v.cluster.deployment.latest().incarnation })
			return last > 0 && isRestartOf(v.cluster.facts.pods[last].template, v.template)
		},
	},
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
				return isSubject && a.seat == nil && !a.isWhole
			})
		},
	},

	// Only the release's own fault fails it.
	{
		name:   "a member's deadline runs on while its agent is down, or may not read the workload",
		breaks: []check{failureHasCause},
		script: func(w *world) {
			a, _ := w.atRest()
			w.release("v1")
			w.stepUntil(func() bool { return a.deployment.latest().set("v1").pods > 0 })
			w.stallFor(11 * time.Minute)
			w.seeThrough()
		},
		explains: func(v *violation) bool { return v.seat().lostHalfItsDeadline(stalled, forbidden) },
	},
	{
		name:   "one member's metric source fails the pooled gate, within maxFailed",
		breaks: []check{rollbackHasCause},
		script: func(w *world) {
			a, _ := w.atRest(pooled, func(spec *fleet.FleetRolloutSpec) {
				spec.Waves = []fleet.Wave{{Name: "all", MaxFailed: new(intstr.FromInt(1))}}
			})
			a.source.outage = sourceDown
			w.releaseAndSettle("v1")
		},
		explains: func(v *violation) bool { return v.hasFailedItsGate() && v.anySeatHad(sourceError) },
	},
	{
		name:   "a gate with no data, or with a silent member, rolls back where it should hold",
		breaks: []check{rollbackHasCause, failureHasCause},
		script: func(w *world) {
			a, _ := w.atRest(pooled, approveStep)
			w.release("v1")
			w.runFor(5 * time.Minute)
			a.source.outage = sourceEmpty
			w.settle()
		},
		explains: func(v *violation) bool {
			if v.check == failureHasCause {
				return len(v.attempt.spec.Rollout.Analysis) > 0 && v.seat().had(noData)
			}
			return v.hasFailedItsGate() && (v.anySeatHad(noData, cutOff) || v.world.hub.incidents.since(v.attempt.startedAt, noData))
		},
	},

	// A fix can always ship.
	{
		name:   "while the stable pods cannot turn ready, another revision's pods stay or grow, and block the next release",
		breaks: []check{failureHasCause, podsAreGranted, endMatchesStatus, rollbackIsInOrder, allIsHandedBack},
		script: func(w *world) {
			a, _ := w.atRest(approveStep)
			a.breakImage("v0")
			w.releaseAndSettle("v1")
			w.releaseAndSettle("v2")
		},
		explains: func(v *violation) bool {
			c := v.cluster
			if v.check == failureHasCause {
				return c.incidents.sinceAbout(v.attempt.startedAt, podsBroken, c.isBaseline)
			}
			_, serving := c.deployment.latest().countAll()
			return serving > 0 && (c.hasBrokenBaseline() || c.incidents.sinceAbout(c.heldSince(), podsBroken, c.isBaseline))
		},
	},
	{
		name:   "an edit of the style or the routing blocks every member that holds the next commit",
		breaks: []check{runEnds},
		script: func(w *world) {
			a, _ := w.atRest()
			w.addRepository()
			w.release("v1")
			w.seeThrough()
			w.hub.editSpec(func(spec *fleet.FleetRolloutSpec) { spec.Rollout.Strategy.Canary.EnableExtraWorkloadForCanary = true })
			// The commit reaches a before the edit does.
			toggleLink(w, a)
			w.release("v2")
			w.settle()
			w.reconnect(a)
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			status := &v.world.hub.rollout.latest().Status
			return status.Reason == fleet.ReasonClusterBlocked && slices.ContainsFunc(v.world.clusters, func(c *cluster) bool {
				return c.isNamedIn(status) && c.deployment.latest().paused && differsInStyleOrRouting(&c.rollout.latest().Spec, &v.attempt.spec.Rollout)
			})
		},
	},

	{
		name:   "an edit of the style that meets a new hold reaches the Rollout, while the old style moves the pods and leaves its canary behind",
		breaks: []check{floorIsKept, allIsHandedBack},
		script: func(w *world) {
			a, _ := w.atRest()
			w.addRepository()
			w.release("v1")
			w.seeThrough()
			w.hub.editSpec(func(spec *fleet.FleetRolloutSpec) {
				spec.Rollout.Strategy = strategyOf(rollouts.StyleBlueGreen, false, []rollouts.Step{stepTo("1", 0)})
			})
			w.release("v2")
			a.sync()
			w.settle()
		},
		explains: func(v *violation) bool {
			c := v.cluster
			if v.check == allIsHandedBack {
				return c.deployment.latest().hasCanary() && c.style() != "" && c.style() != rollouts.StyleExtraCanary
			}
			hold := workload.HoldOf(c.deployment.latest().manifest)
			return hold != nil && hold.Style != c.style()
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
		name:   "a member still says that it has a release, after its workload was made anew with another template",
		breaks: []check{groupIsReady},
		script: func(w *world) {
			a, b := w.atRest()
			a.write("tool", "v1")
			b.write("tool", "v1")
			w.settle()
			a.setWorkload("x1", true)
			w.settle()
			w.decideAndSettle(fleet.ActionRetry)
		},
		explains: func(v *violation) bool {
			s := v.cluster.facts.current
			return s != nil && s.done && v.seat().done &&
				v.cluster.wasSince(s.beganAt, func(d *deployment) bool { return d.incarnation != v.cluster.deployment.latest().incarnation })
		},
	},
	{
		name:   "a rollback passes silent and suspended members beyond maxUnreachable, and ends without them",
		breaks: []check{rollbackIsInOrder},
		script: func(w *world) {
			a, b := w.atRest()
			w.release("v1")
			w.seeThrough()
			w.silence(a)
			w.silence(b)
			w.decideAndSettle(fleet.ActionUndo)
		},
		explains: func(v *violation) bool { return v.world.writer == "hub" && v.world.isSilent(v.seat()) },
	},

	// Narrowing a Service never empties it.
	{
		name:   "a restart is not held, and replaces the last pod of a Service that is still narrowed to it",
		breaks: []check{requestsLeaveFirst, routesFindPods},
		script: func(w *world) {
			a, _ := w.atRest(routed, approveStep)
			w.releaseAndSettle("v1")
			w.decide(fleet.DecisionSpec{Action: fleet.ActionAbort})
			w.stepUntil(func() bool { return w.hub.rollout.latest().Status.Phase == fleet.PhaseRolledBack })
			a.write("tool", "v0"+restart)
			w.settle()
		},
		explains: func(v *violation) bool {
			return slices.ContainsFunc(v.cluster.deployment.latest().running(), func(t template) bool { return t != v.template && isRestartOf(t, v.template) })
		},
	},

	// A restored hub replays nothing.
	{
		name:   "a member that has missed a restore catches up with a release that is older than its own",
		breaks: []check{noReplay},
		script: func(w *world) {
			a, b := w.atRest()
			w.release("v1")
			w.seeThrough()
			w.hub.takeBackup()
			w.release("v2")
			w.seeThrough()
			w.away(func() {
				w.hub.restore()
				for range 2 {
					w.releaseAndSettle(w.fresh("x"))
					w.decideAndSettle(fleet.ActionAbort)
				}
			}, a, b)
		},
		explains: func(v *violation) bool {
			// The hub has counted up to the member's serial, by as many attempts as it had lost.
			latest := v.world.ledger.latest
			return !latest.spansARestore() && slices.ContainsFunc(v.cluster.facts.seats, func(s *seat) bool {
				lost := s.attempt
				return s.stands() && lost.askedAt > v.attempt.askedAt && lost.spansARestore() && latest.spec.Sequence >= lost.spec.Sequence &&
					v.cluster.facts.aheadAt.Before(lost.startedAt)
			})
		},
	},
	{
		name:   "a restored hub goes on with a release that was rolled back, and members run it after all",
		breaks: []check{rollbackIsFinal},
		script: func(w *world) {
			a, b := w.atRest()
			w.releaseAndSettle("v1")
			w.hub.takeBackup()
			w.decideAndSettle(fleet.ActionAbort)
			w.away(func() {
				w.hub.restore()
				w.settle()
				w.approve()
			}, a, b)
			w.decideAndSettle(fleet.ActionRetry)
			w.decideAndSettle(fleet.ActionAbort)
		},
		explains: func(v *violation) bool { return v.world.hub.incidents.since(v.seat().returnedAt, hubRestored) },
	},
	{
		name:   "a member whose grant is dropped, as by a restore or broken glass, stays at its step for ever",
		breaks: []check{allIsHandedBack},
		script: func(w *world) {
			w.atRest(routed, approveStep)
			w.addRepository()
			w.hub.takeBackup()
			w.releaseAndSettle("v1")
			w.hub.restore()
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			c := v.cluster
			s, rollout := c.facts.current, c.rollout.latest()
			return s != nil && rollout != nil && rollout.Spec.Grant.Mode == "" && !isRollingBack(&rollout.Status) && !s.returned && !s.done &&
				c.deployment.latest().paused && s.isRelease(c.deployment.latest().template)
		},
	},
	{
		name:   "a change whose attempt a restore has lost waits for ever",
		breaks: []check{runEnds},
		script: func(w *world) {
			_, b := w.atRest(approveStep, func(spec *fleet.FleetRolloutSpec) { spec.Waves = nil })
			w.addRepository()
			w.releaseAndSettle("v1")
			w.hub.takeBackup()
			w.release("v2")
			w.stepUntil(func() bool { return w.ledger.latest.image == "v2" })
			toggleLink(w, b)
			w.settle()
			w.hub.restore()
			w.settle()
			w.decideAndSettle(fleet.ActionRetry)
			w.reconnect(b)
			w.seeThrough()
		},
		explains: func(v *violation) bool {
			return v.world.hub.rollout.latest().Status.Reason == fleet.ReasonAwaitingChange && slices.ContainsFunc(v.world.clusters, func(c *cluster) bool {
				return slices.ContainsFunc(c.facts.seats, func(s *seat) bool {
					return c.deployment.latest().paused && s.began && s.attempt.spec.Change != nil && s.isRelease(c.deployment.latest().template) && s.attempt.spansARestore()
				})
			})
		},
	},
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

func (v *violation) anySeatHad(kinds ...incident) bool {
	for _, s := range v.attempt.seats {
		if s.had(kinds...) {
			return true
		}
	}
	return false
}

func (v *violation) hasNewSettings() bool {
	return !slices.ContainsFunc(v.seat().baselinesBefore, func(t template) bool { return settingsOf(t) == settingsOf(v.template) })
}

func (c *cluster) wasWrittenAtZero(written template) bool {
	return c.incidents.sinceAbout(epoch, writtenAtZero, func(t template) bool { return isRestartOf(t, written) })
}

func (v *violation) hasFailedItsGate() bool {
	gates := v.attempt.status.Analysis
	return gates != nil && slices.ContainsFunc(gates.Gates, func(gate rollouts.AnalysisStatus) bool { return gate.Phase != rollouts.AnalysisPassed })
}

func differsInStyleOrRouting(a, b *rollouts.RolloutSpec) bool {
	return a.Style() != b.Style() || len(a.Strategy.Progression().TrafficRoutings) != len(b.Strategy.Progression().TrafficRoutings)
}

// heldSince returns when the workload was last without a hold.
func (c *cluster) heldSince() time.Time {
	for _, version := range slices.Backward(c.facts.pods) {
		if !version.paused {
			return version.at
		}
	}
	return epoch
}
