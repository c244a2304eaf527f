package hold

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/strategicpatch"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Write is an update of a workload. Its methods change Incoming to say what the two objects alone cannot, and the writer does.
type Write struct {
	Stored, Incoming *unstructured.Unstructured
	// Manager is the writer's field manager, if it gave one.
	Manager string
}

var (
	// patchers change single fields of whatever template is stored.
	patchers = []string{"kubectl-set", "kubectl-patch"}
	// oneShotAppliers never come back to repair drift. Argo CD and Flux do, and may copy the stored value of a field that they ignore into their apply.
	oneShotAppliers = []string{"kubectl", "kubectl-client-side-apply", "helm"}
)

// RebasePatch applies a patch of the template to the owner's, while the stable one stands in for that.
// Say v2 adds a variable. `kubectl set image` must not take it away again.
func (w Write) RebasePatch() error {
	record, inForce, written := Of(w.Stored), workload.TemplateInForce(w.Stored), workload.TemplateInForce(w.Incoming)
	if record == nil || record.Swap == nil || !isSwapMarked(w.Incoming) || written.Digest() == inForce.Digest() {
		return nil
	}
	if !slices.Contains(patchers, w.Manager) && !written.IsRestartOf(inForce) {
		return nil
	}
	patch, err := strategicpatch.CreateTwoWayMergeMapPatch(map[string]any(inForce), map[string]any(written), corev1.PodTemplateSpec{})
	if err == nil {
		patch, err = strategicpatch.StrategicMergeMapPatch(map[string]any(record.Swap.Template), patch, corev1.PodTemplateSpec{})
	}
	if err != nil {
		return fmt.Errorf("spec.template: the patch does not fit the template that is being released, so apply the whole manifest: %w", err)
	}
	workload.Template(patch).ApplyTo(w.Incoming)
	return nil
}

// TakeStatedValues saves what a manifest states for an overridden field, even if that is the very value of the override.
// `paused: true` changes nothing in a held Deployment, and must still be in force after the hand-back.
func (w Write) TakeStatedValues() {
	record := Of(w.Stored)
	if record == nil || !slices.Contains(oneShotAppliers, w.Manager) || !reflect.DeepEqual(record, Of(w.Incoming)) {
		return
	}
	states := w.statedFields(record)
	for path, saved := range record.Saved {
		if value := kube.Field(w.Incoming, path); states(path) && reflect.DeepEqual(value, kube.Field(w.Stored, path)) && !reflect.DeepEqual(value, saved) {
			record.Saved[path], record.SavedAtVersion = value, w.Stored.GetResourceVersion()
			kube.SetAnnotation(w.Incoming, rollouts.HoldAnnotation, kube.JSON(record))
		}
	}
}

// statedFields tells which fields have their incoming value from the manifest of this very write. A manifest that is a copy of the held workload states none.
func (w Write) statedFields(record *Record) func(path string) bool {
	owners := kube.Owners(w.Incoming.GetManagedFields())
	if i := owners.Index(metav1.ManagedFieldsEntry{Manager: w.Manager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: w.Incoming.GetAPIVersion()}); i >= 0 {
		stated := w.takeAppliedFields(record, &owners[i])
		w.Incoming.SetManagedFields(owners)
		return func(path string) bool {
			return stated.Has(pathOf(path)) && !stated.Has(annotationPath(rollouts.HoldAnnotation))
		}
	}
	applied := lastApplied(w.Incoming)
	isNew := applied != nil && Of(applied) == nil && !reflect.DeepEqual(applied, lastApplied(w.Stored))
	return func(path string) bool {
		return isNew && kube.Field(applied, path) != nil && reflect.DeepEqual(kube.Field(applied, path), kube.Field(w.Incoming, path))
	}
}

// takeAppliedFields returns the fields that a server-side applier's entry shows to be from this write: all if it has a new time, or else those that it has gained.
// A second call for the write finds our overrides in their place. So the entry keeps its old time, and gains no field whose value the hold has saved already.
func (w Write) takeAppliedFields(record *Record, entry *metav1.ManagedFieldsEntry) *fieldpath.Set {
	before, stored := metav1.ManagedFieldsEntry{Time: entry.Time}, kube.Owners(w.Stored.GetManagedFields())
	if i := stored.Index(*entry); i >= 0 {
		before = stored[i]
	}
	fields := fieldsOf(*entry)
	stated, kept := fields.Difference(fieldsOf(before)), fields
	for path, saved := range record.Saved {
		if value := kube.Field(w.Incoming, path); stated.Has(pathOf(path)) && reflect.DeepEqual(value, saved) && !reflect.DeepEqual(value, kube.Field(w.Stored, path)) {
			kept = kept.Difference(fieldpath.NewSet(pathOf(path)))
		}
	}
	if !entry.Time.Equal(before.Time) {
		stated = fields
	}
	if encoded, err := kept.ToJSON(); err == nil {
		entry.Time, entry.FieldsV1 = before.Time, metav1.NewFieldsV1(string(encoded))
	}
	return stated
}

// PreviewClientSideApply removes the mark of a deferred template from a server-side dry run, if its writer really applies on the client side.
// Argo CD can compare in that way. It would see no difference in a revert, and so never apply it.
func (w Write) PreviewClientSideApply() {
	applier := metav1.ManagedFieldsEntry{Manager: w.Manager, Operation: metav1.ManagedFieldsOperationApply, APIVersion: w.Incoming.GetAPIVersion()}
	isFirstApply := kube.Owners(w.Incoming.GetManagedFields()).Index(applier) >= 0 && kube.Owners(w.Stored.GetManagedFields()).Index(applier) < 0
	if isFirstApply && lastApplied(w.Stored) != nil {
		Defer(w.Incoming, nil)
	}
}

// EndHoldIfLifted ends a hold that no Rollout drives, if the owner resumes the workload or moves its partition.
// An apply does not count: a tool that has just pruned the Rollout would ship its template with the next self-heal.
func (w Write) EndHoldIfLifted() {
	record := Of(w.Stored)
	// Helm in client-side mode keeps its merge base elsewhere.
	if record == nil || w.IsApply() || w.Manager == "helm" || w.Manager == "helm-controller" {
		return
	}
	for path := range record.Saved {
		holdsPods := strings.HasSuffix(path, ".paused") || strings.HasSuffix(path, ".partition") || path == "spec.updateStrategy.type"
		if value := kube.Field(w.Incoming, path); holdsPods && !reflect.DeepEqual(value, kube.Field(w.Stored, path)) && !Of(w.Incoming).sets(path, value) {
			kube.SetAnnotation(w.Incoming, rollouts.InProgressAnnotation, "")
		}
	}
}

// IsApply reports whether the writer applies manifests, on the server or with kubectl's annotation.
func (w Write) IsApply() bool {
	return w.Manager != "" && slices.ContainsFunc(w.Incoming.GetManagedFields(), func(entry metav1.ManagedFieldsEntry) bool {
		return entry.Manager == w.Manager && (entry.Operation == metav1.ManagedFieldsOperationApply || fieldsOf(entry).Has(annotationPath(corev1.LastAppliedConfigAnnotation)))
	})
}

func pathOf(dotted string) (path fieldpath.Path) {
	for name := range strings.SplitSeq(dotted, ".") {
		path = append(path, fieldpath.FieldNameElement(name))
	}
	return path
}

func annotationPath(key string) fieldpath.Path {
	return fieldpath.MakePathOrDie("metadata", "annotations", key)
}
