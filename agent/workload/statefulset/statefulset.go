// Package statefulset drives StatefulSets, OpenKruise's Advanced StatefulSets and
// custom kinds like them, by their partition.
package statefulset

import (
	"cmp"
	"errors"
	"maps"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
)

// +kubebuilder:rbac:groups=apps;apps.kruise.io,resources=statefulsets,verbs=get;list;watch;patch

const (
	typeField          = "spec.updateStrategy.type"
	rollingUpdateField = "spec.updateStrategy.rollingUpdate"
	partitionField     = rollingUpdateField + ".partition"

	rollingUpdate = string(appsv1.RollingUpdateStatefulSetStrategyType)
	onDelete      = string(appsv1.OnDeleteStatefulSetStrategyType)
)

// Partition returns the adapter of the partition style.
func Partition() adapter.Adapter {
	return podset.Adapter{Kind: kind{}}
}

type kind struct{}

var _ podset.Sequenced = kind{}

func (kind) Traits() podset.Traits {
	return podset.Traits{Traits: workload.Traits{RevisionLabel: appsv1.ControllerRevisionHashLabelKey, RevertsInBatches: true}}
}

func (kind) Read(object *unstructured.Unstructured) podset.Facts {
	facts := podset.ReadReplicated(object)
	manual := kube.String(object, typeField) == onDelete
	policy := kube.String(object, rollingUpdateField+".podUpdatePolicy")

	facts.MaxUnavailable = max(1, workload.Resolve(adapter.Count(object, rollingUpdateField+".maxUnavailable", intstr.FromInt32(1)), facts.Replicas, false))
	facts.Delayed = facts.Delayed || kube.Int(object, rollingUpdateField+".minReadySeconds") > 0
	facts.UpdatedByOwner = manual
	facts.PartitionedByOwner = manual || adapter.IsPositive(object, partitionField)
	facts.PausedBy = podset.FieldIfTrue(object, rollingUpdateField+".paused")
	facts.InPlace = policy == "InPlaceIfPossible" || policy == "InPlaceOnly"
	return facts
}

func (kind) Overrides(object *unstructured.Unstructured) (kube.Fields, error) {
	overrides := kube.Fields{partitionField: podset.HeldPartition}
	if kube.String(object, typeField) == onDelete {
		if kube.Field(object, rollingUpdateField) != nil {
			return nil, errors.New(rollingUpdateField + ": may not be set when the strategy type is OnDelete")
		}
		overrides[typeField] = rollingUpdate
		if podset.IsOpenKruise(object) {
			// Its webhook would add these defaults, and then refuse them beside OnDelete.
			maps.Copy(overrides, kube.Fields{
				rollingUpdateField + ".maxUnavailable": int64(1), rollingUpdateField + ".podUpdatePolicy": "ReCreate", rollingUpdateField + ".minReadySeconds": int64(0),
			})
		}
	}
	if err := cmp.Or(podset.CheckStrategyType(object), adapter.CheckCounts(object, partitionField)); err != nil {
		return nil, err
	}
	return overrides, nil
}

func (kind) Defaults(object *unstructured.Unstructured) kube.Fields {
	if kube.String(object, typeField) == onDelete {
		return nil
	}
	return kube.Fields{partitionField: int64(0)}
}

func (kind) Admit(object *unstructured.Unstructured, target workload.Target, pods podset.Census) kube.Fields {
	var partition int64
	switch replicas := adapter.Replicas(object); {
	case target.Updated == 0 && !target.Promote:
		partition = podset.HeldPartition
	case target.Updated >= replicas:
		partition = 0
	case isUnordered(object):
		partition = int64(replicas - target.Updated)
	default:
		partition = lowestPartition(slotsOf(object), pods.Updated, int(target.Updated))
	}
	return kube.Fields{partitionField: partition}
}

// isUnordered reports whether the partition may leave any pods old, and not just the lowest.
func isUnordered(object *unstructured.Unstructured) bool {
	return kube.Field(object, rollingUpdateField+".unorderedUpdate") != nil
}
