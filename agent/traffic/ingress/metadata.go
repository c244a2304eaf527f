package ingress

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
)

// recordAnnotation holds a canary Ingress's record.
const recordAnnotation = "fleetroll.io/derived-from"

// record says what a canary Ingress is for, and which of its keys the agent wrote.
type record struct {
	Ingress     string   `json:"ingress"`
	Service     string   `json:"service"`
	Labels      []string `json:"labels,omitempty"`
	Annotations []string `json:"annotations,omitempty"`
}

func (d derived) record() record {
	return record{
		Ingress: d.ingress, Service: d.service,
		Labels: slices.Sorted(maps.Keys(d.labels)), Annotations: slices.Sorted(maps.Keys(d.annotations)),
	}
}

// recordOf takes a damaged record as empty. The next write replaces it.
func recordOf(object *unstructured.Unstructured) record {
	var found record
	if json.Unmarshal([]byte(object.GetAnnotations()[recordAnnotation]), &found) != nil {
		return record{}
	}
	return found
}

func (r record) writeTo(object *unstructured.Unstructured) {
	encoded, _ := json.Marshal(r) // Strings always encode.
	kube.SetAnnotation(object, recordAnnotation, string(encoded))
}

// overlay returns live without its stale keys and with the wanted ones, or nil if that leaves none.
func overlay(live, wanted map[string]string, stale func(key string) bool) map[string]string {
	result := map[string]string{}
	for key, value := range live {
		if !stale(key) {
			result[key] = value
		}
	}
	maps.Copy(result, wanted)
	if len(result) == 0 {
		return nil
	}
	return result
}

// unclaimed returns a copy of labels or annotations without other tools' claims.
func unclaimed(metadata map[string]string) map[string]string {
	kept := map[string]string{}
	for key, value := range metadata {
		// The canary has the same hosts, so external-dns must publish them in the same way.
		if !traffic.IsClaim(key) || strings.HasPrefix(key, "external-dns.alpha.kubernetes.io/") {
			kept[key] = value
		}
	}
	return kept
}
