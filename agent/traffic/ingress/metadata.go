package ingress

import (
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	k8slabels "k8s.io/apimachinery/pkg/labels"

	"github.com/fleetroll/fleetroll/agent/traffic"
)

// originAnnotation holds a canary Ingress's origin.
const originAnnotation = "fleetroll.io/derived-from"

// origin says what a canary Ingress is for, and which of its keys the agent wrote.
type origin struct {
	Ingress     string   `json:"ingress"`
	Service     string   `json:"service"`
	Labels      []string `json:"labels,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
}

func originOf(canary *unstructured.Unstructured) origin {
	return traffic.Recall[origin](canary, originAnnotation)
}

// setMetadata leaves alone the labels and annotations that others have added, or the
// agent would fight the controllers that add them. Canary annotations are all ours.
func (r router) setMetadata(canary *unstructured.Unstructured, labels, annotations map[string]string) {
	earlier := originOf(canary)
	canary.SetLabels(overlay(canary.GetLabels(), labels, func(key, _ string) bool {
		return slices.Contains(earlier.Labels, key)
	}))
	canary.SetAnnotations(overlay(canary.GetAnnotations(), annotations, func(key, _ string) bool {
		return slices.Contains(earlier.Annotations, key) || isCanaryKey(key)
	}))
	traffic.Remember(canary, originAnnotation, origin{
		Ingress: r.name, Service: r.scope.StableService, Labels: slices.Sorted(maps.Keys(labels)), Annotations: slices.Sorted(maps.Keys(annotations)),
	})
}

// overlay takes the stale keys out of live, and returns it with the wanted ones, or nil if that leaves none.
func overlay(live, wanted map[string]string, stale func(key, value string) bool) map[string]string {
	maps.DeleteFunc(live, stale)
	if len(live)+len(wanted) == 0 {
		return nil
	}
	return k8slabels.Merge(live, wanted)
}

// unclaimed returns a copy of labels or annotations without other tools' claims.
func unclaimed(metadata map[string]string) map[string]string {
	// The canary has the same hosts, so external-dns must publish them in the same way.
	return traffic.Unclaimed(metadata, "external-dns.alpha.kubernetes.io/")
}
