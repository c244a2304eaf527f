package custom

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetroll/fleetroll/agent/kube"
)

// everyChange adds, changes and removes both fields and elements.
const everyChange = `
spec = obj.data.spec
for _, backend in ipairs(spec.backends) do
  backend.weight = backend.name == obj.stableService and obj.stableWeight or backend.weight
end
table.insert(spec.backends, {name = obj.canaryService, weight = obj.canaryWeight})
spec.mirror, spec.mode, spec.cache = {to = obj.canaryService}, "split", nil
if spec.tags[1] == "calm" then table.remove(spec.tags, 1) end
return obj.data`

func TestScriptInput(t *testing.T) {
	b := newBench(t, scriptedRef, `{open: {}}`)
	b.live.SetLabels(map[string]string{"a": "b"})
	b.script = `return {spec = {got = json.encode(obj), open = obj.data.spec.open}, annotations = {by = "script"}}`
	b.settle(byWeight)
	b.settle(`{matches: [{path: {type: Exact, value: /}}], requestHeaderModifier: {remove: [x]}}`)
	b.Expect(kube.Field(b.live, "spec.got")).To(MatchJSON(`{
		"data": {"spec": {"open": null}, "labels": {"a": "b"}},
		"canaryWeight": -1, "stableWeight": 101, "canaryService": "web-canary", "stableService": "web",
		"matches": [{"path": {"type": "Exact", "value": "/"}}], "requestHeaderModifier": {"remove": ["x"]}}`))
	b.Expect(b.live.GetLabels()).To(BeEmpty())

	kube.SetAnnotation(b.live, "by-owner", "x")
	b.settle(restore)
	b.expectSpec(`{open: {}}`)
	b.Expect(b.live.GetLabels()).To(Equal(map[string]string{"a": "b"}))
	b.Expect(b.live.GetAnnotations()).To(Equal(map[string]string{"by-owner": "x"}))
}

func TestAResultWithoutASpecIsRefused(t *testing.T) {
	b := newBench(t, scriptedRef, `{to: web}`)
	b.script = `return obj.data.spec`
	b.Expect(b.plan(byWeight)).Error().To(MatchError(ContainSubstring("returned no spec")))
}

func TestServerDefaultsAreNeitherDriftNorTheOwners(t *testing.T) {
	b := newBench(t, scriptedRef, `{to: web}`)
	b.script = `obj.data.spec.canary = {weight = obj.canaryWeight} return obj.data`
	b.server.Defaults = kube.Fields{"spec.canary.port": int64(80)}
	b.settle(byWeight)
	b.expectSpec(`{to: web, canary: {weight: 20, port: 80}}`)
	b.Expect(b.server.Calls).To(Equal(1), "an idle pass asks nothing")
	b.settle(restore)
	b.expectSpec(`{to: web}`)
}

func TestEditsOfAScriptedObject(t *testing.T) {
	const rest = `mode: plain, cache: true, tags: [calm, a]}`
	const original = `{backends: [{name: web, weight: 100}], ` + rest
	for name, test := range map[string]edit{
		"applied again unchanged":   {reapply: original},
		"drift of both weights":     {patch: `[{op: replace, path: /spec/backends/0/weight, value: 1}, {op: replace, path: /spec/backends/1/weight, value: 99}]`},
		"the canary removed":        {patch: `[{op: remove, path: /spec/backends/1}]`},
		"an edit of what was added": {patch: `[{op: add, path: /spec/backends/1/port, value: 1}, {op: add, path: /spec/mirror/port, value: 1}]`},
		"a new field": {
			patch: `[{op: add, path: /spec/backends/0/port, value: 81}]`,
			want:  `{backends: [{name: web, weight: 100, port: 81}], ` + rest,
		},
		"new elements": {
			patch: `[{op: add, path: /spec/backends/0, value: {name: api, weight: 20}}, {op: add, path: /spec/tags/-, value: b}]`,
			want:  `{backends: [{name: api, weight: 20}, {name: web, weight: 100}], mode: plain, cache: true, tags: [calm, a, b]}`,
		},
		"a text that the script sets": {
			patch: `[{op: replace, path: /spec/mode, value: fast}]`,
			want:  `{backends: [{name: web, weight: 100}], mode: fast, cache: true, tags: [calm, a]}`,
		},
		"applied again with the very weights of the step": {reapply: `{backends: [{name: web, weight: 80}, {name: api, weight: 20}], ` + rest},
	} {
		t.Run(name, func(t *testing.T) {
			test.original, test.split, test.want = original, byWeight, cmp.Or(test.want, test.reapply, original)
			test.run(t, scriptedRef, everyChange)
		})
	}
}
