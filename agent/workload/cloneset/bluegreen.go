package cloneset

import (
	"errors"
	"math"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	minReadyField   = "spec.minReadySeconds"
	deadlineField   = "spec.progressDeadlineSeconds"
	scaleLimitField = "spec.scaleStrategy.maxUnavailable"

	unlimited      int64 = math.MaxInt32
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
	facts, at := partition{}.Read(object), pathsOf(object)
	facts.Available, facts.Delayed, facts.Surges = kube.Int(object, "status.readyReplicas"), false, false
	original := map[string]any{
		"maxUnavailable":  kube.Field(object, at.maxUnavailable),
		"maxSurge":        kube.Field(object, at.maxSurge),
		"minReadySeconds": kube.Int(object, minReadyField),
	}
	if deadline := kube.Field(object, deadlineField); deadline != nil {
		original["progressDeadlineSeconds"] = deadline
	}
	facts.Annotations = map[string]string{rollouts.OriginalStrategyAnnotation: kube.JSON(original)}
	return facts
}

func (blueGreen) Defaults(object *unstructured.Unstructured) kube.Fields {
	at := pathsOf(object)
	return kube.Fields{at.partition: int64(0), at.maxSurge: int64(0), at.maxUnavailable: defaultMaxUnavailable}
}

func (blueGreen) Overrides(object *unstructured.Unstructured) (kube.Fields, error) {
	at := pathsOf(object)
	if updatesInPlace(object) {
		return nil, errors.New(at.podUpdatePolicy + ": must be ReCreate for a blue-green release")
	}
	if deadline, isSet := kube.Field(object, deadlineField).(int64); isSet && deadline <= int64(kube.Int(object, minReadyField)) {
		return nil, errors.New(deadlineField + ": must be greater than minReadySeconds")
	}
	overrides := at.surgeOnly(allPods, leastSurge, neverAvailable)
	// With no pod available, OpenKruise would refuse the one, and make no pod under the other.
	for _, limit := range []string{deadlineField, scaleLimitField} {
		if kube.Field(object, limit) != nil {
			overrides[limit] = unlimited
		}
	}
	return overrides, adapter.CheckCounts(object, at.partition, at.maxSurge, at.maxUnavailable, minReadyField, scaleLimitField)
}

func (blueGreen) Admit(object *unstructured.Unstructured, target workload.Target, pods podset.Census) kube.Fields {
	at := pathsOf(object)
	if target.Promote {
		return at.surgeOnly(int64(0), allPods, kube.Field(object, minReadyField))
	}
	surge := int64(surgeFor(object, target, pods))
	if surge < leastSurge {
		return at.surgeOnly(partitionFor(adapter.Replicas(object), workload.Target{Updated: target.Updated}), leastSurge, neverAvailable)
	}
	if target.Size.Type == intstr.String && int64(workload.Resolve(target.Size, adapter.Replicas(object), true)) == surge {
		return at.surgeOnly(int64(0), target.Size.StrVal, neverAvailable)
	}
	return at.surgeOnly(int64(0), surge, neverAvailable)
}

// ToMark gets past the controller's own limit, which is to surge by no more than the new pods that it lacks.
//
// Say 2 of 3 pods are new, and the step wants 3. It lacks 1, and has surged by 2 already, so it makes
// none. But it also surges by as many pods as are marked, and deletes none of them while none is available.
func (blueGreen) ToMark(object *unstructured.Unstructured, target workload.Target, pods podset.Census) []workload.Pod {
	surge, updated := surgeFor(object, target, pods), len(pods.Updated)
	if target.Promote || updated >= int(target.Updated) || int(surge) <= int(adapter.Replicas(object))-updated {
		return nil
	}
	return podset.Serving(pods.Stable, surge)
}

// surgeFor knows that with no partition, the controller fills the place of any old pod that is missing with a new one.
func surgeFor(object *unstructured.Unstructured, target workload.Target, pods podset.Census) int32 {
	return target.Updated - max(0, adapter.Replicas(object)-int32(len(pods.Stable))) //nolint:gosec // No cluster has that many.
}

func (at paths) surgeOnly(partition, surge, minReadySeconds any) kube.Fields {
	return kube.Fields{at.partition: partition, at.maxSurge: surge, at.maxUnavailable: int64(0), minReadyField: minReadySeconds}
}
