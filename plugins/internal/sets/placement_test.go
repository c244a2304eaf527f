package sets

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/yaml"
)

func TestRunsOn(t *testing.T) {
	g := NewWithT(t)
	node := &corev1.Node{}
	g.Expect(yaml.UnmarshalStrict([]byte(`{metadata: {name: one, labels: {pool: a, cores: "8"}}, spec: {taints: [
  {key: gpu, effect: NoSchedule}, {key: spot, effect: PreferNoSchedule}, {key: node.kubernetes.io/unschedulable, effect: NoSchedule}]}}`), node)).To(Succeed())
	const gpu = "tolerations: [{key: gpu, operator: Exists}], "
	terms := func(terms string) string {
		return gpu + "affinity: {nodeAffinity: {requiredDuringSchedulingIgnoredDuringExecution: {nodeSelectorTerms: [" + terms + "]}}}"
	}
	for spec, want := range map[string]bool{
		"":  false,
		gpu: true,
		"tolerations: [{key: gpu, operator: Exists, effect: NoExecute}]": false,
		gpu + "nodeSelector: {pool: a}":                                  true,
		gpu + "nodeSelector: {pool: b}":                                  false,
		gpu + "nodeName: two":                                            false,
		terms("{}"):                                                      false,
		terms(`{}, {matchExpressions: [{key: cores, operator: Gt, values: ["4"]}]}`):                       true,
		terms("{matchExpressions: [{key: pool, operator: Exists}, {key: cores, operator: DoesNotExist}]}"): false,
		terms("{matchFields: [{key: metadata.name, operator: NotIn, values: [two]}]}"):                     true,
		terms("{matchFields: [{key: metadata.name, operator: In, values: [two]}]}"):                        false,
	} {
		g.Expect(runsOn(specOf(revision(t, spec)), node)).To(Equal(want), spec)
	}
}
