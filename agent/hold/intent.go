package hold

import (
	"maps"
	"reflect"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// Intent returns what the writer of incoming means the workload to be, free of
// any hold. An overridden field that the write leaves as stored keeps the owner's
// earlier value.
//
// Say the owner wrote partition 0, and the engine has set it to 3. A patch of the
// image arrives with 3, and still means 0. A write of 1 means 1 after the hand-back.
func Intent(adapter Overrider, stored, incoming *unstructured.Unstructured) *unstructured.Unstructured {
	intent := incoming.DeepCopy()
	dropHoldKeys(intent)

	carried := Of(incoming)
	if record := Of(stored); record != nil {
		owners := record.Saved
		if carried != nil && carried.SavedAtVersion != "" && carried.SavedAtVersion == stored.GetResourceVersion() {
			owners = carried.Saved
		}
		for path, saved := range owners {
			switch value := kube.Field(incoming, path); {
			case reflect.DeepEqual(value, kube.Field(stored, path)):
				kube.Fields{path: saved}.ApplyTo(intent)
			case carried.sets(path, value):
				// The webhook is called a second time, or the writer read an earlier step.
				kube.Fields{path: carried.Saved[path]}.ApplyTo(intent)
			}
		}
		// A manifest with the template that stands in is a revert. Only the mark tells it from a patch of another field.
		isManifest := isSwapMarked(stored) && !isSwapMarked(incoming)
		if record.Swap != nil && !isManifest && workload.TemplateInForce(incoming).Digest() == workload.TemplateInForce(stored).Digest() {
			record.Swap.Template.ApplyTo(intent)
		}
		return intent
	}
	if carried == nil {
		return intent
	}
	// A write may bring the record of an ended hold. With the overrides, it is a copy
	// taken mid-release. Without, `kubectl rollout undo` took it from a ReplicaSet.
	copied := AsOwnerWrote(incoming)
	overrides, err := adapter.Overrides(copied)
	if err != nil {
		return intent
	}
	maps.Copy(overrides, carried.Overrides)
	if overrides.MatchedBy(incoming) {
		return copied
	}
	return intent
}

// sets reports whether there is a hold, and it has put a value at a path.
func (r *Record) sets(path string, value any) bool {
	if r == nil {
		return false
	}
	overridden, found := r.Overrides[path]
	return found && reflect.DeepEqual(value, overridden)
}
