// Package crdschema checks objects against the OpenAPI schemas of the project's CRDs,
// as the API server does, but for the rules in CEL and the keys of lists.
package crdschema

import (
	"fmt"
	"io/fs"
	"maps"
	"slices"

	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/kube-openapi/pkg/validation/spec"
	"k8s.io/kube-openapi/pkg/validation/strfmt"
	"k8s.io/kube-openapi/pkg/validation/validate"
)

// Load returns the schema of one version of the CRD in a file.
func Load(files fs.FS, path, version string) (*spec.Schema, error) {
	manifest, err := fs.ReadFile(files, path)
	if err != nil {
		return nil, err
	}
	var crd struct {
		Spec struct {
			Versions []struct {
				Name   string `json:"name"`
				Schema struct {
					OpenAPI *spec.Schema `json:"openAPIV3Schema"`
				} `json:"schema"`
			} `json:"versions"`
		} `json:"spec"`
	}
	if err := yaml.Unmarshal(manifest, &crd); err != nil {
		return nil, fmt.Errorf("reading %s: %w", path, err)
	}
	for _, served := range crd.Spec.Versions {
		if served.Name == version {
			return served.Schema.OpenAPI, nil
		}
	}
	return nil, fmt.Errorf("%s has no version %s", path, version)
}

// Flaws returns the ways in which JSON content breaks a schema, each with its field.
func Flaws(schema *spec.Schema, content any) []string {
	var flaws []string
	for _, err := range validate.NewSchemaValidator(schema, nil, "", strfmt.Default).Validate(content).Errors {
		flaws = append(flaws, err.Error())
	}
	return flaws
}

// UnknownFields returns the paths of the fields that a schema has no place for. An object
// whose schema lists no fields, as that of metadata, may have any.
func UnknownFields(schema *spec.Schema, content any) []string {
	return unknownFields(schema, content, nil)
}

func unknownFields(schema *spec.Schema, content any, path *field.Path) (unknown []string) {
	if list, isList := content.([]any); isList && schema.Items != nil {
		for i, item := range list {
			unknown = append(unknown, unknownFields(schema.Items.Schema, item, path.Index(i))...)
		}
	}
	if object, isObject := content.(map[string]any); isObject && len(schema.Properties) > 0 {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			if property, isKnown := schema.Properties[name]; isKnown {
				unknown = append(unknown, unknownFields(&property, object[name], path.Child(name))...)
			} else {
				unknown = append(unknown, path.Child(name).String())
			}
		}
	}
	return unknown
}
