package cloneset

import (
	"errors"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	minReadyField = "spec.minReadySeconds"

	neverAvailable int64 = math.MaxInt32 - 1
	// leastSurge is there because maxSurge and maxUnavailable may not both be 0.
	leastSurge int64 = 1
)

// BlueGreen returns the adapter of the blue-green style. The new pods are the
// CloneSet's surge. They never count as available, so no old pod makes way.
func BlueGreen() adapter.Adapter {
	return podset.Adapter{Kind: blueGreen{}}
}

type blueGreen struct{}

func (blueGreen) Traits() podset.Traits {
	return podset.Traits{ShortHash: true, Traits: workload.Traits{RevisionLabel: appsv1.DefaultDeploymentUniqueLabelKey, KeepsOld: true}}
}

func (blueGreen) Read(object *unstructured.Unstructured) podset.Facts {
	facts := partition{}.Read(object)
	facts.Available, facts.Delayed = kube.Int(object, "status.readyReplicas"), false
	facts.Annotations = map[string]string{rollouts.OriginalStrategyAnnotation: kube.JSON(map[string]any{
		"maxUnavailable":  kube.Field(object, maxUnavailableField),
		"maxSurge":        kube.Field(object, maxSurgeField),
		"minReadySeconds": kube.Int(object, minReadyField),
	})}
	return facts
}

func (blueGreen) Overrides(object *unstructured.Unstructured) (kube.Fields, error) {
	if updatesInPlace(object) {
		return nil, errors.New(typeField + ": must be ReCreate for a blue-green release")
	}
	return surgeOnly(allPods, leastSurge, neverAvailable), adapter.CheckCounts(object, partitionField, maxSurgeField, maxUnavailableField, minReadyField)
}

func (blueGreen) Admit(object *unstructured.Unstructured, target workload.Target, pods podset.Census) kube.Fields {
	if target.Promote {
		return surgeOnly(int64(0), allPods, kube.Field(object, minReadyField))
	}
	// With no partition, the controller fills the place of any old pod that is missing with a new one.
	replicas := adapter.Replicas(object)
	surge := int64(target.Updated) - max(0, int64(replicas)-int64(len(pods.Stable)))
	if surge < leastSurge {
		return surgeOnly(partitionFor(replicas, workload.Target{Updated: target.Updated}), leastSurge, neverAvailable)
	}
	return surgeOnly(int64(0), surge, neverAvailable)
}

func surgeOnly(partition, surge, minReadySeconds any) kube.Fields {
	return kube.Fields{partitionField: partition, maxSurgeField: surge, maxUnavailableField: int64(0), minReadyField: minReadySeconds}
}
