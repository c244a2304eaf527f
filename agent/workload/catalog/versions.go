package catalog

import (
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/version"

	"github.com/fleetroll/fleetroll/agent/workload"
)

// ToWrite returns a kind in the version in which a write loses no field. The API server applies even a patch to
// the object as that version has it, so one in v1alpha1 takes reserveOrdinals off an Advanced StatefulSet.
func ToWrite(mapper meta.RESTMapper, named schema.GroupVersionKind) schema.GroupVersionKind {
	if kind, _ := Lookup(named.GroupKind()); kind.IsCustom() || kind.Group != kruiseGroup {
		return named
	}
	// A kind that cannot be mapped cannot be read either, and that error says more.
	mappings, _ := mapper.RESTMappings(named.GroupKind())
	if named.Kind == "StatefulSet" {
		// Every OpenKruise serves it, though a mapper that was filled during the install may not know that.
		mappings = append(mappings, &meta.RESTMapping{GroupVersionKind: named.GroupKind().WithVersion("v1beta1")})
	}
	newest := named
	for _, mapping := range mappings {
		if version.CompareKubeAwareVersionStrings(mapping.GroupVersionKind.Version, newest.Version) > 0 {
			newest = mapping.GroupVersionKind
		}
	}
	return newest
}

// SpellAsStored spells a changed template as it will be stored, if that happens only after admission.
//
// OpenKruise converts an Advanced DaemonSet through its Go types, which add `resources: {}` and make 500m of a CPU
// of 0.5. The same manifest would look like a new template at each apply, and an aborted one would be released again.
func SpellAsStored(stored, incoming *unstructured.Unstructured) {
	isConverted := incoming.GroupVersionKind() == schema.GroupVersionKind{Group: kruiseGroup, Version: "v1alpha1", Kind: "DaemonSet"}
	if !isConverted || workload.DigestInForce(incoming) == workload.DigestInForce(stored) {
		return
	}
	// A server that does not convert, as before OpenKruise 1.9, stores what it is given.
	if template := workload.TemplateInForce(stored); spell(template).Digest() == template.Digest() {
		spell(workload.TemplateInForce(incoming)).ApplyTo(incoming)
	}
}

func spell(template workload.Template) workload.Template {
	typed := &corev1.PodTemplateSpec{}
	// A field that is newer than this program's types must stay.
	if runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(template, typed, true) != nil {
		return template
	}
	spelt, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
	if err != nil {
		return template
	}
	return spelt
}
