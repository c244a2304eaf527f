// Package manifest finds the FleetRollouts in a file, however it was saved.
package manifest

import (
	"bufio"
	"bytes"
	"cmp"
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
	// maxMarks bounds memory: a YAML parser holds a whole document, at hundreds of bytes for each
	// value, and each value needs one of the marks.
	maxMarks = 250_000
	kind     = "FleetRollout"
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
	// The reader does the same, and each document must be found again to number its lines.
	content = append(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), '\n')
	var found []Document
	reader, rest := utilyaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(content))), content
	for number := 1; ; number++ {
		text, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("document %d: %w", number, err)
		}
		rest = rest[max(0, bytes.Index(rest, text)):]
		documents, err := parse(text)
		if err != nil {
			// With empty lines before it, the parser counts lines as the file does.
			before := countLines(content[:len(content)-len(rest)])
			_, renumbered := parse(append(bytes.Repeat([]byte("\n"), before), bytes.TrimPrefix(text, []byte("\ufeff"))...))
			return nil, explain(fmt.Errorf("document %d: %w", number, cmp.Or(renumbered, err)), text, before)
		}
		found, rest = append(found, documents...), rest[min(len(text), len(rest)):]
	}
	if len(found) == 0 {
		return nil, explain(fmt.Errorf("no document has kind: %s and apiVersion: %s", kind, fleet.GroupVersion), content, 0)
	}
	return found, nil
}

func countMarks(text []byte) (marks int) {
	for _, mark := range []string{",", ":", "[", "{", "?", "- ", "-\t", "-\n", "-\r"} {
		marks += bytes.Count(text, []byte(mark))
	}
	return marks
}

// parse reads one document of YAML, or several of JSON, which need no line between them.
func parse(text []byte) ([]Document, error) {
	if countMarks(text) > maxMarks {
		if !bytes.Contains(text, []byte(kind)) {
			return nil, nil
		}
		return nil, fmt.Errorf("it has more than about %d values: give each %s a document of its own", maxMarks, kind)
	}
	var found []Document
	decoder := utilyaml.NewYAMLOrJSONDecoder(bytes.NewReader(text), len(text))
	for values := 0; ; values++ {
		var content any
		err := decoder.Decode(&content)
		switch {
		case errors.Is(err, io.EOF) && values == 1 && len(found) > 0:
			return found, checkKeys(text)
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

// checkKeys refuses a key that is written twice, since one would be lost. YAML lacks some of JSON's escapes.
func checkKeys(text []byte) error {
	if twice, notJSON := strictjson.UnmarshalStrict(text, new(any)); notJSON == nil {
		return errors.Join(twice...)
	}
	_, err := yaml.YAMLToJSONStrict(text)
	return err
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
