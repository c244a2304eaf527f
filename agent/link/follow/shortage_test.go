package follow

import (
	"testing"

	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// short gives template v1 a shortage.
func (f *fixture) short(shortage workload.MissingRefs) *fixture {
	f.ShortageOf = map[string]workload.MissingRefs{"v1": shortage}
	return f
}

func TestMissingConfig(t *testing.T) {
	const lack = "a rollback needs the missing ConfigMap old"
	pruned := workload.MissingRefs{Missing: "ConfigMap old"}
	warning := func(grant *rollouts.Grant, message string) *rollouts.Grant {
		grant = grant.DeepCopy()
		grant.MissingConfig = message
		return grant
	}
	leaving := finished.with(dropped, turnedBack)
	cases{
		"a finished member keeps its pods": {
			promoted().back(1).short(pruned),
			decision{Grant: warning(abort, lack), Record: leaving, State: fleet.MemberReturning, Message: lack, Wait: deadline},
		},
		"and lets the waves before go back at its deadline": {
			promoted().back(1).short(pruned).waited(deadline),
			decision{Grant: warning(abort, lack), Record: leaving, State: fleet.MemberStuck, Message: "not back within 10m0s: " + lack},
		},
		"a doubt holds nothing up": {
			promoted().back(1).short(workload.MissingRefs{Unchecked: "forbidden"}),
			decision{Grant: restore, Record: leaving.with(restoring), Write: toV1, State: fleet.MemberReturning, Message: replacing, Wait: deadline},
		},
		"a completed release warns of its undo": {
			promoted().remembers(kept).ended(fleet.OutcomeCompleted).short(pruned),
			decision{Grant: warning(nothing, "an undo needs the missing ConfigMap old"), Record: kept, State: fleet.MemberDone, Step: promotion},
		},
		"the next release does not wait for a way back that is shut": {
			inFlight().ended(fleet.OutcomeSuperseded).next().open(1).short(pruned),
			decision{
				Grant:  &rollouts.Grant{Attempt: "next", Revision: "v3", Step: 1, Mode: rollouts.GrantAdvance, MissingConfig: lack},
				Record: Record{Serial: 5, Baseline: "v1", Attempt: "next", Revision: "v3", Before: "v1", Abandoned: "v2"},
				Write:  &Write{Revision: "v3", Attempt: "next"}, State: fleet.MemberProgressing, Step: 1,
			},
		},
	}.run(t)
}
