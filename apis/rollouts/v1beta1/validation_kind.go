package v1beta1

import (
	"fmt"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

const (
	appsGroup   = "apps"
	kruiseGroup = "apps.kruise.io"
)

var (
	deploymentKind = schema.GroupKind{Group: appsGroup, Kind: "Deployment"}
	blueGreenKinds = []schema.GroupKind{deploymentKind, {Group: kruiseGroup, Kind: "CloneSet"}}
	knownKinds     = map[string][]string{
		appsGroup:   {"Deployment", "StatefulSet", "DaemonSet"},
		kruiseGroup: {"CloneSet", "StatefulSet", "DaemonSet"},
	}
)

// CheckWorkloadKind says why no agent can release a kind. A custom kind passes, since only its cluster can judge it.
func CheckWorkloadKind(kind schema.GroupKind) error {
	known := knownKinds[kind.Group]
	i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, kind.Kind) })
	// Kubernetes and this project keep the other groups for themselves.
	mayBeCustom := strings.Contains(kind.Group, ".") && !strings.HasSuffix(kind.Group, ".k8s.io") && kind.Group != GroupVersion.Group
	switch {
	case i >= 0 && known[i] != kind.Kind:
		return fmt.Errorf("write kind: %s, in that letter case", known[i])
	case i < 0 && !mayBeCustom:
		return fmt.Errorf("kind %s cannot be released: name a Deployment, StatefulSet or DaemonSet of apps/v1, or a custom kind", kind)
	default:
		return nil
	}
}

func (s *RolloutSpec) validateKind(path *field.Path) field.ErrorList {
	if s.ResourcePlugin != nil {
		// No write waits for a plugin. Status says what it cannot do.
		return nil
	}
	kind := s.WorkloadRef.GroupVersionKind().GroupKind()
	if err := CheckWorkloadKind(kind); err != nil {
		return field.ErrorList{field.Invalid(path.Child("workloadRef", "kind"), kind.Kind, err.Error())}
	}
	if s.Strategy.BlueGreen != nil && !slices.Contains(blueGreenKinds, kind) {
		return field.ErrorList{field.Forbidden(path.Child("strategy"), fmt.Sprintf("a %s cannot be released in the %s style: use canary", kind.Kind, StyleBlueGreen))}
	}
	return nil
}
