package disruption

import (
	"fmt"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// podsOf makes a pod of each letter: stable, new, extra canary, or another workload's. A capital is not ready.
func podsOf(letters string) (pods []corev1.Pod) {
	for i, letter := range strings.Split(letters, "") {
		pod := corev1.Pod{}
		pod.UID, pod.Name = types.UID(fmt.Sprint(i)), letter
		pod.Labels = map[string]labels.Set{
			"s": {"app": "web", appsv1.DefaultDeploymentUniqueLabelKey: "v1"},
			"n": {"app": "web", appsv1.DefaultDeploymentUniqueLabelKey: "v2"},
			"c": {"app": "patched", appsv1.DefaultDeploymentUniqueLabelKey: "v2", extraCanaryLabel: "x"},
			"o": {"app": "other"},
		}[strings.ToLower(letter)]
		if letter == strings.ToLower(letter) {
			pod.Status.Conditions = []corev1.PodCondition{{Type: corev1.PodReady, Status: corev1.ConditionTrue}}
		}
		pods = append(pods, pod)
	}
	return pods
}

func TestWhatADrainMayTakeOfFourReplicas(t *testing.T) {
	const (
		revisions = "stableRevision: v1, podTemplateHash: v2, "
		routed    = ", traffic: {pin: v1, canary: v2, split: {weight: 20}}"
		blueGreen = "blueGreenStatus: {" + revisions + "releasedReplicas: 100%}"
		switching = "blueGreenStatus: {" + revisions + "releasedReplicas: 1, finalisingStep: FinalisingStepRouteTrafficToNew}, traffic: {split: {weight: 100}}"
	)
	canary := func(size string) string { return "canaryStatus: {" + revisions + "releasedReplicas: " + size + "}" }
	for name, c := range map[string]struct{ status, budget, pods, left string }{
		"blue-green keeps the budget on the stable side":   {blueGreen, "minAvailable: 3", "ssssnnnn", "sss"},
		"a percentage is of the replicas":                  {blueGreen, "maxUnavailable: 50%", "ssssnnnn", "ss"},
		"an unready stable pod has used the budget":        {blueGreen, "maxUnavailable: 1", "Ssssnnnn", "sss"},
		"a new side that has requests keeps it too":        {blueGreen + routed, "minAvailable: 75%", "ssssnnnn", "sssnnn"},
		"after the switch only the new side counts":        {switching, "minAvailable: 3", "ssssnnnn", "nnn"},
		"an extra canary is no stable pod":                 {canary("2"), "minAvailable: 3", "sssscc", "sss"},
		"a routed partition leaves each Service its share": {canary("2") + routed, "minAvailable: 2", "ssnn", "sn"},
		"a canary of one pod blocks no drain":              {canary("1") + routed, "minAvailable: 3", "sssn", "ss"},
		"a step that rounds up to all pods has three":      {canary("99%") + routed, "minAvailable: 3", "snnn", "nn"},
		"a budget that allows nothing holds for each side": {canary("1") + routed, "maxUnavailable: 0", "sssn", "sssn"},
		"a partition with no routes is the API server's":   {canary("2"), "minAvailable: 3", "ssnn", ""},
		"a budget for one side is the API server's":        {blueGreen, "minAvailable: 3", "ssss", ""},
		"new pods do not stand in for another workload's":  {blueGreen, "minAvailable: 5", "oossssnnnn", "ossss"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			r := &release{Rollout: &rollouts.Rollout{}, replicas: 4, selector: labels.Set{"app": "web"}.AsSelector()}
			var budget policyv1.PodDisruptionBudgetSpec
			g.Expect(yaml.UnmarshalStrict([]byte("{"+c.status+"}"), &r.Status)).To(Succeed())
			g.Expect(yaml.UnmarshalStrict([]byte(c.budget), &budget)).To(Succeed())
			pods, going, left := podsOf(c.pods), sets.New[types.UID](), ""
			for i := range pods {
				if _, short := r.check(budget, &pods[i], pods, going); short != nil && isHealthy(&pods[i]) {
					left += pods[i].Name
				} else {
					going.Insert(pods[i].UID)
				}
			}
			g.Expect(left).To(Equal(c.left))
		})
	}
}
