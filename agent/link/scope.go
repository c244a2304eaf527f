package link

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/validation"
)

// systemNamespaces are patterns of the namespaces that no wildcard opens.
var systemNamespaces = []string{"kube-*", "openshift", "openshift-*", "fleetroll-*"}

// Scope is a member's own limit on the namespaces that the hub may touch.
type Scope struct {
	allowed, system []string
}

// NewScope takes names of namespaces, in which * stands for any text. The agent's
// own namespace counts as a system namespace.
func NewScope(allowed []string, own string) (Scope, error) {
	scope := Scope{system: append([]string{own}, systemNamespaces...)}
	for _, pattern := range allowed {
		pattern = strings.TrimSpace(pattern)
		if len(validation.IsDNS1123Label(strings.ReplaceAll(pattern, "*", "x"))) > 0 {
			return Scope{}, fmt.Errorf("%q is not a namespace's name: use lower-case letters, digits and -, and * for any text", pattern)
		}
		scope.allowed = append(scope.allowed, pattern)
	}
	return scope, nil
}

// refusal says why a namespace is closed to the hub, or nothing if it is open.
func (s Scope) refusal(namespace string) string {
	switch {
	case slices.Contains(s.allowed, namespace):
		return ""
	case matchesAny(s.system, namespace):
		return fmt.Sprintf("system namespace %s is closed to the hub; to open it, name it in the agent's --allowed-namespaces", namespace)
	case matchesAny(s.allowed, namespace):
		return ""
	default:
		return fmt.Sprintf("namespace %s is closed to the hub; to open it, add it to the agent's --allowed-namespaces", namespace)
	}
}

func matchesAny(patterns []string, namespace string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		// NewScope lets no malformed pattern through.
		matches, _ := path.Match(pattern, namespace)
		return matches
	})
}
