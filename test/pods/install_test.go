package pods

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const hub, agent = "fleetroll-hub", "fleetroll-agent"

var servers = []string{hub, agent}

func (w *world) install(t *testing.T) {
	g := expect(t)
	w.run(t, w.documented(t, "install.md", "helm install fleetroll-hub"))
	w.run(t, w.documented(t, "install.md", "fleetroll-agent -n fleetroll-system --create-namespace"))
	// The cluster has the namespace and an agent by now.
	w.run(t, w.documented(t, "install.md", "join eu-1"))
	w.run(t, w.documented(t, "install.md", "fleetroll.io/rotate"))

	ids := w.run(t, `grep -shA12 '^Name:.fleetroll-' /proc/[0-9]*/status | grep -E '^(Uid|Gid|Groups):' || true`)
	g.Expect(strings.Count(ids, "Gid:")).To(BeNumerically(">=", 4), "two replicas of each server run")
	g.Expect(strings.Fields(ids)).NotTo(ContainElement("0"), "none has root's user or group")
	for _, server := range servers {
		// A selector would include the agent's replaced pods, which may go while they are read.
		var log strings.Builder
		for _, pod := range w.podsOf(t, server) {
			log.WriteString(w.run(t, "kubectl logs -n fleetroll-system "+pod.Name))
		}
		g.Expect(log.String()).To(ContainSubstring(`"version":`))
		g.Expect(slices.Collect(strings.Lines(log.String()))).To(HaveEach(Satisfy(func(line string) bool { return json.Valid([]byte(line)) })))
	}
}

// uninstall leaves a release at its first step, which an agent on the host's network then ends.
func (w *world) uninstall(t *testing.T) {
	held, idle := w.newShop(t, "held"), w.newShop(t, "idle")
	for _, s := range []*shop{held, idle} {
		s.deploy(2)
		s.adoptAlone(approvedSteps)
	}
	held.change(imageOf("v2"))
	held.Eventually(held.status).Should(HaveField("CurrentStepState", rollouts.StepPaused))
	requests := held.visit()

	w.run(t, `kubectl delete fleetrollouts --all -A --timeout=2m; kubectl fleetroll leave eu-1`)
	w.run(t, w.documented(t, "install.md", "helm uninstall fleetroll-hub"))
	w.uninstallAgent(t)
	idle.change(imageOf("v2"))
	idle.Eventually(idle.pods).Should(Equal(census{"v2": 2}))
	held.Expect(held.pods()).To(Equal(census{"v1": 1, "v2": 1}))

	w.installOnHostNetwork(t)
	held.approve()
	held.Eventually(held.pods).Should(Equal(census{"v2": 2}))
	held.Eventually(held.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
	held.Expect(requests()).To(beOnly("v1", "v2"))

	// The CRDs can be removed with Rollouts that have finalizers, and also with none at all.
	purge := w.documented(t, "install.md", "app.kubernetes.io/name=fleetroll-agent")
	w.uninstallAgent(t)
	w.run(t, purge)
	w.run(t, `helm install fleetroll-agent $CHARTS/fleetroll-agent -n fleetroll-system --set replicas=0 --wait`)
	w.uninstallAgent(t)
	w.run(t, purge)
	held.Eventually(func() string {
		return w.run(t, `kubectl get crd,clusterroles,validatingadmissionpolicies -o name; kubectl get pods -n fleetroll-system -o name`)
	}).ShouldNot(MatchRegexp(`fleetroll|kruise`))
}

func (w *world) uninstallAgent(t *testing.T) {
	t.Helper()
	w.run(t, w.documented(t, "install.md", "helm uninstall fleetroll-agent"))
	expect(t).Eventually(func() string {
		return w.run(t, `kubectl get mutatingwebhookconfigurations,validatingwebhookconfigurations -o name`)
	}).Should(BeEmpty())
}

// The two nodes share one network, so this has one replica on one node, where a new pod must wait for the old one's ports.
func (w *world) installOnHostNetwork(t *testing.T) {
	t.Helper()
	w.run(t, w.documented(t, "install.md", "hostNetwork=true")+" --version "+firstVersion[1:]+
		` --set replicas=1 --set-json 'nodeSelector={"kubernetes.io/hostname": "node-1"}'`)
	w.upgrade(t, agent, "")
	pod := w.podsOf(t, agent)[0]
	expect(t).Expect(w.fetch(t.Context(), "http://"+pod.Status.HostIP+":19080/metrics")).To(ContainSubstring("go_goroutines"))
}

func (w *world) podsOf(t *testing.T, server string) []corev1.Pod {
	t.Helper()
	pods, err := w.livePods(t.Context(), client.InNamespace(systemNamespace), client.MatchingLabels{"app.kubernetes.io/name": server})
	expect(t).Expect(pods, err).NotTo(BeEmpty())
	return pods
}
