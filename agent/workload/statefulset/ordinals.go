package statefulset

import (
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
)

// slot is the place of one pod.
type slot struct {
	name string
	// partition is the highest under which the pod is updated. It counts the pods below, so no reserved ordinal.
	partition int64
}

// slotsOf returns the places of the pods, lowest ordinal first.
func slotsOf(object *unstructured.Unstructured) []slot {
	start := int64(kube.Int(object, "spec.ordinals.start"))
	reserved, _ := kube.Field(object, "spec.reserveOrdinals").([]any)
	var slots []slot
	for ordinal, replicas := start, int(adapter.Replicas(object)); len(slots) < replicas; ordinal++ {
		if !slices.ContainsFunc(reserved, func(entry any) bool { return reserves(entry, ordinal) }) {
			slots = append(slots, slot{name: fmt.Sprintf("%s-%d", object.GetName(), ordinal), partition: int64(len(slots))})
		}
	}
	return slots
}

// reserves reads an entry of reserveOrdinals, which is a number or a range such as "3-5".
func reserves(entry any, ordinal int64) bool {
	var first, last int64
	if text, isRange := entry.(string); isRange {
		_, err := fmt.Sscanf(text, "%d-%d", &first, &last)
		return err == nil && first <= ordinal && ordinal <= last
	}
	return entry == ordinal
}

// lowestPartition returns the partition that leaves a number of pods updated. It
// counts those that already are, wherever scaling or a revert has left them.
//
// Say web-0 of 4 pods is updated, and 2 are wanted. The partition is then 3, and not 2.
func lowestPartition(slots []slot, updated []workload.Pod, wanted int) int64 {
	pods := byName(updated)
	for _, s := range slots {
		if _, isUpdated := pods[s.name]; isUpdated {
			wanted--
		}
	}
	for _, s := range slices.Backward(slots) {
		if _, isUpdated := pods[s.name]; !isUpdated {
			if wanted <= 0 {
				return s.partition + 1
			}
			wanted--
		}
	}
	return 0
}

func (kind) Stuck(object *unstructured.Unstructured, pods podset.Census) []workload.Pod {
	if kube.String(object, typeField) == onDelete {
		return nil
	}
	partition, current := int64(kube.Int(object, partitionField)), podset.ReadReplicated(object).Current
	live, stable, abandoned := byName(pods.Live()), byName(pods.Stable), byName(pods.Abandoned)

	var stuck []workload.Pod
	first := true
	for _, s := range slotsOf(object) {
		pod := live[s.name]
		if pod.Ready || pod.AboutToUpdate {
			continue
		}
		admitted := partition == 0 || s.partition >= partition && !isUnordered(object)
		_, isStable := stable[s.name]
		_, isAbandoned := abandoned[s.name]
		// A stable pod may be waiting for a lower one, so it goes only if the controller is waiting for it.
		isAwaited := isStable && admitted && first
		comesBackChanged := isAbandoned && (admitted || !podset.SameRevision(pod.Revision, current))
		if isAwaited || comesBackChanged {
			stuck = append(stuck, pod)
		}
		first = false
	}
	return stuck
}

func (kind) Missing(object *unstructured.Unstructured, pods podset.Census) string {
	live := byName(pods.Live())
	for _, s := range slotsOf(object) {
		if _, exists := live[s.name]; !exists {
			return s.name
		}
	}
	return ""
}

func byName(pods []workload.Pod) map[string]workload.Pod {
	named := make(map[string]workload.Pod, len(pods))
	for _, pod := range pods {
		named[pod.Name] = pod
	}
	return named
}
