package configkeep

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetroll/fleetroll/agent/configref"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	recordPrefix      = "fleetroll-config-"
	recordLabel       = "fleetroll.io/config-record"
	rolloutAnnotation = "fleetroll.io/rollout"
)

var configMapKind = corev1.SchemeGroupVersion.WithKind(configref.ConfigMapKind)

// subject is what a Rollout releases. A record names it, as it may outlast the Rollout.
type subject struct {
	Workload rollouts.ObjectRef `json:"workloadRef,omitzero"`
	Plugin   string             `json:"plugin,omitempty"`
	// owners has the workload, with which the record goes. A plugin's resource is no object.
	owners []metav1.OwnerReference
}

func subjectOf(rollout *rollouts.Rollout) subject {
	if plugin := rollout.Spec.ResourcePlugin; plugin != nil {
		return subject{Plugin: plugin.Name}
	}
	return subject{Workload: rollout.Spec.WorkloadRef}
}

// record is the ConfigMap that lists a Rollout's copies. It exists only while there are any.
type record struct {
	access  kube.Access
	rollout types.NamespacedName
	// stored is nil if there is none.
	stored  *unstructured.Unstructured
	subject subject
	// copies has the name of each object's copy.
	copies map[configref.Ref]string
}

func recordName(rollout string) string {
	return recordPrefix + workload.Digest(rollout)
}

func openRecord(ctx context.Context, access kube.Access, rollout types.NamespacedName) (*record, error) {
	r := &record{access: access, rollout: rollout, copies: map[configref.Ref]string{}}
	name := types.NamespacedName{Namespace: rollout.Namespace, Name: recordName(rollout.Name)}
	stored, found, err := watch.Get(ctx, access.Pass, watch.Query{Kind: configMapKind, Labels: recordLabel}, watch.Whole, name)
	if !found {
		return r, err
	}
	r.stored = stored
	// A damaged record reads as an empty one, and is written anew.
	var copies map[string]string
	_ = json.Unmarshal([]byte(kube.String(stored, "data.subject")), &r.subject)
	_ = json.Unmarshal([]byte(kube.String(stored, "data.copies")), &copies)
	for key, name := range copies {
		if kind, original, _ := strings.Cut(key, " "); kind == configref.ConfigMapKind || kind == configref.SecretKind {
			r.copies[configref.Ref{Kind: kind, Name: original}] = name
		}
	}
	return r, nil
}

func (r *record) exists() bool {
	return r.stored != nil
}

func (r *record) uid() types.UID {
	if !r.exists() {
		return ""
	}
	return r.stored.GetUID()
}

// asOwner returns the reference to the record, which it makes first if need be.
func (r *record) asOwner(ctx context.Context) (metav1.OwnerReference, error) {
	err := r.save(ctx, r.copies)
	return metav1.OwnerReference{APIVersion: "v1", Kind: configMapKind.Kind, Name: recordName(r.rollout.Name), UID: r.uid()}, err
}

// follow takes in the subject as it is now. A workload may have been made anew.
func (r *record) follow(ctx context.Context, now subject) error {
	if r.subject = now; !r.exists() {
		return nil
	}
	return r.save(ctx, r.copies)
}

// set names an object's copy, or with no name none.
func (r *record) set(ctx context.Context, ref configref.Ref, name string) error {
	if r.copies[ref] == name {
		return nil
	}
	copies := maps.Clone(r.copies)
	if copies[ref] = name; name == "" {
		delete(copies, ref)
	}
	return r.save(ctx, copies)
}

func (r *record) save(ctx context.Context, copies map[configref.Ref]string) (err error) {
	next := kube.Stub(configMapKind, r.rollout.Namespace, recordName(r.rollout.Name))
	if r.exists() {
		next = r.stored.DeepCopy()
	}
	names := map[string]string{}
	for ref, name := range copies {
		names[ref.String()] = name
	}
	kube.SetLabel(next, recordLabel, "true")
	kube.SetAnnotation(next, rolloutAnnotation, r.rollout.Name)
	next.SetOwnerReferences(r.subject.owners)
	next.Object["data"] = map[string]any{"subject": kube.JSON(r.subject), "copies": kube.JSON(names)}
	if r.exists() {
		err = r.access.Patch(ctx, r.stored, next)
	} else {
		err = r.access.Create(ctx, next)
	}
	if err != nil {
		return fmt.Errorf("saving the list of copies: %w", err)
	}
	r.stored, r.copies = next, copies
	return nil
}

func (r *record) delete(ctx context.Context) error {
	if !r.exists() {
		return nil
	}
	return r.access.Delete(ctx, r.stored.DeepCopy(), r.uid())
}

func (r *record) owns(object *unstructured.Unstructured) bool {
	return slices.ContainsFunc(object.GetOwnerReferences(), func(owner metav1.OwnerReference) bool { return owner.UID == r.uid() })
}
