package planner

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode"

	. "github.com/onsi/gomega"
	"k8s.io/kube-openapi/pkg/validation/spec"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/config"
	"github.com/fleetroll/fleetroll/internal/crdschema"
	"github.com/fleetroll/fleetroll/test/fuzzing"
)

// FuzzReports has one member report anything that the schema accepts, a few times over. The others
// stay as they are, and wait for something that no report of a neighbour can stand in for.
func FuzzReports(f *testing.F) {
	schemas := map[string]*spec.Schema{}
	for _, kind := range []string{"assignments", "fleetrollouts", "plans", "gates"} {
		schemas[kind] = fuzzing.Schema(f, config.Hub, "hub/crd/fleetroll.io_"+kind+".yaml", fleet.GroupVersion.Version)
	}
	waiting := map[string]func() *fixture{
		"for a release":          func() *fixture { return newFleet().apply().report(idle(), "a", "b", "c") },
		"for pods":               func() *fixture { return releasing(0, timedStep).report(saying(fleet.MemberProgressing, ""), "b") },
		"for a pause":            func() *fixture { return releasing(0, timedStep).report(ready(timedStep), "a", "b").apply() },
		"for approval":           func() *fixture { return releasing(0, approvedStep).report(ready(approvedStep), "a", "b") },
		"for the last pods":      func() *fixture { return releasing(0, promotion).report(ready(fullStep), "b") },
		"for samples":            func() *fixture { return gated(pooled, timedStep).after(time.Minute).apply() },
		"in a later wave":        func() *fixture { return releasing(1, timedStep).report(saying(fleet.MemberProgressing, ""), "c") },
		"for a rollback":         func() *fixture { return returning(1) },
		"for the next release":   completed,
		"for one that is silent": func() *fixture { return releasing(0, timedStep).cut("b") },
	}
	fuzzing.Run(f, 50, func(t *testing.T, in *fuzzing.Input) {
		what := fuzzing.Pick(in, slices.Sorted(maps.Keys(waiting))...)
		g, hub := NewWithT(t), waiting[what]()
		hub.FreshAttempt = "next"
		images, open := imagesOf(hub), openSteps(hub)
		for range 3 {
			hub.Assignments["a"].Status = drawReport(t, in, hub, new(schemas["assignments"].Properties["status"]))
			hub.after(time.Second).apply().expectStorable(t, schemas)

			for cluster, step := range openSteps(hub) {
				g.Expect(step).To(BeNumerically("<=", open[cluster]), "waiting %s, a step opened to %s", what, cluster)
			}
			g.Expect(imagesOf(hub)).To(BeElementOf(images, fleet.Image("")), "no member chooses what another runs")
			hub.FreshAttempt += "x"
		}
	})
}

func drawReport(t *testing.T, in *fuzzing.Input, hub *fixture, schema *spec.Schema) fleet.AssignmentStatus {
	t.Helper()
	counts := []any{"0", "1000", "1e12", "-1", "NaN", "Inf", "0x1p4"}
	words := fuzzing.Words{
		"observedGeneration": {hub.Assignments["a"].Generation},
		"attempt":            {hub.Assignments["a"].Spec.Attempt},
		"state":              {fuzzing.Any{}},
		"reason":             {nil, nil, "WorkloadMissing", "AwaitingChange", "Diverged", "BrokeGlass"},
		"failure":            {nil, nil, nil, fuzzing.Any{}},
		"name":               {"errors", "v2", "v3+a:b", nil},
		"bad":                counts,
		"total":              counts,
	}
	if hub.Gate != nil && hub.Gate.Sampling != nil {
		words["samples"], words["round"], words["name"] = []any{fuzzing.Any{}}, []any{hub.Gate.Sampling.Rounds[0]}, []any{"errors"}
	}
	return fuzzing.As[fleet.AssignmentStatus](t, in.Object(schema, words))
}

// openSteps returns the last step that is open to b and to c, of any attempt that has images for them.
func openSteps(hub *fixture) map[string]int32 {
	open := map[string]int32{}
	for _, cluster := range []string{"b", "c"} {
		spec := hub.Assignments[cluster].Spec
		if gate := hub.Gate.For(spec.Attempt); gate != nil && gate.Attempt == spec.Attempt && spec.Seat != nil && spec.Change == nil {
			open[cluster] = gate.OpenStep(*spec.Seat, fullStep)
		}
	}
	return open
}

func imagesOf(hub *fixture) fleet.Image {
	if release := hub.Assignments["b"].Spec.Release; release != nil {
		return release.Images["app"]
	}
	return ""
}

// expectStorable checks that the API server would take all that the hub has written, and that it is small and printable.
func (f *fixture) expectStorable(t *testing.T, schemas map[string]*spec.Schema) {
	t.Helper()
	g := NewWithT(t)
	expectValid := func(kind, part string, value any) {
		g.Expect(crdschema.Flaws(new(schemas[kind].Properties[part]), fuzzing.As[any](t, value))).To(BeEmpty(), "in the %s of %s", part, kind)
		g.Expect(len(fuzzing.Encode(t, value))).To(BeNumerically("<", 32<<10))
	}
	expectValid("fleetrollouts", "status", f.FleetRollout.Status)
	expectPrintable(g, fuzzing.As[any](t, f.FleetRollout.Status))
	expectValid("assignments", "spec", f.Assignments["b"].Spec)
	for _, plan := range f.Plans {
		expectValid("plans", "spec", plan.Spec)
		expectValid("plans", "status", plan.Status)
		expectPrintable(g, fuzzing.As[any](t, plan.Status))
	}
	if f.Gate != nil {
		expectValid("gates", "spec", f.Gate)
	}
}

func expectPrintable(g Gomega, value any) {
	switch value := value.(type) {
	case string:
		g.Expect(strings.IndexFunc(value, func(r rune) bool { return !unicode.IsPrint(r) })).To(Equal(-1), "%q", value)
	case map[string]any:
		expectPrintable(g, slices.Collect(maps.Values(value)))
	case []any:
		for _, item := range value {
			expectPrintable(g, item)
		}
	}
}
