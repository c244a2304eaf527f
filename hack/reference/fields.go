package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
)

type schema = apiextensionsv1.JSONSchemaProps

// element returns what a list or a map holds, or else the field itself, and how a path shows that.
func element(field schema) (schema, string) {
	switch {
	case field.Items != nil:
		return *field.Items.Schema, "[]"
	case field.AdditionalProperties != nil:
		return *field.AdditionalProperties.Schema, "{}"
	default:
		return field, ""
	}
}

// fields describes an object's fields, the required ones first, and adds their rules to some checks.
func (p *page) fields(object schema, described sections, checks []string) {
	var required, optional [][]string
	for _, name := range slices.Sorted(maps.Keys(object.Properties)) {
		field := object.Properties[name]
		facts := constraints(field)
		checks = append(checks, messages(name, field)...)
		if inner, suffix := element(field); suffix != "" {
			checks = append(checks, messages(name+suffix, inner)...)
			if each := constraints(inner); len(each) > 0 {
				facts = append(facts, "each: "+strings.Join(each, ", "))
			}
		}
		row := []string{code(name), p.typeOf(field, described), prose(field.Description), strings.Join(facts, "; ")}
		if slices.Contains(object.Required, name) {
			row[0] += " (required)"
			required = append(required, row)
		} else {
			optional = append(optional, row)
		}
	}
	p.table([]string{"Field", "Type", "Description", "Default and limits"}, append(required, optional...))
	if len(checks) > 0 {
		p.paragraph("The API server refuses other mistakes with these messages:")
		p.paragraph(strings.Join(checks, "\n"))
	}
}

func (p *page) typeOf(field schema, described sections) string {
	switch inner, suffix := element(field); {
	case suffix == "[]":
		return "list of " + p.typeOf(inner, described)
	case suffix == "{}":
		return "map of " + p.typeOf(inner, described)
	case len(field.Properties) > 0:
		section := described.find(field)
		return link("object", strings.TrimPrefix(section.file, p.file)+anchor(section.path))
	case field.XIntOrString:
		return "integer or string"
	case field.Type == "":
		return "number or string"
	case field.Type == "object":
		return "any object"
	case field.Format == "byte":
		return "base64"
	case field.Format == "date-time":
		return "time"
	default:
		return field.Type
	}
}

func constraints(field schema) (facts []string) {
	if field.Default != nil {
		facts = append(facts, "default "+code(strings.Trim(string(field.Default.Raw), `"`)))
	}
	if len(field.Enum) > 0 {
		values := make([]string, len(field.Enum))
		for i, value := range field.Enum {
			values[i] = code(strings.Trim(string(value.Raw), `"`))
		}
		facts = append(facts, "one of "+strings.Join(values, ", "))
	}
	if field.Type == "" {
		// Such a field is neither a list nor an object.
		field.MaxItems, field.MaxProperties = nil, nil
	}
	facts = slices.Concat(facts,
		between(field.Minimum, field.Maximum, ""),
		between(field.MinLength, field.MaxLength, "length "),
		between(cmp.Or(field.MinItems, field.MinProperties), cmp.Or(field.MaxItems, field.MaxProperties), "entries "))
	if len(field.XListMapKeys) > 0 {
		facts = append(facts, "unique by "+code(strings.Join(field.XListMapKeys, ", ")))
	}
	if field.XListType != nil && *field.XListType == "set" {
		facts = append(facts, "unique")
	}
	if field.Pattern != "" {
		facts = append(facts, "matches "+code(field.Pattern))
	}
	return facts
}

func between[Number int64 | float64](least, most *Number, of string) []string {
	show := func(number *Number) string { return strconv.FormatFloat(float64(*number), 'f', -1, 64) }
	switch {
	case least != nil && most != nil:
		return []string{of + show(least) + " to " + show(most)}
	case least != nil:
		return []string{of + "≥ " + show(least)}
	case most != nil:
		return []string{of + "≤ " + show(most)}
	default:
		return nil
	}
}

// messages lists what the API server answers when a field breaks one of its rules.
func messages(name string, field schema) (lines []string) {
	for _, rule := range field.XValidations {
		line := prose(cmp.Or(rule.Message, rule.Rule))
		if path := strings.TrimPrefix(name+rule.FieldPath, "."); path != "" {
			line = fmt.Sprintf("%s: %s", code(path), line)
		}
		lines = append(lines, "- "+line)
	}
	return lines
}
