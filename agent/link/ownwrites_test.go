package link

import (
	"testing"

	"sigs.k8s.io/controller-runtime/pkg/event"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestOnlyTheEchoOfAReadyStepGetsNoPass(t *testing.T) {
	type change = func(*ownWriteFilter, *fleet.Assignment)
	hear := func(e *ownWriteFilter, after *fleet.Assignment) bool {
		return e.isNews(event.UpdateEvent{ObjectOld: &fleet.Assignment{}, ObjectNew: after})
	}
	for name, test := range map[string]struct {
		state  fleet.MemberState
		then   change
		isNews bool
	}{
		"the echo":            {fleet.MemberReady, func(*ownWriteFilter, *fleet.Assignment) {}, false},
		"another report":      {fleet.MemberAhead, func(*ownWriteFilter, *fleet.Assignment) {}, true},
		"a restored report":   {fleet.MemberReady, func(_ *ownWriteFilter, a *fleet.Assignment) { a.Status.Step-- }, true},
		"a new spec":          {fleet.MemberReady, func(_ *ownWriteFilter, a *fleet.Assignment) { a.Generation++ }, true},
		"a new object":        {fleet.MemberReady, func(_ *ownWriteFilter, a *fleet.Assignment) { a.UID = "new" }, true},
		"a write that failed": {fleet.MemberReady, (*ownWriteFilter).forget, true},
		"the same once more":  {fleet.MemberReady, func(e *ownWriteFilter, a *fleet.Assignment) { hear(e, a) }, true},
	} {
		sent, assignment := &ownWriteFilter{}, &fleet.Assignment{Status: fleet.AssignmentStatus{State: test.state, Step: 2}}
		sent.expect(assignment)
		if test.then(sent, assignment); hear(sent, assignment) != test.isNews {
			t.Errorf("%s: want news to be %t", name, test.isNews)
		}
	}
}
