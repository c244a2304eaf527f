package link

import (
	"testing"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestWhichReportsMayWait(t *testing.T) {
	type status = fleet.AssignmentStatus
	var (
		atStep2 = &fleet.GateSpec{Direction: fleet.DirectionForward, Step: 2}
		past    = &fleet.GateSpec{Direction: fleet.DirectionForward, Group: 1}
		back    = &fleet.GateSpec{Direction: fleet.DirectionBack}

		moving    = status{State: fleet.MemberProgressing, Step: 2, Message: "1 of 2 pods are ready", UpdatedReplicas: 2}
		returning = status{State: fleet.MemberReturning}
	)
	ready := func(step int32) status { return status{State: fleet.MemberReady, Step: step} }
	for name, test := range map[string]struct {
		gate         *fleet.GateSpec
		stored, next status
		want         bool
	}{
		"a first word, before the hold":       {nil, status{}, status{State: fleet.MemberIdle}, true},
		"not the hold":                        {nil, status{}, status{State: fleet.MemberIdle, Armed: true}, false},
		"setting out":                         {atStep2, status{State: fleet.MemberIdle, OnBaseline: true}, moving, true},
		"with a tool's template":              {atStep2, status{State: fleet.MemberIdle}, status{State: fleet.MemberProgressing, AttemptRevision: "v2", ExternalRevision: "v2"}, true},
		"leaving a step that the Gate left":   {atStep2, ready(1), moving, true},
		"more pods":                           {atStep2, status{State: fleet.MemberProgressing}, moving, true},
		"setting out to go back":              {back, ready(2), returning, true},
		"not being ready":                     {atStep2, moving, ready(2), false},
		"not losing a pod at the open step":   {atStep2, ready(2), moving, false},
		"not losing a pod when done":          {past, status{State: fleet.MemberDone}, moving, false},
		"not moving on behind the cursor":     {past, ready(1), moving, false},
		"not the end of a block":              {atStep2, status{State: fleet.MemberBlocked}, moving, false},
		"not a failure":                       {back, ready(2), status{State: fleet.MemberReturning, Failure: "pods crash"}, false},
		"not another tool's change":           {atStep2, ready(1), status{State: fleet.MemberProgressing, HeldRevision: "abc"}, false},
		"not the answer to a new Assignment":  {atStep2, ready(1), status{State: fleet.MemberProgressing, ObservedGeneration: 2}, false},
		"not being back":                      {back, returning, status{State: fleet.MemberReturned}, false},
		"not being away again":                {back, status{State: fleet.MemberReturned}, returning, false},
		"not being away, if taken to be home": {back, status{State: fleet.MemberIdle, OnBaseline: true}, returning, false},
		"not with no Gate":                    {nil, ready(1), moving, false},
	} {
		assignment := &fleet.Assignment{Spec: fleet.AssignmentSpec{Seat: &fleet.Seat{}}, Status: test.stored}
		if got := isMereProgress(assignment, test.gate, test.next); got != test.want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
