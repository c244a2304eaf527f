package upgrade

import (
	. "github.com/onsi/gomega"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var partitioned = census{"v1": 1, "v2": 2}

// soloScenes are Rollouts with no hub. Each is at the second of its two steps.
var soloScenes = []scene{
	{
		name: "partition", written: []string{deployment, service, httpRoute},
		spec:   ofDeployment + "strategy: {canary: {" + weightSteps + byGateway + "}}",
		before: toSecondStep(partitioned), after: promote,
	},
	{
		name: "extra-canary", written: []string{deployment, service, ingress},
		spec: ofDeployment + "strategy: {canary: {enableExtraWorkloadForCanary: true, patchPodTemplateMetadata: {labels: {" + extraLabel + ": canary}}, " +
			weightSteps + byIngress + "}}",
		before: toSecondStep(census{"v1": 3, "v2 extra": 2}), after: promote,
	},
	{
		name: "blue-green", written: []string{deployment, service, httpRoute},
		spec:   ofDeployment + "strategy: {blueGreen: {" + headerSteps + byGateway + "}}",
		before: toSecondStep(census{"v1": 3, "v2": 2}), after: promote,
	},
	{
		name: "istio", written: []string{deployment, service, virtualService},
		spec:   ofDeployment + "strategy: {canary: {" + headerSteps + byIstio + "}}",
		before: toSecondStep(partitioned),
		after: func(r *release) {
			abortLocally(r)
			r.ship("v1")
			r.Eventually(r.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
			r.expectHandedBack("v1")
			r.expectPods(all("v1"))
		},
	},
	{
		name: "statefulset", written: []string{statefulSet},
		spec:   "workloadRef: {apiVersion: apps/v1, kind: StatefulSet, name: web}, " + inPlainCanary,
		before: toSecondStep(partitioned), after: promote,
	},
	{
		name: "plugin", spec: ofPlugin + inPlainCanary,
		before: toSecondStep(partitioned), after: promote,
	},
	{
		name: "aborted", written: []string{deployment}, spec: ofDeployment + inPlainCanary,
		before: func(r *release) {
			toSecondStep(partitioned)(r)
			abortLocally(r)
		},
		after: func(r *release) {
			r.command(mainName, "retry")
			passFirstStep(r)
			promote(r)
		},
	},
	{
		name: "metric-gate", written: []string{deployment}, spec: ofDeployment + inPlainCanary + ", " + ownGate,
		before: func(r *release) {
			toSecondStep(partitioned)(r)
			r.world.hasBadNews.Store(true)
			r.Eventually(r.progress).Should(HaveField("Analysis", ConsistOf(And(HaveField("Failures", int32(1)), HaveField("Phase", rollouts.AnalysisPassed)))))
		},
		after: func(r *release) {
			successes := r.progress().Analysis[0].Successes
			r.Eventually(r.progress).Should(HaveField("Analysis", ConsistOf(And(
				HaveField("Failures", int32(1)), HaveField("Successes", BeNumerically(">", successes)),
			))), "the gate's counts must go on")
			promote(r)
		},
	},
}

func toSecondStep(pods census) func(*release) {
	return func(r *release) {
		r.ship("v2")
		passFirstStep(r)
		r.expectPods(pods)
	}
}

func passFirstStep(r *release) {
	r.awaitStep(1, rollouts.StepPaused)
	r.command(mainName, "approve")
	r.awaitStep(2, rollouts.StepPaused)
}

func promote(r *release) {
	r.command(mainName, "approve")
	r.Eventually(r.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
	r.expectHandedBack("v2")
	r.expectPods(all("v2"))
}

func abortLocally(r *release) {
	r.command(mainName, "abort")
	r.Eventually(r.progress).Should(HaveField("CurrentStepState", rollouts.StepAborted))
	r.expectPods(all("v1"))
}
