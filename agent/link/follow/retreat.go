package follow

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// retreat moves the workload to a template that has run here before, and reports
// whether it is there. Before its turn, it only aborts.
func (m *member) retreat(target string, myTurn bool) bool {
	r, w := &m.record, m.Workload
	r.Dropped = true
	var arrived bool
	switch {
	case w.Template == target:
		arrived = m.restore(target)
	case m.abortLeadsTo(target) && (r.Taken || !r.released(w.Template)):
		arrived = m.drain()
	default:
		m.overwrite(target, myTurn)
	}
	if !arrived {
		return false
	}

	m.grant = rollouts.Grant{}
	r.clean()
	r.Finished = false
	if target != r.Baseline {
		// It runs a release that it finished, and that was superseded.
		r.Revision, r.Finished = target, true
	}
	return true
}

// abortLeadsTo reports whether the engine can bring all pods to a target, with the held template left where it is.
func (m *member) abortLeadsTo(target string) bool {
	hold := m.Workload.Hold
	return hold != nil && hold.From == target && !m.isCutShort() && (!m.record.OverStrays || m.record.Restored)
}

// isCutShort reports whether another writer's template is held over pods that had yet to go back.
func (m *member) isCutShort() bool {
	r := m.record
	return m.HasStrays && r.IsHeldAfterReturn(m.Workload.Hold) && m.Workload.Template != r.Restoring && r.Revision != r.Restoring
}

// restore waits for the pods of a target that the workload has, and then gives another writer its template back.
func (m *member) restore(target string) bool {
	r, w := &m.record, m.Workload
	m.grantRestore(target)
	r.Restored = true
	// Pods that were missing before the release must not keep earlier waves waiting.
	if w.Hold != nil || !w.AllUpdated || !w.Serving {
		return false
	}
	if displaced := cmp.Or(m.SetAside, r.Displaced); displaced != "" && displaced != target {
		r.Displaced, m.plan.Write = displaced, &Write{Revision: displaced}
		return false
	}
	return true
}

// drain leaves another writer's template where it is, held over the target, and waits for its pods to go.
func (m *member) drain() bool {
	release, current := m.echo()
	if m.Workload.Template == m.record.Displaced {
		// It has been put back, and what its writer does next is later.
		m.record.Displaced = ""
	}
	if m.record.released(m.Workload.Template) {
		m.revoke()
		return current && release.CurrentStepState == rollouts.StepAborted
	}
	// With a grant of zero, the engine drains every other revision.
	return current && release.NotReadySince == nil
}

// overwrite puts the target in the place of the workload's template.
func (m *member) overwrite(target string, myTurn bool) {
	r, w := &m.record, m.Workload
	m.revoke()
	// Over a hold from the target, it is the engine that knows whether any pod would have to start.
	cannotStart := m.lacks(target) && (w.Hold == nil || w.Hold.From != target)
	if !myTurn || r.Restoring == target && m.wouldFlap() || cannotStart {
		return
	}
	// Had the link itself gone back to the template before, it would have put the tool's aside.
	if r.Taken && (w.Template == r.Revision || w.Template == r.Before && r.Displaced == "") {
		r.Displaced, r.Claimed, r.ClaimedBy = w.Template, w.Template, r.Attempt
	} else if m.holdsOthersChange() {
		r.Displaced = w.Template
	}
	if w.Hold == nil || !r.released(w.Template) {
		// There is nothing to abort, so the webhook can keep the target from the start.
		m.grantRestore(target)
	}
	m.plan.Write = &Write{Revision: target}
}

// wouldFlap reports whether a tool and the link would write in turns, now that the webhook keeps the target no longer.
func (m *member) wouldFlap() bool {
	return (m.record.Taken || m.isCutShort()) && m.record.Restored && !m.keepsTemplate()
}

// isOverruled reports whether another writer's held template has ended the way back, short of its target.
func (m *member) isOverruled() bool {
	return m.isCutShort() || m.wouldFlap() && m.holdsOthersChange() && m.Workload.Hold.From != m.record.Restoring
}

// grantRestore has the webhook keep the target, for as long as the deadline allows.
func (m *member) grantRestore(target string) {
	r := &m.record
	if r.Restoring != target && m.spec.Rollout.ProgressDeadlineSeconds != nil {
		r.Restoring, r.KeepUntil, r.Restored = target, m.Now.Add(m.deadline()).Unix()+1, false
	}
	m.grant = rollouts.Grant{Revision: target, Mode: rollouts.GrantRestore}
	if m.keepsTemplate() {
		m.grant.KeepUntil = new(metav1.Unix(r.KeepUntil, 0))
	}
}

func (m *member) keepsTemplate() bool {
	return m.Now.Before(time.Unix(m.record.KeepUntil, 0))
}

// putBack gives another writer its template back, once the webhook keeps the
// target no longer. The one that the member is going back from waits until it is back.
func (m *member) putBack() {
	r, waiting := m.record, m.SetAside
	if r.Restored && m.Workload.Template == r.Restoring {
		waiting = cmp.Or(waiting, r.Displaced)
	}
	switch {
	case m.grant.KeepUntil != nil:
		m.plan.Wait = timing.Sooner(m.plan.Wait, m.grant.KeepUntil.Sub(m.Now))
	case waiting != "" && waiting != m.Workload.Template && m.plan.Write == nil && (waiting != r.Revision || m.spec.Withdrawn) && m.grant.Mode != rollouts.GrantAdvance:
		m.plan.Write = &Write{Revision: waiting}
	}
}
