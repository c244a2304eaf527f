package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

var _ = Describe("Admission of a Rollout", Ordered, ContinueOnFailure, func() {
	var a *app
	BeforeAll(func() { a = newApp(solo()) })

	DescribeTable("names the field of bad input",
		func(spec, path string, cause field.ErrorType) {
			Expect(a.Create(ctx, a.rolloutManifest(spec), client.DryRunAll)).To(beRefusedAt(path, cause))
		},
		Entry("no strategy", "strategy: {}", "spec.strategy", field.ErrorTypeRequired),
		Entry("both strategies", "strategy: {canary: {steps: [{replicas: 1}]}, blueGreen: {steps: [{replicas: 1}]}}", "spec.strategy.blueGreen", field.ErrorTypeForbidden),
		Entry("no steps", canary(""), "spec.strategy.canary.steps", field.ErrorTypeRequired),
		Entry("too many steps", canary(strings.Repeat("{replicas: 1},", 51)), "spec.strategy.canary.steps", field.ErrorTypeTooMany),
		Entry("decreasing replicas", canary("{replicas: 50%}, {replicas: 9%}"), "spec.strategy.canary.steps[1].replicas", field.ErrorTypeInvalid),
		Entry("zero replicas", canary("{replicas: 0}"), "spec.strategy.canary.steps[0].replicas", field.ErrorTypeInvalid),
		Entry("a quoted number", canary(`{replicas: "3"}`), "spec.strategy.canary.steps[0].replicas", field.ErrorTypeInvalid),
		Entry("a negative pause", canary("{replicas: 1, pause: {duration: -1}}"), "spec.strategy.canary.steps[0].pause.duration", field.ErrorTypeInvalid),
		Entry("an unbalanced query", canary(twoSteps, `analysis: [{name: a, max: 1, query: "sum(up"}]`), "spec.analysis[0].query", field.ErrorTypeInvalid),
		Entry("a query with a misspelt variable", canary(twoSteps, `analysis: [{name: a, max: "1", query: "{{.Hash}}"}]`), "spec.analysis[0].query", field.ErrorTypeInvalid),
		Entry("a URL as a source", canary(twoSteps, `analysis: [{name: a, max: "1", query: up, source: "http://127.0.0.1"}]`), "spec.analysis[0].source", field.ErrorTypeInvalid),
		Entry("a kind that is no workload", canary(twoSteps, "workloadRef: {apiVersion: v1, kind: ConfigMap, name: web}"), "spec.workloadRef.kind", field.ErrorTypeInvalid),
	)

	It("accepts steps of mixed forms, and then no second Rollout for the workload", func() {
		Expect(a.Create(ctx, a.rolloutManifest(canary("{replicas: 5}, {replicas: 10%}, {replicas: 3}, {traffic: 20%}", "disabled: true")))).To(Succeed())
		second := a.rolloutManifest(canary(twoSteps, "workloadRef: {apiVersion: apps/v1beta2, kind: Deployment, name: web}"))
		second.Name = "second"
		Expect(a.Create(ctx, second)).To(beRefusedAt("spec.workloadRef", field.ErrorTypeInvalid))
	})
})

var _ = Describe("Admission of a FleetRollout", onFleet, Ordered, ContinueOnFailure, func() {
	var s *service
	BeforeAll(func() { s = newService() })
	good := canary(twoSteps)

	DescribeTable("names the field of bad input",
		func(rollout, line, path string, cause field.ErrorType) {
			Expect(s.hub.Create(ctx, s.manifest(rollout, line), client.DryRunAll)).To(beRefusedAt(path, cause))
		},
		Entry("no steps", canary(""), "", "spec.rollout.strategy.canary.steps", field.ErrorTypeInvalid),
		Entry("no list of steps", "strategy: {canary: {}}", "", "spec.rollout.strategy.canary.steps", field.ErrorTypeInvalid),
		Entry("no strategy", "strategy: {}", "", "spec.rollout.strategy", field.ErrorTypeInvalid),
		Entry("decreasing numbers", canary("{replicas: 10}, {replicas: 9}"), "", "spec.rollout.strategy.canary.steps", field.ErrorTypeInvalid),
		Entry("decreasing percentages", canary("{replicas: 10%}, {replicas: 9%}"), "", "spec.rollout.strategy.canary.steps", field.ErrorTypeInvalid),
		Entry("decreasing percentages of one length", canary("{replicas: 50%}, {replicas: 20%}"), "", "spec.rollout.strategy.canary.steps", field.ErrorTypeInvalid),
		Entry("decreasing blue-green steps", "strategy: {blueGreen: {steps: [{replicas: 2}, {replicas: 1}]}}", "", "spec.rollout.strategy.blueGreen.steps", field.ErrorTypeInvalid),
		Entry("more than 100%", canary("{replicas: 101%}"), "", "spec.rollout.strategy.canary.steps", field.ErrorTypeInvalid),
		Entry("a step with no replicas", canary("{pause: {}}"), "", "spec.rollout.strategy.canary.steps", field.ErrorTypeInvalid),
		Entry("decreasing steps of a wave", good, "waves: [{name: a}, {name: b, steps: [{replicas: 2}, {replicas: 1}]}]", "spec.waves[1].steps", field.ErrorTypeInvalid),
		Entry("a duplicate wave name", good, "waves: [{name: a}, {name: a}]", "spec.waves[1]", field.ErrorTypeDuplicate),
		Entry("no selector", good, "clusterSelector: null", "spec.clusterSelector", field.ErrorTypeRequired),
		Entry("a bad operator", good, "clusterSelector: {matchExpressions: [{key: env, operator: Is}]}", "spec.clusterSelector.matchExpressions[0].operator", field.ErrorTypeNotSupported),
		Entry("In with no values", good, "clusterSelector: {matchExpressions: [{key: env, operator: In}]}", "spec.clusterSelector.matchExpressions[0].values", field.ErrorTypeInvalid),
		Entry("a bad label key", good, `clusterSelector: {matchLabels: {"not a key": x}}`, "spec.clusterSelector.matchLabels", field.ErrorTypeInvalid),
		Entry("a bad label value in a wave", good, `waves: [{name: a, clusterSelector: {matchLabels: {env: "a b"}}}]`, "spec.waves[0].clusterSelector.matchLabels.env", field.ErrorTypeInvalid),
		Entry("a release with only an id", good, "release: {id: a}", "spec.release.images", field.ErrorTypeRequired),
		Entry("splitOrder alone", good, "waves: [{name: a, splitOrder: [eu]}]", "spec.waves[0].splitOrder", field.ErrorTypeInvalid),
		Entry("no concurrency", good, "waves: [{name: a, maxConcurrent: 0}]", "spec.waves[0].maxConcurrent", field.ErrorTypeInvalid),
		Entry("a quoted budget", good, `waves: [{name: a, maxFailed: "1"}]`, "spec.waves[0].maxFailed", field.ErrorTypeInvalid),
		Entry("a budget above 100%", good, "waves: [{name: a, maxUnreachable: 101%}]", "spec.waves[0].maxUnreachable", field.ErrorTypeInvalid),
		Entry("a day in lower case", good, `waves: [{name: a, windows: [{days: [mon], from: "09:00", to: "10:00"}]}]`, "spec.waves[0].windows[0].days[0]", field.ErrorTypeNotSupported),
		Entry("a time without minutes", good, `waves: [{name: a, windows: [{from: "9", to: "10:00"}]}]`, "spec.waves[0].windows[0].from", field.ErrorTypeInvalid),
		Entry("a window of no length", good, `waves: [{name: a, windows: [{from: "09:00", to: "09:00"}]}]`, "spec.waves[0].windows[0].to", field.ErrorTypeInvalid),
		Entry("an override for nobody", good, "overrides: [{progressDeadlineSeconds: 5}]", "spec.overrides[0].clusterSelector", field.ErrorTypeRequired),
		Entry("no images", good, "release: {images: {}}", "spec.release.images", field.ErrorTypeInvalid),
		Entry("an image with a space", good, `release: {images: {app: "shop/app: v2"}}`, "spec.release.images.app", field.ErrorTypeInvalid),
		Entry("a kind in lower case", canary(twoSteps, "workloadRef: {apiVersion: apps/v1, kind: deployment, name: web}"), "", "spec.rollout.workloadRef.kind", field.ErrorTypeInvalid),
		Entry("a kind that is no workload", canary(twoSteps, "workloadRef: {apiVersion: batch/v1, kind: Job, name: web}"), "", "spec.rollout.workloadRef.kind", field.ErrorTypeInvalid),
		Entry("a pause in words", canary("{replicas: 1, pause: {duration: ten}}"), "", "spec.rollout.strategy.canary.steps[0].pause.duration", field.ErrorTypeInvalid),
		Entry("no workload", canary(twoSteps, "workloadRef: null"), "", "spec.rollout.workloadRef", field.ErrorTypeRequired),
		Entry("onFailure in the wrong place", canary(twoSteps, "onFailure: Pause"), "", "spec.rollout.onFailure", field.ErrorTypeForbidden),
		Entry("a deadline in the wrong place", canary(twoSteps, "progressDeadlineSeconds: 5"), "", "spec.rollout.progressDeadlineSeconds", field.ErrorTypeForbidden),
		Entry("disabled", canary(twoSteps, "disabled: true"), "", "spec.rollout.disabled", field.ErrorTypeForbidden),
		Entry("paused in the wrong place", "strategy: {paused: true, canary: {steps: [{replicas: 1}]}}", "", "spec.rollout.strategy.paused", field.ErrorTypeForbidden),
		Entry("a grant", canary(twoSteps, "grant: {step: 9}"), "", "spec.rollout.grant", field.ErrorTypeForbidden),
	)

	It("accepts the most waves and steps that it allows", func() {
		steps := strings.Repeat("{replicas: 9%},", 48) + "{replicas: 10%}, {replicas: 1}"
		var waves []string
		for name := range strings.SplitSeq("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWX", "") {
			waves = append(waves, `{name: "`+name+`", steps: [`+steps+"]}")
		}
		Expect(s.hub.Create(ctx, s.manifest(canary(steps), "waves: ["+strings.Join(waves, ",")+"]"), client.DryRunAll)).To(Succeed())
	})

	It("refuses new images under the same id", func() {
		Expect(s.hub.Create(ctx, s.manifest(good, "release: {id: one, images: {app: a}}"))).To(Succeed())
		Expect(s.patch("release: {images: {app: b}}")).To(beRefusedAt("spec.release.id", field.ErrorTypeInvalid))
		Expect(s.patch("release: {id: two, images: {app: b}}")).To(Succeed())
	})
})
