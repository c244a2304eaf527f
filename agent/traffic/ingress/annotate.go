package ingress

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"strconv"

	networkingv1 "k8s.io/api/networking/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/traffic/script"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// maxRounds bounds how often a script is run on its own result.
const maxRounds = 5

// scriptInput is a script's global obj.
type scriptInput struct {
	Annotations           map[string]string        `json:"annotations,omitempty"`
	Weight                string                   `json:"weight"`
	CanaryService         string                   `json:"canaryService"`
	Matches               []rollouts.RequestMatch  `json:"matches,omitempty"`
	RequestHeaderModifier *rollouts.HeaderModifier `json:"requestHeaderModifier,omitempty"`
}

// annotate returns the canary's annotations, by a user's script or else by a built-in class.
func (r router) annotate(ctx context.Context, stable *networkingv1.Ingress, split *rollouts.TrafficSplit) (map[string]string, error) {
	name, annotations := cmp.Or(r.classType, defaultClass), unclaimed(stable.Annotations)
	key := script.IngressKey(name)
	found, err := script.Find(ctx, r.scope.Access.Pass, key)
	if err != nil {
		return nil, err
	}
	if found != nil {
		return r.annotateByScript(ctx, found, annotations, split)
	}
	if _, known := builtIn[name]; !known {
		return nil, fmt.Errorf("class %s is not built in: %w", name, key.Missing())
	}
	classes, err := r.listClasses(ctx)
	if err != nil {
		return nil, err
	}
	class, err := classes.builtInFor(stable, r.classType)
	if err == nil && class.sharesBackends {
		err = r.checkNginx(ctx, stable, classes, split)
	}
	if err != nil {
		return nil, err
	}
	return annotations, class.annotate(annotations, split)
}

func (r router) annotateByScript(ctx context.Context, source *script.Script, annotations map[string]string, split *rollouts.TrafficSplit) (map[string]string, error) {
	run := func(annotations map[string]string, split *rollouts.TrafficSplit) (result map[string]string, err error) {
		err = source.Run(ctx, scriptInput{
			Annotations:           annotations,
			Weight:                strconv.Itoa(int(ptr.Deref(split.Weight, -1))),
			CanaryService:         r.scope.CanaryService,
			Matches:               split.Matches,
			RequestHeaderModifier: split.RequestHeaderModifier,
		}, &result)
		return result, err
	}
	// Scripts may count on a first run at weight 0, as Kruise Rollouts makes it.
	annotations, err := run(annotations, &rollouts.TrafficSplit{Weight: new(int32)})
	if err != nil {
		return nil, err
	}
	for range maxRounds {
		next, err := run(annotations, split)
		if err != nil {
			return nil, err
		}
		if maps.Equal(next, annotations) {
			return next, validateAnnotations(source, next)
		}
		annotations = next
	}
	return nil, fmt.Errorf("%s: still changes its own result after %d runs", source, maxRounds)
}

func validateAnnotations(source *script.Script, annotations map[string]string) error {
	// An Ingress that nothing marks as a canary would compete for all requests.
	if len(annotations) == 0 {
		return fmt.Errorf("%s: returned no annotations", source)
	}
	if errs := apivalidation.ValidateAnnotations(annotations, field.NewPath("annotations")); len(errs) > 0 {
		return fmt.Errorf("%s: %w", source, errs.ToAggregate())
	}
	return nil
}
