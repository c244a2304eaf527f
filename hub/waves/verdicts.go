package waves

import (
	"fmt"
	"slices"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// adoption is the verdict before the first release.
func (p *planner) adoption() verdict {
	all := p.selectedMembers()
	members := where(all, func(m *member) bool { return m.excuse == "" })
	if blocked := where(members, takesPartAs(fleet.MemberBlocked)); len(blocked) > 0 {
		return newVerdict(fleet.PhasePending, fleet.ReasonClusterBlocked, blocked, "cannot adopt %s", nameOne(blocked))
	}
	unarmed := where(members, func(m *member) bool { return !m.report.Armed })
	if waiting := where(unarmed, func(m *member) bool { return m.live }); len(waiting) > 0 || len(unarmed) > 0 && len(unarmed) == len(members) {
		return newVerdict(fleet.PhasePending, fleet.ReasonAwaitingClusters, unarmed, "waiting for %s to hold changes to %s", nameOne(unarmed), p.spec.Rollout.Subject())
	}
	return withRemarks(newVerdict(fleet.PhaseHealthy, fleet.ReasonArmed, nil, "changes to %s are held in %s; a change there, or to spec.release, starts a release",
		p.spec.Rollout.Subject(), text.Count(len(members)-len(unarmed), "cluster")), all)
}

// overruleForSpec puts first that the spec cannot be acted on, if that is so.
func (p *planner) overruleForSpec(v verdict) verdict {
	var reason, message string
	switch asked := p.askedRelease(); {
	case p.invalid != nil:
		reason, message = fleet.ReasonInvalidSpec, text.Line(p.invalid.Error(), 1024)
	case len(p.placed.Selected) == 0 && (asked != nil || p.attempt == nil):
		reason, message = fleet.ReasonNoClusters, fmt.Sprintf("spec.clusterSelector matches none of the fleet's %s", text.Count(len(p.Clusters), "cluster"))
	case asked != nil && len(p.placed.Waves) == 0:
		reason, message = fleet.ReasonNoClusters, "no wave matches any selected cluster, such as "+p.placed.Selected[0]
	default:
		return v
	}
	if p.isBetweenAttempts() {
		return verdict{phase: fleet.PhasePending, reason: reason, message: message}
	}
	v.message += "; no new release can start: " + message
	return v
}

func (a *attempt) rollCallVerdict(silent []*member, left time.Duration) verdict {
	v := newVerdict(fleet.PhasePending, fleet.ReasonAwaitingClusters, silent, "release %s is about to start; waiting for %s", a.releaseID(), nameOne(silent))
	v.wait = left
	return v
}

func (a *attempt) blockedVerdict(blocked []*member) verdict {
	if a.gate.Group == 0 {
		return newVerdict(fleet.PhasePending, fleet.ReasonClusterBlocked, blocked, "release %s cannot start in %s", a.releaseID(), nameOne(blocked))
	}
	return newVerdict(fleet.PhaseProgressing, fleet.ReasonClusterBlocked, blocked, "wave %s cannot start in %s", a.groups[a.gate.Group].wave.Name, nameOne(blocked))
}

func (a *attempt) stepVerdict(g group, late []*member) verdict {
	reason := fleet.ReasonAwaitingClusters
	switch {
	case slices.ContainsFunc(late, takesPartAs(fleet.MemberBlocked)):
		reason = fleet.ReasonClusterBlocked
	case slices.ContainsFunc(late, func(m *member) bool {
		return m.awaitsChange() && (!a.isUnnamed() || m.report.State != fleet.MemberIdle)
	}):
		// An idle one is about to say that an unnamed change has nothing to do there.
		reason = fleet.ReasonAwaitingChange
	}
	taking := len(where(g.members, func(m *member) bool { return !m.held }))
	return newVerdict(fleet.PhaseProgressing, reason, late, "%d of %d clusters are %s; waiting for %s", taking-len(late), taking, a.position(g), nameOne(late))
}

func (a *attempt) ailingVerdict(g group, ailing []*member) verdict {
	earlier := "wave"
	if tellingFirst(ailing)[0].wave == g.wave {
		earlier = "group"
	}
	return newVerdict(fleet.PhaseProgressing, fleet.ReasonAwaitingClusters, ailing, "%s; waiting for %s of an earlier %s", a.readiness(g), nameOne(ailing), earlier)
}

func (a *attempt) roomVerdict(w *wave) verdict {
	flying := a.inFlight(w)
	return newVerdict(fleet.PhaseProgressing, fleet.ReasonAwaitingClusters, flying,
		"the next group of wave %s would exceed its maxConcurrent of %d; waiting for %s to finish", w.Name, w.MaxConcurrent, nameOne(flying))
}

func (a *attempt) unprovenVerdict(w *wave, owed []*member) verdict {
	return newVerdict(fleet.PhasePaused, fleet.ReasonWaveUnproven, owed,
		"wave %s needs one cluster that proves the release, and has lost %s; skip them, or start again: %s", w.Name, nameFew(owed), a.command("retry"))
}

func (a *attempt) approvalVerdict(g group) verdict {
	state := a.readiness(g)
	if !a.isProvable(g.wave) {
		state = "the first wave, " + g.wave.Name + ", has no pods that could prove the release"
	}
	return newVerdict(fleet.PhasePaused, fleet.ReasonAwaitingApproval, a.lateIn(g), "%s; waiting for approval: %s", state, a.command("approve"))
}

func (a *attempt) soakVerdict(g group, end time.Time) verdict {
	v := newVerdict(fleet.PhaseProgressing, fleet.ReasonSoaking, a.lateIn(g), "%s; pausing until %s", a.readiness(g), timestamp(end))
	v.wait = end.Sub(a.Now)
	return v
}

func (a *attempt) restartedPauseVerdict(g group, restarted []*member) verdict {
	return newVerdict(fleet.PhaseProgressing, fleet.ReasonSoaking, restarted, "%s; the pause began anew in %s, whose pods were unready during it",
		a.readiness(g), nameFew(restarted))
}

func (a *attempt) windowVerdict(w *wave, opens time.Time) verdict {
	if opens.IsZero() {
		return newVerdict(fleet.PhasePaused, fleet.ReasonInvalidSpec, nil, "this hub cannot read the windows of wave %s; mend them, and then: %s", w.Name, a.command("retry"))
	}
	v := newVerdict(fleet.PhaseProgressing, fleet.ReasonAwaitingWindow, nil, "step %d of wave %s is waiting for its window, which opens at %s", a.gate.Step+1, w.Name, timestamp(opens))
	v.wait = opens.Sub(a.Now)
	return v
}

func (a *attempt) changeVerdict(w *wave, lacking []*member) verdict {
	return newVerdict(fleet.PhaseProgressing, fleet.ReasonAwaitingChange, lacking, "wave %s is waiting for release %s to be applied to %s", w.Name, a.releaseID(), nameOne(lacking))
}

func (a *attempt) unnamedVerdict() verdict {
	holders := where(a.all, func(m *member) bool { return m.last.HeldRevision != "" && m.last.Reason == "" })
	return newVerdict(fleet.PhasePaused, fleet.ReasonAwaitingApproval, nil,
		"a change with no new name is held in %d of %s, and may have yet to reach others; waiting for approval: %s",
		len(holders), text.Count(len(a.all), "cluster"), a.command("approve"))
}

// overruleForChange keeps the last release's success from standing for a change that is on its way.
func (p *planner) overruleForChange(v verdict, arriving *arrival) verdict {
	if arriving == nil {
		return v
	}
	next := newVerdict(fleet.PhasePending, fleet.ReasonAwaitingChange, arriving.lacking,
		"release %s is held, and starts once it is also applied to %s", arriving.name, nameFew(arriving.lacking))
	for i := range next.blockers {
		next.blockers[i].Message = "lacks the change; suspend it to start without it"
	}
	if p.isBetweenAttempts() {
		return next
	}
	v.message += "; " + next.message
	return v
}

func (a *attempt) pausedVerdict() verdict {
	if pause := pauseOf(a.plan); pause != nil {
		return newVerdict(fleet.PhasePaused, fleet.ReasonPausedByDecision, nil, "release %s was paused by %s%s; waiting for: %s",
			a.releaseID(), pause.By, text.InBrackets(pause.Reason), a.command("resume"))
	}
	return newVerdict(fleet.PhasePaused, fleet.ReasonPausedBySpec, nil, "release %s is paused until spec.paused is cleared", a.releaseID())
}

func (a *attempt) failedVerdict(failed []*member) verdict {
	v := verdict{phase: fleet.PhasePaused, reason: fleet.ReasonClusterFailed}
	for _, m := range failed {
		v.blockers = append(v.blockers, m.failure())
	}
	v.message = fmt.Sprintf("%s failed: %s; waiting for a person to skip it, retry, or turn back: %s", v.blockers[0].Cluster, v.blockers[0].Message, a.command("abort"))
	return v
}

func (a *attempt) aheadVerdict(ahead []*member) verdict {
	if a.isAboutToStartAnother() && !saysAhead(&a.FleetRollout.Status) {
		// The Decision came back with the copy, and must not pass for an answer to this.
		return newVerdict(fleet.PhasePending, fleet.ReasonAwaitingClusters, nil, "another attempt is about to start")
	}
	return newVerdict(fleet.PhasePaused, fleet.ReasonClusterAhead, ahead,
		"the hub seems restored from an older copy, says %s; check spec.release, and then: %s", nameOne(ahead), a.command("retry"))
}

func (a *attempt) releaseID() string {
	return a.plan.Spec.Release.ID
}

// readiness says that a group is ready, but for those that it may leave behind.
func (a *attempt) readiness(g group) string {
	if late := a.lateIn(g); len(late) > 0 {
		return fmt.Sprintf("all clusters but %s are %s", nameOne(late), a.position(g))
	}
	return "all clusters are " + a.position(g)
}

// position completes "all clusters are ...".
func (a *attempt) position(g group) string {
	place := "wave " + g.wave.Name
	if groups := length(g.wave.Groups); groups > 1 {
		place += fmt.Sprintf(" (group %d of %d)", g.wave.numberOf(a.gate.Group), groups)
	}
	if a.gate.Step == g.wave.promotion() {
		return "done in " + place
	}
	return fmt.Sprintf("ready at step %d of %s", a.gate.Step, place)
}
