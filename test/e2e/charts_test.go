package e2e

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/base64"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/admission/setup/certificate"
	"github.com/fleetroll/fleetroll/agent/hold"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/checkout"
	"github.com/fleetroll/fleetroll/test/crds"
	programs "github.com/fleetroll/fleetroll/test/fleet"
)

// One cluster goes through the takeovers, and the changes of CRDs and certificates, that test/pods leaves out.
var _ = Describe("The charts", Ordered, func() {
	const agentChart, hubChart = "charts/fleetroll-agent", "charts/fleetroll-hub"
	var (
		c      *chartSite
		legacy kruiseLegacy
		older  string
		agents []*replica
		// member is the namespace of a FleetRollout. The cluster is its own hub.
		member *app
	)
	portValue := func() string {
		return fmt.Sprintf("--set=webhook.port=%d", netip.MustParseAddrPort(c.service.Addr().String()).Port())
	}
	routeService := func() {
		GinkgoHelper()
		service := &corev1.Service{ObjectMeta: metav1.ObjectMeta{Namespace: chartNamespace, Name: "fleetroll-agent"}}
		Expect(c.Patch(ctx, service, mergePatch("spec: {type: ExternalName, externalName: 127.0.0.1}"))).To(Succeed())
	}
	// The cause is the name of what the operator must change.
	beLeftToKruise := func(cause string) OmegaMatcher {
		return And(HaveField("Message", ContainSubstring(cause)), HaveField("Conditions", ContainElement(And(
			HaveField("Type", rollouts.ConditionStalled), HaveField("Status", corev1.ConditionTrue), HaveField("Reason", rollouts.ReasonLeftToKruise)))))
	}

	BeforeAll(func() {
		c, older = newChartSite(), olderChart(agentChart)
		legacy, member = leaveKruiseLegacy(c.site), newApp(c.site)
		restricted := map[string]string{"pod-security.kubernetes.io/enforce": "restricted"}
		Expect(c.Create(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: chartNamespace, Labels: restricted}})).To(Succeed())
	})

	It("install beside Kruise Rollouts, and leave its Rollouts alone", func() {
		Expect(c.helm("install", "agent", older, portValue(), "--take-ownership", "--force-conflicts", "--wait")).To(ContainSubstring("Kruise"))
		Eventually(c.kubectl).WithArguments("", "get", "endpointslices", "-n", chartNamespace, "-o", "jsonpath={..targetRef.kind}").
			Should(MatchRegexp(`^(Pod ?){2}$`), "the Service selects both pods")
		routeService()
		agents = c.run("fleetroll-agent", 2)

		for _, a := range []*app{legacy.alpha, legacy.beta, legacy.busy} {
			Eventually(func(g Gomega) {
				rollout := &rollouts.Rollout{}
				g.Expect(a.Get(ctx, a.key(), rollout)).To(Succeed())
				g.Expect(rollout.Status).To(beLeftToKruise(kruiseWebhook))
				g.Expect(rollout.Finalizers).To(BeEmpty())
			}).Should(Succeed())
		}
		Eventually(legacy.beta.trafficRoutings).Should(ContainSubstring(kruiseWebhook))
		Expect(legacy.alpha.deployment().Labels).To(BeEmpty())
		Expect(legacy.busy.status()).To(HaveField("CanaryStatus.CurrentStepState", rollouts.StepPaused))

		By("leaving a change for Kruise to hold")
		legacy.beta.editDeployment(func(d *appsv1.Deployment) { d.Labels = map[string]string{rollouts.WorkloadTypeLabel: "deployment"} })
		Expect(legacy.beta.setVersion("v2").Spec.Paused).To(BeFalse())
		Eventually(legacy.beta.pods).Should(Equal(census{"v2": 2}))
	})

	It("take idle Rollouts of both versions over unchanged, and one in flight once it has ended", func() {
		names := legacy.alpha.podNames()
		Expect(c.kubectl("", "delete", "-f", kruiseWebhooksFile)).Error().NotTo(HaveOccurred())
		for _, a := range []*app{legacy.alpha, legacy.beta} {
			Eventually(a.status).Should(And(HaveField("Phase", rollouts.PhaseHealthy),
				HaveField("Conditions", ContainElement(And(HaveField("Type", rollouts.ConditionReady), HaveField("Status", corev1.ConditionTrue))))))
		}
		Expect(toYAML(legacy.alpha.alpha().Object["spec"])).To(MatchYAML(
			`{objectRef: {workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}}, strategy: {canary: {steps: [{weight: 50}]}}}`))
		Expect(legacy.beta.rollout()).To(And(HaveField("Generation", int64(1)), HaveField("Spec", legacy.beta.rolloutManifest(canary("{replicas: 1}")).Spec)))
		Expect(legacy.alpha.podNames()).To(Equal(names))
		Eventually(legacy.beta.trafficRoutings).ShouldNot(ContainSubstring("Kruise"))
		undone := legacy.alpha.editDeployment(func(d *appsv1.Deployment) { withVersion("v2")(d); d.Annotations[kruiseControlInfo] = "{}" })
		Expect(undone.Annotations).NotTo(HaveKey(kruiseControlInfo), "an undo may bring an old release's mark")
		legacy.alpha.awaitPause(1)
		Expect(legacy.alpha.pods()).To(Equal(census{"v1": 1, "v2": 1}))

		busy := legacy.busy
		Eventually(busy.status).Should(beLeftToKruise(kruiseControlInfo))
		Expect(busy.setVersion("v3").Annotations).To(And(HaveKey(rollouts.InProgressAnnotation), Not(HaveKey(rollouts.HoldAnnotation))))
		Expect(busy.pods()).To(Equal(census{"v1": 2}))

		By("undoing it by hand")
		busy.setVersion("v1")
		Expect(busy.kubectl("", "annotate", "deployment", appName, "-n", busy.namespace, kruiseControlInfo+"-", rollouts.InProgressAnnotation+"-")).NotTo(BeEmpty())
		busy.editDeployment(func(d *appsv1.Deployment) { d.Spec.Paused = false })
		Eventually(busy.status).Should(And(beLeftToKruise("disable"), HaveField("Message", Not(ContainSubstring(kruiseControlInfo)))))
		Expect(busy.patchRollout("spec: {disabled: true}")).To(Succeed())
		Eventually(busy.status).Should(HaveField("Phase", rollouts.PhaseDisabled))
		Expect(busy.patchRollout("spec: {disabled: false}")).To(Succeed())
		Eventually(busy.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		Expect(busy.pods()).To(Equal(census{"v1": 2}))
	})

	It("upgrade their CRDs, and run a FleetRollout and a custom kind", func() {
		Expect(crds.Install(ctx, c.Config, crds.ClusterAPI)).To(Succeed())
		authority := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: chartNamespace, Name: "hub-ca"}, Data: map[string][]byte{"ca.crt": c.Config.CAData}}
		Expect(c.Create(ctx, authority)).To(Succeed())
		Expect(c.helm("install", "hub", hubChart, "--values=test/charts/testdata/hub.yaml", "--wait")).Error().NotTo(HaveOccurred())
		Expect(c.kubectl("", "auth", "can-i", "get", "secrets", "--as=system:serviceaccount:ops:fleetroll-hub")).To(Equal("yes\n"))
		Expect(c.kubectl("", "auth", "can-i", "update", "leases/fleetroll-hub", "-n", chartNamespace, "--as=system:serviceaccount:ops:fleetroll-agent")).
			Error().To(MatchError(HaveSuffix("no\n")))
		c.run("fleetroll-hub", 1)
		invitation, err := fleetroll.Join(ctx, c.Kubeconfig, "charts", map[string]string{"env": "prod"})
		Expect(err).NotTo(HaveOccurred())
		Expect(c.kubectl("", "create", "secret", "generic", "fleetroll-hub", "-n", chartNamespace, "--from-file=invitation="+invitation)).NotTo(BeEmpty())

		Expect(c.kubectl("", "create", "secret", "generic", "thanos", "-n", chartNamespace, "--from-literal=token=secret")).NotTo(BeEmpty())
		Expect(c.kubectl("", "get", "crd", rolloutCRD, "-o", "yaml")).To(ContainSubstring(olderField))
		bundles := c.bundles()
		Expect(c.helm("upgrade", "agent", agentChart, portValue(), "--values=test/charts/testdata/agent.yaml", "--wait")).Error().NotTo(HaveOccurred())
		Expect(c.bundles()).To(Equal(bundles))
		Expect(c.kubectl("", "get", "crd", rolloutCRD, "-o", "yaml")).NotTo(ContainSubstring(olderField))

		old := agents
		agents = c.run("fleetroll-agent", 2)
		c.retire(old...)
		member.deploy(2)
		s := &service{hub: member}
		Expect(c.kubectl("", "create", "-f", kruiseWebhooksFile)).Error().NotTo(HaveOccurred())
		Eventually(legacy.beta.status).Should(beLeftToKruise(kruiseWebhook))
		Expect(c.Create(ctx, s.manifest(canary("{replicas: 100%}"), releaseOf("v2")))).To(Succeed())
		Eventually(s.status).Should(HaveField("Blockers", ConsistOf(And(HaveField("Cluster", "charts"), HaveField("Message", ContainSubstring(kruiseWebhook))))))
		Expect(member.deployment().Generation).To(Equal(int64(1)))
		Expect(c.kubectl("", "delete", "-f", kruiseWebhooksFile)).Error().NotTo(HaveOccurred())
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(member.pods()).To(Equal(census{"v2": 2}))

		Expect(c.kubectl("", "apply", "--server-side", "-f", "test/e2e/testdata/custom-kinds.yaml")).NotTo(BeEmpty())
		widget := legacy.busy.rolloutManifest(canary("{replicas: 1}", "workloadRef: {apiVersion: example.com/v1, kind: Widget, name: widget}"))
		widget.Name = "widget"
		Expect(c.Create(ctx, widget)).To(Succeed())
		Eventually(func(g Gomega) {
			g.Expect(c.Get(ctx, client.ObjectKeyFromObject(widget), widget)).To(Succeed())
			g.Expect(widget.Status.Phase).To(Equal(rollouts.PhaseInitial))
			g.Expect(c.agentRequests()).To(ContainElement(And(HaveField("RequestURI", ContainSubstring("/widgets")), HaveField("ResponseStatus.Code", BeEquivalentTo(200)))))
		}).Should(Succeed())

		By("leaving room in Helm's record")
		records := &corev1.SecretList{}
		Expect(c.List(ctx, records, client.MatchingLabels{"owner": "helm"})).To(Succeed())
		for _, record := range records.Items {
			Expect(len(record.Data["release"])).To(BeNumerically("~", corev1.MaxSecretSize/4, corev1.MaxSecretSize/4-1), record.Name)
		}
	})

	It("rotate the certificate with no refused request, and repair the registration", func() {
		Eventually(c.interceptedResources).Should(ContainElement("widgets"))
		secret := &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: chartNamespace, Name: certificate.SecretName}}
		Expect(c.Get(ctx, client.ObjectKeyFromObject(secret), secret)).To(Succeed())
		first := string(secret.Data[corev1.TLSCertKey])

		rounds, stop := legacy.beta.keepCallingWebhooks()
		for range 2 {
			next := string(secret.Data["next.crt"])
			Expect(c.Patch(ctx, secret, mergePatch("metadata: {annotations: {%s: now}}", certificate.RotateAnnotation))).To(Succeed())
			for _, r := range agents {
				Eventually(r.served).Should(Equal(next))
			}
			Expect(c.Get(ctx, client.ObjectKeyFromObject(secret), secret)).To(Succeed())
			Eventually(c.bundles).Should(HaveEach(ContainSubstring(string(secret.Data["next.crt"]))))
			Eventually(rounds).Should(BeNumerically(">", rounds()+1))
		}
		stop()
		Expect(c.bundles()).To(HaveEach(Not(ContainSubstring(first))))

		By("replacing every key when the Secret is deleted")
		before, err := agents[0].served()
		Expect(err).NotTo(HaveOccurred())
		Expect(c.Delete(ctx, secret)).To(Succeed())
		Eventually(c.bundles).Should(HaveEach(Not(ContainSubstring(before))))
		for _, r := range agents {
			Eventually(r.served).Should(Satisfy(func(served string) bool { return strings.Contains(c.bundles()[0], served) }))
		}

		bundles := c.bundles()
		Expect(c.kubectl("", "delete", "mutatingwebhookconfiguration", "fleetroll-agent", "--wait=false")).NotTo(BeEmpty())
		Expect(c.kubectl("", "patch", "crd", rolloutCRD, "--type=json", "-p", "[{op: add, path: /spec/conversion/webhook/clientConfig/service/name, value: other}]")).NotTo(BeEmpty())
		Eventually(c.bundles).Should(Equal(bundles))
		Eventually(c.kubectl).WithArguments("", "get", "crd", rolloutCRD, "-o", "jsonpath={..service.name}").Should(Equal("fleetroll-agent"))
		Expect(c.agentRequests()).NotTo(ContainElement(And(HaveField("RequestURI", ContainSubstring("/secrets")), HaveField("Verb", "list"))))
	})

	It("take over from an agent that ran outside the cluster", func() {
		c.retire(c.replicas...)
		Expect(c.helm("uninstall", "agent", "hub")).Error().NotTo(HaveOccurred())
		Eventually(c.kubectl).WithArguments("", "get", "mutatingwebhookconfigurations,validatingwebhookconfigurations,secrets", "-A", "-o", "name").
			ShouldNot(MatchRegexp(`(?m)/fleetroll-agent(-webhook)?$`))
		legacy.alpha.expectResumeToBeRefused()
		outside, err := fleetroll.StartAgent(ctx, "charts", programs.Options{Kubeconfig: c.Kubeconfig, Install: true})
		Expect(err).NotTo(HaveOccurred())
		outside.Stop()

		Expect(c.helm("install", "agent", agentChart, portValue(), "--take-ownership", "--force-conflicts")).Error().NotTo(HaveOccurred())
		routeService()
		c.run("fleetroll-agent", 1)
		Eventually(c.kubectl).WithArguments("", "get", "crd/"+rolloutCRD, "mutatingwebhookconfiguration/fleetroll-agent", "-o", "jsonpath={..url}").Should(BeEmpty())
		Eventually(legacy.alpha.kubectl).WithArguments("", "get", "rollouts.v1alpha1.rollouts.kruise.io", "-n", legacy.alpha.namespace).Should(ContainSubstring(appName))
		Eventually(func() error { return legacy.beta.Update(ctx, legacy.beta.manifest(2, withVersion("v3"))) }).Should(Succeed())
		legacy.beta.awaitPause(1)

		By("changing a CRD that --install still has a share in")
		Expect(c.helm("upgrade", "agent", older, portValue())).Error().To(MatchError(ContainSubstring(`conflict with "fleetroll-install"`)))
		Expect(c.helm("upgrade", "agent", older, portValue(), "--force-conflicts")).Error().NotTo(HaveOccurred())
		Expect(c.kubectl("", "get", "crd", rolloutCRD, "-o", "yaml")).To(ContainSubstring(olderField))
	})

	It("block no write once their namespace is deleted, though the agent was down", func() {
		idle := legacy.busy
		Eventually(c.interceptedResources).Should(ContainElement("widgets"))
		const widget = "---\n{apiVersion: example.com/v1, kind: Widget, metadata: {name: other, labels: {%s: cloneset}}, spec: {template: {metadata: {name: %s}}}}"
		applyWidget := func(version string) error {
			_, err := c.kubectl(fmt.Sprintf(widget, rollouts.WorkloadTypeLabel, version), "apply", "-n", idle.namespace, "-f", "-")
			return err
		}
		Expect(applyWidget("v1")).To(Succeed())
		for _, r := range c.replicas {
			r.Kill()
		}
		writes := []func() error{
			func() error { return idle.Update(ctx, idle.manifest(2, withVersion("v4"))) },
			func() error { return idle.patchRollout("spec: {progressDeadlineSeconds: 77}") },
			func() error { return applyWidget("v2") },
		}
		for _, write := range writes {
			Expect(write()).To(MatchError(ContainSubstring("failed calling webhook")))
		}
		Expect(c.kubectl("", "delete", "namespace", chartNamespace, "--wait=false")).NotTo(BeEmpty())
		for _, write := range writes {
			Eventually(write).Should(Succeed())
		}
		Eventually(idle.pods).Should(Equal(census{"v4": 2}))
		legacy.beta.expectResumeToBeRefused()
	})
})

// expectResumeToBeRefused is for a Deployment in mid-release, whose webhook is gone.
func (a *app) expectResumeToBeRefused() {
	GinkgoHelper()
	names := a.podNames()
	Eventually(func() error {
		_, err := a.kubectl("", "rollout", "resume", "deployment", appName, "-n", a.namespace)
		return err
	}).Should(MatchError(ContainSubstring("kubectl fleetroll unhold deployment/" + appName)))
	Expect(a.kubectl("", "annotate", "deployment", appName, "-n", a.namespace, "note=other writes pass")).NotTo(BeEmpty())
	Eventually(a.deployment).Should(Satisfy(func(d *appsv1.Deployment) bool { return d.Status.ObservedGeneration == d.Generation }))
	Expect(a.podNames()).To(Equal(names))
}

const olderField = "fieldOfAnOlderVersion"

// olderChart returns the path of a copy of the agent's chart whose Rollout CRD differs.
func olderChart(chart string) string {
	GinkgoHelper()
	root, err := checkout.Root()
	Expect(err).NotTo(HaveOccurred())
	older := filepath.Join(suiteDir, "older-chart")
	Expect(os.CopyFS(older, os.DirFS(filepath.Join(root, chart)))).To(Succeed())
	path := filepath.Join(older, "manifests", "crd", "rollouts.kruise.io_rollouts.yaml")
	crd, err := os.ReadFile(path)
	Expect(err).NotTo(HaveOccurred())
	Expect(os.WriteFile(path, bytes.ReplaceAll(crd, []byte("  onDelete:\n"), []byte("  "+olderField+":\n")), 0o600)).To(Succeed())
	return older
}

func (a *app) trafficRoutings() (string, error) {
	return a.kubectl("", "get", "trafficroutings", "-n", a.namespace)
}

// bundles returns the caBundle of the conversion and of each webhook.
func (c *chartSite) bundles() []string {
	GinkgoHelper()
	encoded, err := c.kubectl("", "get", "--ignore-not-found", "crd/"+rolloutCRD, "mutatingwebhookconfiguration/fleetroll-agent",
		"validatingwebhookconfiguration/fleetroll-agent", "-o", "jsonpath={..caBundle}")
	Expect(err).NotTo(HaveOccurred())
	var bundles []string
	for field := range strings.FieldsSeq(encoded) {
		bundle, err := base64.StdEncoding.DecodeString(field)
		Expect(err).NotTo(HaveOccurred())
		bundles = append(bundles, string(bundle))
	}
	return bundles
}

// served returns the certificate that a replica presents.
func (r *replica) served() (string, error) {
	connection, err := (&tls.Dialer{Config: &tls.Config{InsecureSkipVerify: true}}).DialContext(ctx, "tcp", r.webhook.String())
	if err != nil {
		return "", err
	}
	defer connection.Close()
	served, err := cert.EncodeCertificates(connection.(*tls.Conn).ConnectionState().PeerCertificates...)
	return string(served), err
}

// keepCallingWebhooks makes dry runs that need the hold, the validation and the
// conversion, and fails the spec if one is refused. Stop returns their number.
func (a *app) keepCallingWebhooks() (count func() int64, stop func()) {
	GinkgoHelper()
	deployment := &unstructured.Unstructured{}
	deployment.SetGroupVersionKind(appsv1.SchemeGroupVersion.WithKind("Deployment"))
	Expect(a.Get(ctx, a.key(), deployment)).To(Succeed())
	alpha := &unstructured.Unstructured{}
	Expect(yaml.Unmarshal([]byte(alphaManifest(alphaPartition, "{weight: 10}")), &alpha.Object)).To(Succeed())
	alpha.SetNamespace(metav1.NamespaceDefault)

	loopCtx, cancel := context.WithCancel(ctx)
	var loop sync.WaitGroup
	var rounds atomic.Int64
	loop.Go(func() {
		defer GinkgoRecover()
		for ; loopCtx.Err() == nil; rounds.Add(1) {
			Expect(hold.Probe(ctx, a, deployment)).To(Succeed())
			Expect(a.Create(ctx, alpha.DeepCopy(), client.DryRunAll)).To(Succeed())
		}
	})
	stop = func() { cancel(); loop.Wait() }
	DeferCleanup(stop)
	return rounds.Load, stop
}
