package shared

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
	"time"

	stages "github.com/fleetroll/fleetroll/agent/progress/routing"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/kstatus"
	"github.com/fleetroll/fleetroll/internal/text"
	"github.com/fleetroll/fleetroll/internal/timing"
)

const maxMessageLength = 1024

// observation is what a pass has found.
type observation struct {
	// restore gives back the routes of the retired entries, and apply sets the strategy in those of the spec.
	restore, apply proposal
	// ignored names the parts of the strategy that a provider cannot express.
	ignored []string
	// lastError is why the writes of the pass before failed, if they did.
	lastError string
}

// proposal is the plans of several routers together.
type proposal struct {
	traffic.Change
	err error
}

func (p proposal) isInEffect() bool {
	return p.err == nil && len(p.Writes) == 0 && p.Pending == ""
}

// decision is a status to save, and the writes to make once it is saved.
type decision struct {
	status v1alpha1.TrafficRoutingStatus
	// summary is empty while nothing is awaited, and the decision has yet to say where that leaves it.
	summary kstatus.Summary
	writes  []traffic.Write
	wait    time.Duration
	// finalized is true once a deleted TrafficRouting has nothing left to restore.
	finalized bool
}

// routed returns the entries whose routes may be changed.
func routed(routing *v1alpha1.TrafficRouting) []rollouts.TrafficRouting {
	status := routing.Status
	// Kruise Rollouts keeps no such list.
	if len(status.Routed) == 0 && (status.Phase == v1alpha1.TrafficRoutingProgressing || status.Phase == v1alpha1.TrafficRoutingFinalizing) {
		return routing.Spec.ObjectRef
	}
	return status.Routed
}

// retired returns the entries whose routes are to be restored.
func retired(routing *v1alpha1.TrafficRouting) []rollouts.TrafficRouting {
	return slices.DeleteFunc(slices.Clone(routed(routing)), func(entry rollouts.TrafficRouting) bool {
		return isWanted(routing) && slices.ContainsFunc(routing.Spec.ObjectRef, func(current rollouts.TrafficRouting) bool {
			current.GracePeriodSeconds = entry.GracePeriodSeconds
			return reflect.DeepEqual(current, entry)
		})
	})
}

// decide returns a TrafficRouting's next status, and the writes to its routes. It has no client and no clock.
func decide(routing *v1alpha1.TrafficRouting, seen observation, now time.Time) decision {
	status := *routing.Status.DeepCopy()
	status.ObservedGeneration, status.Routed = routing.Generation, routed(routing)
	var d decision
	switch {
	case !routing.DeletionTimestamp.IsZero():
		d = restore(enter(status, v1alpha1.TrafficRoutingTerminating), seen, now)
		d.finalized = d.summary.State == ""
		d = d.or(kstatus.Reconciling, "the routes are restored"+text.InBrackets(users(routing, "still used by ")))
	case isWanted(routing):
		d = apply(enter(status, v1alpha1.TrafficRoutingProgressing), routing.Spec.ObjectRef, seen, now)
		d = d.or(kstatus.Ready, users(routing, "the strategy is in effect for ")+seen.warnings())
	default:
		d = rest(status, seen, now)
	}
	d.status.Message = text.Line(d.summary.Message, maxMessageLength)
	d.summary.Reason, d.summary.Message = string(d.status.Phase), d.status.Message
	d.summary.Set(&d.status.Conditions, routing.Generation, now)
	return d
}

// or gives a decision that awaits nothing its summary.
func (d decision) or(state kstatus.State, message string) decision {
	d.summary = cmp.Or(d.summary, kstatus.Summary{State: state, Message: message})
	return d
}

func enter(status v1alpha1.TrafficRoutingStatus, phase v1alpha1.TrafficRoutingPhase) v1alpha1.TrafficRoutingStatus {
	if status.Phase != phase {
		status.Phase, status.InEffectSince = phase, nil
	}
	return status
}

// rest handles a TrafficRouting that no Rollout uses.
func rest(status v1alpha1.TrafficRoutingStatus, seen observation, now time.Time) decision {
	if len(status.Routed) > 0 {
		d := restore(enter(status, v1alpha1.TrafficRoutingFinalizing), seen, now)
		if d.summary.State != "" {
			return d
		}
		status = d.status
	}
	if err := seen.apply.err; err != nil {
		return decision{status: enter(status, v1alpha1.TrafficRoutingInitial)}.or(kstatus.Stalled, err.Error())
	}
	return decision{status: enter(status, v1alpha1.TrafficRoutingHealthy)}.or(kstatus.Ready, "no Rollout is using the strategy"+seen.warnings())
}

func apply(status v1alpha1.TrafficRoutingStatus, entries []rollouts.TrafficRouting, seen observation, now time.Time) decision {
	// A retired entry goes first, because its successor may name the same objects.
	if !seen.restore.isInEffect() {
		return settle(status, seen.restore, seen.lastError, now)
	}
	if seen.apply.err != nil {
		// The strategy is set everywhere or nowhere.
		seen.apply.Writes = nil
	}
	status.Routed = entries
	return settle(status, seen.apply, seen.lastError, now)
}

// restore awaits nothing once no route is changed any more.
func restore(status v1alpha1.TrafficRoutingStatus, seen observation, now time.Time) decision {
	if len(status.Routed) == 0 {
		return decision{status: status}
	}
	d := settle(status, seen.restore, seen.lastError, now)
	if d.summary.State == "" {
		d.status.Routed = nil
	}
	return d
}

// settle carries out a proposal. It awaits nothing once that has been in effect for the grace period.
func settle(status v1alpha1.TrafficRoutingStatus, p proposal, lastError string, now time.Time) decision {
	d := decision{status: status, writes: p.Writes}
	d.status.InEffectSince = nil
	switch {
	case p.err != nil:
		return d.or(kstatus.Stalled, p.err.Error())
	case len(p.Writes) > 0:
		return d.or(kstatus.Reconciling, "waiting for "+p.Writes[0].Subject()+" to be written"+text.InBrackets(lastError))
	case p.Pending != "":
		d.wait = p.RetryAfter
		return d.or(kstatus.Reconciling, "waiting for "+p.Pending)
	}
	d.status.InEffectSince = cmp.Or(status.InEffectSince, timing.MicroStamp(now))
	d.wait = max(0, d.status.InEffectSince.Add(stages.GracePeriod(status.Routed)).Sub(now))
	if d.wait > 0 {
		return d.or(kstatus.Reconciling, "waiting for the grace period after a change to the routes")
	}
	return d
}

// users completes a phrase with the Rollouts that use the TrafficRouting, and is empty if none does.
func users(routing *v1alpha1.TrafficRouting, phrase string) string {
	names := usersOf(routing)
	if len(names) == 0 {
		return ""
	}
	return phrase + text.Count(len(names), "Rollout") + ": " + strings.Join(names, ", ")
}

func (seen observation) warnings() string {
	return text.InBrackets(strings.Join(seen.ignored, "; "))
}
