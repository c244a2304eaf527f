// Package waves is the release planner: the one state machine of a FleetRollout.
//
// Decide is a pure function. The Gate is its only commit point: Plans and
// Assignments prepare for a Gate write or follow from one, and status is derived.
package waves

import (
	"time"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/placement"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// Cluster is a member of the fleet.
type Cluster struct {
	Labels labels.Set
	// Live is true while its agent renews its Lease.
	Live      bool
	Suspended bool
}

// Input is all that a decision depends on. Decide changes none of it.
type Input struct {
	FleetRollout *fleet.FleetRollout
	Clusters     map[string]Cluster
	// Plans are in the order of their sequence.
	Plans []fleet.Plan
	// Gate is nil before the first release.
	Gate *fleet.GateSpec
	// Assignments are by cluster.
	Assignments map[string]*fleet.Assignment
	// Decisions are in the order of their creation.
	Decisions []fleet.Decision
	// Answers are those that have come to the Probes of earlier Changes.
	Answers analysis.Results
	// FreshAttempt is a random id, for use if an attempt starts.
	FreshAttempt string
	// Fault is the error of the last pass, if it failed.
	Fault string
	Now   time.Time
}

// Changes is a decision. It is carried out in the order of its fields, and each
// is unset if there is nothing to write.
type Changes struct {
	NewPlan *fleet.PlanSpec
	// PlanStatuses are by sequence. Outcomes follow from the stored Gate, never from the next.
	PlanStatuses map[int64]fleet.PlanStatus
	// Assignments are by cluster.
	Assignments map[string]fleet.AssignmentSpec
	Gate        *fleet.GateSpec
	Status      fleet.FleetRolloutStatus
	// Expired are the Plans that have dropped out of the history.
	Expired []fleet.Plan
	// Probes are the hub's own measurements that are due.
	Probes []analysis.Query
	// Awaited are the live clusters that the FleetRollout waits for. The last of them to report may move the cursor.
	Awaited []string
	// Wait is the time after which the decision changes by itself, or 0 for never.
	Wait time.Duration
}

// planner is one decision in the making.
type planner struct {
	Input
	spec   *fleet.FleetRolloutSpec
	placed placement.Placement
	// selected holds placed.Selected.
	selected sets.Set[string]
	// invalid says what is wrong with the spec. A running attempt goes on regardless.
	invalid error
	// plans are the input's, with this decision's changes.
	plans []fleet.Plan
	// attempt is the latest, or nil before the first release.
	attempt *attempt
	// catchUp is the last completed attempt, while members are admitted to it after a later one went back.
	catchUp *attempt
	// unheard is a Decision that there is no room to record.
	unheard *fleet.TakenDecision
	// silence is the report of a member that has none.
	silence fleet.AssignmentStatus
	matches matches
	changes Changes
}

// Decide returns the writes that take a FleetRollout forward, or back.
func Decide(in Input) Changes {
	p := newPlanner(in)
	if p.hasLostItsPlan() && !p.startAfterLoss() {
		return Changes{Status: p.lostStatus()}
	}
	p.endAllBut(1)
	p.takeDecisions()
	arriving := p.startWhatIsDue()
	p.endAllBut(1)
	p.expire()

	var verdict verdict
	if len(p.plans) == 0 {
		verdict = p.adoption()
	} else {
		p.attempt = p.openLatest()
		verdict = p.attempt.steer()
		p.commit(p.attempt.gate)
	}
	p.assign()
	p.savePlanStatuses()
	p.changes.Status = p.status(p.overruleForSpec(p.overruleForExpected(p.overruleForChange(verdict, arriving))))
	p.wake(verdict.wait)
	p.changes.Awaited = verdict.awaited
	return p.changes
}

// Withdraw returns the Assignments to write for a FleetRollout that is being deleted.
func Withdraw(in Input) map[string]fleet.AssignmentSpec {
	p := newPlanner(in)
	p.endAllBut(0)
	for name := range in.Assignments {
		p.withdraw(name)
	}
	return p.changes.Assignments
}

func newPlanner(in Input) *planner {
	p := &planner{Input: in, spec: &in.FleetRollout.Spec, plans: append([]fleet.Plan(nil), in.Plans...), matches: matches{}}
	p.changes.PlanStatuses = map[int64]fleet.PlanStatus{}
	p.changes.Assignments = map[string]fleet.AssignmentSpec{}

	if p.invalid = Validate(p.spec); p.invalid != nil {
		return p
	}
	inventory := make(map[string]labels.Set, len(in.Clusters))
	for name, cluster := range in.Clusters {
		inventory[name] = cluster.Labels
	}
	p.placed, p.invalid = placement.Place(p.spec, inventory)
	p.selected = sets.New(p.placed.Selected...)
	return p
}

// commit plans a Gate write, if the cursor has changed.
func (p *planner) commit(gate fleet.GateSpec) {
	if p.Gate == nil || !equality.Semantic.DeepEqual(*p.Gate, gate) {
		gate.Serial++
		p.changes.Gate = &gate
	}
}

// wake asks for another decision after a time, at the latest.
func (p *planner) wake(wait time.Duration) {
	p.changes.Wait = timing.Sooner(p.changes.Wait, wait)
}
