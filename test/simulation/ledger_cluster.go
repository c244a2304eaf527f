package simulation

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/link/state"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// clusterFacts is a cluster's page of the ledger.
type clusterFacts struct {
	first    template
	arrivals []arrival
	// pods is each version of its workload.
	pods  []podsVersion
	seats []*seat
	// current is the seat that it has begun last.
	current *seat
	// fixes are the templates for which its operator has broken the glass, since it last finished a release.
	fixes sets.Set[template]
	// readUnderFix are the attempts that its link has read while it had one.
	readUnderFix []*attempt
	// wanted is the last template of another writer, until a release that the fleet keeps takes its place.
	wanted   template
	wantedAt time.Time
	// wantsNoImage is true if that writer has changed only a setting, as `kubectl set env` does, or spec.release has since written the image.
	// A rollback may then leave that writer's settings on the baseline's image.
	wantsNoImage bool
	// hasState is whether the link's ReleaseState exists, and isAhead whether its last report says that the hub was restored.
	hasState, isAhead bool
	// leftHeld is the template that was held when it had neither its Rollout nor an Assignment that names the workload.
	leftHeld template
	// applied is the last template of another tool, whatever has happened since.
	applied template
	// accidents holds the revision labels that have no ready pod now, through no release's doing.
	accidents sets.Set[string]
	// wakesBeforeEngine is true from a scale-up from zero until the first pods, if no engine has come to rest on its template.
	wakesBeforeEngine bool
	// These are the template before its last hold, and the style and time at which that began.
	heldAt   time.Time
	heldFrom template
	heldIn   rollouts.Style
	// grantAt is when the spec of its Rollout last changed, and reportedAt when it last wrote to the hub.
	grantAt, reportedAt time.Time
	// shownPods is what the simulation gave to the last pass of the engine, and the other two what it gave to the link's.
	shownPods, shownToLink *deployment
	shownRollout           *rollouts.Rollout
}

type podsVersion struct {
	*deployment
	at time.Time
}

// wasSince reports whether the workload has met a condition at some time since a moment.
func (c *cluster) wasSince(moment time.Time, meets func(*deployment) bool) bool {
	for _, version := range slices.Backward(c.facts.pods) {
		if meets(version.deployment) {
			return true
		}
		if version.at.Before(moment) {
			break
		}
	}
	return false
}

// replacedAt returns when a version of the workload gave way to the next, or the present time for the latest.
func (c *cluster) replacedAt(version *deployment) time.Time {
	moment := c.world.now
	for _, later := range slices.Backward(c.facts.pods) {
		if later.deployment == version {
			break
		}
		moment = later.at
	}
	return moment
}

func (c *cluster) noteDeployment(before, after *deployment) {
	w, facts := c.world, &c.facts
	facts.pods, w.ledger.progressAt = append(facts.pods, podsVersion{after, w.now}), w.now
	c.incidents.set(atZeroReplicas, "", after.replicas == 0)
	c.incidents.set(forbidden, "", after.forbidden)
	c.incidents.set(workloadMissing, "", after.missing)
	if c.notePodsOfArrivals(after); before == nil {
		return
	}
	if after.paused && !before.paused {
		facts.heldFrom, facts.heldIn, facts.heldAt = before.template, c.style(), w.now
		if assignment := c.assignment.latest(); w.writer == c.link.name && assignment != nil && !assignment.Spec.WithdrawsOrphan() {
			// The Rollout may be frozen in the style before.
			facts.heldIn = assignment.Spec.Rollout.Style()
		}
	}
	c.noteWaking(before, after)
	for _, rs := range slices.Concat(before.sets, after.sets) {
		c.noteHealth(rs.template)
		if after.labelled(rs.hash).available > 0 {
			facts.accidents.Delete(rs.hash)
		} else if before.labelled(rs.hash).available > 0 && (!c.isController(w.writer) || after.replicas == 0) {
			facts.accidents.Insert(rs.hash)
		}
	}
}

func (c *cluster) noteWaking(before, after *deployment) {
	had, _ := total(before.own())
	i := slices.IndexFunc(after.own(), func(rs replicaSet) bool { return rs.pods > 0 })
	if had == 0 && i >= 0 && c.facts.wakesBeforeEngine {
		c.incidents.noteAbout(woken, after.own()[i].template)
		c.facts.wakesBeforeEngine = false
	}
}

func (c *cluster) noteHealth(t template) {
	pods, available := c.deployment.latest().count(func(other template) bool { return other == t })
	c.incidents.set(podsBroken, t, available < pods && !c.canRun(imageOf(t)))
}

// noteWrite notes another writer's template, before it is stored.
func (c *cluster) noteWrite(t template) {
	d, facts := c.deployment.latest(), &c.facts
	if t != d.template || d.deferred != "" {
		c.incidents.noteAbout(otherWriter, t)
	}
	if t != d.template && isRestartOf(t, d.template) {
		// A restart asks for no template, but its writer has seen this one.
		if !isRestartOf(t, facts.wanted) {
			facts.wanted = ""
		}
		return
	}
	facts.wanted, facts.wantedAt, facts.applied = t, c.world.now, t
	facts.wantsNoImage = c.world.git == nil && imageOf(t) == imageOf(d.template) && !isRestartOf(t, d.template)
	if t != d.template {
		c.noteOtherTemplate(t)
	}
}

// noteOtherTemplate notes the pods that such a write may get without a grant.
func (c *cluster) noteOtherTemplate(t template) {
	d, rollout, facts := c.deployment.latest(), c.rollout.latest(), &c.facts
	if pods, _ := d.countAll(); pods == 0 && d.replicas > 0 {
		// It is scaled up already, and the stock controller has yet to choose what to wake.
		facts.wakesBeforeEngine = true
	}
	isLatest := c.isBaseline(t) && facts.arrivals[len(facts.arrivals)-1].template == contentOf(t)
	// A workload that has no ReplicaSet yet is as good as created with the template.
	isFirst := c.plugin == nil && len(d.sets) == 0
	if isFirst || (rollout == nil || !rollout.IsActive() && rollout.Status.Traffic == nil) && !d.paused || c.isRevert(t) && !isLatest || facts.fixes.Has(t) {
		c.noteArrival(t, nil)
	}
}

// noteCreation notes a workload that is made anew, and so has no earlier pods to keep.
func (c *cluster) noteCreation(t template) {
	c.facts.wanted, c.facts.wantedAt, c.facts.applied = "", c.world.now, t
	c.noteArrival(t, nil)
	c.facts.arrivals[len(c.facts.arrivals)-1].mayBeAdopted = true
}

// namedFix returns the template that the break-glass annotation names, if any.
func (c *cluster) namedFix() template {
	if rollout := c.rollout.latest(); rollout != nil {
		return templateOf(rollout.Annotations[rollouts.BreakGlassAnnotation])
	}
	return ""
}

// noteFix notes that the operator takes the cluster over, with whatever it runs.
func (c *cluster) noteFix(fix template) {
	c.facts.fixes.Insert(fix)
	c.noteRunning()
}

// noteRunning notes that the cluster goes on from the templates that have pods, and from one that is free to get them or that its hold began from.
func (c *cluster) noteRunning() {
	d := c.deployment.latest()
	if d.paused && d.set(c.facts.heldFrom).pods == 0 {
		c.noteArrival(c.facts.heldFrom, nil)
	}
	for _, t := range d.running() {
		c.noteArrival(t, nil)
	}
	if !d.paused {
		c.noteArrival(d.template, nil)
	}
}

func (c *cluster) noteRollout(before, after *localRollout) {
	if before != nil && before.Annotations[rollouts.AbortAnnotation] != "" {
		// The request stands until the engine has taken it.
		c.incidents.note(abortedLocally)
	}
	if before == nil {
		c.noteAdoption()
	}
	if before != nil && before.Generation == after.Generation {
		return
	}
	c.facts.grantAt, c.world.ledger.progressAt = c.world.now, c.world.now
	if grant := after.Spec.Grant; grant.Mode == rollouts.GrantAdvance && c.seatIn(grant.Attempt) != nil {
		c.seatIn(grant.Attempt).noteGrant(templateOf(grant.Revision))
	}
}

// noteAdoption notes a new local Rollout. A cluster that was let go starts from what it runs.
func (c *cluster) noteAdoption() {
	c.incidents.noteAbout(adopted, contentOf(c.deployment.latest().template))
	if c.plugin != nil || !c.facts.hasState && c.isRejected(c.facts.wanted) {
		// A plugin's template was in the Rollout. And one that was rolled back is forgotten with the state, until its tool writes it again.
		c.facts.wanted = ""
	}
	s := c.facts.current
	if t := c.incidents.lastAbout(woken); !c.facts.hasState && c.deployment.latest().set(t).pods > 0 && !c.isBaseline(t) {
		// Kubernetes has woken it while no Rollout was there.
		c.noteArrival(t, nil)
	}
	if s == nil || !s.wasWithdrawn {
		return
	}
	for _, earlier := range c.facts.seats {
		earlier.began = false
	}
	c.noteRunning()
}

// noteState notes that a member has let go, even if the hub never hears of it.
func (c *cluster) noteState(_, after *state.Target) {
	if c.facts.hasState = after != nil; after != nil {
		c.saved = state.Spec{}.With(*after).Templates()
	}
	if after != nil || c.world.writer != c.link.name {
		return
	}
	c.saved = nil
	// From now on it is a new member.
	for _, s := range c.facts.seats {
		s.returned, s.wasWithdrawn = false, s.wasWithdrawn || s == c.facts.current
	}
}

// noteShown notes what a pass of the link has read.
func (c *cluster) noteShown(in *follow.Input, d *deployment) {
	c.facts.shownRollout, c.facts.shownToLink = in.Rollout, d
	if s, spec := c.facts.current, &in.Assignment.Spec; s != nil {
		s.wasToldToLeave = s.wasToldToLeave || spec.Withdrawn
		s.knowsOfCompletion = s.knowsOfCompletion || spec.OutcomeOf(s.attempt.spec.Attempt).Kept()
	}
	if a := c.world.ledger.attempts[in.Assignment.Spec.Attempt]; a != nil && len(c.facts.fixes) > 0 && !slices.Contains(c.facts.readUnderFix, a) {
		c.facts.readUnderFix = append(c.facts.readUnderFix, a)
	}
	s := c.seatIn(in.Assignment.Spec.Attempt)
	if s == nil {
		return
	}
	if moment := c.replacedAt(d); moment.Before(s.since) {
		s.since = moment
	}
}

// noteOrphan follows a restore of the hub, and the deletion of a Rollout by hand.
func (c *cluster) noteOrphan() {
	assignment, rollout, d := c.assignment.latest(), c.rollout.latest(), c.deployment.latest()
	isOrphan := assignment == nil || assignment.Spec.WithdrawsOrphan()
	if isOrphan && (rollout == nil || !rollout.IsActive()) && d.paused && c.facts.hasState {
		c.facts.leftHeld = d.template
	}
}

func (c *cluster) noteReport(report *fleet.AssignmentStatus) {
	c.facts.reportedAt, c.facts.isAhead = c.world.now, report.State == fleet.MemberAhead
	c.noteAdopted(reportedBaseline(report))
	if last := &c.facts.arrivals[len(c.facts.arrivals)-1]; last.isWhole && report.OnBaseline && contentOf(reportedBaseline(report)) == last.template {
		last.isSettled = last.isSettled || !c.isReportedAsRelease(last.template, report)
	}
	if s := c.facts.current; s != nil {
		s.wasWithdrawn = s.wasWithdrawn || c.assignment.latest().Spec.Withdrawn
		isKept := reportedBaseline(report) == "" || s.isRelease(reportedBaseline(report))
		s.hasClosed = s.hasClosed || report.OnBaseline && s.done && isKept && report.State != fleet.MemberAhead
	}
	if s := c.seatIn(report.Attempt); s != nil {
		s.noteReport(report)
	}
}

func (s *seat) noteReport(report *fleet.AssignmentStatus) {
	if report.State == fleet.MemberDone && !s.done {
		s.noteDone(report)
	}
	s.beganAgain = s.beganAgain && report.State != fleet.MemberDone
	s.failed = s.failed || isFailure(report)
	s.stuck = s.stuck || report.State == fleet.MemberStuck && s.hasHadTimeToReturn()
	if report.State == fleet.MemberReturned && report.Armed && !s.returned {
		s.returned, s.returnedAt = true, s.cluster.world.now
	}
}

// isReportedAsRelease reports whether the member has an image from an attempt that released it, so that an undo takes it back.
func (c *cluster) isReportedAsRelease(t template, report *fleet.AssignmentStatus) bool {
	s := c.seatIn(report.Baselines[0].Attempt)
	return s != nil && (s.attempt.image == imageOf(t) || slices.ContainsFunc(s.templates.UnsortedList(), func(granted template) bool { return imageOf(granted) == imageOf(t) }))
}

func reportedBaseline(report *fleet.AssignmentStatus) template {
	if len(report.Baselines) == 0 {
		return ""
	}
	return templateOf(report.Baselines[0].Template)
}

func isFailure(report *fleet.AssignmentStatus) bool {
	return report.Failure != ""
}
