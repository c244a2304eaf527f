package ingress

import (
	"maps"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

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
