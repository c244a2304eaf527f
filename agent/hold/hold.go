// Package hold is the format of a hold: the field overrides that keep a workload's own
// controller from making new pods, and the record of what its owner wrote.
package hold

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Record is stored in an annotation of a held workload, in the same write as
// the overrides. So the workload alone is enough to hand it back.
type Record struct {
	workload.Hold
	// Saved holds the owner's values of the overridden fields.
	Saved kube.Fields `json:"saved"`
	// SavedAtVersion is the resource version over which Saved last changed. By it the webhook
	// knows its own answer, when the API server calls it again for the same write.
	SavedAtVersion string `json:"amends,omitempty"`
	// Overrides holds the values that stand in their place.
	Overrides kube.Fields `json:"pinned,omitempty"`
	// Origin is the template that From names. It is kept only for a workload
	// whose own history may not last as long as the hold.
	Origin workload.Template `json:"origin,omitempty"`
	// OriginRef takes its place from Shrink until Expand.
	OriginRef string `json:"originRef,omitempty"`
	// Swap is set while the stable template stands in for the owner's.
	Swap *TemplateSwap `json:"guard,omitempty"`
}

// TemplateSwap is the owner's template, kept here while the stable one stands in for
// it. Some controllers make pods of no other template than the one in force.
type TemplateSwap struct {
	Template workload.Template `json:"template,omitempty"`
	// TemplateRef takes its place from Shrink until Expand.
	TemplateRef string `json:"templateRef,omitempty"`
	// Revision and Hash are Summary.Revision and Progress.UpdatedHash of the template.
	Revision string `json:"revision"`
	Hash     string `json:"hash"`
}

// Overrider is the part of an adapter that a hold needs.
type Overrider interface {
	// Overrides returns the values that keep the kind's own controller from making any
	// new pod. It gets the object as its owner wrote it, and fails if that could
	// not be handed back.
	Overrides(object *unstructured.Unstructured) (kube.Fields, error)
}

const (
	historyLimitField = "spec.revisionHistoryLimit"
	// reliableHistory is the least limit under which the stable revision outlasts a release.
	reliableHistory = 3
)

// KeepHistory adds the override that keeps a controller from pruning the stable revision
// while that has no pods, which would prevent a rollback.
func KeepHistory(overrides kube.Fields, object *unstructured.Unstructured) {
	if kube.Int(object, historyLimitField) < reliableHistory {
		overrides[historyLimitField] = int64(reliableHistory)
	}
}

// holdAnnotations and holdLabels are on a workload only while it is held.
var (
	holdAnnotations = []string{
		rollouts.HoldAnnotation,
		rollouts.InProgressAnnotation,
		rollouts.SwappedAnnotation,
		rollouts.DeploymentStrategyAnnotation,
		rollouts.DeploymentExtraStatusAnnotation,
		rollouts.OriginalStrategyAnnotation,
	}
	holdLabels = []string{rollouts.StableRevisionLabel}
)

// Of returns an object's hold, or nil if it has none, or a damaged one.
func Of(object *unstructured.Unstructured) *Record {
	encoded := kube.Annotation(object, rollouts.HoldAnnotation)
	if encoded == "" {
		return nil
	}
	record := &Record{}
	if err := json.Unmarshal([]byte(encoded), record); err != nil || !record.isValid() {
		return nil
	}
	record.InVersionOf(object)
	return record
}

// isValid reports whether the agent could have written a hold. Handing back any other would damage the workload.
func (r *Record) isValid() bool {
	for path := range r.Saved {
		rest, isInSpec := strings.CutPrefix(path, "spec.")
		if field, _, _ := strings.Cut(rest, "."); !isInSpec || slices.Contains([]string{"selector", "template", "replicas"}, field) {
			return false
		}
	}
	return r.Style != "" && len(r.Saved) > 0 && (r.Swap == nil || len(r.Swap.Template) > 0 || r.Swap.TemplateRef != "")
}

// AsOwnerWrote returns a copy of an object without its hold.
func AsOwnerWrote(object *unstructured.Unstructured) *unstructured.Unstructured {
	owned := object.DeepCopy()
	if record := Of(object); record != nil {
		record.Saved.ApplyTo(owned)
		if record.Swap != nil {
			record.Swap.Template.ApplyTo(owned)
		}
	}
	dropHoldKeys(owned)
	return owned
}

// OwnersView is AsOwnerWrote for one who has the object's hold, which may be nil, and
// only reads the spec and status. It shares memory with the object.
func (r *Record) OwnersView(object *unstructured.Unstructured) *unstructured.Unstructured {
	if r == nil {
		return object
	}
	owners := kube.Fields{"metadata.annotations": nil}
	maps.Copy(owners, r.Saved)
	if r.Swap != nil {
		owners["spec.template"] = map[string]any(r.Swap.Template)
	}
	return owners.Overlay(object)
}

// Apply returns an intent in its held form, ready to replace stored. Claim gives
// the Rollout and style for a new hold, and any attempt.
func Apply(adapter Overrider, stored, intent *unstructured.Unstructured, claim workload.Hold) (*unstructured.Unstructured, error) {
	intent = WithDefaults(adapter, intent)
	overrides, err := adapter.Overrides(intent)
	if err != nil {
		return nil, err
	}
	held := intent.DeepCopy()
	before := TemplateOf(stored).Digest()
	changed := before != TemplateOf(intent).Digest()

	record := Record{Hold: claim, Saved: kube.Fields{}}
	record.AsWritten = claim.Attempt != ""
	for path := range overrides {
		record.Saved[path] = kube.Field(intent, path)
	}
	if earlier := Of(stored); earlier != nil {
		record.Style, record.From, record.FromIsStable = earlier.Style, earlier.From, earlier.FromIsStable
		record.Origin, record.SavedAtVersion = earlier.Origin, earlier.SavedAtVersion
		if !reflect.DeepEqual(record.Saved, earlier.Saved) {
			record.SavedAtVersion = stored.GetResourceVersion()
		}
		record.Attempt, record.AsWritten = cmp.Or(record.Attempt, earlier.Attempt), record.AsWritten || earlier.AsWritten && !changed
		if !changed {
			record.Applied = earlier.Applied
		}
		copyHoldKeys(stored, held)
		for path := range overrides {
			// The engine moves some overrides with the steps. A new template starts them anew.
			if _, overridden := earlier.Saved[path]; overridden && !changed {
				overrides[path] = earlier.overrideOf(stored, path)
			}
		}
		if earlier.Swap != nil && !changed {
			record.Swap = earlier.Swap
			workload.TemplateInForce(stored).ApplyTo(held)
		}
	}
	if changed && record.From == "" {
		record.From, record.FromIsStable = before, claim.FromIsStable || Deferred(stored) != "" || IsAtZero(stored) || IsAtZero(intent)
		if !hasHistory(intent, overrides) {
			record.Origin = TemplateOf(stored)
		}
	}
	kube.SetAnnotation(held, rollouts.InProgressAnnotation, kube.JSON(map[string]string{"rolloutName": record.Rollout}))
	record.Write(held, overrides)
	return held, nil
}

// hasHistory reports whether the stable template can be read from a workload's own revisions for as long as a hold lasts.
func hasHistory(object *unstructured.Unstructured, overrides kube.Fields) bool {
	_, isKept := overrides[historyLimitField]
	// A custom kind that is like a Deployment has no ReplicaSets.
	isReadable := overrides["spec.paused"] == nil || object.GroupVersionKind().Group == appsv1.GroupName
	return isReadable && (isKept || kube.Int(object, historyLimitField) >= reliableHistory)
}

// overrideOf goes by the record, as a write that the webhook never saw may have changed the field.
func (r *Record) overrideOf(stored *unstructured.Unstructured, path string) any {
	if value, isRecorded := r.Overrides[path]; isRecorded && value != nil {
		return value
	}
	return kube.Field(stored, path)
}

// Reimpose returns a held workload with the overrides that a write past the webhook has undone, or nil if none has.
// What that write has put in their place is the owner's.
func Reimpose(object *unstructured.Unstructured) *unstructured.Unstructured {
	record := Of(object)
	if record == nil {
		return nil
	}
	undone := kube.Fields{}
	for path := range record.Overrides {
		if value := kube.Field(object, path); !reflect.DeepEqual(value, record.overrideOf(object, path)) {
			undone[path] = value
		}
	}
	if len(undone) == 0 {
		return nil
	}
	maps.Copy(record.Saved, undone)
	held := object.DeepCopy()
	record.Write(held, record.Overrides)
	return held
}

// IsAtZero reports whether a workload is scaled to zero replicas.
func IsAtZero(object *unstructured.Unstructured) bool {
	return kube.Field(object, "spec.replicas") == int64(0)
}

// Write overrides fields, saves the owner's values of any that were not overridden before, and writes the record.
func (r Record) Write(object *unstructured.Unstructured, overrides kube.Fields) {
	saved := kube.Fields{}
	for path := range overrides {
		saved[path] = kube.Field(object, path)
	}
	maps.Copy(saved, r.Saved)
	r.Saved = saved
	overridden := kube.Fields{}
	maps.Copy(overridden, r.Overrides)
	maps.Copy(overridden, overrides)
	r.Overrides = overridden
	overrides.ApplyTo(object)
	kube.SetAnnotation(object, rollouts.HoldAnnotation, kube.JSON(r))
	kube.SetAnnotation(object, rollouts.SwappedAnnotation, "")
	if r.Swap != nil {
		kube.SetAnnotation(object, rollouts.SwappedAnnotation, "true")
	}
}

func isSwapMarked(object *unstructured.Unstructured) bool {
	return kube.Annotation(object, rollouts.SwappedAnnotation) != ""
}

func dropHoldKeys(object *unstructured.Unstructured) {
	copyHoldKeys(&unstructured.Unstructured{}, object)
}

func copyHoldKeys(from, to *unstructured.Unstructured) {
	annotations, labels := from.GetAnnotations(), from.GetLabels()
	for _, key := range holdAnnotations {
		kube.SetAnnotation(to, key, annotations[key])
	}
	for _, key := range holdLabels {
		kube.SetLabel(to, key, labels[key])
	}
}

// TemplateOf returns a copy of an object's template as its owner wrote it, even while the stable one is swapped in.
func TemplateOf(object *unstructured.Unstructured) workload.Template {
	if record := Of(object); record != nil && record.Swap != nil {
		return record.Swap.Template
	}
	return workload.TemplateInForce(object)
}

// TemplateDigest is the digest of TemplateOf, for one who has the object's hold, which may be nil.
func (r *Record) TemplateDigest(object *unstructured.Unstructured) string {
	if r != nil && r.Swap != nil {
		return r.Swap.Template.Digest()
	}
	return workload.DigestInForce(object)
}
