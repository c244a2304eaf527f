package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/openkruise"
	"github.com/fleetroll/fleetroll/test/standin"
)

// subject is a kind of workload in one style. Each starts with as many pods as there are nodes.
type subject struct {
	name             string
	apiVersion, kind string
	// like is the type label of a custom kind.
	like string
	// spec is YAML that is merged into the workload's spec.
	spec  string
	style rollouts.Style
}

var (
	aDeployment            = subject{name: "a Deployment", apiVersion: "apps/v1", kind: "Deployment", spec: "strategy: {rollingUpdate: {maxSurge: 0, maxUnavailable: 1}}"}
	aStatefulSet           = subject{name: "a StatefulSet", apiVersion: "apps/v1", kind: "StatefulSet"}
	aDaemonSet             = subject{name: "a DaemonSet", apiVersion: "apps/v1", kind: "DaemonSet"}
	aCloneSet              = subject{name: "a CloneSet", apiVersion: "apps.kruise.io/v1alpha1", kind: "CloneSet"}
	anInPlaceCloneSet      = aCloneSet.with("in place", "updateStrategy: {type: InPlaceIfPossible}")
	aBlueGreenCloneSet     = aCloneSet.in(rollouts.StyleBlueGreen)
	anAdvancedStatefulSet  = subject{name: "an Advanced StatefulSet", apiVersion: "apps.kruise.io/v1beta1", kind: "StatefulSet"}
	anUnorderedStatefulSet = subject{
		name: "an unordered v1alpha1 Advanced StatefulSet", apiVersion: "apps.kruise.io/v1alpha1", kind: "StatefulSet",
		spec: "{podManagementPolicy: Parallel, updateStrategy: {rollingUpdate: {unorderedUpdate: {}, podUpdatePolicy: InPlaceIfPossible}}}",
	}
	anAdvancedDaemonSet = subject{name: "an Advanced DaemonSet", apiVersion: "apps.kruise.io/v1alpha1", kind: "DaemonSet"}
)

func aWidget(like string) subject {
	return subject{name: "a custom " + like, apiVersion: "example.com/v1", kind: "Widget", like: like}
}

func (s subject) with(difference, spec string) subject {
	s.name, s.spec = s.name+" "+difference, spec
	return s
}

func (s subject) in(style rollouts.Style) subject {
	s.name, s.style = fmt.Sprintf("%s in the %s style", s.name, style), style
	return s
}

func (s subject) is(kind string) bool {
	return s.kind == kind || strings.EqualFold(s.like, kind)
}

func (s subject) isBuiltIn() bool {
	return s.apiVersion == "apps/v1"
}

func (s subject) isOpenKruise() bool {
	return strings.HasPrefix(s.apiVersion, "apps.kruise.io/")
}

func (s subject) labels() Labels {
	if s.isOpenKruise() {
		return onOpenKruise
	}
	return nil
}

func (s subject) keepsOld() bool {
	return s.style != "" || s.like != "" && s.is("Deployment")
}

// at returns the pods that a step with some of a new version comes to.
func (s subject) at(replicas int, version string, updated int) census {
	pods := census{"v1": replicas - updated, version: updated}
	if s.keepsOld() {
		pods["v1"] = replicas
	}
	maps.DeleteFunc(pods, func(_ string, count int) bool { return count == 0 })
	return pods
}

// rollout returns the YAML of a Rollout's spec with these steps.
func (s subject) rollout(steps string) string {
	strategy := fmt.Sprintf("canary: {enableExtraWorkloadForCanary: %t, steps: [%s]}", s.style == rollouts.StyleExtraCanary, steps)
	if s.style == rollouts.StyleBlueGreen {
		strategy = fmt.Sprintf("blueGreen: {steps: [%s]}", steps)
	}
	return fmt.Sprintf("{workloadRef: {apiVersion: %s, kind: %s, name: %s}, strategy: {%s}}", s.apiVersion, s.kind, appName, strategy)
}

// revisionLabel is the label of pods whose values the Rollout's status shows.
func (s subject) revisionLabel() string {
	if s.kind == "Deployment" || s.kind == "CloneSet" {
		return appsv1.DefaultDeploymentUniqueLabelKey
	}
	return appsv1.ControllerRevisionHashLabelKey
}

// specimen is a subject in one spec's namespace.
type specimen struct {
	*app
	subject subject
}

// newSpecimen runs a workload of version v1.
func newSpecimen(a *app, s subject) *specimen {
	GinkgoHelper()
	if !s.isBuiltIn() {
		a.addKinds()
	}
	w := &specimen{app: a, subject: s}
	Expect(a.Create(ctx, w.written("v1"))).To(Succeed())
	Eventually(a.pods).Should(Equal(census{"v1": nodesPerCluster}))
	return w
}

// written returns the workload as its owner would write it.
func (w *specimen) written(version string) *unstructured.Unstructured {
	GinkgoHelper()
	var spec map[string]any
	Expect(yaml.Unmarshal(fmt.Appendf(nil, `{selector: {matchLabels: {app: %[1]s}},
  template: {metadata: {labels: {app: %[1]s}}, spec: {containers: [{name: app, image: %[2]q}]}}}`, appName, image(version)), &spec)).To(Succeed())
	if !w.subject.isBuiltIn() {
		// Pods that take time to go are met on Kubernetes' controllers.
		Expect(unstructured.SetNestedField(spec, int64(0), "template", "spec", "terminationGracePeriodSeconds")).To(Succeed())
	}
	if !w.subject.is("DaemonSet") {
		spec["replicas"] = int64(nodesPerCluster)
	}
	if w.subject.spec != "" {
		Expect(yaml.Unmarshal([]byte(w.subject.spec), &spec)).To(Succeed())
	}
	object := w.stub()
	object.Object["spec"] = spec
	if w.subject.isOpenKruise() && strings.Contains(w.subject.spec, "podUpdatePolicy: InPlace") {
		// An Advanced StatefulSet is refused without it.
		kube.Fields{"spec.template.spec.readinessGates": []any{map[string]any{"conditionType": "InPlaceUpdateReady"}}}.ApplyTo(object)
	}
	if like := w.subject.like; like != "" {
		object.SetLabels(map[string]string{rollouts.WorkloadTypeLabel: like})
		spec["like"] = strings.ToLower(like)
	}
	return object
}

func (w *specimen) stub() *unstructured.Unstructured {
	return kube.Stub(schema.FromAPIVersionAndKind(w.subject.apiVersion, w.subject.kind), w.namespace, appName)
}

func (w *specimen) stored() *unstructured.Unstructured {
	GinkgoHelper()
	object := w.stub()
	Expect(w.Get(ctx, w.key(), object)).To(Succeed())
	return object
}

// field returns a function that reads a field of the stored workload.
func (w *specimen) field(path string) func() any {
	return func() any { return kube.Field(w.stored(), path) }
}

// versionInForce returns the version in spec.template.
func (w *specimen) versionInForce() string {
	GinkgoHelper()
	return strings.TrimPrefix(workload.TemplateInForce(w.stored()).Images()["app"], image(""))
}

func (w *specimen) trySetVersion(version string) error {
	return w.Patch(ctx, w.stub(), mergePatch("{spec: {template: {spec: {containers: [{name: app, image: %q}]}}}}", image(version)))
}

func (w *specimen) setVersion(version string) {
	GinkgoHelper()
	Expect(w.trySetVersion(version)).To(Succeed())
}

// replace writes the owner's manifest over the workload, as `kubectl replace` does.
func (w *specimen) replace(version string) {
	GinkgoHelper()
	Eventually(func() error {
		manifest := w.written(version)
		manifest.SetResourceVersion(w.stored().GetResourceVersion())
		return w.Update(ctx, manifest)
	}).Should(Succeed())
}

func (w *specimen) scale(replicas int32) {
	GinkgoHelper()
	Expect(w.Patch(ctx, w.stub(), mergePatch("{spec: {replicas: %d}}", replicas))).To(Succeed())
}

var (
	widgetKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Widget"}
	gadgetKind = schema.GroupVersionKind{Group: "example.com", Version: "v1", Kind: "Gadget"}

	openKruiseCRDs = sync.OnceValues(func() ([]string, error) { return standin.GenerateCRDs(ctx, filepath.Join(suiteDir, "openkruise")) })
	sitesWithKinds = map[*site]bool{}
)

// onOpenKruise marks the specs that make test-openkruise runs again, on OpenKruise's own manager.
var onOpenKruise = Label("openkruise")

// needOpenKruise skips a spec that the stand-in cannot play.
func needOpenKruise() {
	if err := openkruise.Unavailable(); err != nil {
		Skip(err.Error())
	}
}

// addKinds installs OpenKruise's workloads and the custom kinds, and runs their controllers
// for the rest of the suite: OpenKruise's own where it can run, and else stand-ins.
func (s *site) addKinds() {
	GinkgoHelper()
	if sitesWithKinds[s] {
		return
	}
	files := []string{"test/e2e/testdata/custom-kinds.yaml", "examples/kinds/custom-kind-rbac.yaml"}
	played := []schema.GroupVersionKind{widgetKind, gadgetKind}
	if openkruise.Unavailable() == nil {
		// The manager ends with the suite's process.
		Expect(openkruise.Start(ctx, s.Cluster, &ports)).Error().NotTo(HaveOccurred())
	} else {
		paths, err := openKruiseCRDs()
		Expect(err).NotTo(HaveOccurred())
		files, played = append(files, paths...), append(played, standin.OpenKruise()...)
	}
	Expect(s.kubectl("", "apply", "--server-side", "-f", strings.Join(files, ","))).NotTo(BeEmpty())

	for _, kind := range append(standin.OpenKruise(), widgetKind, gadgetKind) {
		list := &unstructured.UnstructuredList{}
		list.SetGroupVersionKind(kind)
		Eventually(func() error { return s.List(ctx, list) }).Should(Succeed())
	}
	go func() {
		defer GinkgoRecover()
		Expect(standin.Run(ctx, s.Config, played...)).To(Succeed())
	}()
	sitesWithKinds[s] = true
}

// writtenOut returns a workload with the defaults that a release leaves in it. OpenKruise's webhook sets all but paused itself.
func (s subject) writtenOut(object *unstructured.Unstructured) *unstructured.Unstructured {
	defaults := kube.Fields{}
	switch {
	case !s.isOpenKruise():
	case s.is("DaemonSet"):
		defaults["spec.updateStrategy.rollingUpdate.paused"] = false
	case s.is("StatefulSet"):
		defaults["spec.updateStrategy.rollingUpdate.partition"] = int64(0)
	case s.style == rollouts.StyleBlueGreen:
		defaults["spec.updateStrategy.maxSurge"], defaults["spec.updateStrategy.maxUnavailable"] = int64(0), "20%"
		fallthrough
	default:
		defaults["spec.updateStrategy.partition"] = int64(0)
	}
	return defaults.Overlay(object)
}
