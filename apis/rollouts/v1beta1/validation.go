package v1beta1

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const maxQueryValueLength = 1024

// DefaultPartitionLimit is the default of the agent's --partition-percent-limit.
const DefaultPartitionLimit = 50

// ValidateSpec checks what the schema cannot.
func (r *Rollout) ValidateSpec() field.ErrorList {
	return append(r.Spec.Validate(field.NewPath("spec")), r.validatePluginName()...)
}

// Validate checks what the schema cannot. Errors name fields under path.
func (s *RolloutSpec) Validate(path *field.Path) field.ErrorList {
	errs := s.validateSubject(path)

	strategy := path.Child("strategy")
	switch {
	case s.Strategy.Canary == nil && s.Strategy.BlueGreen == nil:
		return append(errs, field.Required(strategy, "set canary or blueGreen"))
	case s.Strategy.Canary != nil && s.Strategy.BlueGreen != nil:
		return append(errs, field.Forbidden(strategy.Child("blueGreen"), "set canary or blueGreen, not both"))
	}

	block, progression := s.Strategy.progressionPath(strategy), s.Strategy.Progression()
	errs = append(errs, s.Strategy.ValidateSteps(block.Child("steps"))...)
	if threshold := progression.FailureThreshold; threshold != nil {
		errs = append(errs, validateCount(*threshold, 0, block.Child("failureThreshold"))...)
	}
	errs = append(errs, ValidateTrafficRoutings(progression.TrafficRoutings, block.Child("trafficRoutings"))...)
	if len(errs) > 0 {
		return errs
	}
	return append(s.validateKind(path), s.validateSplits(block.Child("steps"))...)
}

// ValidateChange refuses the edits that a release in flight could not follow.
func (r *Rollout) ValidateChange(old *Rollout) field.ErrorList {
	if !old.isFrozen() {
		return r.validatePluginChange(old)
	}
	spec := field.NewPath("spec")
	return slices.Concat(
		old.freeze(!r.Spec.WorkloadRef.SameObject(old.Spec.WorkloadRef), spec.Child("workloadRef"), "the workload"),
		old.freeze(r.Spec.Style() != old.Spec.Style(), spec.Child("strategy"), "the style"),
		r.validateRoutingChange(old),
		r.validatePluginChange(old),
	)
}

// ValidateStepCount refuses to add or remove steps in flight, which only v1alpha1 allows.
func (r *Rollout) ValidateStepCount(old *Rollout) field.ErrorList {
	changed := len(r.Spec.Strategy.Progression().Steps) != len(old.Spec.Strategy.Progression().Steps)
	// A grant may bring a new attempt, with steps of its own, at any time.
	return old.freeze(changed && r.Spec.Grant == nil, r.progressionPath().Child("steps"), "the number of steps")
}

// ValidatePartitionLimit refuses a step that steers traffic and replaces more than a
// percentage of the pods: the few old ones might get most of the requests. A step
// that old already had passes, so that a Rollout that was once admitted can still be
// paused. Old is nil for a new Rollout.
func (r *Rollout) ValidatePartitionLimit(old *Rollout, limit int) field.ErrorList {
	if r.Spec.Style() != StylePartition {
		return nil
	}
	var admitted []Step
	if old != nil && old.Spec.Style() == StylePartition {
		admitted = old.Spec.Strategy.Canary.Steps
	}
	var errs field.ErrorList
	for i, step := range r.Spec.Strategy.Canary.Steps {
		size := step.Size()
		exceeds := (step.Traffic != nil || len(step.Matches) > 0) && size.Type == intstr.String && magnitude(size) > limit
		if exceeds && !slices.ContainsFunc(admitted, step.equalButForPause) {
			errs = append(errs, field.Invalid(r.progressionPath().Child("steps").Index(i).Child("replicas"), size.String(),
				fmt.Sprintf("a step that steers traffic may replace at most %d%% of the pods: lower it, or raise the agent's --partition-percent-limit", limit)))
		}
	}
	return errs
}

func (s Step) equalButForPause(other Step) bool {
	other.Pause = s.Pause
	return equality.Semantic.DeepEqual(s, other)
}

func (r *Rollout) freeze(changed bool, path *field.Path, what string) field.ErrorList {
	if changed && r.isFrozen() {
		return field.ErrorList{field.Forbidden(path, fmt.Sprintf("%s cannot change while the Rollout is %s", what, r.Status.Phase))}
	}
	return nil
}

func (r *Rollout) isFrozen() bool {
	if failure := r.Status.Release().Failure; r.Status.CurrentStepState == StepAborted && failure != nil && failure.Template != "" {
		// The workload and its routes are handed back, and a fix may bring other steps.
		return false
	}
	return r.Status.InFlight() || r.Status.Phase == PhaseDisabling || r.Status.Phase == PhaseTerminating
}

func (r *Rollout) progressionPath() *field.Path {
	return r.Spec.Strategy.progressionPath(field.NewPath("spec", "strategy"))
}

func (r ObjectRef) validate(path *field.Path) field.ErrorList {
	if r == (ObjectRef{}) {
		return field.ErrorList{field.Required(path, "name an object by apiVersion, kind and name")}
	}
	var errs field.ErrorList
	if version, err := schema.ParseGroupVersion(r.APIVersion); err != nil || version.Version == "" {
		errs = append(errs, field.Invalid(path.Child("apiVersion"), r.APIVersion, "must be a group and a version, such as apps/v1"))
	}
	if r.Kind == "" {
		errs = append(errs, field.Required(path.Child("kind"), ""))
	}
	if r.Name == "" {
		errs = append(errs, field.Required(path.Child("name"), ""))
	}
	return errs
}

func (s *Strategy) progressionPath(strategy *field.Path) *field.Path {
	if s.Canary != nil {
		return strategy.Child("canary")
	}
	return strategy.Child("blueGreen")
}

// ValidateSteps checks the steps. Errors name fields under path.
func (s *Strategy) ValidateSteps(path *field.Path) field.ErrorList {
	steps := s.Progression().Steps
	if len(steps) == 0 {
		return field.ErrorList{field.Required(path, "a release needs at least one step")}
	}
	leastTraffic := 1
	if s.BlueGreen != nil {
		leastTraffic = 0
	}
	var errs field.ErrorList
	for i, step := range steps {
		errs = append(errs, step.validate(leastTraffic, path.Index(i))...)
	}
	if len(errs) > 0 {
		return errs
	}
	for i := 1; i < len(steps); i++ {
		size, before := steps[i].Size(), steps[i-1].Size()
		if size.Type == before.Type && magnitude(size) < magnitude(before) {
			errs = append(errs, field.Invalid(path.Index(i).Child("replicas"), size.String(),
				fmt.Sprintf("must not be less than the step before (%s): each step gives the total of new pods", before.String())))
		}
	}
	return errs
}

func (s Step) validate(leastTraffic int, path *field.Path) field.ErrorList {
	var errs field.ErrorList
	if s.Traffic != nil {
		if share, ok := percentage(*s.Traffic); !ok || share < leastTraffic {
			errs = append(errs, field.Invalid(path.Child("traffic"), *s.Traffic, fmt.Sprintf("must be a percentage from %d%% to 100%%", leastTraffic)))
		}
	}
	switch {
	case s.Replicas != nil:
		errs = append(errs, validateCount(*s.Replicas, 1, path.Child("replicas"))...)
	case len(errs) == 0 && magnitude(s.Size()) == 0:
		errs = append(errs, field.Required(path.Child("replicas"), "a step needs replicas, or traffic above 0%"))
	}
	for i, match := range s.Matches {
		for j, param := range match.QueryParams {
			if len(param.Value) > maxQueryValueLength {
				errs = append(errs, field.TooLong(path.Child("matches").Index(i).Child("queryParams").Index(j).Child("value"), "", maxQueryValueLength))
			}
		}
	}
	return errs
}

func validateCount(count intstr.IntOrString, least int, path *field.Path) field.ErrorList {
	_, isPercentage := percentage(count.StrVal)
	if (count.Type == intstr.Int || isPercentage) && magnitude(count) >= least {
		return nil
	}
	return field.ErrorList{field.Invalid(path, count.String(),
		fmt.Sprintf("must be an unquoted number from %[1]d, or a percentage from %[1]d%% to 100%%", least))}
}

// magnitude returns a count's number, with or without a percent sign.
func magnitude(count intstr.IntOrString) int {
	if count.Type == intstr.Int {
		return int(count.IntVal)
	}
	share, _ := percentage(count.StrVal)
	return share
}

func percentage(text string) (int, bool) {
	digits, found := strings.CutSuffix(text, "%")
	share, err := strconv.ParseUint(digits, 10, 8)
	return int(share), found && err == nil && share <= 100
}
