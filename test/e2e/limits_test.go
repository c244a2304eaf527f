package e2e

import (
	"fmt"
	"maps"
	"math"
	"os"
	"slices"
	"strconv"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// statedLimits returns the limits in a section of the manual, by field. A row that it cannot read fails the spec.
func statedLimits(section string) map[string]int {
	GinkgoHelper()
	page, err := os.ReadFile("../../docs/limits.md")
	Expect(err).NotTo(HaveOccurred())
	limits, heading := map[string]int{}, ""
	for line := range strings.Lines(string(page)) {
		if title, isHeading := strings.CutPrefix(line, "## "); isHeading {
			heading = strings.TrimSpace(title)
		}
		cells := strings.Split(line, "|")
		// A field is written as code, which a table's header is not.
		if heading != section || !strings.HasPrefix(line, "|") || !strings.Contains(cells[1], "`") {
			continue
		}
		number, unit, _ := strings.Cut(strings.TrimSpace(cells[2]), " ")
		limit, err := strconv.Atoi(strings.ReplaceAll(number, ",", ""))
		Expect(err).NotTo(HaveOccurred(), "docs/limits.md: %s", line)
		Expect(limitUnits).To(HaveKey(unit), "docs/limits.md: %s", line)
		for field := range strings.SplitSeq(strings.ReplaceAll(cells[1], "`", ""), ",") {
			field = strings.TrimSpace(field)
			Expect(limits).NotTo(HaveKey(field), "docs/limits.md states a limit twice")
			limits[field] = limit * limitUnits[unit]
		}
	}
	return limits
}

var limitUnits = map[string]int{"": 1, "characters": 1, "bytes": 1, "KiB": 1 << 10}

// filler returns YAML in which one field has a given size.
type filler func(size int) string

// ofItems puts a list's items, each with its number for #, in the place of @.
func ofItems(outer, item string) filler {
	return func(size int) string {
		items := make([]string, size)
		for i := range items {
			items[i] = strings.ReplaceAll(item, "#", strconv.Itoa(i))
		}
		return strings.Replace(outer, "@", strings.Join(items, ", "), 1)
	}
}

// ofText puts text in the place of @. It is short by the bytes around it that count too.
func ofText(outer string, around ...string) filler {
	return func(size int) string {
		return strings.Replace(outer, "@", strings.Repeat("a", size-len(strings.Join(around, ""))), 1)
	}
}

// expectStatedLimits writes each field of a section at its limit, and one past it.
func expectStatedLimits(section string, fillers map[string]filler, write func(string) error) {
	GinkgoHelper()
	limits := statedLimits(section)
	Expect(slices.Collect(maps.Keys(limits))).To(ConsistOf(slices.Collect(maps.Keys(fillers))))
	for field, limit := range limits {
		Expect(write(fillers[field](limit))).To(Succeed(), "%s at %d", field, limit)
		name, _, _ := strings.Cut(field[strings.LastIndex(field, ".")+1:], " ")
		Expect(write(fillers[field](limit+1))).To(And(beRefused(name), MatchError(MatchRegexp(`\b(%d|%d KiB)\b`, limit, limit>>10))), "%s past %d", field, limit)
	}
}

// named takes the object's name out of YAML that starts with one.
func named(object client.Object, yaml string) client.Object {
	if name, isName := strings.CutPrefix(yaml, "# "); isName {
		object.SetName(strings.Fields(name)[0])
	}
	return object
}

var _ = Describe("The limits that the manual states", func() {
	It("hold for a Rollout", func() {
		step := func(fields string) string { return canary("{replicas: 1, pause: {}, " + fields + "}") }
		routed := func(routings string) string {
			return "strategy: {canary: {steps: [{replicas: 1}], trafficRoutings: [" + routings + "]}}"
		}
		plugin := func(config, template string) string {
			return canary(twoSteps, "workloadRef: {apiVersion: '', kind: '', name: ''}", "resourcePlugin: {name: a, config: "+config+"}", "template: "+template)
		}
		const (
			pair     = "{name: a#, value: a}"
			smallest = `{"workloadRef":{"apiVersion":"apps/v1","kind":"Deployment","name":"web"},"strategy":{"canary":{"steps":[{"replicas":1,"pause":{}}]},"trafficRoutingRef":""}}`
		)
		a := newApp(solo())
		expectStatedLimits("Rollout", map[string]filler{
			"spec":                ofText(strings.Replace(smallest, `""`, `"@"`, 1), smallest),
			"steps":               ofItems(canary("@"), "{replicas: 1}"),
			"matches":             ofItems(step("matches: [@]"), "{}"),
			"headers":             ofItems(step("matches: [{headers: [@]}]"), pair),
			"queryParams":         ofItems(step("matches: [{queryParams: [@]}]"), pair),
			"headers[].name":      ofText(step("matches: [{headers: [{name: @, value: a}]}]")),
			"headers[].value":     ofText(step("matches: [{headers: [{name: a, value: @}]}]")),
			"queryParams[].value": ofText(step("matches: [{queryParams: [{name: a, value: @}]}]")),
			"path.value":          ofText(step("matches: [{path: {value: /@}}]"), "/"),
			"set":                 ofItems(step("requestHeaderModifier: {set: [@]}"), pair),
			"add":                 ofItems(step("requestHeaderModifier: {add: [@]}"), pair),
			"remove":              ofItems(step("requestHeaderModifier: {remove: [@]}"), "a#"),
			"trafficRoutings":     ofItems(routed("@"), "{service: a#, ingress: {name: a}}"),
			"customNetworkRefs":   ofItems(routed("{service: a, customNetworkRefs: [@]}"), "{apiVersion: example.com/v1, kind: A, name: a#}"),
			"service":             ofText(routed("{service: @, ingress: {name: a}}")),
			"ingress.name":        ofText(routed("{service: a, ingress: {name: @}}")),
			"classType":           ofText(routed("{service: a, ingress: {name: a, classType: @}}")),
			"httpRouteName":       ofText(routed("{service: a, gateway: {httpRouteName: @}}")),
			"analysis":            ofItems(canary(twoSteps, "analysis: [@]"), `{name: a#, max: "1", query: up}`),
			"query":               ofText(canary(twoSteps, `analysis: [{name: a, max: "1", query: @}]`)),
			"template":            ofText(plugin("{}", "{a: @}"), `{"a":""}`),
			"config":              ofText(plugin("{a: @}", "{a: a}"), `{"a":""}`),
			"metadata.name":       ofText("# @\n" + plugin("{}", "{a: a}")),
		}, func(spec string) error { return a.Create(ctx, named(a.rolloutManifest(spec), spec), client.DryRunAll) })
	})

	It("hold for a FleetRollout", onFleet, func() {
		s := newService()
		expectStatedLimits("FleetRollout", map[string]filler{
			"metadata.name":    ofText("# @\npaused: false"),
			"waves":            ofItems("waves: [@]", "{name: a#}"),
			"waves[].steps":    ofItems("waves: [{name: a, steps: [@]}]", "{replicas: 1}"),
			"windows":          ofItems("waves: [{name: a, windows: [@]}]", `{from: "09:00", to: "10:00"}`),
			"splitOrder":       ofItems("waves: [{name: a, splitBy: a, splitOrder: [@]}]", "a#"),
			"overrides":        ofItems("overrides: [@]", "{clusterSelector: {}}"),
			"imageRewrites":    ofItems("overrides: [{clusterSelector: {}, imageRewrites: [@]}]", "{from: a}"),
			"matchLabels":      ofItems("clusterSelector: {matchLabels: {@}}", "a#: a"),
			"matchExpressions": ofItems("clusterSelector: {matchExpressions: [@]}", "{key: a, operator: Exists}"),
			"values":           ofItems("clusterSelector: {matchExpressions: [{key: a, operator: In, values: [@]}]}", "a#"),
			"images":           ofItems("release: {images: {@}}", "a#: a"),
			"images key":       ofText("release: {images: {@: a}}"),
			"images value":     ofText("release: {images: {a: @}}"),
			"release.id":       ofText("release: {id: @, images: {a: a}}"),
			"analysis":         ofItems("analysis: [@]", `{name: a#, max: "1", query: up}`),
		}, func(line string) error {
			return s.hub.Create(ctx, named(s.manifest(canary(twoSteps), line), line), client.DryRunAll)
		})
	})

	It("hold for a report", onFleet, func() {
		hub := newService().hub
		assignment := &fleet.Assignment{ObjectMeta: hub.meta()}
		Expect(hub.Create(ctx, assignment)).To(Succeed())
		DeferCleanup(func() { Expect(client.IgnoreNotFound(hub.Delete(ctx, assignment))).To(Succeed()) })
		expectStatedLimits("Reports", map[string]filler{
			"message":         ofText("message: @"),
			"failure":         ofText("failure: @"),
			"missingConfig":   ofText("missingConfig: @"),
			"uncheckedConfig": ofText("uncheckedConfig: @"),
			"editedConfig":    ofText("editedConfig: @"),
			"fields.changed":  ofItems("fields: {changed: [@]}", "{path: a}"),
			"running":         ofItems("running: [@]", "a"),
			"containers":      ofItems("containers: [@]", "a"),
			"samples":         ofItems("samples: [@]", "{name: a, round: 1}"),
		}, func(line string) error {
			return hub.Status().Patch(ctx, assignment.DeepCopy(), mergePatch("{status: {%s}}", line), client.DryRunAll)
		})
	})

	// The API server would store a larger one, and no list of the kind could be read any more.
	It("keep the hub's numbers within 32 bits", onFleet, func() {
		s, good := newService(), canary(twoSteps)
		for _, place := range [][2]string{
			{canary("{replicas: @}")},
			{canary("{replicas: 1, pause: {duration: @}}")},
			{"strategy: {blueGreen: {steps: [{replicas: @}]}}"},
			{"strategy: {canary: {failureThreshold: @, steps: [{replicas: 1}]}}"},
			{"strategy: {blueGreen: {failureThreshold: @, steps: [{replicas: 1}]}}"},
			{good, "progressDeadlineSeconds: @"},
			{good, "waves: [{name: a, steps: [{replicas: @}]}]"},
			{good, "waves: [{name: a, maxConcurrent: @}]"},
			{good, "waves: [{name: a, maxFailed: @}]"},
			{good, "waves: [{name: a, maxUnreachable: @}]"},
		} {
			create := func(number int64) error {
				fill := strings.NewReplacer("@", fmt.Sprint(number)).Replace
				return s.hub.Create(ctx, s.manifest(fill(place[0]), fill(place[1])), client.DryRunAll)
			}
			Expect(create(math.MaxInt32)).To(Succeed(), "%s", place)
			Expect(create(math.MaxInt32+1)).To(beRefused("2147483647"), "%s", place)
		}
	})
})
