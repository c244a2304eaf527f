package ingress

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

func TestWarnings(t *testing.T) {
	expand := strings.NewReplacer("$a", "{name: a, value: v}", "$b", "{name: b, value: v}").Replace
	for name, test := range map[string]struct{ class, split, warned string }{
		"a weight, a header and a cookie": {split: `{weight: 5, matches: [{headers: [$a]}, {headers: [{name: canary-by-cookie, value: c}]}]}`},
		"a scripted class":                {class: "edge", split: `{matches: [{path: {value: /}}]}`},
		"a path and a query":              {split: `{matches: [{path: {value: /}, queryParams: [$a]}]}`, warned: "matches[0].path matches[0].queryParams"},
		"an empty match":                  {split: `{matches: [{}]}`, warned: "matches[0]"},
		"a second header":                 {split: `{matches: [{headers: [$a, $b]}]}`, warned: "matches[0].headers[1]"},
		"a second match":                  {split: `{matches: [{headers: [$a]}, {headers: [$b]}]}`, warned: "matches[0].headers[0]"},
		"a cookie pattern":                {split: `{matches: [{headers: [{name: canary-by-cookie, value: c, type: RegularExpression}]}]}`, warned: "matches[0].headers[0].type"},
		"a modifier":                      {split: `{weight: 5, requestHeaderModifier: {set: [$a]}}`, warned: "requestHeaderModifier"},
		"all three on Higress":            {class: "higress", split: `{weight: 5, matches: [{headers: [$a]}, {headers: [{name: canary-by-cookie, value: c}]}]}`, warned: "matches[1].headers[0] traffic"},
		"what mse adds":                   {class: "mse", split: `{matches: [{queryParams: [$a]}], requestHeaderModifier: {set: [$a]}}`},
		"what mse lacks": {
			class:  "mse",
			split:  `{matches: [{headers: [$a], queryParams: [$a, $b]}], requestHeaderModifier: {set: [$a], add: [$b], remove: [c]}}`,
			warned: "matches[0].queryParams[1] matches[0] requestHeaderModifier.add requestHeaderModifier.remove",
		},
	} {
		t.Run(name, func(t *testing.T) {
			warnings := Warnings(rollouts.IngressRouting{ClassType: test.class}, scopetest.Parse[*rollouts.TrafficSplit](t, expand(test.split)), nil)
			NewWithT(t).Expect(fieldsOf(warnings)).To(Equal(test.warned))
		})
	}
}

func fieldsOf(messages []string) string {
	var fields []string
	for _, message := range messages {
		path, _, _ := strings.Cut(message, ":")
		fields = append(fields, path)
	}
	return strings.Join(fields, " ")
}
