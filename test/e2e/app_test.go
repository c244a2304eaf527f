package e2e

import (
	"fmt"
	"slices"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	autoscalingv1 "k8s.io/api/autoscaling/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apitypes "k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/util/retry"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/conflict"
	"github.com/fleetroll/fleetroll/test/cluster"
)

// appName names each spec's workload, Rollout and FleetRollout. Its one container is called app.
const appName = "web"

// app is a namespace of one spec's own, in one cluster.
type app struct {
	*site
	namespace string
	// born is where the audit log ended before the namespace was made.
	born cluster.AuditMark
}

// newApp makes a namespace in a cluster, and deletes it after the spec.
func newApp(s *site) *app {
	GinkgoHelper()
	return newAppIn(s, "spec-"+rand.String(6))
}

func newAppIn(s *site, namespace string) *app {
	GinkgoHelper()
	a := &app{site: s, namespace: namespace}
	if s.AuditLog != "" {
		var err error
		a.born, err = s.MarkAudit()
		Expect(err).NotTo(HaveOccurred())
	}
	object := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}
	Expect(s.Create(ctx, object)).To(Succeed())
	DeferCleanup(func() {
		if CurrentSpecReport().Failed() {
			dump, _ := a.kubectl("", "get", "-n", namespace, "rollouts", "-o", "yaml")
			listing, _ := a.kubectl("", "get", "-n", namespace, "all,events", "-o", "wide")
			GinkgoWriter.Printf("In %s:\n%s\n%s\n", s.Name, dump, listing)
		}
		Expect(client.IgnoreNotFound(s.Delete(ctx, object))).To(Succeed())
	})
	return a
}

func (a *app) key() client.ObjectKey {
	return client.ObjectKey{Namespace: a.namespace, Name: appName}
}

func (a *app) meta() metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: a.namespace, Name: appName}
}

// image returns the image of a version. The pods of a version whose name holds "broken" never turn ready.
func image(version string) string {
	return "shop/app:" + version
}

func podTemplate(version string) corev1.PodTemplateSpec {
	container := corev1.Container{Name: "app", Image: image(version)}
	if kindState != "" {
		// The nodes have every version that is meant to start.
		container.ImagePullPolicy = corev1.PullNever
	}
	return corev1.PodTemplateSpec{
		ObjectMeta: metav1.ObjectMeta{Labels: map[string]string{"app": appName}},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{container}},
	}
}

// manifest returns a Deployment of version v1, as its owner would write it.
func (a *app) manifest(replicas int32, edits ...func(*appsv1.Deployment)) *appsv1.Deployment {
	deployment := &appsv1.Deployment{
		TypeMeta:   metav1.TypeMeta{APIVersion: "apps/v1", Kind: "Deployment"},
		ObjectMeta: a.meta(),
		Spec: appsv1.DeploymentSpec{
			Replicas: &replicas,
			Selector: &metav1.LabelSelector{MatchLabels: map[string]string{"app": appName}},
			Template: podTemplate("v1"),
		},
	}
	for _, edit := range edits {
		edit(deployment)
	}
	return deployment
}

func withLimits(surge, unavailable string) func(*appsv1.Deployment) {
	return func(deployment *appsv1.Deployment) {
		deployment.Spec.Strategy = appsv1.DeploymentStrategy{
			Type:          appsv1.RollingUpdateDeploymentStrategyType,
			RollingUpdate: &appsv1.RollingUpdateDeployment{MaxSurge: new(intstr.Parse(surge)), MaxUnavailable: new(intstr.Parse(unavailable))},
		}
	}
}

func withVersion(version string) func(*appsv1.Deployment) {
	return func(deployment *appsv1.Deployment) {
		deployment.Spec.Template.Spec.Containers[0].Image = image(version)
	}
}

// deploy creates a Deployment of version v1, and waits until it runs.
func (a *app) deploy(replicas int32, edits ...func(*appsv1.Deployment)) {
	GinkgoHelper()
	Expect(a.Create(ctx, a.manifest(replicas, edits...))).To(Succeed())
	Eventually(a.deployment).Should(And(HaveField("Status.ReadyReplicas", replicas), HaveField("Status.ObservedGeneration", int64(1))))
}

func (a *app) deployment() *appsv1.Deployment {
	GinkgoHelper()
	deployment := &appsv1.Deployment{}
	Expect(a.Get(ctx, a.key(), deployment)).To(Succeed())
	return deployment
}

// editDeployment returns what the API server stored.
func (a *app) editDeployment(edit func(*appsv1.Deployment)) *appsv1.Deployment {
	GinkgoHelper()
	var deployment *appsv1.Deployment
	Expect(conflict.Retry(func() error {
		deployment = a.deployment()
		before := deployment.DeepCopy()
		edit(deployment)
		return a.Patch(ctx, deployment, client.StrategicMergeFrom(before))
	})).To(Succeed())
	return deployment
}

// writeManifest gives a manifest to a verb of kubectl, and returns all that it printed.
func (a *app) writeManifest(manifest *appsv1.Deployment, verb ...string) (output string, err error) {
	GinkgoHelper()
	// kubectl replace reads the object first, and loses to any write of its status.
	isRace := func(err error) bool { return strings.Contains(err.Error(), "the object has been modified") }
	err = retry.OnError(conflict.Backoff, isRace, func() (err error) {
		output, err = a.kubectl(toYAML(manifest), append(slices.Clip(verb), "-f", "-")...)
		return err
	})
	return output, err
}

func (a *app) setVersion(version string) *appsv1.Deployment {
	GinkgoHelper()
	return a.editDeployment(withVersion(version))
}

func (a *app) scale(replicas int32) {
	GinkgoHelper()
	Expect(a.SubResource("scale").Patch(ctx, a.manifest(0), mergePatch("{spec: {replicas: %d}}", replicas), client.WithSubResourceBody(&autoscalingv1.Scale{}))).To(Succeed())
}

// rolloutManifest returns a Rollout for the Deployment. The YAML of its spec may name another workload.
func (a *app) rolloutManifest(spec string) *rollouts.Rollout {
	GinkgoHelper()
	rollout := &rollouts.Rollout{ObjectMeta: a.meta()}
	rollout.Spec.WorkloadRef = rollouts.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: appName}
	Expect(yaml.UnmarshalStrict([]byte(spec), &rollout.Spec)).To(Succeed())
	return rollout
}

// guard creates a Rollout from the YAML of its spec, and waits until it holds changes.
func (a *app) guard(spec string) {
	GinkgoHelper()
	Expect(a.Create(ctx, a.rolloutManifest(spec))).To(Succeed())
	Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
}

// canary returns the YAML of a spec with these steps, and any further lines.
func canary(steps string, lines ...string) string {
	return strings.Join(append(lines, fmt.Sprintf("strategy: {canary: {steps: [%s]}}", steps)), "\n")
}

func (a *app) rollout() *rollouts.Rollout {
	GinkgoHelper()
	rollout := &rollouts.Rollout{}
	Expect(a.Get(ctx, a.key(), rollout)).To(Succeed())
	return rollout
}

// status returns the Rollout's status, or an empty one while that answers an older spec.
func (a *app) status() rollouts.RolloutStatus {
	GinkgoHelper()
	if rollout := a.rollout(); rollout.Status.ObservedGeneration == rollout.Generation {
		return rollout.Status
	}
	return rollouts.RolloutStatus{}
}

// release returns the sub-status.
func (a *app) release() rollouts.CanaryStatus {
	GinkgoHelper()
	return new(a.status()).Release()
}

// revision returns that of the release, also while the status answers an older spec.
func (a *app) revision() string {
	GinkgoHelper()
	return a.rollout().Status.Release().Revision
}

// patchRollout merges YAML into the Rollout.
func (a *app) patchRollout(format string, args ...any) error {
	GinkgoHelper()
	return a.Patch(ctx, &rollouts.Rollout{ObjectMeta: a.meta()}, mergePatch(format, args...))
}

// patchRelease merges YAML into the sub-status, with no resource version, as Kruise's clients do.
func (a *app) patchRelease(fields string) {
	GinkgoHelper()
	block := "canaryStatus"
	if a.rollout().Status.BlueGreenStatus != nil {
		block = "blueGreenStatus"
	}
	Expect(a.Status().Patch(ctx, &rollouts.Rollout{ObjectMeta: a.meta()}, mergePatch("{status: {%s: {%s}}}", block, fields))).To(Succeed())
}

// awaitPause waits until a step is paused.
func (a *app) awaitPause(step int32) {
	GinkgoHelper()
	Eventually(a.release).Should(beAt(step, rollouts.StepPaused))
}

// approve waits until a step is paused, and approves it.
func (a *app) approve(step int32) {
	GinkgoHelper()
	a.awaitPause(step)
	a.patchRelease("currentStepState: StepReady")
}

// sync waits until the engine has decided on all that was written to the Rollout so far. A write to
// the status has no generation, so this follows it with a harmless edit of the spec, which has one.
func (a *app) sync() {
	GinkgoHelper()
	Expect(a.patchRollout("{spec: {progressDeadlineSeconds: %d}}", 3600+a.rollout().Generation)).To(Succeed())
	Eventually(a.status).ShouldNot(BeZero())
}

// awaitWorkloadSeen waits until the engine has decided on the Deployment as it is now.
func (a *app) awaitWorkloadSeen() {
	GinkgoHelper()
	generation := a.deployment().Generation
	Eventually(a.release).Should(HaveField("ObservedWorkloadGeneration", BeNumerically(">=", generation)))
}

// awaitEnd waits until a release has ended, well or in a rollback.
func (a *app) awaitEnd(succeeded bool) {
	GinkgoHelper()
	want := map[bool]metav1.ConditionStatus{true: metav1.ConditionTrue, false: metav1.ConditionFalse}[succeeded]
	Eventually(a.status).Should(And(
		HaveField("Phase", rollouts.PhaseHealthy),
		HaveField("CurrentStepState", rollouts.StepCompleted),
		haveCondition(rollouts.ConditionSucceeded, want),
	))
}

// recordStates keeps each state of a kind's objects in the namespace until the spec ends, so that a short one is not missed.
func recordStates[T client.Object](a *app, list client.ObjectList) (sofar func() []T) {
	GinkgoHelper()
	watcher, err := a.Watch(ctx, list, client.InNamespace(a.namespace))
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(watcher.Stop)
	sofar, _ = cluster.Record[T](watcher)
	return sofar
}

// mergePatch makes a JSON merge patch from YAML.
func mergePatch(format string, args ...any) client.Patch {
	GinkgoHelper()
	patch, err := yaml.YAMLToJSON(fmt.Appendf(nil, format, args...))
	Expect(err).NotTo(HaveOccurred())
	return client.RawPatch(apitypes.MergePatchType, patch)
}

func toYAML(object any) string {
	GinkgoHelper()
	text, err := yaml.Marshal(object)
	Expect(err).NotTo(HaveOccurred())
	return string(text)
}
