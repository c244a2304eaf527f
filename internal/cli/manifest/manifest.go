// Package manifest finds the FleetRollouts in a file, however it was saved.
package manifest

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	strictjson "sigs.k8s.io/json"
	"sigs.k8s.io/yaml"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

const (
	maxSize = 32 << 20
	kind    = "FleetRollout"
)

// Document is a FleetRollout.
type Document struct {
	fleet.FleetRollout
	// Written is the same with no field added, for the API server to judge.
	Written *unstructured.Unstructured
}

// Read takes YAML or JSON in UTF-8 or UTF-16, with any number of documents and lists. It passes over other kinds.
func Read(file io.Reader) ([]Document, error) {
	content, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxSize+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxSize {
		return nil, fmt.Errorf("it is larger than %d MiB", maxSize>>20)
	}
	var found []Document
	reader := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content)))
	for number := 1; ; number++ {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		var documents []Document
		if err == nil {
			documents, err = parse(text)
		}
		if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
		found = append(found, documents...)
	}
	if len(found) == 0 {
		return nil, fmt.Errorf("no document has kind: %s and apiVersion: %s", kind, fleet.GroupVersion)
	}
	return found, nil
}

// parse reads one document of YAML, or several of JSON, which need no line between them.
func parse(text []byte) ([]Document, error) {
	var found []Document
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), len(text))
	for values := 0; ; values++ {
		var content any
		err := decoder.Decode(&content)
		switch {
		case errors.Is(err, io.EOF) && values == 1 && len(found) > 0:
			// Of a key that is written twice, one would be lost.
			_, err = yaml.YAMLToJSONStrict(text)
			return found, err
		case errors.Is(err, io.EOF):
			return found, nil
		case err != nil:
			return nil, err
		}
		documents, err := search(content)
		if err != nil {
			return nil, err
		}
		found = append(found, documents...)
	}
}

func search(content any) ([]Document, error) {
	fields, _ := content.(map[string]any)
	object := &unstructured.Unstructured{Object: fields}
	if strings.EqualFold(object.GetKind(), kind) {
		document, err := decode(object)
		if err != nil {
			return nil, err
		}
		return []Document{document}, nil
	}
	if object.GetAPIVersion() == fleet.GroupVersion.String() && !isKnown(object) {
		return nil, fmt.Errorf("%s has no kind %q", fleet.GroupVersion, object.GetKind())
	}
	var found []Document
	items, _ := fields["items"].([]any)
	for i, item := range items {
		documents, err := search(item)
		if err != nil {
			return nil, fmt.Errorf("items[%d]: %w", i, err)
		}
		found = append(found, documents...)
	}
	return found, nil
}

// isKnown keeps a misspelt kind from being passed over as another.
func isKnown(object *unstructured.Unstructured) bool {
	scheme := runtime.NewScheme()
	return fleet.AddToScheme(scheme) == nil && scheme.Recognizes(object.GroupVersionKind())
}

func decode(object *unstructured.Unstructured) (Document, error) {
	document := Document{Written: object}
	if object.GroupVersionKind() != fleet.GroupVersion.WithKind(kind) {
		return document, fmt.Errorf("write kind: %s and apiVersion: %s, not %q and %q", kind, fleet.GroupVersion, object.GetKind(), object.GetAPIVersion())
	}
	encoded, err := object.MarshalJSON()
	if err != nil {
		return document, err
	}
	unknown, err := strictjson.UnmarshalStrict(encoded, &document.FleetRollout)
	if err == nil && len(unknown) == 0 && document.Name == "" {
		err = errors.New("metadata.name is missing")
	}
	return document, errors.Join(append(unknown, err)...)
}
