package upgrade

import (
	"strconv"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const plainFleet = "rollout: {" + ofDeployment + inPlainCanary + "}"

// fleetScenes are FleetRollouts. The first wave has the member canaryName, and the second mainName.
var fleetScenes = []scene{
	{
		name: "between-waves", isFleet: true, written: []string{deployment}, spec: plainFleet,
		before: func(r *release) { r.start("v1", "v2") },
		after: func(r *release) {
			r.finish("v1", "v2")
			r.undo("v1")
			r.expectHandedBack("v1")
		},
	},
	{
		name: "routed", isFleet: true, written: []string{deployment, service, ingress},
		spec:    "rollout: {" + ofDeployment + "strategy: {canary: {" + weightSteps + byIngress + "}}}, " + pooledGate,
		before:  toFirstStep,
		between: func(r *release) { r.advance("v1", "v2", 2) },
		after: func(r *release) {
			r.abort()
			r.expectHandedBack("v1")
			r.retry()
		},
	},
	{
		name: "fleet-plugin", isFleet: true, spec: "rollout: {" + ofPlugin + inPlainCanary + "}",
		before:  toFirstStep,
		between: func(r *release) { r.advance("v1", "v2", 2) },
		after: func(r *release) {
			r.complete("v2")
			r.undo("v1")
		},
	},
	{
		// The undo must find v2, which is neither what runs nor the first template.
		name: "completed", isFleet: true, written: []string{deployment}, spec: plainFleet,
		before: func(r *release) {
			r.release("v1", "v2")
			r.release("v2", "v3")
		},
		after: func(r *release) {
			r.undo("v2")
			r.expectHandedBack("v2")
		},
	},
	{
		name: "rolling-back", isFleet: true, written: []string{deployment}, spec: plainFleet,
		before: toBlockedRollback, after: unblockAndRetry,
	},
	{
		name: "new-hub", isFleet: true, written: []string{deployment}, spec: plainFleet,
		before: func(*release) {},
		between: func(r *release) {
			toFirstStep(r)
			r.abort()
			r.retry()
		},
		after: func(r *release) { r.undo("v1") },
	},
	{
		name: "tool-new-hub", isFleet: true, byTool: true, written: []string{deployment}, spec: plainFleet,
		before:  func(*release) {},
		between: toFirstStep,
		after:   func(r *release) { r.abort() },
	},
	{
		// The second wave holds v2, with no pod of it.
		name: "tool-between-waves", isFleet: true, byTool: true, written: []string{deployment}, spec: plainFleet,
		before: func(r *release) { r.start("v1", "v2") },
		after:  func(r *release) { r.finish("v1", "v2") },
	},
	{
		name: "tool-mid-step", isFleet: true, byTool: true, written: []string{deployment}, spec: plainFleet,
		before:  toFirstStep,
		between: func(r *release) { r.advance("v1", "v2", 2) },
		after: func(r *release) {
			r.complete("v2")
			r.undo("v1")
		},
	},
	{
		name: "tool-completed", isFleet: true, byTool: true, written: []string{deployment}, spec: plainFleet,
		before: func(r *release) { r.release("v1", "v2") },
		after: func(r *release) {
			r.undo("v1")
			r.release("v1", "v3")
		},
	},
	{
		name: "tool-rolled-back-retry", isFleet: true, byTool: true, written: []string{deployment}, spec: plainFleet,
		before: toRolledBack,
		after:  func(r *release) { r.retry() },
	},
	{
		name: "tool-rolled-back-fix", isFleet: true, byTool: true, written: []string{deployment}, spec: plainFleet,
		before: toRolledBack,
		after: func(r *release) {
			// The tool applies Git again, which must start nothing.
			r.ship("v2")
			r.expectAtRest()
			r.release("v1", "v3")
		},
	},
	{
		name: "tool-rolling-back", isFleet: true, byTool: true, written: []string{deployment}, spec: plainFleet,
		before: toBlockedRollback, after: unblockAndRetry,
	},
	{
		name: "break-glass", isFleet: true, byTool: true, written: []string{deployment}, spec: plainFleet,
		before: toBreakGlass,
		after: func(r *release) {
			passFirstStep(r)
			r.command(mainName, "approve")
			r.Eventually(r.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
			r.kubectl(mainName, "annotate", "rollout", appName, rollouts.BreakGlassAnnotation+"-")
			r.expectPods(all("v2"), all("fix"))

			// The fleet's rollback leaves the fix alone.
			r.command(hubName, "abort")
			r.awaitFleet(fleet.PhaseRolledBack, fleet.ReasonAborted)
			r.expectPods(all("v1"), all("fix"))
		},
	},
}

func toFirstStep(r *release) {
	r.start("v1", "v2")
	r.advance("v1", "v2", 1)
}

func toRolledBack(r *release) {
	toFirstStep(r)
	r.abort()
}

// toBlockedRollback leaves the second wave rolled back, and the first with a quota that admits no pod.
func toBlockedRollback(r *release) {
	toFirstStep(r)
	r.create(canaryName, "{apiVersion: v1, kind: ResourceQuota, metadata: {name: web}, spec: {hard: {pods: '0'}}}")
	r.Eventually(r.inNamespace).WithArguments(canaryName, "v1", "ResourceQuota").Should(ConsistOf(HaveField("Object", HaveKeyWithValue("status", HaveKey("used")))))
	r.command(hubName, "abort")
	r.Eventually(r.isShortOfQuota).Should(BeTrue())
	r.expectPods(all("v2"), all("v1"))
	r.awaitFleet(fleet.PhaseRollingBack, fleet.ReasonAborted)
}

func unblockAndRetry(r *release) {
	r.kubectl(canaryName, "delete", "resourcequota", appName)
	// A ReplicaSet that has failed for a minute waits another before it tries again, unless it is edited.
	edits := 0
	r.Eventually(func() bool {
		edits++
		r.kubectl(canaryName, "annotate", "--overwrite", "--all", "replicasets", "edits="+strconv.Itoa(edits))
		return r.isShortOfQuota()
	}).Should(BeFalse())
	r.awaitFleet(fleet.PhaseRolledBack, fleet.ReasonAborted)
	r.expectPods(all("v1"), all("v1"))
	r.retry()
}

func (r *release) isShortOfQuota() bool {
	sets := &appsv1.ReplicaSetList{}
	r.Expect(r.world.sites[canaryName].List(r.t.Context(), sets, client.InNamespace(r.name))).To(Succeed())
	for _, set := range sets.Items {
		for _, condition := range set.Status.Conditions {
			if condition.Type == appsv1.ReplicaSetReplicaFailure {
				return true
			}
		}
	}
	return false
}

// toBreakGlass has the second wave's operator release a fix past the closed Gate, as far as its first step.
func toBreakGlass(r *release) {
	r.start("v1", "v2")
	r.awaitStep(1, rollouts.StepBeforeUpgrade)
	held := r.progress().Revision
	r.setVersion(mainName, "fix")
	r.Eventually(r.progress).Should(HaveField("Revision", Not(BeElementOf(held, ""))))
	r.kubectl(mainName, "annotate", "rollout", appName, rollouts.BreakGlassAnnotation+"="+r.progress().Revision)
	r.awaitStep(1, rollouts.StepPaused)
	r.expectPods(all("v2"), census{"v1": 2, "fix": 1})
	r.Eventually(r.fleetStatus).Should(HaveField("Clusters.Diverged", int32(1)))
}

// start ships a version, and waits until the first wave has finished it.
func (r *release) start(from, to string) {
	r.t.Helper()
	r.ship(to)
	r.awaitFirstWave(from, to)
}

func (r *release) awaitFirstWave(from, to string) {
	r.t.Helper()
	r.awaitApproval("canary", 2)
	r.expectPods(all(to), all(from))
}

// advance approves, and waits for the second wave at a step.
func (r *release) advance(from, to string, step int) {
	r.t.Helper()
	r.command(hubName, "approve")
	r.awaitApproval("rest", int32(step))
	r.expectPods(all(to), census{from: replicas - step, to: step})
}

func (r *release) awaitApproval(wave string, step int32) {
	r.t.Helper()
	r.Eventually(r.fleetStatus).Should(And(HaveField("Reason", fleet.ReasonAwaitingApproval), HaveField("Wave", wave), HaveField("Step", step)))
}

// complete approves the last step.
func (r *release) complete(version string) {
	r.t.Helper()
	r.command(hubName, "approve")
	r.awaitFleet(fleet.PhaseHealthy, fleet.ReasonCompleted)
	r.expectHandedBack(version)
	r.expectPods(all(version), all(version))
}

// finish takes a release from the end of its first wave to its own.
func (r *release) finish(from, to string) {
	r.t.Helper()
	r.advance(from, to, 1)
	r.advance(from, to, 2)
	r.complete(to)
}

func (r *release) release(from, to string) {
	r.t.Helper()
	r.start(from, to)
	r.finish(from, to)
}

// retry releases v2 to its end, after a rollback to v1.
func (r *release) retry() {
	r.t.Helper()
	r.command(hubName, "retry")
	r.awaitFirstWave("v1", "v2")
	r.finish("v1", "v2")
}

// abort rolls the first release back.
func (r *release) abort() {
	r.t.Helper()
	r.command(hubName, "abort")
	r.awaitFleet(fleet.PhaseRolledBack, fleet.ReasonAborted)
	r.expectPods(all("v1"), all("v1"))
}

func (r *release) undo(to string) {
	r.t.Helper()
	r.command(hubName, "undo")
	r.awaitFleet(fleet.PhaseRolledBack, fleet.ReasonUndone)
	r.expectPods(all(to), all(to))
}
