package adapter

import (
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// Counts are a workload's pods, as its spec and status give them.
type Counts struct {
	// Replicas is the number of pods that it wants. The others count those it has.
	Replicas, Existing, Updated, Available int32
	MaxUnavailable                         int32
}

// Summarize returns what the counts say of an object.
func (c Counts) Summarize(object *unstructured.Unstructured) workload.Summary {
	observed := kube.IsObserved(object)
	allUpdated := observed && c.Existing == c.Replicas && c.Updated == c.Replicas
	return workload.Summary{
		Replicas:   c.Replicas,
		Available:  c.Available,
		Revision:   hold.Of(object).TemplateDigest(object),
		Observed:   observed,
		AllUpdated: allUpdated,
		Complete:   allUpdated && c.Available == c.Replicas,
		Serving:    c.Available >= max(c.Replicas-c.MaxUnavailable, min(c.Replicas, 1)),
	}
}

// ReadCounts reads the fields that Deployments, StatefulSets and CloneSets share.
func ReadCounts(object *unstructured.Unstructured) Counts {
	return Counts{
		Replicas:  Replicas(object),
		Existing:  kube.Int(object, "status.replicas"),
		Updated:   kube.Int(object, "status.updatedReplicas"),
		Available: kube.Int(object, "status.availableReplicas"),
	}
}

// Count returns the number or percentage at a dotted path, or a default.
func Count(object *unstructured.Unstructured, path string, unset intstr.IntOrString) intstr.IntOrString {
	switch value := kube.Field(object, path).(type) {
	case string:
		return intstr.FromString(value)
	case int64:
		return intstr.FromInt32(kube.Int(object, path))
	default:
		return unset
	}
}

// Replicas returns spec.replicas with its default, which a custom kind's schema may lack.
func Replicas(object *unstructured.Unstructured) int32 {
	return Count(object, "spec.replicas", intstr.FromInt32(1)).IntVal
}

// IsPositive reports whether the number or percentage at a path is above zero.
func IsPositive(object *unstructured.Unstructured, path string) bool {
	return workload.Resolve(Count(object, path, intstr.IntOrString{}), 100, true) > 0
}

// CheckCounts refuses fields that are set to anything but a number or a
// percentage from 0. The API server never sees what is written to an overridden field.
func CheckCounts(object *unstructured.Unstructured, paths ...string) error {
	for _, path := range paths {
		count := Count(object, path, intstr.IntOrString{})
		if scaled, err := intstr.GetScaledValueFromIntOrPercent(&count, 100, true); err != nil || scaled < 0 {
			return fmt.Errorf("%s: %q is not a number or a percentage from 0", path, count.String())
		}
	}
	return nil
}

// TrueFirst orders true before false.
func TrueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	default:
		return 1
	}
}
