package engine

import (
	"context"

	"github.com/fleetroll/fleetroll/agent/configref"
	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// stableRefs saves reading the stable revision's template on every pass.
type stableRefs struct {
	from, hash string
	refs       []configref.Ref
}

// missingRefs checks the template that a held workload would roll back to.
func (seen observation) missingRefs(ctx context.Context, rollout *rollouts.Rollout, known *stableRefs) workload.MissingRefs {
	state, grant := seen.state, rollout.Spec.Grant
	if state.Hold == nil || seen.driver == nil || state.StableHash == "" {
		return workload.MissingRefs{}
	}
	if grant != nil && grant.Mode == rollouts.GrantRestore && grant.Revision == state.Template {
		return configref.Check(ctx, seen.object.Access.Pass, rollout.Namespace, configref.Of(hold.TemplateOf(seen.object.Unstructured)))
	}
	// Until its controller has seen the change, a workload may name the wrong revision as stable.
	if state.Observed && (known.from != state.Hold.From || known.hash != state.StableHash) {
		stable, err := seen.driver.StableTemplate(ctx)
		if err != nil {
			return workload.MissingRefs{Unchecked: "cannot tell what the stable revision needs: " + err.Error()}
		}
		*known = stableRefs{from: state.Hold.From, hash: state.StableHash, refs: configref.Of(stable)}
	}
	return configref.Check(ctx, seen.object.Access.Pass, rollout.Namespace, known.refs)
}
