// Command spellings widens the schemas of the kinds that people write, to the spellings that
// apis/internal/spelling reads. It runs after controller-gen, in the root of the checkout.
//
// Markers cannot do this. They give no limits to a field of two types, and they would also
// apply to Plans, whose lists are too long for the API server's budget for rules.
package main

import (
	"errors"
	"fmt"
	"log"
	"math"
	"os"
	"slices"

	"sigs.k8s.io/yaml"
)

type schema = map[string]any

// durationPattern keeps the sum within 32 bits of seconds.
const durationPattern = `^([0-9]{1,9}|([0-9]{1,5}([.][0-9]+)?h|[0-9]{1,6}([.][0-9]+)?[ms]){1,3})$`

func main() {
	err := errors.Join(
		// The agent's webhook says what to write in a Rollout.
		rewrite("config/agent/crd/rollouts.kruise.io_rollouts.yaml", widen),
		rewrite("config/hub/crd/fleetroll.io_fleetrollouts.yaml", widen, explain),
	)
	if err != nil {
		log.Fatal(err)
	}
}

// An edit is given each field of a spec, with its parent's name and its own.
type edit func(name string, field schema)

func widen(name string, field schema) {
	switch name {
	case "pause.duration":
		intOrString(field)
		field["pattern"], field["maxLength"] = durationPattern, 32
	case "analysis.interval", "analysis.initialDelay":
		intOrString(field)
		field["minimum"], field["maximum"] = 0, math.MaxInt32
	case "analysis.min", "analysis.max":
		// No schema can say "a number or a string", so this one only keeps out what has parts.
		delete(field, "type")
		field["x-kubernetes-preserve-unknown-fields"], field["maxProperties"], field["maxItems"] = true, 0, 0
	}
}

func intOrString(field schema) {
	delete(field, "type")
	delete(field, "format")
	field["x-kubernetes-int-or-string"], field["anyOf"] = true, []schema{{"type": "integer"}, {"type": "string"}}
}

// explain turns a pattern into a rule, so that a refusal says what to write. For the rule's form, see wave_types.go.
func explain(name string, field schema) {
	message, found := map[string]string{
		"pause.duration": "write seconds, or a time such as 90s, 10m or 1h30m",
		"windows.from":   "write a time of day from 0:00 to 23:59, such as 9:00 or 17:30",
		"windows.to":     "write a time of day from 0:00 to 24:00, such as 9:00 or 17:30",
	}[name]
	if !found {
		return
	}
	rule := fmt.Sprintf("matches(self, '%s')", field["pattern"])
	if field["type"] == nil {
		rule = "type(self) in [int] || " + rule
	}
	delete(field, "pattern")
	// The API server asks no rule about a text that is too long, such as 9:00:00.
	field["maxLength"] = 32
	field["x-kubernetes-validations"] = []schema{{"rule": rule, "message": message}}
}

func rewrite(path string, edits ...edit) error {
	content, err := os.ReadFile(path)
	var crd schema
	if err := errors.Join(err, yaml.Unmarshal(content, &crd)); err != nil {
		return err
	}
	for _, version := range child(crd, "spec")["versions"].([]any) {
		for _, edit := range edits {
			walk("spec", child(version.(schema), "schema", "openAPIV3Schema", "properties", "spec"), edit)
		}
	}
	content, err = yaml.Marshal(crd)
	if err != nil {
		return err
	}
	return os.WriteFile(path, slices.Concat([]byte("---\n"), content), 0o644)
}

func walk(parent string, object schema, edit edit) {
	if items := child(object, "items"); items != nil {
		walk(parent, items, edit)
	}
	for name := range child(object, "properties") {
		field := child(object, "properties", name)
		edit(parent+"."+name, field)
		walk(name, field, edit)
	}
}

// child returns nil if there is none.
func child(object schema, path ...string) schema {
	for _, key := range path {
		object, _ = object[key].(schema)
	}
	return object
}
