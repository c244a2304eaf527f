package pods

import (
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// One release goes through a drain and an upgrade of both charts, which also adds plugins.
func (w *world) drainAndUpgrade(t *testing.T) {
	s := w.newShop(t, "upgrade")
	s.deploy(4)
	s.adopt("{replicas: 1, pause: {}}, {replicas: 50%, pause: {}}, {replicas: 100%}")
	s.release("shop/app:v2")
	w.pushNextVersion(t)
	plugins := w.pushPlugins(t)
	s.awaitApproval(1)
	requests, writes := s.visit(), s.probeWebhook()

	pods := w.podsOf(t, agent)
	leads := slices.IndexFunc(pods, func(pod corev1.Pod) bool { return pod.Name == w.leader(t, agent) })
	s.Expect(leads).NotTo(Equal(-1))
	w.run(t, "kubectl drain "+pods[leads].Spec.NodeName+" --timeout=3m; kubectl uncordon "+pods[leads].Spec.NodeName)
	s.Eventually(s.pods).Should(Equal(census{"v1": 3, "v2": 1}))

	s.approve()
	w.upgrade(t, hub, "")
	w.upgrade(t, agent, plugins)
	s.awaitApproval(2)
	s.Eventually(s.pods).Should(Equal(census{"v1": 2, "v2": 2}))
	s.approve()
	s.awaitCompletion(4)
	s.Expect(requests()).To(beOnly("v1", "v2"))
	s.Expect(writes()).To(beOnly("admitted"))
}

// upgrade runs a server's command in docs/upgrade.md, with more flags.
func (w *world) upgrade(t *testing.T, server, flags string) {
	t.Helper()
	g, old := expect(t), w.podsOf(t, server)
	commands := strings.Split(w.documented(t, "upgrade.md", "helm upgrade"), "\n")
	w.run(t, commands[slices.Index(servers, server)]+" "+flags)
	g.Expect(old).NotTo(ContainElement(HaveField("Name", w.leader(t, server))), "an old pod still leads")
	g.Expect(w.podsOf(t, server)).To(HaveEach(HaveField("Spec.Containers", ConsistOf(HaveField("Image", HaveSuffix(nextVersion))))))
}

// leader returns the name of the pod that holds a server's Lease, if one does.
func (w *world) leader(t *testing.T, server string) string {
	t.Helper()
	lease := &coordinationv1.Lease{}
	expect(t).Expect(w.client.Get(t.Context(), client.ObjectKey{Namespace: systemNamespace, Name: server}, lease)).To(Succeed())
	pod, _, _ := strings.Cut(ptr.Deref(lease.Spec.HolderIdentity, ""), "_")
	return pod
}
