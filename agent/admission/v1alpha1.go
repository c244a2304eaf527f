package admission

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/api/equality"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"sigs.k8s.io/controller-runtime/pkg/webhook/admission"

	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/crdschema"
)

// v1alpha1Validator judges a v1alpha1 Rollout by what would be stored, and answers in its own terms.
type v1alpha1Validator struct {
	stored rolloutValidator
	// The API server checks a write against the schema of its own version alone, and
	// so never the fields that v1alpha1 carries in an annotation.
	storedSchema *spec.Schema
}

func (v v1alpha1Validator) ValidateCreate(ctx context.Context, written *v1alpha1.Rollout) (admission.Warnings, error) {
	return v.ValidateUpdate(ctx, nil, written)
}

func (v v1alpha1Validator) ValidateUpdate(ctx context.Context, before, written *v1alpha1.Rollout) (admission.Warnings, error) {
	request, err := admission.RequestFromContext(ctx)
	if err != nil {
		return nil, err
	}
	var old *rollouts.Rollout
	var oldContent map[string]any
	if before != nil {
		if old, oldContent, err = storedForm(request.OldObject); err != nil {
			return nil, err
		}
	}
	rollout, content, invalid := storedForm(request.Object)
	if invalid == nil && old != nil && equality.Semantic.DeepEqual(old.Spec, rollout.Spec) && sameConversionAnnotations(before, written) {
		// As in v1beta1, no rule stands in the way of a label or a finalizer.
		return nil, nil
	}
	if errs := written.Validate(before); len(errs) > 0 {
		return nil, refusal(written.Name, errs)
	}
	if invalid = cmp.Or(invalid, v.checkSchema(oldContent, content)); invalid != nil {
		return nil, refusal(written.Name, field.ErrorList{v1alpha1.InvalidSpecAnnotation(invalid.Error())})
	}

	warnings, errs, err := v.stored.validate(ctx, old, rollout)
	if err != nil {
		return nil, err
	}
	oversized := rollout.ValidatePartitionLimit(old, v.stored.partitionLimit)
	written.RenameFields(slices.Concat(errs, oversized))

	for _, excess := range oversized {
		// KubeVela releases in batches by raising a lone weight to 100.
		if strings.HasSuffix(excess.Field, ".weight") {
			warnings = append(warnings, fmt.Sprintf("%s is %v: %s", excess.Field, excess.BadValue, excess.Detail))
		} else {
			errs = append(errs, excess)
		}
	}
	// A lone weight does have an effect: it counts the pods.
	steered := slices.IndexFunc(written.Spec.Strategy.Canary.Steps, func(step v1alpha1.Step) bool {
		return step.Weight != nil && !step.IsLoneWeight() || len(step.Matches) > 0 || step.RequestHeaderModifier != nil
	})
	return append(warnings, warnUnrouted(rollout, "weight", steered)...), refusal(written.Name, errs)
}

// checkSchema returns the first way in which a write newly breaks the stored schema.
// As on the API server, a limit that is newer than an object does not keep it from being edited.
func (v v1alpha1Validator) checkSchema(old, written map[string]any) error {
	flaws := sets.New(crdschema.Flaws(v.storedSchema, written)...)
	if old != nil {
		flaws.Delete(crdschema.Flaws(v.storedSchema, old)...)
	}
	if len(flaws) == 0 {
		return nil
	}
	return errors.New(sets.List(flaws)[0])
}

func (v v1alpha1Validator) ValidateDelete(ctx context.Context, _ *v1alpha1.Rollout) (admission.Warnings, error) {
	request, err := admission.RequestFromContext(ctx)
	if err != nil {
		return nil, err
	}
	rollout, _, err := storedForm(request.OldObject)
	if err != nil {
		return nil, err
	}
	return v.stored.ValidateDelete(ctx, rollout)
}

// storedForm converts a v1alpha1 Rollout just as the API server will, to a struct and to its JSON content.
func storedForm(written runtime.RawExtension) (*rollouts.Rollout, map[string]any, error) {
	object := &unstructured.Unstructured{}
	if err := object.UnmarshalJSON(written.Raw); err != nil {
		return nil, nil, err
	}
	v1alpha1.ToV1beta1(object)
	raw, err := object.MarshalJSON()
	if err != nil {
		return nil, nil, err
	}
	rollout := &rollouts.Rollout{}
	return rollout, object.Object, json.Unmarshal(raw, rollout)
}

func sameConversionAnnotations(a, b *v1alpha1.Rollout) bool {
	same := func(key string) bool { return a.Annotations[key] == b.Annotations[key] }
	return same(v1alpha1.RollingStyleAnnotation) && same(v1alpha1.RollingTypeAnnotation) && same(v1alpha1.SpecAnnotation)
}
