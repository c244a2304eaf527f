package v1alpha1

import (
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Validate checks what the schema cannot: that every member would admit its Rollout.
func (s *FleetRolloutSpec) Validate() field.ErrorList {
	spec := field.NewPath("spec")
	errs := ValidateRollout(&s.Rollout, spec.Child("rollout"))
	if len(errs) > 0 {
		return errs
	}
	errs = s.validateImages(spec.Child("release", "images"))
	for i := range s.Waves {
		errs = append(errs, s.validateWave(&s.Waves[i], spec.Child("waves").Index(i))...)
	}
	for i := range s.Overrides {
		errs = append(errs, s.validateOverride(&s.Overrides[i], spec.Child("overrides").Index(i))...)
	}
	return errs
}

// ValidateRollout checks that a member would admit a Rollout.
func ValidateRollout(rollout *rollouts.RolloutSpec, path *field.Path) field.ErrorList {
	if errs := rollout.ValidateSize(path); len(errs) > 0 {
		return errs
	}
	return rollout.Validate(path)
}

func (s *FleetRolloutSpec) validateWave(wave *Wave, path *field.Path) (errs field.ErrorList) {
	if len(wave.Steps) > 0 {
		rollout := WithSteps(s.Rollout, wave.Steps)
		errs = append(rollout.ValidateSize(path.Child("steps")), rollout.Strategy.ValidateSteps(path.Child("steps"))...)
	}
	for i, window := range wave.Windows {
		// Local would be the zone of whichever machine runs the hub.
		if _, err := time.LoadLocation(window.TimeZone); err != nil || window.TimeZone == "Local" {
			errs = append(errs, field.Invalid(path.Child("windows").Index(i).Child("timeZone"), window.TimeZone,
				"must be a name from the IANA database in its own letter case, such as Europe/Berlin"))
		}
	}
	return errs
}

func (s *FleetRolloutSpec) validateOverride(override *Override, path *field.Path) field.ErrorList {
	if override.WorkloadRef == nil && len(override.TrafficRoutings) == 0 {
		return nil
	}
	rollout := override.Rollout(s.Rollout)
	errs := ValidateRollout(&rollout, path)
	for _, err := range errs {
		// An override has trafficRoutings where a Rollout has its strategy.
		if _, rest, found := strings.Cut(err.Field, ".trafficRoutings"); found {
			err.Field = path.Child("trafficRoutings").String() + rest
		}
	}
	return errs
}

// WithSteps returns a copy of a Rollout's spec in which a wave's steps, if it has any, replace its own.
func WithSteps(spec rollouts.RolloutSpec, steps []rollouts.Step) *rollouts.RolloutSpec {
	replaced := spec.DeepCopy()
	if len(steps) > 0 {
		replaced.Strategy.Progression().Steps = steps
	}
	return replaced
}
