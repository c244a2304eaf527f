// Package podset drives the kinds that own their pods directly, and label them
// with a revision: StatefulSets, DaemonSets and CloneSets.
//
// Forward, the kind's own controller replaces pods as far as a partition lets
// it. No partition takes a pod back, so a rollback takes one of two ways:
//
//   - A controller that makes pods of its current revision, while that is the
//     stable one, has the unwanted pods deleted within the owner's limits.
//   - Any other gets the stable template under a hold.TemplateSwap, until all its
//     pods are stable again.
package podset

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=get;delete
// +kubebuilder:rbac:groups="",resources=nodes,verbs=list;watch
// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=get;list;watch

// HeldPartition is a partition that no pod is above, however the workload is scaled.
const HeldPartition int64 = math.MaxInt16

// Kind is what sets one kind apart, in one style. It gets objects as their owners wrote them.
type Kind interface {
	hold.Overrider
	Traits() Traits
	Read(object *unstructured.Unstructured) Facts
	// Admit returns the values of the overridden fields under which the controller
	// comes to rest with the target's number of new pods.
	Admit(object *unstructured.Unstructured, target workload.Target, pods Census) kube.Fields
}

// Sequenced is a Kind whose pods have names of their own, and whose controller
// does nothing while one of them is not ready.
type Sequenced interface {
	// Stuck returns the unready pods that would come back as another revision if
	// they were deleted. It gets the object with the values that are in force.
	Stuck(object *unstructured.Unstructured, pods Census) []workload.Pod
	// Missing returns the name of the first pod that should exist and does not.
	Missing(object *unstructured.Unstructured, pods Census) string
}

// Surging is a Kind whose controller makes some new pods only in the place of old ones that are marked for deletion.
type Surging interface {
	// ToMark returns the old pods that must be marked for the target to be reached. None of them may go for it.
	ToMark(object *unstructured.Unstructured, target workload.Target, pods Census) []workload.Pod
}

// Traits are the ways in which kinds differ.
type Traits struct {
	workload.Traits
	// ShortHash knows a revision by the end of its name alone.
	ShortHash bool
	// PerNode runs a pod on each node that the template in force selects.
	PerNode bool
	// ByDeletion has no partition: a pod is updated by deleting it.
	ByDeletion bool
}

// Facts are an object's spec and status, in common terms.
type Facts struct {
	// Counts has a MaxUnavailable of at least 1.
	adapter.Counts
	// UpdatedReady is the most pods of the template in force that status may count as ready.
	UpdatedReady int32
	// Misscheduled counts the nodes that keep a daemon pod, and are not among Replicas.
	Misscheduled int32
	// Surges is true if the owner lets a ready pod go only once its successor is available.
	Surges bool
	// Unsteppable is workload.Progress's.
	Unsteppable string
	// Delayed is true if pods turn available only some time after they turn ready.
	Delayed bool
	// Latest is the revision of the template in force, if status names it.
	Latest string
	// Current is the revision of pods that are made below the partition, if the kind has one.
	Current string
	// UpdatedByOwner is workload.Summary's.
	UpdatedByOwner bool
	// PartitionedByOwner is true if the owner's strategy would leave old pods after a hand-back.
	PartitionedByOwner bool
	// PausedBy is the field by which the owner has paused the controller, if any.
	PausedBy string
	// InPlace is true if the controller keeps a pod when it updates it.
	InPlace bool
	// Annotations show a release where Kruise's clients look for it.
	Annotations map[string]string
}

// Adapter is the adapter.Adapter of a Kind.
type Adapter struct {
	Kind
}

// Defaults implements hold.Defaulter.
func (a Adapter) Defaults(object *unstructured.Unstructured) kube.Fields {
	if defaulter, hasDefaults := a.Kind.(hold.Defaulter); hasDefaults && IsOpenKruise(object) {
		return defaulter.Defaults(object)
	}
	return nil
}

// IsOpenKruise tells OpenKruise's kinds from the others that an adapter drives.
func IsOpenKruise(object *unstructured.Unstructured) bool {
	kind := object.GroupVersionKind()
	return kind.Group == "apps.kruise.io" && slices.Contains([]string{"CloneSet", "StatefulSet", "DaemonSet"}, kind.Kind)
}

// FieldIfTrue returns a path if the object has true there, and else nothing.
func FieldIfTrue(object *unstructured.Unstructured, path string) string {
	if kube.Field(object, path) == true {
		return path
	}
	return ""
}

// Summarize implements adapter.Adapter.
func (a Adapter) Summarize(object *unstructured.Unstructured) workload.Summary {
	facts := a.Read(object)
	summary := facts.Summarize(object)
	summary.UpdatedByOwner = facts.UpdatedByOwner
	// Until then, status may name the revision of an earlier template.
	if summary.Observed {
		summary.Revision = cmp.Or(a.Traits().labelValue(facts.Latest), summary.Revision)
	}
	return summary
}

// ReadReplicated returns the facts that StatefulSets and CloneSets keep in the same fields.
func ReadReplicated(object *unstructured.Unstructured) Facts {
	facts := Facts{
		Counts:  adapter.ReadCounts(object),
		Delayed: kube.Int(object, "spec.minReadySeconds") > 0,
		Latest:  kube.String(object, "status.updateRevision"),
		Current: cmp.Or(kube.String(object, "status.currentRevision"), kube.String(object, "status.stableRevision")),
	}
	facts.UpdatedReady = adapter.Count(object, "status.updatedReadyReplicas", intstr.FromInt32(facts.Updated)).IntVal
	if !facts.Delayed && kube.Field(object, "status.availableReplicas") == nil {
		facts.Available = kube.Int(object, "status.readyReplicas")
	}
	return facts
}

// CheckStrategyType refuses a type that StatefulSets and DaemonSets do not have.
func CheckStrategyType(object *unstructured.Unstructured) error {
	const path = "spec.updateStrategy.type"
	if strategy := kube.String(object, path); !slices.Contains([]string{"", "RollingUpdate", "OnDelete"}, strategy) {
		return fmt.Errorf("%s: %q is neither RollingUpdate nor OnDelete", path, strategy)
	}
	return nil
}
