package hold

import (
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/structured-merge-diff/v6/fieldpath"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// An apply removes a field only if the tool's merge base has it: kubectl's last-applied annotation,
// or the tool's managed fields. Say v1 has the variable X, and v2 has dropped it. With v1 stored
// again in the place of v2, an apply of v2 would give v2 with X, and a later fix would keep X too.
// So the merge base gets what the stored template adds, and the mark of a deferred template or of a swap.

// ExtendLastApplied extends the client-side merge base of an object whose template stands in for replaced.
func ExtendLastApplied(object *unstructured.Unstructured, replaced workload.Template) {
	applied := lastApplied(object)
	if applied == nil {
		return
	}
	extended := applied.DeepCopy()
	addMissing(kube.Field(extended, "spec.template"), map[string]any(workload.TemplateInForce(object)), map[string]any(replaced))
	for key, isMarked := range map[string]bool{rollouts.DeferredAnnotation: Deferred(object) != "", rollouts.SwappedAnnotation: isSwapMarked(object)} {
		if isMarked {
			kube.SetAnnotation(extended, key, "removed by the next apply")
		}
	}
	storable, _ := Shrink(object)
	annotations := storable.GetAnnotations()
	annotations[corev1.LastAppliedConfigAnnotation] = kube.JSON(extended.Object) + "\n"
	// An inexact merge base is better than a rollback that is refused for its size.
	if !reflect.DeepEqual(extended, applied) && apivalidation.ValidateAnnotationsSize(annotations) == nil {
		kube.SetAnnotation(object, corev1.LastAppliedConfigAnnotation, annotations[corev1.LastAppliedConfigAnnotation])
	}
}

// lastApplied returns the manifest of the last client-side apply, or nil.
func lastApplied(object *unstructured.Unstructured) *unstructured.Unstructured {
	applied := &unstructured.Unstructured{}
	if err := json.Unmarshal([]byte(kube.Annotation(object, corev1.LastAppliedConfigAnnotation)), &applied.Object); err != nil || applied.Object == nil {
		return nil
	}
	return applied
}

// addMissing returns base with the keys and list items that stored has and replaced lacks. What both
// have, such as a default or an injected sidecar, is not the tool's, and stays out. Maps are changed in place.
func addMissing(base, stored, replaced any) any {
	if base == nil && replaced == nil {
		return stored
	}
	switch stored := stored.(type) {
	case map[string]any:
		fields, _ := base.(map[string]any)
		replacedFields, _ := replaced.(map[string]any)
		for key, value := range stored {
			if extended := addMissing(fields[key], value, replacedFields[key]); extended != nil {
				if fields == nil {
					fields = map[string]any{}
				}
				fields[key], base = extended, fields
			}
		}
	case []any:
		items, _ := base.([]any)
		replacedItems, _ := replaced.([]any)
		for _, item := range stored {
			if inBase := sameItem(items, item); inBase != nil {
				addMissing(inBase, item, sameItem(replacedItems, item))
			} else if mergeKey(item) != nil && sameItem(replacedItems, item) == nil {
				items = append(items, item)
				base = items
			}
		}
	}
	return base
}

func sameItem(items []any, like any) any {
	for _, item := range items {
		if key := mergeKey(item); key != nil && reflect.DeepEqual(key, mergeKey(like)) {
			return item
		}
	}
	return nil
}

// mergeKey returns what identifies an item of a pod template's list. An apply replaces other lists whole.
func mergeKey(item any) any {
	fields, _ := item.(map[string]any)
	// Mounts and ports have a name too.
	for _, key := range []string{"mountPath", "devicePath", "containerPort", "ip", "topologyKey", "name"} {
		if fields[key] != nil {
			return fields[key]
		}
	}
	return nil
}

var (
	selectorPath = fieldpath.MakePathOrDie("spec", "selector")
	standInPaths = fieldpath.NewSet(fieldpath.MakePathOrDie("spec", "template"), annotationPath(rollouts.DeferredAnnotation), annotationPath(rollouts.SwappedAnnotation))
)

// TransferSwapped returns the owners after a write by kube.SwapManager, with the server-side merge base
// extended. Each applier has what it had before, the tool also gets what the write has added, and the
// agent owns nothing, so that no apply conflicts with it. If before is not known, it is the same as after.
func TransferSwapped(before, after kube.Owners) kube.Owners {
	swap := slices.IndexFunc(after, func(entry metav1.ManagedFieldsEntry) bool { return entry.Manager == kube.SwapManager })
	if swap < 0 {
		return after
	}
	added, owners := standInFields(after[swap]), after.Without(kube.SwapManager, kube.EngineManager, ProbeManager)
	if !added.Empty() {
		// Until its template is replaced, the link keeps the images that it has set.
		owners = owners.Without(kube.LinkManager)
	}
	for _, entry := range before.Without(kube.SwapManager) {
		added = added.Difference(fieldsOf(entry))
		if entry.Operation == metav1.ManagedFieldsOperationApply {
			owners = give(owners, entry, fieldsOf(entry))
		}
	}
	if tool := toolOf(owners); tool != nil {
		owners = give(owners, *tool, added)
	}
	return owners
}

// KeepMergeBase extends both merge bases of a write that was given the stored template in the place of its own.
func KeepMergeBase(stored, admitted *unstructured.Unstructured, written workload.Template) {
	ExtendLastApplied(admitted, written)
	owners := kube.Owners(admitted.GetManagedFields())
	for _, entry := range stored.GetManagedFields() {
		if entry.Operation == metav1.ManagedFieldsOperationApply && owners.Index(entry) >= 0 {
			owners = give(owners, entry, standInFields(entry))
		}
	}
	admitted.SetManagedFields(owners)
}

// toolOf returns the latest applier of a whole manifest. Others, such as an autoscaler, apply no selector.
func toolOf(owners kube.Owners) (tool *metav1.ManagedFieldsEntry) {
	for _, entry := range owners {
		fields := fieldsOf(entry)
		hasSelector := !fields.RecursiveDifference(fieldpath.NewSet(selectorPath)).Equals(fields)
		if entry.Operation == metav1.ManagedFieldsOperationApply && hasSelector && (tool == nil || tool.Time.Before(entry.Time)) {
			tool = &entry
		}
	}
	return tool
}

// give adds fields to a manager's entry, and makes that if it is gone.
func give(owners kube.Owners, to metav1.ManagedFieldsEntry, fields *fieldpath.Set) kube.Owners {
	index := owners.Index(to)
	if index < 0 {
		return append(owners, to)
	}
	if encoded, err := fieldsOf(owners[index]).Union(fields).ToJSON(); err == nil {
		owners[index].FieldsV1 = metav1.NewFieldsV1(string(encoded))
	}
	return owners
}

// standInFields returns an entry's fields in the template, and the marks that it has.
func standInFields(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	fields := fieldsOf(entry)
	return fields.Difference(fields.RecursiveDifference(standInPaths))
}

func fieldsOf(entry metav1.ManagedFieldsEntry) *fieldpath.Set {
	fields := &fieldpath.Set{}
	if entry.FieldsV1 != nil {
		// The API server has validated them.
		_ = fields.FromJSON(entry.FieldsV1.GetRawReader())
	}
	return fields
}
