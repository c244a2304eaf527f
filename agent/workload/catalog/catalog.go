// Package catalog lists the kinds of workload that the agent can release, and
// picks the adapter for each.
package catalog

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/cloneset"
	"github.com/fleetroll/fleetroll/agent/workload/daemonset"
	"github.com/fleetroll/fleetroll/agent/workload/deployment"
	"github.com/fleetroll/fleetroll/agent/workload/statefulset"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=list;watch;patch

// The values of the workload type label.
const (
	typeDeployment  = "deployment"
	typeStatefulSet = "statefulset"
	typeCloneSet    = "cloneset"
	typeDaemonSet   = "daemonset"
)

const (
	appsGroup   = "apps"
	kruiseGroup = "apps.kruise.io"
)

type adapters map[rollouts.Style]adapter.Adapter

// Kind is a kind of workload.
type Kind struct {
	schema.GroupKind
	// Resource is empty for a custom kind.
	Resource string
	// Type is the value of the workload type label. For a custom kind, each object has its own.
	Type     string
	adapters adapters
}

// knownKinds is never changed.
var knownKinds = Kinds()

// Kinds returns the kinds that are known without a label. The cluster may not serve them all.
func Kinds() []Kind {
	cloneSets := canary(cloneset.Partition())
	cloneSets[rollouts.StyleBlueGreen] = cloneset.BlueGreen()
	return []Kind{
		known(appsGroup, "Deployment", deployment.Adapters(deployment.Watches{})),
		known(appsGroup, "StatefulSet", canary(statefulset.Partition())),
		known(appsGroup, "DaemonSet", canary(daemonset.ByDeletion())),
		known(kruiseGroup, "CloneSet", cloneSets),
		known(kruiseGroup, "StatefulSet", canary(statefulset.Partition())),
		known(kruiseGroup, "DaemonSet", canary(daemonset.ByPartition())),
	}
}

func known(group, name string, styles adapters) Kind {
	lower := strings.ToLower(name)
	return Kind{GroupKind: schema.GroupKind{Group: group, Kind: name}, Resource: lower + "s", Type: lower, adapters: styles}
}

// canary serves the canary strategy, whose style is Partition for all kinds but Deployment.
func canary(adapter adapter.Adapter) adapters {
	return adapters{rollouts.StylePartition: adapter}
}

// Lookup returns a known kind or a custom one. It refuses Kubernetes' other kinds.
func Lookup(groupKind schema.GroupKind) (Kind, error) {
	for _, kind := range knownKinds {
		if kind.GroupKind == groupKind {
			return kind, nil
		}
	}
	if err := rollouts.CheckWorkloadKind(groupKind); err != nil {
		return Kind{}, err
	}
	// All types of custom kind have the same styles, so any can answer for them.
	return Kind{GroupKind: groupKind, adapters: canary(statefulset.Partition())}, nil
}

// IsCustom reports whether objects of the kind say by their label how they are driven.
func (k Kind) IsCustom() bool {
	return k.Type == ""
}

// Adapter returns the kind's adapter for a style.
func (k Kind) Adapter(style rollouts.Style) (adapter.Adapter, error) {
	adapter, found := k.adapters[style]
	if !found {
		return nil, fmt.Errorf("a %s cannot be released in the %s style", k.Kind, style)
	}
	return adapter, nil
}

// AdapterFor returns the adapter for an object: in the style of its hold, or
// else in the given one.
func AdapterFor(object *unstructured.Unstructured, style rollouts.Style) (adapter.Adapter, error) {
	kind, err := Lookup(object.GroupVersionKind().GroupKind())
	if err != nil {
		return nil, err
	}
	if kind.IsCustom() {
		custom, err := customTypeOf(object)
		if err != nil {
			return nil, err
		}
		kind.adapters = canary(custom.adapter)
	}
	if record := hold.Of(object); record != nil {
		style = record.Style
	}
	return kind.Adapter(style)
}
