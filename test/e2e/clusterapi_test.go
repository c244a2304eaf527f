package e2e

import (
	"fmt"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/test/charts"
	"github.com/fleetroll/fleetroll/test/crds"
	programs "github.com/fleetroll/fleetroll/test/fleet"
)

const agentImage = "registry.example/agent:v1"

// inventory is a namespace of the hub with Clusters of Cluster API.
type inventory struct{ *app }

func (i inventory) run(args ...string) {
	GinkgoHelper()
	Expect(i.kubectl("", append(args, "-n", i.namespace)...)).NotTo(BeEmpty())
}

func (i inventory) create(name, metadata string) {
	GinkgoHelper()
	manifest := fmt.Sprintf("apiVersion: cluster.x-k8s.io/v1beta2\nkind: Cluster\nmetadata: {name: %s, %s}\nspec: {paused: false}", name, metadata)
	Expect(i.kubectl(manifest, "create", "-f", "-", "-n", i.namespace)).To(ContainSubstring("created"))
}

// initialize does what Cluster API's controllers would, once a control plane is up.
func (i inventory) initialize(name string, controlPlane *site) {
	GinkgoHelper()
	i.run("create", "secret", "generic", name+"-kubeconfig", "--type=cluster.x-k8s.io/secret", "--from-file=value="+controlPlane.Kubeconfig)
	i.run("patch", "cluster", name, "--subresource=status", "--type=merge", "-p", `{"status": {"initialization": {"controlPlaneInitialized": true}}}`)
}

// awaitEvent waits for an Event on a Cluster, which mentions the data.
func (i inventory) awaitEvent(name, reason string, data ...string) {
	GinkgoHelper()
	Eventually(i.events).Should(ContainElement(And(HaveField("InvolvedObject.Name", name), HaveField("Reason", reason), mention(data...))))
}

// member returns a FleetCluster, or an empty one.
func (i inventory) member(name string) *fleet.FleetCluster {
	GinkgoHelper()
	member := &fleet.FleetCluster{}
	Expect(client.IgnoreNotFound(i.Get(ctx, client.ObjectKey{Name: name}, member))).To(Succeed())
	return member
}

var _ = Describe("Cluster API", onFleet, Ordered, func() {
	const joins, installs = `fleetroll.io/join: "true"`, `fleetroll.io/install-agent: "true"`
	var i inventory
	haveLabel := func(key, value string) OmegaMatcher { return HaveField("Labels", HaveKeyWithValue(key, value)) }
	beGone := HaveField("Name", "")

	BeforeAll(func() {
		hub := theFleet().hub
		Expect(fleetroll.StartHub(ctx, "no-cluster-api", programs.Options{Kubeconfig: hub.Kubeconfig, Flags: []string{"--cluster-api"}})).
			Error().To(mention("--cluster-api"))
		Expect(crds.Install(ctx, hub.Config, crds.ClusterAPI)).To(Succeed())
		hub.restartWith(func(options *programs.Options) {
			options.Flags = append([]string{"--cluster-api", "--agent-image", agentImage, "--advertise-url", hub.Config.Host}, options.Flags...)
		})
	})
	BeforeEach(func() { i = inventory{newApp(theFleet().hub)} })

	It("makes members of the Clusters that opt in, and removes one only on its Cluster's word", func() {
		i.create("bystander", "labels: {region: ap}")
		i.create("eu-1", "labels: {"+joins+", region: ap}")
		i.awaitEvent("eu-1", "CannotJoinFleet", "eu-1")
		Expect(i.member("eu-1")).To(haveLabel("region", "eu"))
		i.run("annotate", "cluster", "eu-1", "fleetroll.io/member-name=ap-1")
		Eventually(i.member).WithArguments("ap-1").Should(haveLabel("region", "ap"))
		Expect(i.member("bystander")).To(beGone)

		i.run("label", "cluster", "eu-1", "region-", "zone=a")
		Eventually(i.member).WithArguments("ap-1").Should(HaveField("Labels", Equal(map[string]string{"fleetroll.io/join": "true", "zone": "a"})))

		Expect(i.plugin("leave", "ap-1")).Error().To(exitWith(1, "kubectl label cluster eu-1 -n "+i.namespace+" fleetroll.io/join-"))

		By("leaving a member alone whose Cluster is paused, or has vanished")
		for name, pause := range map[string]string{"moved": `{"spec": {"paused": true}}`, "held": `{"metadata": {"annotations": {"cluster.x-k8s.io/paused": ""}}}`} {
			i.create(name, "labels: {"+joins+"}")
			Eventually(i.member).WithArguments(name).ShouldNot(beGone)
			i.run("patch", "cluster", name, "--type=merge", "-p", pause)
			i.run("label", "cluster", name, "fleetroll.io/join-")
		}
		i.run("delete", "cluster", "eu-1")
		// Once the hub has acted on a later Cluster, it has seen the writes before.
		i.create("later", "labels: {"+joins+"}")
		Eventually(i.member).WithArguments("later").ShouldNot(beGone)
		i.run("label", "cluster", "later", "fleetroll.io/join-")
		Eventually(i.member).WithArguments("later").Should(beGone)
		Consistently(func() []any { return []any{i.member("moved"), i.member("held"), i.member("ap-1")} }).ShouldNot(ContainElement(beGone))
		Expect(i.plugin("leave", "ap-1")).To(mention(i.namespace + "/eu-1"))

		i.run("patch", "cluster", "moved", "--type=merge", "-p", `{"spec": {"paused": false}}`)
		i.run("annotate", "cluster", "held", "cluster.x-k8s.io/paused-")
		Eventually(func() []any { return []any{i.member("moved"), i.member("held"), i.member("ap-1")} }).Should(HaveEach(beGone))
	})

	It("gives no Cluster the credential of an earlier member of its name", func() {
		i.create("heir", "labels: {"+joins+", env: heir}")
		Eventually(i.member).WithArguments("heir").ShouldNot(beGone)
		s := newService()
		Expect(s.hub.kubectl(toYAML(s.manifest(canary(twoSteps), "clusterSelector: {matchLabels: {env: heir}}")), "create", "-f", "-")).NotTo(BeEmpty())
		Eventually(i.kubectl).WithArguments("", "get", "assignments", "-n", fleet.ClusterNamespace("heir"), "-o", "name").ShouldNot(BeEmpty())

		By("leaving with no agent that could let go")
		i.run("label", "cluster", "heir", "fleetroll.io/join-")
		Eventually(i.member).WithArguments("heir").Should(beGone)
		i.run("delete", "cluster", "heir")
		i.create("heir", "labels: {"+joins+"}")
		i.awaitEvent("heir", "CannotJoinFleet", "leave heir")
		Expect(i.member("heir")).To(beGone)

		Expect(i.plugin("leave", "heir", "--timeout", "0")).To(mention("heir"))
		Eventually(i.member).WithArguments("heir").ShouldNot(beGone)
		i.run("label", "cluster", "heir", "fleetroll.io/join-")
		Eventually(i.member).WithArguments("heir").Should(beGone)
	})

	It("installs and enrols the agent once, where it is asked and allowed to", func() {
		fresh, err := newSite("provisioned", 0)
		Expect(err).NotTo(HaveOccurred())
		i.create("ap-2", "finalizers: [cluster.cluster.x-k8s.io], labels: {"+joins+", "+installs+"}")
		DeferCleanup(i.run, "patch", "cluster", "ap-2", "--type=merge", "-p", `{"metadata": {"finalizers": null}}`)
		i.awaitEvent("ap-2", "AwaitingControlPlane")
		i.initialize("ap-2", fresh)
		i.awaitEvent("ap-2", "CannotJoinFleet", "fleetroll-kubeconfig-reader")
		i.run("create", "rolebinding", "fleetroll-hub", "--clusterrole=fleetroll-kubeconfig-reader", "--serviceaccount=fleetroll-system:fleetroll-hub")
		Eventually(i.member).WithArguments("ap-2").Should(HaveField("Annotations", HaveKey("fleetroll.io/agent-installed")))

		Expect(fresh.kubectl("", "get", "validatingadmissionpolicybindings", "-o", "name")).To(ContainSubstring("fleetroll-hold"))
		deployment := &appsv1.Deployment{}
		Expect(fresh.Get(ctx, client.ObjectKey{Namespace: agentNamespace, Name: "fleetroll-agent"}, deployment)).To(Succeed())
		pod := deployment.Spec.Template.Spec
		Expect(pod.Containers[0].Image).To(Equal(agentImage))
		Expect(pod.Volumes).To(ContainElement(HaveField("Secret", And(Not(BeNil()), HaveField("SecretName", "fleetroll-invitation")))))
		invitation := func() []byte {
			secret := &corev1.Secret{}
			Expect(fresh.Get(ctx, client.ObjectKey{Namespace: agentNamespace, Name: "fleetroll-invitation"}, secret)).To(Succeed())
			return secret.Data["kubeconfig"]
		}
		first := invitation()

		By("refusing a cluster that has an agent from elsewhere, while it does not come back to the first")
		i.run("label", "cluster", "ap-2", "region=ap")
		i.create("taken", "labels: {"+joins+", "+installs+"}")
		i.initialize("taken", theFleet().eu)
		i.awaitEvent("taken", "CannotJoinFleet", "Rollouts")
		i.run("label", "cluster", "taken", "fleetroll.io/join-")
		Eventually(i.member).WithArguments("taken").Should(beGone)
		Expect(invitation()).To(Equal(first))

		By("running the agent with the rights and the invitation that were installed")
		options := programs.Options{HubKubeconfig: filepath.Join(GinkgoT().TempDir(), "kubeconfig")}
		Expect(os.WriteFile(options.HubKubeconfig, first, 0o600)).To(Succeed())
		options.Kubeconfig, err = fresh.KubeconfigFor(ctx, agentNamespace, pod.ServiceAccountName)
		Expect(err).NotTo(HaveOccurred())
		agent, err := fleetroll.StartAgent(ctx, "ap-2", options)
		Expect(err).NotTo(HaveOccurred())
		DeferCleanup(agent.Kill)
		Eventually(i.member).WithArguments("ap-2").Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", fleet.ReasonAgentConnected))))
		agent.Kill()

		By("letting Helm take the agent over")
		Expect(charts.Helm(ctx, filepath.Join(suiteDir, "helm"), "upgrade", "--install", "fleetroll-agent", "charts/fleetroll-agent", "-n", agentNamespace,
			"--take-ownership", "--force-conflicts", "--set", "hub.kubeconfigSecret=fleetroll-invitation,hub.allowedNamespaces={shop}",
			"--kubeconfig", fresh.Kubeconfig)).To(ContainSubstring("deployed"))

		By("keeping that agent's values when it needs a new invitation")
		Expect(i.Delete(ctx, leaseIn(fleet.ClusterNamespace("ap-2")))).To(Succeed())
		Eventually(i.member).WithArguments("ap-2").Should(HaveField("Status.Conditions", ContainElement(HaveField("Reason", fleet.ReasonAwaitingAgent))))
		i.run("annotate", "fleetcluster", "ap-2", "fleetroll.io/agent-installed-")
		i.awaitEvent("ap-2", "AgentInstalled", "Helm", "fleetroll-agent")
		Expect(invitation()).NotTo(Equal(first))
		Expect(fresh.Get(ctx, client.ObjectKeyFromObject(deployment), deployment)).To(Succeed())
		Expect(deployment.Spec.Template.Spec.Containers[0].Args).To(ContainElement("--allowed-namespaces=shop"))

		By("revoking the credential of a Cluster that is being deleted")
		i.run("delete", "cluster", "ap-2", "--wait=false")
		Eventually(i.member).WithArguments("ap-2").Should(beGone)
		Expect(i.kubectl("", "get", "namespace", fleet.ClusterNamespace("ap-2"), "--ignore-not-found")).NotTo(ContainSubstring("Active"))
	})
})
