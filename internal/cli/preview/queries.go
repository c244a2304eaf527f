package preview

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/VictoriaMetrics/metricsql"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

const maxSyntaxErrorLength = 256

var variable = regexp.MustCompile(`\{\{\s*\.(\w+)\s*\}\}`)

// ParseQueries returns the first error of syntax in a spec's queries. The grammar is MetricsQL, which
// includes PromQL. Each kind of source has functions of its own, so an unknown one is only a warning.
func ParseQueries(spec *fleet.FleetRolloutSpec) (warnings []string, err error) {
	parse := func(query rollouts.Query, path string, index int) {
		if query == "" || err != nil {
			return
		}
		_, flaw := metricsql.Parse(variable.ReplaceAllString(string(query), "$1"))
		if flaw == nil {
			return
		}
		field, cause := fmt.Sprintf(path, index), text.Line(flaw.Error(), maxSyntaxErrorLength)
		if function, isUnknown := strings.CutPrefix(cause, "unsupported function "); isUnknown {
			warnings = append(warnings, fmt.Sprintf("%s: check that its source has the function %s", field, function))
		} else {
			err = fmt.Errorf("%s is not PromQL: %s", field, cause)
		}
	}
	for i, gate := range spec.Rollout.Analysis {
		parse(gate.Query, "spec.rollout.analysis[%d].query", i)
	}
	for i, gate := range spec.Analysis {
		parse(gate.Query, "spec.analysis[%d].query", i)
		if gate.Ratio != nil {
			parse(gate.Ratio.Bad, "spec.analysis[%d].ratio.bad", i)
			parse(gate.Ratio.Total, "spec.analysis[%d].ratio.total", i)
		}
	}
	return warnings, err
}
