// Package cloneset drives OpenKruise's CloneSets, and custom kinds like them.
package cloneset

import (
	"fmt"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
)

// +kubebuilder:rbac:groups=apps.kruise.io,resources=clonesets,verbs=get;list;watch;patch

const (
	typeField           = "spec.updateStrategy.type"
	partitionField      = "spec.updateStrategy.partition"
	pausedField         = "spec.updateStrategy.paused"
	maxSurgeField       = "spec.updateStrategy.maxSurge"
	maxUnavailableField = "spec.updateStrategy.maxUnavailable"

	allPods = "100%"
)

// Partition returns the adapter of the partition style.
func Partition() adapter.Adapter {
	return podset.Adapter{Kind: partition{}}
}

type partition struct{}

func (partition) Traits() podset.Traits {
	return podset.Traits{ShortHash: true, Traits: workload.Traits{RevisionLabel: appsv1.DefaultDeploymentUniqueLabelKey, RevertsInBatches: true}}
}

func (partition) Read(object *unstructured.Unstructured) podset.Facts {
	facts := podset.ReadReplicated(object)
	unavailable := adapter.Count(object, maxUnavailableField, intstr.FromString("20%"))
	facts.MaxUnavailable = max(1, workload.Resolve(unavailable, facts.Replicas, !adapter.IsPositive(object, maxSurgeField)))
	facts.PartitionedByOwner = adapter.IsPositive(object, partitionField)
	facts.Paused = kube.Field(object, pausedField) == true
	facts.InPlace = updatesInPlace(object)
	return facts
}

func (partition) Overrides(object *unstructured.Unstructured) (kube.Fields, error) {
	return kube.Fields{partitionField: allPods}, adapter.CheckCounts(object, partitionField)
}

func (partition) Admit(object *unstructured.Unstructured, target workload.Target, _ podset.Census) kube.Fields {
	return kube.Fields{partitionField: partitionFor(adapter.Replicas(object), target)}
}

// partitionFor prefers a percentage for a step that is one, so that the
// controller keeps the share when it scales. Above 100 pods, none may be exact.
func partitionFor(replicas int32, target workload.Target) any {
	if target.Updated == 0 && !target.Promote {
		return allPods
	}
	old := max(0, replicas-target.Updated)
	if old > 0 && target.Size.Type == intstr.String && target.Exempt == 0 {
		share := fmt.Sprintf("%d%%", max(1, 100*int64(old)/int64(replicas)))
		if workload.Resolve(intstr.FromString(share), replicas, true) == old {
			return share
		}
	}
	return int64(old)
}

func updatesInPlace(object *unstructured.Unstructured) bool {
	updateType := kube.String(object, typeField)
	return updateType == "InPlaceIfPossible" || updateType == "InPlaceOnly"
}
