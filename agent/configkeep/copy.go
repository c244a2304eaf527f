package configkeep

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/configref"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

const (
	copyLabel        = "fleetroll.io/config-copy"
	copyOfAnnotation = "fleetroll.io/copy-of"
)

// Helm takes an object over only if it has these keys, and never prunes by them.
const (
	managedByLabel          = "app.kubernetes.io/managed-by"
	helmReleaseAnnotation   = "meta.helm.sh/release-name"
	helmNamespaceAnnotation = "meta.helm.sh/release-namespace"
)

func kindOf(ref configref.Ref) schema.GroupVersionKind {
	return corev1.SchemeGroupVersion.WithKind(ref.Kind)
}

// contentOf returns what pods read of an object, under another name. It leaves out the labels and annotations,
// by which Argo CD and kubectl would prune it, and `immutable`, so that its owner may apply anything over it.
func contentOf(object *unstructured.Unstructured, name string) *unstructured.Unstructured {
	content := kube.Stub(object.GroupVersionKind(), object.GetNamespace(), name)
	for _, field := range []string{"data", "binaryData", "type"} {
		if value, isSet := object.Object[field]; isSet {
			content.Object[field] = value
		}
	}
	if isHelms(object) {
		kube.SetLabel(content, managedByLabel, object.GetLabels()[managedByLabel])
		for _, key := range []string{helmReleaseAnnotation, helmNamespaceAnnotation} {
			kube.SetAnnotation(content, key, kube.Annotation(object, key))
		}
	}
	return content
}

func isHelms(object *unstructured.Unstructured) bool {
	return kube.Annotation(object, helmReleaseAnnotation) != ""
}

// isGenerated reports whether a controller makes an object. It would refuse to take a stand-in over, or fill it itself.
func isGenerated(object *unstructured.Unstructured) bool {
	// A copy of our own record would change that, and so be made again without end.
	_, isRecord := object.GetLabels()[recordLabel]
	return isRecord || kube.OwnerOf(object) != "" || kube.String(object, "type") == string(corev1.SecretTypeServiceAccountToken)
}

// copyOf returns an immutable copy that is named by its content. The name also depends on the original's
// UID, so that whoever reads the name cannot test a guess at a Secret against it.
func copyOf(original *unstructured.Unstructured, owner metav1.OwnerReference) *unstructured.Unstructured {
	kept := contentOf(original, "")
	kept.SetName("fleetroll-copy-" + workload.Digest([]any{owner.UID, original.GetUID(), kept.Object}))
	kept.Object["immutable"] = true
	kube.SetLabel(kept, copyLabel, "true")
	kube.SetAnnotation(kept, copyOfAnnotation, original.GetName())
	kept.SetOwnerReferences([]metav1.OwnerReference{owner})
	return kept
}

// get returns nil if there is no such object. Content is read only here, and is never cached.
func (k *keeper) get(ctx context.Context, ref configref.Ref) (*unstructured.Unstructured, error) {
	object := kube.Stub(kindOf(ref), k.name.Namespace, ref.Name)
	if err := k.direct.Get(ctx, client.ObjectKeyFromObject(object), object); apierrors.IsNotFound(err) {
		return nil, nil
	} else if err != nil {
		return nil, fmt.Errorf("reading %s: %w", ref, err)
	}
	return object, nil
}

func (k *keeper) handlePresent(ctx context.Context, ref configref.Ref, wanted need) error {
	object, err := k.get(ctx, ref)
	if object == nil {
		return err
	}
	if isStandIn(object) {
		if err := k.tendStandIn(ctx, object, wanted); err != nil {
			return err
		}
	}
	switch {
	case isStandIn(object) && k.record.copies[ref] != "":
		return nil
	case isGenerated(object):
		return k.replaceCopy(ctx, ref, "")
	}
	owner, err := k.record.asOwner(ctx)
	if err != nil {
		return err
	}
	kept := copyOf(object, owner)
	if err := k.access.Create(ctx, kept); client.IgnoreAlreadyExists(err) != nil {
		return err
	}
	return k.replaceCopy(ctx, ref, kept.GetName())
}

// replaceCopy deletes an object's copy, and records the next one, or with no name none.
func (k *keeper) replaceCopy(ctx context.Context, ref configref.Ref, next string) error {
	if name := k.record.copies[ref]; name != "" && name != next {
		old, err := k.getCopy(ctx, ref)
		if old != nil {
			err = k.access.Delete(ctx, old, old.GetUID())
		}
		if err != nil {
			return err
		}
	}
	return k.record.set(ctx, ref, next)
}

// getCopy returns nil if the copy has gone. Whoever may write ConfigMaps may write the
// record, so its word alone must not have the agent read out or delete a Secret.
func (k *keeper) getCopy(ctx context.Context, ref configref.Ref) (*unstructured.Unstructured, error) {
	kept, err := k.get(ctx, configref.Ref{Kind: ref.Kind, Name: k.record.copies[ref]})
	if kept == nil || kube.Annotation(kept, copyOfAnnotation) != ref.Name || !k.record.owns(kept) {
		return nil, err
	}
	return kept, nil
}
