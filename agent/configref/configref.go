// Package configref finds the ConfigMaps and Secrets that a pod template refers to, and checks that they exist.
package configref

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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

// The kinds of a Ref.
const (
	ConfigMapKind = "ConfigMap"
	SecretKind    = "Secret"
)

// secretsStoreDriver makes Secrets as a pod starts, and deletes them with the last.
const secretsStoreDriver = "secrets-store.csi.k8s.io" //nolint:gosec // The name of a driver.

// Ref names a ConfigMap or a Secret that a pod reads.
type Ref struct {
	Kind, Name string
}

// String gives the kind and name, as messages show them.
func (r Ref) String() string {
	return r.Kind + " " + r.Name
}

// Compare orders references by kind and name.
func Compare(a, b Ref) int {
	return cmp.Compare(a.String(), b.String())
}

// Of returns the references without which a template's pods cannot start, in order.
func Of(t workload.Template) (required []Ref) {
	for ref, isRequired := range All(t) {
		if isRequired {
			required = append(required, ref)
		}
	}
	slices.SortFunc(required, Compare)
	return required
}

// All returns every reference of a template, and whether it is required. A plugin's template that is not a pod's has none.
func All(t workload.Template) map[Ref]bool {
	var template corev1.PodTemplateSpec
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(t, &template); err != nil {
		return nil
	}
	all := refs{}
	for _, secret := range template.Spec.ImagePullSecrets {
		all.add(SecretKind, secret.Name, new(true))
	}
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
	maps.DeleteFunc(all, func(ref Ref, _ bool) bool { return makesSecrets && ref.Kind == SecretKind })
	return all
}

type refs map[Ref]bool

func (r refs) add(kind, name string, optional *bool) {
	if ref := (Ref{Kind: kind, Name: name}); name != "" {
		r[ref] = r[ref] || !ptr.Deref(optional, false)
	}
}

func (r refs) addEnvironment(container *corev1.Container) {
	for _, source := range container.EnvFrom {
		if ref := source.ConfigMapRef; ref != nil {
			r.add(ConfigMapKind, ref.Name, ref.Optional)
		}
		if ref := source.SecretRef; ref != nil {
			r.add(SecretKind, ref.Name, ref.Optional)
		}
	}
	for _, variable := range container.Env {
		source := ptr.Deref(variable.ValueFrom, corev1.EnvVarSource{})
		if ref := source.ConfigMapKeyRef; ref != nil {
			r.add(ConfigMapKind, ref.Name, ref.Optional)
		}
		if ref := source.SecretKeyRef; ref != nil {
			r.add(SecretKind, ref.Name, ref.Optional)
		}
	}
}

func (r refs) addVolume(volume *corev1.Volume) {
	switch {
	case volume.ConfigMap != nil:
		r.add(ConfigMapKind, volume.ConfigMap.Name, volume.ConfigMap.Optional)
	case volume.Secret != nil:
		r.add(SecretKind, volume.Secret.SecretName, volume.Secret.Optional)
	case volume.CSI != nil && volume.CSI.NodePublishSecretRef != nil:
		r.add(SecretKind, volume.CSI.NodePublishSecretRef.Name, nil)
	case volume.Projected != nil:
		for _, source := range volume.Projected.Sources {
			if ref := source.ConfigMap; ref != nil {
				r.add(ConfigMapKind, ref.Name, ref.Optional)
			}
			if ref := source.Secret; ref != nil {
				r.add(SecretKind, ref.Name, ref.Optional)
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
