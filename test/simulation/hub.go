package simulation

import (
	"cmp"
	"errors"
	"maps"
	"reflect"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/planner"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// hub is the hub's API server and its controllers.
type hub struct {
	world   *world
	process *process
	source  *source
	// serverClock is the API server's.
	serverClock *clock

	rollout   *object[fleet.FleetRollout]
	gate      *object[fleet.GateSpec]
	decisions *object[[]fleet.Decision]
	// inventory holds the FleetClusters, each with the state of its Lease.
	inventory *object[map[string]snapshot.Cluster]
	// plans are in the order of their sequence.
	plans                 []*object[fleet.Plan]
	planKind, assignments *kind

	incidents incidents

	// seen is the input of the pass in flight.
	seen snapshot.Input
	// saved is the FleetRollout as the hub last wrote it.
	saved *fleet.FleetRollout
	// backup holds the revision of each kind when the copy was taken.
	backup map[*kind]int
}

func (w *world) addHub() {
	h := &hub{world: w, incidents: incidents{world: w}, serverClock: &clock{world: w}, planKind: &kind{name: "Plan"}, assignments: &kind{name: "Assignment"}}
	h.source = newSource("hub", &h.incidents)
	h.rollout = newObject(&kind{name: "FleetRollout"}, w.onFleetRolloutWrite)
	h.gate = newObject(&kind{name: "Gate"}, w.onGateWrite)
	h.decisions = newObject[[]fleet.Decision](&kind{}, nil)
	h.inventory = newObject[map[string]snapshot.Cluster](&kind{}, nil)
	h.decisions.set(&[]fleet.Decision{})
	h.inventory.set(&map[string]snapshot.Cluster{})

	h.process = w.start("hub", &clock{world: w}, h.reconcile, h.rollout.kind, h.gate.kind, h.decisions.kind, h.inventory.kind, h.planKind, h.assignments)
	// A pass that only its own status has caused would decide the same again.
	h.process.cacheOf(h.rollout.kind).concerns = func(from, to int) bool {
		before, after := h.rollout.at(from), h.rollout.at(to)
		return before == nil || after == nil || after != h.saved || before.Generation != after.Generation || before.DeletionTimestamp != after.DeletionTimestamp
	}
	w.addActor(func() bool { return h.sweepable() != nil }, h.sweep)
	w.addActor(func() bool { return h.withOrphan() != nil }, h.withdrawOrphan)
	w.hub = h
}

// reconcile mirrors hub/release: the Plans, then the Assignments, then the Gate, then the status.
func (h *hub) reconcile(p *process) (time.Duration, error) {
	if !h.observe(p) {
		return 0, nil
	}
	if !h.seen.FleetRollout.DeletionTimestamp.IsZero() {
		p.catchUp(h.gate.kind, h.planKind, h.assignments)
		h.observe(p)
		return 0, h.finalize(p)
	}
	changes := planner.Decide(h.seen)
	err := h.apply(p, changes)
	if !errors.Is(err, errConflict) {
		p.ask(changes.Queries, h.world.measureFleet(cmp.Or(changes.Gate, h.seen.Gate)))
	}
	p.noteFault(err)
	return changes.RequeueAfter, err
}

func (h *hub) observe(p *process) (found bool) {
	h.seen = snapshot.Input{
		FleetRollout: read(p, h.rollout),
		Clusters:     *read(p, h.inventory),
		Gate:         read(p, h.gate),
		Assignments:  map[string]*fleet.Assignment{},
		Decisions:    *read(p, h.decisions),
		FreshAttempt: h.world.ledger.freshAttempt(),
		LastError:    p.fault,
		Results:      p.answers,
		Now:          p.clock.now(),
	}
	for _, stored := range h.plans {
		if plan := read(p, stored); plan != nil {
			h.seen.Plans = append(h.seen.Plans, *plan)
		}
	}
	for _, c := range h.world.clusters {
		if assignment := read(p, c.assignment); assignment != nil {
			h.seen.Assignments[c.name] = assignment
		}
	}
	h.world.ledger.shown, h.world.ledger.shownAt = h.seen, h.world.now
	return h.seen.FleetRollout != nil
}

func (h *hub) apply(p *process, changes planner.Changes) error {
	if err := h.writePlans(p, changes); err != nil {
		return err
	}
	assignErr := h.writeAssignments(p, changes.Assignments)
	if changes.Gate != nil {
		if err := update(p, h.gate, h.seen.Gate, changes.Gate); err != nil {
			return err
		}
	}
	var statusErr, expireErr error
	if seen := h.seen.FleetRollout; !reflect.DeepEqual(&seen.Status, &changes.Status) {
		next := *seen
		next.Status = changes.Status
		if statusErr = update(p, h.rollout, seen, &next); statusErr == nil {
			h.saved = &next
		}
	}
	for i := range changes.Expired {
		expireErr = cmp.Or(expireErr, remove(p, h.plan(changes.Expired[i].Spec.Sequence)))
	}
	return cmp.Or(statusErr, assignErr, expireErr)
}

func (h *hub) plan(sequence int64) *object[fleet.Plan] {
	for int64(len(h.plans)) < sequence {
		h.plans = append(h.plans, newObject(h.planKind, h.world.onPlanWrite))
	}
	return h.plans[sequence-1]
}

func (h *hub) writePlans(p *process, changes planner.Changes) error {
	seenAt := p.cacheOf(h.planKind).revision
	if spec := changes.NewPlan; spec != nil {
		plan := &fleet.Plan{Spec: *spec, ObjectMeta: metav1.ObjectMeta{CreationTimestamp: metav1.NewTime(h.serverClock.now().Truncate(time.Second))}}
		if err := update(p, h.plan(spec.Sequence), nil, plan); err != nil {
			return err
		}
	}
	for _, plan := range h.seen.Plans {
		if status, changed := changes.PlanStatuses[plan.Spec.Sequence]; changed {
			plan.Status = status
			stored := h.plan(plan.Spec.Sequence)
			if err := update(p, stored, stored.at(seenAt), &plan); err != nil {
				return err
			}
		}
	}
	return nil
}

// writeAssignments writes in any order, without conditions, and goes on after an error.
func (h *hub) writeAssignments(p *process, specs map[string]fleet.AssignmentSpec) (err error) {
	for _, i := range h.world.random.Perm(len(h.world.clusters)) {
		c := h.world.clusters[i]
		spec, changed := specs[c.name]
		switch {
		case !changed:
		case h.seen.Assignments[c.name] == nil:
			created := &fleet.Assignment{Spec: spec, ObjectMeta: metav1.ObjectMeta{Namespace: c.name, Generation: 1}}
			err = cmp.Or(err, update(p, c.assignment, nil, created))
		default:
			err = cmp.Or(err, patch(p, c.assignment, func(stored *fleet.Assignment) (*fleet.Assignment, error) {
				if stored == nil || reflect.DeepEqual(stored.Spec, spec) {
					return stored, nil
				}
				next := *stored
				next.Spec, next.Generation = spec, stored.Generation+1
				return &next, nil
			}))
		}
	}
	return err
}

func (h *hub) finalize(p *process) error {
	if err := h.writeAssignments(p, planner.Withdraw(h.seen)); err != nil {
		return err
	}
	if h.seen.Gate != nil {
		if err := remove(p, h.gate); err != nil {
			return err
		}
	}
	return update(p, h.rollout, h.seen.FleetRollout, nil)
}

func remove[T any](p *process, o *object[T]) error {
	return patch(p, o, func(*T) (*T, error) { return nil, nil })
}

// sweepable returns a member that has acknowledged its withdrawal, or nil.
func (h *hub) sweepable() *cluster {
	i := slices.IndexFunc(h.world.clusters, func(c *cluster) bool {
		a := c.assignment.latest()
		return a != nil && a.Spec.Withdrawn && a.Status.State == fleet.MemberWithdrawn && a.Status.ObservedGeneration == a.Generation
	})
	if i < 0 {
		return nil
	}
	return h.world.clusters[i]
}

// sweep mirrors hub/membership.
func (h *hub) sweep() {
	c := h.sweepable()
	h.world.tell("hub", "deletes the Assignment of %s", c.name)
	c.assignment.set(nil)
}

// withOrphan returns a member whose Lease lists a Rollout that will never get an Assignment, or nil.
func (h *hub) withOrphan() *cluster {
	for _, c := range h.world.clusters {
		if c.assignment.latest() != nil || c.rollout.latest() == nil || c.isCut() || c.link.isDown {
			continue
		}
		member, _ := c.member()
		isPlanned := slices.ContainsFunc(h.plans, func(stored *object[fleet.Plan]) bool {
			plan := stored.latest()
			return plan != nil && plan.Status.Outcome == "" && h.world.ledger.attempts[plan.Spec.Attempt].seats[c.name] != nil
		})
		if h.rollout.latest() == nil || member.Labels == nil || member.Labels["env"] != "prod" && !isPlanned {
			return c
		}
	}
	return nil
}

// withdrawOrphan mirrors hub/membership.
func (h *hub) withdrawOrphan() {
	c := h.withOrphan()
	h.world.tell("hub", "withdraws the orphan of %s", c.name)
	h.world.writer = "hub"
	c.assignment.set(&fleet.Assignment{Spec: fleet.AssignmentSpec{Withdrawn: true}, ObjectMeta: metav1.ObjectMeta{Namespace: c.name, Generation: 1}})
}

func (h *hub) editInventory(edit func(map[string]snapshot.Cluster)) {
	clusters := maps.Clone(*h.inventory.latest())
	edit(clusters)
	h.inventory.set(&clusters)
}

// editSpec changes the FleetRollout as a person does, unless it has been deleted.
func (h *hub) editSpec(edit func(*fleet.FleetRolloutSpec)) {
	if h.isDeleted() {
		return
	}
	next := h.rollout.latest().DeepCopy()
	edit(&next.Spec)
	next.Generation++
	h.rollout.set(next)
}

func (h *hub) isDeleted() bool {
	rollout := h.rollout.latest()
	return rollout == nil || !rollout.DeletionTimestamp.IsZero()
}
