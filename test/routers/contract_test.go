package routers

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetroll/fleetroll/agent/kube"
)

// The steps, as YAML of a split.
const (
	restore  = "null"
	byWeight = "{weight: 20}"
	byHeader = "{matches: [{headers: [{type: Exact, name: user, value: tester}]}]}"
	byAll    = `{weight: 50, requestHeaderModifier: {set: [{name: lane, value: new}], add: [{name: via, value: edge}], remove: [debug]}, matches: [
		{headers: [{type: RegularExpression, name: user, value: "qa-.*"}], queryParams: [{type: Exact, name: beta, value: "1"}]},
		{path: {type: PathPrefix, value: /api/v2}}, {path: {type: Exact, value: /api/ping}}]}`
)

// contract holds what every router promises. Beyond it, each call of route checks
// that the API server accepts the writes, and that planning again gives none.
var contract = map[string]func(*testing.T, server, provider){
	"a step shows in the objects, and restoring gives the owner's back": restoringGivesTheOwnersObjectsBack,
	"any order of steps ends as the last alone would":                   onlyTheLastStepCounts,
	"a damaged record leaves no route to the canary":                    restoringOutlivesTheRecord,
	"drift is put right":                             driftIsPutRight,
	"an owner's edit survives, by any verb":          ownersEditsSurvive,
	"a missing object is an error only for a split":  absenceIsAnErrorOnlyForASplit,
	"restoring leaves nothing of a deleted original": restoringOutlivesTheOriginal,
}

func restoringGivesTheOwnersObjectsBack(t *testing.T, s server, p provider) {
	t.Helper()
	g, site := NewWithT(t), s.deploy(t, p)
	original := site.objects()
	g.Expect(site.plan(restore)).To(BeZero())

	for step, trace := range map[string]string{byWeight: p.weighted, byHeader: "tester"} {
		site.route(step)
		g.Expect(toJSON(t, site.routes())).To(ContainSubstring(trace))
		site.route(restore)
		g.Expect(site.objects()).To(BeComparableTo(original))
		for _, object := range site.list() {
			g.Expect(object.GetManagedFields()).NotTo(ContainElement(HaveField("Manager", kube.EngineManager)))
		}
	}
}

func restoringOutlivesTheRecord(t *testing.T, s server, p provider) {
	t.Helper()
	if p.record == "" {
		t.Skip("it keeps no record, or cannot do without")
	}
	for _, step := range []string{byWeight, byHeader} {
		g, site := NewWithT(t), s.deploy(t, p)
		site.route(step)
		site.patch(load(t, p.files[0]), `[{op: replace, path: /metadata/annotations/rollouts.kruise.io~1`+p.record+`, value: "{"}]`)
		site.route(restore)
		g.Expect(toJSON(t, site.objects())).NotTo(Or(ContainSubstring("canary"), ContainSubstring("tester"), ContainSubstring(p.record)), step)
	}
}

func onlyTheLastStepCounts(t *testing.T, s server, p provider) {
	t.Helper()
	g, site := NewWithT(t), s.deploy(t, p)
	steps := []string{byWeight, byHeader, byAll, "{weight: 100}"}
	alone := map[string]snapshot{}
	for _, step := range steps {
		site.route(step)
		alone[step] = site.routes()
		site.route(restore)
	}
	for i, first := range steps {
		for _, second := range steps[i+1:] {
			for _, step := range []string{first, second, first} {
				site.route(step)
				g.Expect(site.routes()).To(BeComparableTo(alone[step]), "between %s and %s", first, second)
			}
		}
	}
}

func driftIsPutRight(t *testing.T, s server, p provider) {
	t.Helper()
	g, site := NewWithT(t), s.deploy(t, p)
	original := site.objects()
	site.route(byWeight)
	want := site.routes()

	drifting := load(t, p.files[0])
	drifting.SetName(p.drifting)
	site.patch(drifting, p.drift)
	g.Expect(site.routes()).NotTo(BeComparableTo(want))
	site.route(byWeight)
	g.Expect(site.routes()).To(BeComparableTo(want))
	site.route(restore)
	g.Expect(site.objects()).To(BeComparableTo(original))
}

func ownersEditsSurvive(t *testing.T, s server, p provider) {
	t.Helper()
	for _, step := range []string{byWeight, byHeader} {
		// The same edit, made before the release, shows what must come of it.
		g, before := NewWithT(t), s.deploy(t, p)
		edited := asWritten(before.patch(load(t, p.files[0]), p.edit))
		wantRestored := before.objects()
		before.route(step)

		for verb, edit := range map[string]func(*site){
			"patch":   func(at *site) { at.patch(load(t, p.files[0]), p.edit) },
			"apply":   func(at *site) { at.apply(edited) },
			"replace": func(at *site) { at.replace(edited) },
		} {
			for _, seen := range []bool{true, false} {
				site := s.deploy(t, p)
				site.route(step)
				edit(site)
				if seen {
					site.route(step)
					g.Expect(site.routes()).To(BeComparableTo(before.routes()), "%s at %s", verb, step)
				}
				site.route(restore)
				g.Expect(site.objects()).To(BeComparableTo(wantRestored), "restored after %s at %s", verb, step)
			}
		}
	}
}

func absenceIsAnErrorOnlyForASplit(t *testing.T, s server, p provider) {
	t.Helper()
	g, site := NewWithT(t), s.newSite(t, p)
	g.Expect(site.plan(byWeight)).Error().To(MatchError(ContainSubstring(load(t, p.files[0]).GetKind())))
	g.Expect(site.plan(restore)).To(BeZero())
}

func restoringOutlivesTheOriginal(t *testing.T, s server, p provider) {
	t.Helper()
	g, site := NewWithT(t), s.deploy(t, p)
	want := site.objects()
	site.route(byWeight)

	original := site.place(load(t, p.files[0]))
	g.Expect(s.client.Delete(t.Context(), original)).To(Succeed())
	delete(want, kube.Describe(original))
	site.route(restore)
	g.Expect(site.objects()).To(BeComparableTo(want))
}
