package traffic

import (
	"net"
	"net/http"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// These tests have no Rollout. They show that the bench loses no request by itself, and sees those that are lost.

func TestRollingUpdateLosesNothing(t *testing.T) {
	nightly(t)
	t.Parallel()
	for _, r := range routers {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, r)
			s.deploy(4)
			s.open()
			s.expectOnly("v1")
			s.setVersion("v2")
			s.awaitPods("v2", 4)
			s.expectOnly("v2")
		})
	}
}

func TestRouteToEmptyServiceIsSeen(t *testing.T) {
	t.Parallel()
	for _, r := range routers {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			s := newShop(t, r)
			s.deploy(1)
			s.awaitOpening()
			visits := startLoad(s.visitor)
			defer func() { s.Expect(visits.stop()).To(Succeed()) }()

			s.service("empty", "nothing")
			s.route(shopName, shopHost, "empty")
			s.Eventually(func() exchanges { return visits.sent().failures() }).
				Should(ContainElement(HaveField("Status", BeNumerically(">=", http.StatusInternalServerError))))
		})
	}
}

func TestPodAnswersUntilItHasDrained(t *testing.T) {
	nightly(t)
	t.Parallel()
	s := newShop(t, gateway)
	s.deploy(1)
	pods := &corev1.PodList{}
	s.Expect(s.site.List(t.Context(), pods, client.InNamespace(s.namespace))).To(Succeed())
	direct := newVisitor("http://"+net.JoinHostPort(pods.Items[0].Status.PodIP, strconv.Itoa(s.site.pods.port)), s.namespace)
	visit := func() exchange { return direct.get(t.Context(), shopHost, anyone) }
	s.Expect(visit()).To(HaveField("Version", "v1"))

	deleted := time.Now()
	s.Expect(s.site.Delete(t.Context(), &appsv1.Deployment{ObjectMeta: s.meta()})).To(Succeed())
	s.Eventually(visit).Should(HaveField("Status", http.StatusBadGateway))
	s.Expect(time.Since(deleted)).To(BeNumerically(">=", time.Duration(gateway.drainSeconds)*time.Second))
}

func TestWatcherSeesBrokenPromises(t *testing.T) {
	nightly(t)
	t.Parallel()
	s := newShop(t, gateway)
	s.deploy(watchedReplicas)
	w := s.watch()
	expectBroken := func(promise string) {
		t.Helper()
		s.Eventually(func() []string { return w.judge().broken }).Should(ContainElement(ContainSubstring(promise)))
	}
	roll := func(version string) {
		s.setVersion(version)
		s.Eventually(func() bool { return w.judge().restsOn(version != "v1") }).Should(BeTrue())
	}

	s.route(shopName, shopHost, "shop-canary")
	expectBroken("passed the gate at step 1, with 0 new pods and a weight of 100")
	s.route(shopName, shopHost, shopName)
	roll("v2")
	expectBroken("passed the gate at step 1, with 2 new pods and a weight of 0")
	roll("v1")
	expectBroken("a good release was rolled back")
	roll("v2")
	expectBroken("the release was replayed")
	s.Expect(w.judge().broken).NotTo(ContainElement(Or(ContainSubstring("were ready"), ContainSubstring("had ended"))))

	w.noteDeed("the release has ended", func(l *ledger) { l.hasEnded = true })
	s.Expect(s.site.DeleteAllOf(t.Context(), &corev1.Pod{}, client.InNamespace(s.namespace))).To(Succeed())
	expectBroken("a pod came or went after the release had ended")
	s.Expect(s.site.Delete(t.Context(), &appsv1.Deployment{ObjectMeta: s.meta()})).To(Succeed())
	expectBroken("only 2 pods were ready")
}
