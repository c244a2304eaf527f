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
	allPods               = "100%"
	defaultMaxUnavailable = "20%"
)

// paths are those of the fields that OpenKruise's v1beta1 has moved.
type paths struct {
	partition, paused, maxSurge, maxUnavailable, podUpdatePolicy string
}

func pathsOf(object *unstructured.Unstructured) paths {
	in, policy := "spec.updateStrategy.", "type"
	if podset.IsOpenKruise(object) && object.GroupVersionKind().Version != "v1alpha1" {
		in, policy = in+"rollingUpdate.", "podUpdatePolicy"
	}
	return paths{partition: in + "partition", paused: in + "paused", maxSurge: in + "maxSurge", maxUnavailable: in + "maxUnavailable", podUpdatePolicy: in + policy}
}

// Partition returns the adapter of the partition style.
func Partition() adapter.Adapter {
	return podset.Adapter{Kind: partition{}}
}

type partition struct{}

func (partition) Traits() podset.Traits {
	return podset.Traits{ShortHash: true, Traits: workload.Traits{RevisionLabel: appsv1.DefaultDeploymentUniqueLabelKey, RevertsInBatches: true}}
}

func (partition) Read(object *unstructured.Unstructured) podset.Facts {
	facts, at := podset.ReadReplicated(object), pathsOf(object)
	maySurge := adapter.IsPositive(object, at.maxSurge)
	unavailable := workload.Resolve(adapter.Count(object, at.maxUnavailable, intstr.FromString(defaultMaxUnavailable)), facts.Replicas, !maySurge)
	facts.MaxUnavailable, facts.Surges = max(1, unavailable), maySurge && unavailable == 0
	facts.PartitionedByOwner = adapter.IsPositive(object, at.partition)
	facts.PausedBy = podset.FieldIfTrue(object, at.paused)
	facts.InPlace = updatesInPlace(object)
	return facts
}

func (partition) Defaults(object *unstructured.Unstructured) kube.Fields {
	return kube.Fields{pathsOf(object).partition: int64(0)}
}

func (partition) Overrides(object *unstructured.Unstructured) (kube.Fields, error) {
	at := pathsOf(object)
	return kube.Fields{at.partition: allPods}, adapter.CheckCounts(object, at.partition)
}

func (partition) Admit(object *unstructured.Unstructured, target workload.Target, _ podset.Census) kube.Fields {
	return kube.Fields{pathsOf(object).partition: partitionFor(adapter.Replicas(object), target)}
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
	updateType := kube.String(object, pathsOf(object).podUpdatePolicy)
	return updateType == "InPlaceIfPossible" || updateType == "InPlaceOnly"
}
