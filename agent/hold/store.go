package hold

import (
	"context"
	"fmt"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// A template that is not in its workload is saved in a ControllerRevision: an aborted one, for its retry, and those
// of a record that would be too large. The workload owns the revision, and does not select it.

// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=get;list;create;delete

const (
	// templateOfLabel holds the workload's UID.
	templateOfLabel = rollouts.KeyPrefix + "fleetroll-template-of"
	// maxRecordBytes leaves most of the 256 KiB that all annotations share to kubectl's copy of the manifest.
	maxRecordBytes = 16 << 10
)

func revisionOf(owner *unstructured.Unstructured, digest string) *appsv1.ControllerRevision {
	return &appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Namespace: owner.GetNamespace(), Name: fmt.Sprintf("fleetroll-%s-%s", owner.GetUID(), digest)}}
}

// SaveTemplates saves some templates of a workload.
func SaveTemplates(ctx context.Context, writer client.Writer, owner *unstructured.Unstructured, templates ...workload.Template) error {
	for _, template := range templates {
		revision := revisionOf(owner, template.Digest())
		revision.Labels = map[string]string{templateOfLabel: string(owner.GetUID())}
		revision.OwnerReferences = []metav1.OwnerReference{{APIVersion: owner.GetAPIVersion(), Kind: owner.GetKind(), Name: owner.GetName(), UID: owner.GetUID()}}
		revision.Data.Raw = []byte(kube.JSON(template))
		if err := writer.Create(ctx, revision); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("saving template %s: %w", template.Digest(), err)
		}
	}
	return nil
}

// LoadTemplate returns a saved template.
func LoadTemplate(ctx context.Context, reader client.Reader, owner *unstructured.Unstructured, digest string) (workload.Template, error) {
	revision := revisionOf(owner, digest)
	if err := reader.Get(ctx, client.ObjectKeyFromObject(revision), revision); err != nil {
		return nil, fmt.Errorf("reading template %s: %w", digest, err)
	}
	var template map[string]any
	return template, json.Unmarshal(revision.Data.Raw, &template)
}

// PruneTemplates deletes the saved templates that a stored workload does not name.
func PruneTemplates(ctx context.Context, c client.Client, owner *unstructured.Unstructured) error {
	saved := &appsv1.ControllerRevisionList{}
	if err := c.List(ctx, saved, client.InNamespace(owner.GetNamespace()), client.MatchingLabels{templateOfLabel: string(owner.GetUID())}); err != nil {
		return fmt.Errorf("listing the saved templates: %w", err)
	}
	named := []string{Deferred(owner)}
	if record := Of(owner); record != nil {
		named = append(named, record.From, record.TemplateDigest(owner))
	}
	for _, revision := range saved.Items {
		if slices.ContainsFunc(named, func(digest string) bool { return revisionOf(owner, digest).Name == revision.Name }) {
			continue
		}
		if err := c.Delete(ctx, &revision); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting a saved template: %w", err)
		}
	}
	return nil
}

// Shrink returns the form of a workload that can be stored, and the templates that must be saved first.
// Most workloads are returned as they are.
func Shrink(object *unstructured.Unstructured) (*unstructured.Unstructured, []workload.Template) {
	if len(kube.Annotation(object, rollouts.HoldAnnotation)) <= maxRecordBytes || Of(object) == nil {
		return object, nil
	}
	var removed []workload.Template
	record := Of(object)
	for template, ref := range record.templates() {
		if len(*template) > 0 {
			removed = append(removed, *template)
			*ref, *template = template.Digest(), nil
		}
	}
	return record.writtenTo(object), removed
}

// Expand undoes Shrink. If someone has deleted the owner's template, the one that stood in for it stays.
func Expand(ctx context.Context, reader client.Reader, object *unstructured.Unstructured) (*unstructured.Unstructured, error) {
	record := Of(object)
	if record == nil || record.OriginRef == "" && (record.Swap == nil || record.Swap.TemplateRef == "") {
		return object, nil
	}
	for template, ref := range record.templates() {
		if *ref == "" {
			continue
		}
		loaded, err := LoadTemplate(ctx, reader, object, *ref)
		if client.IgnoreNotFound(err) != nil {
			return nil, err
		}
		*template, *ref = loaded, ""
	}
	if record.Swap != nil && len(record.Swap.Template) == 0 {
		record.Swap = nil
	}
	return record.writtenTo(object), nil
}

// templates maps each of a record's templates to the digest that takes its place.
func (r *Record) templates() map[*workload.Template]*string {
	templates := map[*workload.Template]*string{&r.Origin: &r.OriginRef}
	if r.Swap != nil {
		templates[&r.Swap.Template] = &r.Swap.TemplateRef
	}
	return templates
}

func (r *Record) writtenTo(object *unstructured.Unstructured) *unstructured.Unstructured {
	object = object.DeepCopy()
	kube.SetAnnotation(object, rollouts.HoldAnnotation, kube.JSON(r))
	return object
}
