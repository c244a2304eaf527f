// Package configref finds the ConfigMaps and Secrets that a pod template refers to, and checks that they exist.
package configref

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// The same rights on Secrets would open all their data, so operators grant those themselves.
// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;watch

const (
	configMapKind = "ConfigMap"
	secretKind    = "Secret"
	// secretsStoreDriver makes Secrets as a pod starts, and deletes them with the last.
	secretsStoreDriver = "secrets-store.csi.k8s.io" //nolint:gosec // The name of a driver.
)

// Ref is a ConfigMap or a Secret without which a pod cannot start.
type Ref struct {
	Kind, Name string
}

// String gives the kind and name, as messages show them.
func (r Ref) String() string {
	return r.Kind + " " + r.Name
}

// Of returns a template's required references, in order. A plugin's template that is not a pod's has none.
func Of(t workload.Template) []Ref {
	var template corev1.PodTemplateSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(t, &template); err != nil {
		return nil
	}
	var all refs
	mounted := map[string]bool{}
	for _, container := range slices.Concat(template.Spec.InitContainers, template.Spec.Containers) {
		all.addEnvironment(&container)
		for _, mount := range container.VolumeMounts {
			mounted[mount.Name] = true
		}
	}
	var makesSecrets bool
	for _, volume := range template.Spec.Volumes {
		// The kubelet does not set up a volume that no container mounts.
		if mounted[volume.Name] {
			all.addVolume(&volume)
			makesSecrets = makesSecrets || volume.CSI != nil && volume.CSI.Driver == secretsStoreDriver
		}
	}
	all = slices.DeleteFunc(all, func(ref Ref) bool { return makesSecrets && ref.Kind == secretKind })
	slices.SortFunc(all, func(a, b Ref) int { return cmp.Compare(a.String(), b.String()) })
	return slices.Compact(all)
}

type refs []Ref

func (r *refs) add(kind, name string, optional *bool) {
	if name != "" && !ptr.Deref(optional, false) {
		*r = append(*r, Ref{Kind: kind, Name: name})
	}
}

func (r *refs) addEnvironment(container *corev1.Container) {
	for _, source := range container.EnvFrom {
		if ref := source.ConfigMapRef; ref != nil {
			r.add(configMapKind, ref.Name, ref.Optional)
		}
		if ref := source.SecretRef; ref != nil {
			r.add(secretKind, ref.Name, ref.Optional)
		}
	}
	for _, variable := range container.Env {
		source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if ref := source.ConfigMapKeyRef; ref != nil {
			r.add(configMapKind, ref.Name, ref.Optional)
		}
		if ref := source.SecretKeyRef; ref != nil {
			r.add(secretKind, ref.Name, ref.Optional)
		}
	}
}

func (r *refs) addVolume(volume *corev1.Volume) {
	switch {
	case volume.ConfigMap != nil:
		r.add(configMapKind, volume.ConfigMap.Name, volume.ConfigMap.Optional)
	case volume.Secret != nil:
		r.add(secretKind, volume.Secret.SecretName, volume.Secret.Optional)
	case volume.CSI != nil && volume.CSI.NodePublishSecretRef != nil:
		r.add(secretKind, volume.CSI.NodePublishSecretRef.Name, nil)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if ref := source.ConfigMap; ref != nil {
				r.add(configMapKind, ref.Name, ref.Optional)
			}
			if ref := source.Secret; ref != nil {
				r.add(secretKind, ref.Name, ref.Optional)
			}
		}
	}
}

// Check looks for refs in a namespace. They stay watched as long as each pass checks them.
func Check(ctx context.Context, pass *watch.Pass, namespace string, refs []Ref) workload.MissingRefs {
	var missing []string
	var unchecked string
	for _, ref := range refs {
		exists, err := watch.Exists(ctx, pass, corev1.SchemeGroupVersion.WithKind(ref.Kind), types.NamespacedName{Namespace: namespace, Name: ref.Name})
		switch {
		case apierrors.IsForbidden(err):
			unchecked = cmp.Or(unchecked, fmt.Sprintf("cannot tell whether %s exists: the agent may not get and watch it", ref))
		case err != nil:
			unchecked = cmp.Or(unchecked, fmt.Sprintf("cannot tell whether %s exists: %s", ref, err))
		case !exists:
			missing = append(missing, ref.String())
		}
	}
	return workload.MissingRefs{Missing: strings.Join(missing, " and "), Unchecked: unchecked}
}
