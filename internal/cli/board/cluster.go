package board

import (
	"cmp"

	"k8s.io/apimachinery/pkg/api/meta"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/status"
	"github.com/fleetroll/fleetroll/hub/waves"
)

// Cluster is one member's part in the latest attempt.
type Cluster struct {
	Name   string            `json:"name"`
	Labels map[string]string `json:"labels,omitempty"`
	Group  int32             `json:"group"`
	// State is a word, and Kind sorts such words into a few.
	State string `json:"state"`
	Kind  Kind   `json:"kind"`
	// Step is the step that it is at, and Passed the number of steps that it has been ready at.
	Step     int      `json:"step"`
	Passed   int      `json:"passed"`
	Message  string   `json:"message,omitempty"`
	Replicas int32    `json:"replicas"`
	Running  []string `json:"running,omitempty"`
	// NewReady counts the ready pods of the release. It is unset in the states whose reports do not tell.
	NewReady *int32 `json:"newReady,omitempty"`
	// Counted is false for one that the steps go on without, such as a skipped one.
	Counted bool `json:"-"`
	// Live is false while its agent is out of reach.
	Live bool `json:"-"`
}

// Kind says how much attention a cluster needs.
type Kind string

// The kinds of cluster.
const (
	Trouble Kind = "trouble"
	Moving  Kind = "moving"
	Excused Kind = "excused"
	Ready   Kind = "ready"
	Idle    Kind = "idle"
	Done    Kind = "done"
)

var kindOf = map[fleet.MemberState]Kind{
	fleet.MemberBlocked: Trouble, fleet.MemberFailed: Trouble, fleet.MemberStuck: Trouble, fleet.MemberAhead: Trouble,
	fleet.MemberProgressing: Moving, fleet.MemberReturning: Moving, fleet.MemberReady: Ready, fleet.MemberDone: Done,
}

func newCluster(attempt waves.Attempt, member *snapshot.Member, known snapshot.Cluster, steps int) Cluster {
	report := member.Last
	c := Cluster{
		Name: member.Name, Labels: known.Labels, Group: attempt.Waves[member.Wave].NumberOf(member.Position.Group), State: string(report.State), Kind: cmp.Or(kindOf[report.State], Idle),
		Message: report.Message, Replicas: report.Replicas, NewReady: newReady(report, steps), Running: report.Running,
		Counted: attempt.Includes(member) && member.Exempt == "", Live: member.Live,
	}
	switch step := int(report.Step); report.State {
	case fleet.MemberDone:
		c.Step, c.Passed = steps, steps
	case fleet.MemberReady:
		c.Step, c.Passed = min(step, steps), min(step, steps)
	case fleet.MemberProgressing, fleet.MemberFailed:
		c.Step, c.Passed = min(step, steps), max(0, min(step-1, steps))
	case "", fleet.MemberIdle:
		c.State = "Waiting"
		if status.IsUpdated(member) {
			c.State, c.Kind, c.NewReady = "Adopted", Done, nil
		}
	case fleet.MemberReturned:
		if member.Position.Group >= attempt.Gate.Opened {
			c.State = "NotReached"
		}
	}
	switch {
	case member.Diverged:
		c.State, c.Kind = "Diverged", Trouble
	case member.Exempt != "" && known.Suspended:
		c.State, c.Kind, c.Message = "Suspended", Excused, ""
	case member.Exempt != "":
		c.State, c.Kind, c.Message = "LeftOut", Excused, status.Exemptions[member.Exempt]
	case !member.Live:
		c.State, c.Kind, c.Message = "Unreachable", Trouble, "its agent is not renewing its Lease"
	case member.Failed && report.State != fleet.MemberStuck:
		c.State, c.Kind, c.Message = "Failed", Trouble, cmp.Or(report.Failure, "failed earlier in this attempt")
	}
	return c
}

func newReady(report *fleet.AssignmentStatus, steps int) *int32 {
	switch state := report.State; {
	case state == fleet.MemberDone:
		return new(report.Replicas)
	case report.UpdatedReadyReplicas > 0, state == fleet.MemberIdle, state == fleet.MemberReturned, state == fleet.MemberProgressing && int(report.Step) <= steps:
		return new(report.UpdatedReadyReplicas)
	default:
		return nil
	}
}

// Inventory returns the members as the planner wants them.
func Inventory(members []fleet.FleetCluster) map[string]snapshot.Cluster {
	return observe.Clusters(members, isLive)
}

func isLive(member *fleet.FleetCluster) bool {
	return meta.IsStatusConditionTrue(member.Status.Conditions, fleet.ConditionReady)
}
