// Package daemonset drives DaemonSets by deleting their pods, and OpenKruise's
// Advanced DaemonSets by their partition. Custom kinds may be like either.
package daemonset

import (
	"cmp"
	"errors"
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
)

// +kubebuilder:rbac:groups=apps;apps.kruise.io,resources=daemonsets,verbs=get;list;watch;patch

const (
	typeField           = "spec.updateStrategy.type"
	rollingUpdateField  = "spec.updateStrategy.rollingUpdate"
	partitionField      = rollingUpdateField + ".partition"
	maxUnavailableField = rollingUpdateField + ".maxUnavailable"
	maxSurgeField       = rollingUpdateField + ".maxSurge"
	selectorField       = rollingUpdateField + ".selector"
	pausedField         = rollingUpdateField + ".paused"
	hashField           = "status.daemonSetHash"

	rollingUpdate = string(appsv1.RollingUpdateDaemonSetStrategyType)
	onDelete      = string(appsv1.OnDeleteDaemonSetStrategyType)
)

// ByDeletion returns the adapter for a kind that has the strategy OnDelete.
func ByDeletion() adapter.Adapter {
	return podset.Adapter{Kind: byDeletion{}}
}

// ByPartition returns the adapter for a kind that has a partition.
func ByPartition() adapter.Adapter {
	return podset.Adapter{Kind: byPartition{}}
}

// For returns the adapter for an object of a custom kind. It stays the same during a hold.
func For(object *unstructured.Unstructured) adapter.Adapter {
	partitioned := kube.Field(object, partitionField) != nil || kube.Field(object, hashField) != nil
	if record := hold.Of(object); record != nil {
		_, partitioned = record.Saved[partitionField]
	}
	if partitioned {
		return ByPartition()
	}
	return ByDeletion()
}

// daemons is what both ways have in common.
type daemons struct{}

func (daemons) Read(object *unstructured.Unstructured) podset.Facts {
	nodes, misscheduled := kube.Int(object, "status.desiredNumberScheduled"), kube.Int(object, "status.numberMisscheduled")
	return podset.Facts{
		Counts: adapter.Counts{
			Replicas:       nodes,
			Existing:       kube.Int(object, "status.currentNumberScheduled"),
			Updated:        kube.Int(object, "status.updatedNumberScheduled"),
			Available:      kube.Int(object, "status.numberAvailable"),
			MaxUnavailable: max(1, workload.Resolve(adapter.Count(object, maxUnavailableField, intstr.FromInt32(1)), nodes, false)),
		},
		UpdatedReady:       kube.Int(object, "status.updatedNumberScheduled") + misscheduled,
		Misscheduled:       misscheduled,
		Surges:             kube.String(object, typeField) != onDelete && adapter.IsPositive(object, maxSurgeField),
		Delayed:            kube.Int(object, "spec.minReadySeconds") > 0,
		Latest:             cmp.Or(kube.String(object, hashField), kube.String(object, "status.updateRevision")),
		PartitionedByOwner: kube.String(object, typeField) == onDelete || adapter.IsPositive(object, partitionField) || kube.Field(object, selectorField) != nil,
		PausedBy:           podset.FieldIfTrue(object, pausedField),
	}
}

type byDeletion struct{ daemons }

func (byDeletion) Traits() podset.Traits {
	traits := byPartition{}.Traits()
	traits.ByDeletion = true
	return traits
}

// Read knows that under OnDelete the controller deletes a second pod on a node, and that its rolling update stops nowhere.
func (k byDeletion) Read(object *unstructured.Unstructured) podset.Facts {
	facts := k.daemons.Read(object)
	if facts.Surges {
		facts.Unsteppable = fmt.Sprintf("%s has maxSurge, which its controller applies only to all nodes at once: "+
			"set maxSurge: 0 and maxUnavailable: 1 in %s, or have one step of 100%%", kube.Describe(object), rollingUpdateField)
	}
	return facts
}

// Overrides checks the limits too, which the API server ignores under OnDelete.
func (byDeletion) Overrides(object *unstructured.Unstructured) (kube.Fields, error) {
	if err := cmp.Or(podset.CheckStrategyType(object), adapter.CheckCounts(object, maxUnavailableField, maxSurgeField)); err != nil {
		return nil, err
	}
	limited := kube.String(object, typeField) != onDelete && kube.Field(object, maxUnavailableField) != nil
	if limited && adapter.IsPositive(object, maxUnavailableField) == adapter.IsPositive(object, maxSurgeField) {
		return nil, errors.New(rollingUpdateField + ": exactly one of maxUnavailable and maxSurge must be 0")
	}
	return kube.Fields{typeField: onDelete}, nil
}

func (k byDeletion) Admit(object *unstructured.Unstructured, target workload.Target, pods podset.Census) kube.Fields {
	if target.Promote && k.Read(object).Surges {
		return k.surgePastDeadNodes(object, pods, kube.Fields{typeField: rollingUpdate})
	}
	return kube.Fields{typeField: onDelete}
}

// surgePastDeadNodes adds to some fields one more surge for each dead node. A pod that is made there never starts, and would use one up for good.
func (k daemons) surgePastDeadNodes(object *unstructured.Unstructured, pods podset.Census, fields kube.Fields) kube.Fields {
	if facts, dead := k.Read(object), podset.CountNodes(pods.Stranded); facts.Surges && dead > 0 {
		fields[maxSurgeField] = int64(workload.Resolve(adapter.Count(object, maxSurgeField, intstr.IntOrString{}), facts.Replicas, true) + dead)
	}
	return fields
}

type byPartition struct{ daemons }

func (byPartition) Traits() podset.Traits {
	return podset.Traits{ShortHash: true, PerNode: true, Traits: workload.Traits{RevisionLabel: appsv1.ControllerRevisionHashLabelKey}}
}

func (byPartition) Overrides(object *unstructured.Unstructured) (kube.Fields, error) {
	overrides := kube.Fields{partitionField: podset.HeldPartition}
	if kube.String(object, typeField) == onDelete {
		overrides[typeField] = rollingUpdate
	}
	if kube.Field(object, selectorField) != nil {
		// It selects every node. Were the field removed, its owner's removal of it could not be seen.
		overrides[selectorField] = map[string]any{}
	}
	return overrides, cmp.Or(podset.CheckStrategyType(object), adapter.CheckCounts(object, partitionField))
}

// Defaults serves the clients of Kruise Rollouts, which take the field to be there.
func (byPartition) Defaults(*unstructured.Unstructured) kube.Fields {
	return kube.Fields{pausedField: false}
}

// Admit counts as the controller does: every node with a pod, wanted or not. A dead one
// whose pod it has deleted is updated and unavailable for good, so it is added to both limits.
func (k byPartition) Admit(object *unstructured.Unstructured, target workload.Target, pods podset.Census) kube.Fields {
	if target.Updated == 0 && !target.Promote {
		return kube.Fields{partitionField: podset.HeldPartition}
	}
	facts := k.Read(object)
	spent := podset.CountNodes(workload.Where(pods.Stranded, func(pod workload.Pod) bool { return pod.Gone }))
	fields := kube.Fields{partitionField: int64(max(0, facts.Replicas+facts.Misscheduled-spent-target.Updated))}
	if target.Promote {
		fields[partitionField] = int64(0)
	}
	if spent > 0 && !facts.Surges {
		fields[maxUnavailableField] = int64(facts.MaxUnavailable + spent)
	}
	return k.surgePastDeadNodes(object, pods, fields)
}
