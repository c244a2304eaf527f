package analysis

import (
	"k8s.io/apimachinery/pkg/util/validation/field"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis/query"
)

// Validate checks what the schema cannot of a Rollout's analysis. Errors name fields under path.
func Validate(gates []rollouts.Analysis, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	for i, gate := range gates {
		errs = append(errs, ValidateGate(gate.MetricGate, path.Index(i))...)
		errs = append(errs, ValidateRolloutQuery(gate.Query, path.Index(i).Child("query"))...)
	}
	return errs
}

// ValidateGate checks a gate's bounds and times.
func ValidateGate(spec rollouts.MetricGate, path *field.Path) field.ErrorList {
	_, errs := parse(spec, path)
	return errs
}

// ValidateRolloutQuery checks a query that a member runs.
func ValidateRolloutQuery(template rollouts.Query, path *field.Path) field.ErrorList {
	return ValidateQuery(template, RolloutVariables(&rollouts.Rollout{}, rollouts.CanaryStatus{}), path)
}

// ValidateQuery checks a query's brackets and variables. Only its source knows its dialect of PromQL.
func ValidateQuery(template rollouts.Query, known query.Variables, path *field.Path) field.ErrorList {
	if err := query.Check(string(template), known); err != nil {
		return field.ErrorList{field.Invalid(path, field.OmitValueType{}, err.Error())}
	}
	return nil
}
