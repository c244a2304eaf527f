package resource

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=list;watch;create;delete

// A record has none of the pods' labels, or a set that selects them would adopt it.
const (
	recordOfLabel = "fleetroll.io/record-of"
	pluginLabel   = "fleetroll.io/plugin"
)

var recordKind = appsv1.SchemeGroupVersion.WithKind("ControllerRevision")

// record is what the agent remembers of a resource. It is kept in a
// ControllerRevision, which no write to the Rollout can drop, and each change
// makes the next one. It has no owner, so that it lasts as long as the resource does.
type record struct {
	Stable workload.Template `json:"stable"`
	// Created is true once there is something to protect.
	Created bool `json:"created,omitempty"`
	// Held is true from a change of the template until its release has ended, even if it is reverted.
	Held bool `json:"held,omitempty"`
	// Replicas and Pods repeat the plugin's answer, so that a release can be judged while the plugin is down.
	Replicas int32 `json:"replicas,omitempty"`
	Pods     bool  `json:"pods,omitempty"`
	// Config is the last that the plugin accepted, as JSON. A rollback falls back on it.
	Config string `json:"config,omitempty"`
}

// storedRecord is what the agent keeps of a record's ControllerRevision.
type storedRecord struct {
	record
	name   string
	uid    types.UID
	number int64
}

func parseRecord(object *unstructured.Unstructured) (storedRecord, error) {
	number, _ := kube.Field(object, "revision").(int64)
	data, err := kube.Decode[record](object, "data")
	return storedRecord{record: data, name: object.GetName(), uid: object.GetUID(), number: number}, err
}

func (r *Resource) recordLabels() labels.Set {
	return labels.Set{recordOfLabel: r.rollout.Name, pluginLabel: r.rollout.Spec.ResourcePlugin.Name}
}

func (r *Resource) readRecords(ctx context.Context) (err error) {
	query := watch.Query{Kind: recordKind, Namespace: r.rollout.Namespace, Labels: r.recordLabels().String()}
	if r.stored, err = watch.List(ctx, r.Access.Pass, query, parseRecord); err != nil {
		return fmt.Errorf("reading the stable template: %w", err)
	}
	slices.SortFunc(r.stored, func(a, b storedRecord) int { return cmp.Compare(a.number, b.number) })
	if r.isRecorded() {
		r.record = r.stored[len(r.stored)-1].record
	}
	return nil
}

// Replicas returns the size of a Rollout's resource, for a caller that is no controller.
func Replicas(ctx context.Context, reader client.Reader, rollout *rollouts.Rollout) (int32, error) {
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(recordKind)
	err := reader.List(ctx, list, client.InNamespace(rollout.Namespace), client.MatchingLabels((&Resource{rollout: rollout}).recordLabels()))
	var latest storedRecord
	for i := range list.Items {
		stored, parseErr := parseRecord(&list.Items[i])
		if err = cmp.Or(err, parseErr); stored.number > latest.number {
			latest = stored
		}
	}
	return latest.Replicas, err
}

func (r *Resource) isRecorded() bool {
	return len(r.stored) > 0
}

// save stores the next record, and then deletes those before it.
func (r *Resource) save(ctx context.Context, next record) error {
	number := int64(1)
	if r.isRecorded() {
		number += r.stored[len(r.stored)-1].number
	}
	data, err := runtime.DefaultUnstructuredConverter.ToUnstructured(&next)
	if err != nil {
		return err
	}
	object := kube.Stub(recordKind, r.rollout.Namespace, fmt.Sprintf("%s.%s.%d", r.rollout.Name, r.rollout.Spec.ResourcePlugin.Name, number))
	object.SetLabels(r.recordLabels())
	object.Object["revision"], object.Object["data"] = number, data
	if err := r.Access.Create(ctx, object); err != nil {
		return err
	}
	err = r.deleteRecords(ctx)
	r.record, r.stored = next, []storedRecord{{record: next, name: object.GetName(), uid: object.GetUID(), number: number}}
	return err
}

// deleteRecords goes oldest first, so that an old one is never the latest.
func (r *Resource) deleteRecords(ctx context.Context) error {
	for _, stored := range r.stored {
		if err := r.Access.Delete(ctx, kube.Stub(recordKind, r.rollout.Namespace, stored.name), stored.uid); err != nil {
			return err
		}
	}
	return nil
}
