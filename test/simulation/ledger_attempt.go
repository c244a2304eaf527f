package simulation

import (
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// attempt is a Plan and what its Gates have said.
type attempt struct {
	world     *world
	startedAt time.Time
	// image is empty if the attempt releases a change with no new name.
	image string
	spec  *fleet.PlanSpec
	// status is the Plan's latest.
	status fleet.PlanStatus
	groups []*group
	seats  map[string]*seat
	// movedAt is when the hub last decided to move the cursor, less the time that the hub's clock has skipped since.
	movedAt, movedAtBackup time.Time
	// askedAt is the number of the person's request that it answers.
	askedAt int
	// These outlast a restore. rolledBack is also true if the fleet has rolled back a later attempt before this one was kept.
	completed, rolledBack bool
	undoneAt              time.Time
	// hasExpired is true once its Plan has dropped out of the history.
	hasExpired bool
	// isLost is true if a restored hub has no Plan of it.
	isLost bool
	// measured is for the fleet's gate.
	measured tally
}

type group struct {
	*wave
	seats []*seat
}

type wave struct {
	*fleet.PlannedWave
	steps []rollouts.Step
	style rollouts.Style
	// sparesOne is true if a percentage below 100 leaves an old pod.
	sparesOne bool
	members   []*seat
}

func (w *world) newAttempt(plan *fleet.PlanSpec) *attempt {
	a := &attempt{world: w, startedAt: w.now, image: string(plan.Release.Images[container]), spec: plan, seats: map[string]*seat{}, measured: tally{}}
	a.askedAt = w.ledger.askedAt[plan.Release.ID]
	if plan.Change != nil {
		// The clusters hold the change now, whenever it was committed.
		w.ledger.noteRequest(plan.Attempt + " of a change")
		a.askedAt = w.ledger.requests
	}
	for _, decision := range *w.hub.decisions.latest() {
		if decision.Spec.Action == fleet.ActionRetry {
			a.askedAt = max(a.askedAt, w.ledger.askedAt[decision.Spec.Attempt])
		}
	}
	if plan.Change != nil && !plan.Change.Unnamed {
		a.image = plan.Release.ID
	}
	for i := range plan.Waves {
		wave := a.newWave(&plan.Waves[i])
		for _, planned := range wave.Groups {
			a.groups = append(a.groups, &group{wave: wave})
			for _, member := range planned.Members {
				a.seat(w.cluster(member), wave, fleet.Seat{Group: int32(len(a.groups) - 1), Index: int32(len(a.seats))})
			}
		}
	}
	return a
}

func (a *attempt) newWave(planned *fleet.PlannedWave) *wave {
	spec := &a.spec.Rollout
	w := &wave{PlannedWave: planned, steps: planned.Steps, style: spec.Style(), sparesOne: spec.Style() != rollouts.StyleExtraCanary && spec.ResourcePlugin == nil}
	if len(w.steps) == 0 {
		w.steps = spec.Strategy.Progression().Steps
	}
	return w
}

func (a *attempt) seat(c *cluster, w *wave, place fleet.Seat) {
	s := &seat{cluster: c, attempt: a, wave: w, Seat: place, since: a.startedAt, templates: sets.New[template](), measured: tally{}, sampled: tally{}}
	s.held = place.Latecomer > 0
	g := a.groups[place.Group]
	a.seats[c.name], g.seats, w.members, c.facts.seats = s, append(g.seats, s), append(w.members, s), append(c.facts.seats, s)
}

func (a *attempt) seatLatecomer(c *cluster, waveName string, number int32) {
	place := fleet.Seat{Group: int32(len(a.groups) - 1), Index: number, Latecomer: number + 1}
	var own *wave
	for i, g := range a.groups {
		if g.Name == waveName {
			own, place.Group = g.wave, int32(i)
		}
	}
	for _, s := range a.seats {
		if s.Latecomer == 0 {
			place.Index++
		}
		if s.wave.Name == waveName {
			own = s.wave
		}
	}
	if own == nil {
		late := a.status.LateWaves
		own = a.newWave(&late[slices.IndexFunc(late, func(w fleet.PlannedWave) bool { return w.Name == waveName })])
	}
	lost := a.seats[c.name]
	if lost != nil && lost.Seat == place && lost.wave == own && slices.Contains(a.groups[place.Group].seats, lost) {
		return
	}
	// A restored hub seats its latecomers anew. What was open to one stays so.
	for _, g := range a.groups {
		g.seats = slices.DeleteFunc(g.seats, func(s *seat) bool { return s.Latecomer == place.Latecomer })
	}
	if a.seat(c, own, place); lost != nil {
		a.seats[c.name].opened = lost.opened
	}
}

// isKept reports whether the release may stay. A restored hub may have lost an undo before any member heard of it.
func (a *attempt) isKept() bool {
	return a.completed && (!a.isUndone() || a.world.hub.incidents.since(a.undoneAt, hubRestored))
}

func (a *attempt) isUndone() bool {
	return !a.undoneAt.IsZero()
}

// deadline is the shortest that any cluster has for a step.
func (a *attempt) deadline() time.Duration {
	seconds := *a.spec.Rollout.ProgressDeadlineSeconds
	for _, override := range slices.Concat(a.spec.Overrides, a.status.LateOverrides) {
		seconds = min(seconds, *override.ProgressDeadlineSeconds)
	}
	return time.Duration(seconds) * time.Second
}

func (a *attempt) wavesBefore(s *seat) (earlier []*wave) {
	for _, g := range a.groups[:s.Group] {
		if g.wave != s.wave && !slices.Contains(earlier, g.wave) {
			earlier = append(earlier, g.wave)
		}
	}
	return earlier
}

func (g *wave) promotion() int32 {
	return int32(len(g.steps)) + 1
}

// podsAt returns the number of new pods at a step, for a size of the workload.
func (g *wave) podsAt(step, replicas int32) int32 {
	if step == g.promotion() {
		return replicas
	}
	var widest int32
	for _, s := range g.steps[:step] {
		pods, _ := intstr.GetScaledValueFromIntOrPercent(s.Replicas, int(replicas), true)
		if g.sparesOne && s.Replicas.Type == intstr.String && s.Replicas.StrVal != "100%" && replicas > 1 {
			pods = min(pods, int(replicas)-1)
		}
		widest = max(widest, min(int32(pods), replicas))
	}
	return widest
}
