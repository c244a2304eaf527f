package admission

import (
	"context"
	"fmt"
	"net/http"
	"slices"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/config"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/crdschema"
)

const (
	rolloutCRDPath = "agent/crd/rollouts.kruise.io_rollouts.yaml"
	// maxCauses keeps a refusal readable, and quick: joining errors takes the square of their number.
	maxCauses = 20
)

// newRolloutHandler returns the handler of the Rollouts of both versions.
func newRolloutHandler(scheme *runtime.Scheme, validator rolloutValidator) (admission.Handler, error) {
	schema, err := crdschema.Load(config.Agent, rolloutCRDPath, rollouts.GroupVersion.Version)
	if err != nil {
		return nil, err
	}
	handlers := map[string]admission.Handler{
		rollouts.GroupVersion.Version: admission.WithValidator[*rollouts.Rollout](scheme, validator),
		v1alpha1.GroupVersion.Version: admission.WithValidator[*v1alpha1.Rollout](scheme, v1alpha1Validator{stored: validator, storedSchema: schema}),
	}
	return admission.HandlerFunc(func(ctx context.Context, request admission.Request) admission.Response {
		handler, found := handlers[request.Kind.Version]
		if !found {
			return admission.Errored(http.StatusBadRequest, fmt.Errorf("the agent does not know %s", request.Kind))
		}
		return handler.Handle(ctx, request)
	}), nil
}

// rolloutValidator refuses Rollouts that could not work.
type rolloutValidator struct {
	reader client.Reader
	// partitionLimit is the largest percentage of pods that a partition step with traffic may replace.
	partitionLimit int
}

func (v rolloutValidator) ValidateCreate(ctx context.Context, rollout *rollouts.Rollout) (admission.Warnings, error) {
	return v.ValidateUpdate(ctx, nil, rollout)
}

func (v rolloutValidator) ValidateUpdate(ctx context.Context, old, rollout *rollouts.Rollout) (admission.Warnings, error) {
	warnings, errs, err := v.validate(ctx, old, rollout)
	if err != nil {
		return nil, err
	}
	errs = append(errs, rollout.ValidatePartitionLimit(old, v.partitionLimit)...)
	if old != nil {
		errs = append(errs, rollout.ValidateStepCount(old)...)
	}
	steered := slices.IndexFunc(rollout.Spec.Strategy.Progression().Steps, func(step rollouts.Step) bool {
		return step.Traffic != nil || len(step.Matches) > 0 || step.RequestHeaderModifier != nil
	})
	return append(warnings, warnUnrouted(rollout, "traffic", steered)...), refusal(rollout.Name, errs)
}

func (rolloutValidator) ValidateDelete(_ context.Context, rollout *rollouts.Rollout) (admission.Warnings, error) {
	spec := &rollout.Spec
	switch isReleased := spec.OnDelete == rollouts.DeletePolicyRelease; {
	case spec.ResourcePlugin != nil && !isReleased && spec.Grant == nil:
		return admission.Warnings{spec.Subject() + " stays, and a Rollout of this name takes it over: to delete it, set spec.onDelete: Release first"}, nil
	case !isUnproven(rollout) || spec.Grant != nil:
		return nil, nil
	case spec.ResourcePlugin != nil:
		return admission.Warnings{"a release is in flight, and " + spec.Subject() + " is deleted with the Rollout"}, nil
	case isReleased:
		return admission.Warnings{warnRollsOn(rollout, "spec.onDelete: Hold avoids that")}, nil
	default:
		return admission.Warnings{"a release is in flight: by spec.onDelete, " + spec.Subject() +
			" stays held until you revert it, resume it or set its partition"}, nil
	}
}

// isUnproven reports whether a Rollout holds a template that a hand-back would ship.
func isUnproven(rollout *rollouts.Rollout) bool {
	failure := rollout.Status.Release().Failure
	return rollout.Status.Phase == rollouts.PhaseProgressing && (failure == nil || !failure.Aborted)
}

// validate checks the rules of both versions. Old is nil for a new Rollout.
func (v rolloutValidator) validate(ctx context.Context, old, rollout *rollouts.Rollout) (admission.Warnings, field.ErrorList, error) {
	if errs := rollout.ValidateSizeChange(old); len(errs) > 0 {
		return nil, errs, nil
	}
	errs := rollout.ValidateSpec()
	// A gate that an earlier version admitted must not stand in the way of a pause or an abort.
	if old == nil || !slices.Equal(old.Spec.Analysis, rollout.Spec.Analysis) {
		errs = append(errs, analysis.Validate(rollout.Spec.Analysis, field.NewPath("spec", "analysis"))...)
	}
	if old != nil {
		errs = append(errs, rollout.ValidateChange(old)...)
	}
	if ref := rollout.Spec.WorkloadRef; len(errs) == 0 && (old == nil || !ref.SameObject(old.Spec.WorkloadRef)) {
		claimants, err := hold.Claimants(ctx, v.reader, rollout.Namespace, ref)
		if err != nil {
			return nil, nil, apierrors.NewInternalError(err)
		}
		if len(claimants) > 0 && claimants[0].Name != rollout.Name {
			errs = append(errs, field.Invalid(field.NewPath("spec", "workloadRef"), ref.String(), "already has the Rollout "+claimants[0].Name))
		}
	}
	return append(routingWarnings(rollout), commonWarnings(old, rollout)...), errs, nil
}

// refusal returns nil if there are no errors.
func refusal(name string, errs field.ErrorList) error {
	if len(errs) == 0 {
		return nil
	}
	return apierrors.NewInvalid(rollouts.GroupVersion.WithKind("Rollout").GroupKind(), name, errs[:min(len(errs), maxCauses)])
}

// commonWarnings names what is accepted in both versions but may not be meant. Old is nil for a new Rollout.
func commonWarnings(old, rollout *rollouts.Rollout) (warnings admission.Warnings) {
	if canary := rollout.Spec.Strategy.Canary; canary != nil && canary.PatchPodTemplateMetadata != nil && rollout.Spec.Style() != rollouts.StyleExtraCanary {
		warnings = append(warnings, "spec.strategy.canary.patchPodTemplateMetadata has no effect without an extra canary Deployment")
	}
	if old != nil && rollout.Spec.Disabled && !old.Spec.Disabled && isUnproven(old) {
		warnings = append(warnings, warnRollsOn(old, "revert its template first to avoid that"))
	}
	return warnings
}

// warnUnrouted warns of the first step that steers requests, or -1 for none, if no route would follow it.
func warnUnrouted(rollout *rollouts.Rollout, shareField string, step int) admission.Warnings {
	if step < 0 || len(rollout.Spec.Strategy.Progression().TrafficRoutings) > 0 {
		return nil
	}
	return admission.Warnings{fmt.Sprintf("%s, matches and requestHeaderModifier (steps[%d]) route no request without trafficRoutings", shareField, step)}
}

func warnRollsOn(rollout *rollouts.Rollout, remedy string) string {
	return fmt.Sprintf("a release is in flight: %s now rolls on to its latest template with no steps; %s", rollout.Spec.Subject(), remedy)
}
