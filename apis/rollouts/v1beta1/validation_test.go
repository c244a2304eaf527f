package v1beta1_test

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const stepsPath = "spec.strategy.canary.steps"

func TestValidateSpec(t *testing.T) {
	query := func(length int) string {
		return canary(`{replicas: 1, matches: [{queryParams: [{name: q, value: ` + strings.Repeat("x", length) + `}]}]}`)
	}
	for name, test := range map[string]struct {
		spec string
		want []string
	}{
		"numbers and percentages":    {spec: canary(`{replicas: 1}, {replicas: 1}, {replicas: 1%}, {replicas: 100%}`)},
		"mixed forms may fall":       {spec: canary(`{replicas: 50}, {replicas: 10%}, {replicas: 2}`)},
		"traffic may fall":           {spec: canary(`{replicas: 1, traffic: 50%}, {replicas: 1, traffic: 5%}`)},
		"traffic stands for pods":    {spec: canary(`{traffic: 20%}`)},
		"blue-green with no traffic": {spec: `strategy: {blueGreen: {steps: [{replicas: 100%, traffic: 0%}]}}`},
		"the longest query value":    {spec: query(1024)},

		"no strategy":              {`strategy: {}`, []string{"spec.strategy"}},
		"both strategies":          {`strategy: {canary: {}, blueGreen: {}}`, []string{"spec.strategy.blueGreen"}},
		"no steps":                 {canary(``), []string{stepsPath}},
		"an empty step":            {canary(`{}`), []string{stepsPath + "[0].replicas"}},
		"no pods":                  {canary(`{replicas: 0}, {replicas: 0%}`), []string{stepsPath + "[0].replicas", stepsPath + "[1].replicas"}},
		"over 100%":                {canary(`{replicas: 101%}`), []string{stepsPath + "[0].replicas"}},
		"a quoted number":          {canary(`{replicas: "2"}`), []string{stepsPath + "[0].replicas"}},
		"falling numbers":          {canary(`{replicas: 2}, {replicas: 1}`), []string{stepsPath + "[1].replicas"}},
		"falling percentages":      {canary(`{replicas: 20%}, {traffic: 10%}`), []string{stepsPath + "[1].replicas"}},
		"canary with no traffic":   {canary(`{replicas: 1, traffic: 0%}`), []string{stepsPath + "[0].traffic"}},
		"traffic as a number":      {canary(`{replicas: 1, traffic: "20"}`), []string{stepsPath + "[0].traffic"}},
		"too long a query value":   {query(1025), []string{stepsPath + "[0].matches[0].queryParams[0].value"}},
		"blue-green of nothing":    {`strategy: {blueGreen: {steps: [{traffic: 0%}]}}`, []string{"spec.strategy.blueGreen.steps[0].replicas"}},
		"a negative threshold":     {`strategy: {canary: {failureThreshold: -1, steps: [{replicas: 1}]}}`, []string{"spec.strategy.canary.failureThreshold"}},
		"no workload":              {"workloadRef: {apiVersion: '', kind: '', name: ''}\n" + canary(`{replicas: 1}`), []string{"spec.workloadRef"}},
		"a kind in lower case":     {"workloadRef: {kind: deployment}\n" + canary(`{replicas: 1}`), []string{"spec.workloadRef.kind"}},
		"a CloneSet in lower case": {"workloadRef: {apiVersion: apps.kruise.io/v1alpha1, kind: Cloneset}\n" + canary(`{replicas: 1}`), []string{"spec.workloadRef.kind"}},
		"a blue-green StatefulSet": {"workloadRef: {kind: StatefulSet}\nstrategy: {blueGreen: {steps: [{replicas: 1}]}}", []string{"spec.strategy"}},
		"a path that no HTTPRoute takes": {
			`strategy: {canary: {trafficRoutings: [{service: a, gateway: {httpRouteName: a}}], steps: [
				{replicas: 1, matches: [{path: {value: /a%20b/}}, {path: {value: /a/..}}, {path: {type: RegularExpression, value: ^a}}, {path: {}}]},
				{replicas: 100%, matches: [{path: {value: ignored}}]}]}}`,
			[]string{stepsPath + "[0].matches[1].path.value"},
		},
		"an HTTPRoute with no canary Service": {
			`strategy: {canary: {disableGenerateCanaryService: true, trafficRoutings: [{service: a, gateway: {httpRouteName: a}}], steps: [{replicas: 1}, {traffic: 5%}]}}`,
			[]string{stepsPath + "[1]"},
		},
		"a header of two lines for mse": {
			`strategy: {canary: {trafficRoutings: [{service: a, ingress: {name: a, classType: mse}}], steps: [{traffic: 5%, requestHeaderModifier: {set: [{name: a, value: "1\n2"}]}}]}}`,
			[]string{stepsPath + "[0].requestHeaderModifier.set[0].value"},
		},
		"half a workload": {
			"workloadRef: {apiVersion: apps/, name: ''}\n" + canary(`{replicas: 1}`),
			[]string{"spec.workloadRef.apiVersion", "spec.workloadRef.name"},
		},
		"routings that are empty, or name one Ingress twice for a Service": {
			`strategy: {canary: {steps: [{replicas: 1}], trafficRoutings: [{service: web}, {service: "", ingress: {name: ""}, gateway: {}},
				{service: a, ingress: {name: web}, gateway: {httpRouteName: web}}, {service: a, ingress: {name: web}}, {service: b, gateway: {httpRouteName: web}}]}}`,
			[]string{
				"spec.strategy.canary.trafficRoutings[0]", "spec.strategy.canary.trafficRoutings[1].service",
				"spec.strategy.canary.trafficRoutings[1].ingress.name", "spec.strategy.canary.trafficRoutings[1].gateway.httpRouteName",
				"spec.strategy.canary.trafficRoutings[3].ingress.name",
			},
		},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(fields(rollout(t, test.spec).ValidateSpec())).To(Equal(test.want))
		})
	}
}

func TestFieldsAreFrozenInFlight(t *testing.T) {
	before := canary(`{replicas: 1}`)
	for name, test := range map[string]struct {
		spec string
		want []string
	}{
		"a step's size":          {spec: canary(`{replicas: 2}`)},
		"the workload's version": {spec: "workloadRef: {apiVersion: apps/v2}\n" + before},
		"steps under a grant":    {spec: "grant: {}\n" + canary(`{replicas: 1}, {replicas: 2}`)},
		"the workload":           {"workloadRef: {name: other}\n" + before, []string{"spec.workloadRef"}},
		"the strategy":           {`strategy: {blueGreen: {steps: [{replicas: 1}]}}`, []string{"spec.strategy"}},
		"the extra workload":     {`strategy: {canary: {enableExtraWorkloadForCanary: true, steps: [{replicas: 1}]}}`, []string{"spec.strategy"}},
		"traffic routing":        {`strategy: {canary: {trafficRoutings: [{service: web}], steps: [{replicas: 1}]}}`, []string{"spec.strategy.canary.trafficRoutings"}},
		"the number of steps":    {canary(`{replicas: 1}, {replicas: 2}`), []string{stepsPath}},
	} {
		t.Run(name, func(t *testing.T) {
			edited, old := rollout(t, test.spec), rollout(t, before)
			for phase, want := range map[v1beta1.Phase][]string{
				v1beta1.PhaseProgressing: test.want,
				v1beta1.PhaseTerminating: test.want,
				v1beta1.PhaseHealthy:     nil,
			} {
				old.Status.Phase = phase
				errs := append(edited.ValidateChange(old), edited.ValidateStepCount(old)...)
				NewWithT(t).Expect(fields(errs)).To(Equal(want), "while %s", phase)
			}
		})
	}
}

func TestValidatePartitionLimit(t *testing.T) {
	const extraCanary = `strategy: {canary: {enableExtraWorkloadForCanary: true, steps: [{traffic: 80%}]}}`
	for name, test := range map[string]struct {
		spec, old string
		refused   bool
	}{
		"at the limit":         {spec: canary(`{replicas: 50%, traffic: 90%}`)},
		"no traffic":           {spec: canary(`{replicas: 80%}`)},
		"a number of pods":     {spec: canary(`{replicas: 80, traffic: 80%}`)},
		"an extra canary":      {spec: extraCanary},
		"blue-green":           {spec: `strategy: {blueGreen: {steps: [{traffic: 80%}]}}`},
		"admitted before":      {spec: canary(`{traffic: 80%, pause: {duration: 0}}`), old: canary(`{traffic: 80%}`)},
		"traffic":              {spec: canary(`{replicas: 51%, traffic: 5%}`), refused: true},
		"matches":              {spec: canary(`{replicas: 51%, matches: [{}]}`), refused: true},
		"widened further":      {spec: canary(`{traffic: 90%}`), old: canary(`{traffic: 80%}`), refused: true},
		"turned to partition":  {spec: canary(`{traffic: 80%}`), old: extraCanary, refused: true},
		"a kind with no extra": {spec: "workloadRef: {kind: StatefulSet}\n" + extraCanary, refused: true},
	} {
		t.Run(name, func(t *testing.T) {
			var old *v1beta1.Rollout
			if test.old != "" {
				old = rollout(t, test.old)
			}
			var want []string
			if test.refused {
				want = []string{stepsPath + "[0].replicas"}
			}
			NewWithT(t).Expect(fields(rollout(t, test.spec).ValidatePartitionLimit(old, 50))).To(Equal(want))
		})
	}
}

// rollout lays the YAML of a spec over a reference to a Deployment.
func rollout(t *testing.T, spec string) *v1beta1.Rollout {
	t.Helper()
	built := &v1beta1.Rollout{}
	built.Spec.WorkloadRef = v1beta1.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: "web"}
	NewWithT(t).Expect(yaml.UnmarshalStrict([]byte(spec), &built.Spec)).To(Succeed())
	return built
}

func canary(steps string) string {
	return "strategy: {canary: {steps: [" + steps + "]}}"
}

func fields(errs field.ErrorList) []string {
	var paths []string
	for _, err := range errs {
		paths = append(paths, err.Field)
	}
	return paths
}
