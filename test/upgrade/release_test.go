package upgrade

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Every release has this name for all its objects, and this number of pods in each cluster.
const appName, replicas = "web", 3

// release plays a scene, in a namespace of the scene's name.
type release struct {
	*WithT
	scene
	t     *testing.T
	world *world
	// expected is by member.
	expected map[string]*podState
	// rest is where the release was before the last upgrade.
	rest position
	// saved are our objects as they were stored before the last upgrade, by cluster.
	saved map[string][]unstructured.Unstructured
}

// begin runs v1 under a Rollout or a FleetRollout that has yet to release.
func (r *release) begin() {
	namespace := "{apiVersion: v1, kind: Namespace, metadata: {name: " + r.name + "}}"
	r.expected = map[string]*podState{}
	var first []census
	for _, member := range r.members() {
		r.expected[member], first = &podState{made: census{}}, append(first, all("v1"))
		r.create(member, namespace)
		for _, manifest := range r.written {
			r.create(member, manifest)
		}
	}
	if !r.isPlugin() {
		r.expectPods(first...)
	}
	if r.isFleet {
		r.create(hubName, namespace)
		r.create(hubName, r.manifest())
		r.awaitFleet(fleet.PhaseHealthy, fleet.ReasonArmed)
	} else {
		r.create(mainName, r.manifest())
		r.Eventually(r.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
	}
	r.expectPods(first...)
}

func (r *release) parse(manifest string) *unstructured.Unstructured {
	r.t.Helper()
	object := &unstructured.Unstructured{}
	r.Expect(yaml.Unmarshal([]byte(manifest), object)).To(Succeed())
	object.SetNamespace(r.name)
	return object
}

func (r *release) create(in, manifest string) {
	r.t.Helper()
	r.Expect(r.world.sites[in].Create(r.t.Context(), r.parse(manifest))).To(Succeed())
}

func (r *release) key() client.ObjectKey {
	return client.ObjectKey{Namespace: r.name, Name: appName}
}

func (r *release) list(in, apiVersion, kind string, options ...client.ListOption) []unstructured.Unstructured {
	r.t.Helper()
	list := &unstructured.UnstructuredList{}
	list.SetGroupVersionKind(schema.FromAPIVersionAndKind(apiVersion, kind))
	r.Expect(r.world.sites[in].List(r.t.Context(), list, options...)).To(Succeed())
	return list.Items
}

func (r *release) inNamespace(in, apiVersion, kind string) []unstructured.Unstructured {
	r.t.Helper()
	return r.list(in, apiVersion, kind, client.InNamespace(r.name))
}

func (r *release) fleetRollout() *fleet.FleetRollout {
	r.t.Helper()
	rollout := &fleet.FleetRollout{}
	r.Expect(r.world.sites[hubName].Get(r.t.Context(), r.key(), rollout)).To(Succeed())
	return rollout
}

func (r *release) fleetStatus() fleet.FleetRolloutStatus {
	r.t.Helper()
	return r.fleetRollout().Status
}

func (r *release) awaitFleet(phase fleet.Phase, reason string) {
	r.t.Helper()
	r.Eventually(r.fleetStatus).Should(And(HaveField("Phase", phase), HaveField("Reason", reason)))
}

// status returns that of the Rollout in the main cluster.
func (r *release) status() rollouts.RolloutStatus {
	r.t.Helper()
	rollout := &rollouts.Rollout{}
	r.Expect(r.world.sites[mainName].Get(r.t.Context(), r.key(), rollout)).To(Succeed())
	return rollout.Status
}

func (r *release) progress() rollouts.CanaryStatus {
	r.t.Helper()
	return new(r.status()).Release()
}

func (r *release) awaitStep(step int32, state rollouts.StepState) {
	r.t.Helper()
	r.Eventually(r.progress).Should(And(HaveField("CurrentStepIndex", step), HaveField("CurrentStepState", state)))
}

// command runs a verb of kubectl fleetroll in a cluster.
func (r *release) command(in, verb string) {
	r.t.Helper()
	r.Expect(r.world.fleetroll.CLI(r.t.Context(), r.world.sites[in].Kubeconfig, verb, appName, "--namespace", r.name)).Error().NotTo(HaveOccurred())
}

func (r *release) patch(in, manifest string, kind types.PatchType, format string, values ...any) {
	r.t.Helper()
	r.Expect(r.world.sites[in].Patch(r.t.Context(), r.parse(manifest), client.RawPatch(kind, fmt.Appendf(nil, format, values...)))).To(Succeed())
}

// ship starts the release of a version, in the scene's way.
func (r *release) ship(version string) {
	r.t.Helper()
	if r.isFleet && !r.byTool {
		r.patch(hubName, r.manifest(), types.MergePatchType, `{"spec": {"release": {"images": {"app": "shop/app:%s"}}}}`, version)
		return
	}
	for _, member := range r.members() {
		r.setVersion(member, version)
	}
}

// setVersion changes the pod template in one cluster, as another tool would.
func (r *release) setVersion(in, version string) {
	r.t.Helper()
	owner := r.manifest()
	if !r.isPlugin() {
		owner = r.written[0]
	}
	r.patch(in, owner, types.JSONPatchType, `[{"op": "replace", "path": "/spec/template/spec/containers/0/image", "value": "shop/app:%s"}]`, version)
}

func (r *release) kubectl(in string, args ...string) {
	r.t.Helper()
	r.Expect(r.world.sites[in].Kubectl(r.t.Context(), "", append(args, "--namespace", r.name)...)).Error().NotTo(HaveOccurred())
}

func (r *release) describeIfFailed() {
	if !r.t.Failed() {
		return
	}
	for name, kinds := range map[string]string{hubName: "fleetrollouts,plans", canaryName: "rollouts,all", mainName: "rollouts,all"} {
		listing, _ := r.world.sites[name].Kubectl(r.t.Context(), "", "get", "-n", r.name, kinds, "-o", "wide")
		r.t.Logf("In %s:\n%s", name, listing)
	}
}
