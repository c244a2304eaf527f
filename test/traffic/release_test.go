package traffic

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Every test here also fails if a single request does, from before its release until the last pod has drained.
// No measured weight is near the new pods' share of all pods, which a plain Service would give them.

// inEach runs a test for each router and style, side by side. If there are several of
// both, each style meets one router on every commit, and the others at night.
func inEach(t *testing.T, routers []router, styles []style, test func(*shop, style)) {
	t.Helper()
	t.Parallel()
	for i, r := range routers {
		for j, in := range styles {
			t.Run(r.name+"/"+in.name, func(t *testing.T) {
				if len(styles) > 1 && i != j%len(routers) {
					nightly(t)
				}
				t.Parallel()
				test(newShop(t, r), in)
			})
		}
	}
}

var gatewayOnly = []router{gateway}

func TestPromotion(t *testing.T) {
	inEach(t, routers, styles, func(s *shop, in style) {
		s.release(4, in, "{replicas: 1, "+forTesters+"}, {replicas: 2, traffic: 20%}, {replicas: 2, traffic: 80%}")
		s.awaitPause(1)
		s.expectTesters("v1", "v2")
		s.expectNoneReached("v2", s.load.sent().from(anyone, lookalikes))
		s.approve(1)
		s.awaitPause(2)
		s.expectWeight("v2", 20)
		s.approve(2)
		s.awaitPause(3)
		s.expectWeight("v2", 80)
		s.approve(3)
		s.expectEnd("v2", 4)
	})
}

func TestAbort(t *testing.T) {
	inEach(t, routers, styles, func(s *shop, in style) {
		s.release(4, in, "{replicas: 2, traffic: 80%}, {replicas: 2, "+forTesters+"}")
		s.approve(1)
		s.awaitPause(2)
		s.expectTesters("v1", "v2")
		weightEnded := time.Now()
		s.abort()
		s.expectAborted(4)
		s.expectNoneReached("v2", s.load.sent().since(weightEnded).from(anyone, lookalikes))
	})
}

func TestRevert(t *testing.T) {
	inEach(t, gatewayOnly, styles, func(s *shop, in style) {
		s.release(4, in, "{replicas: 2, traffic: 80%}")
		s.awaitPause(1)
		s.expectWeight("v2", 80)
		s.setVersion("v1")
		s.expectEnd("v1", 4)
	})
}

func TestThirdRevision(t *testing.T) {
	inEach(t, gatewayOnly, styles, func(s *shop, in style) {
		s.release(4, in, "{replicas: 1, "+forTesters+"}, {replicas: 2, traffic: 20%}")
		s.approve(1)
		s.awaitPause(2)
		s.setVersion("v3")
		if in == blueGreen {
			s.Eventually(s.status).Should(HaveField("Conditions", ContainElement(HaveField("Reason", rollouts.ReasonThirdRevision))))
			// While v3 is held, nothing looks after the pods of v2, so requests leave them.
			s.Eventually(s.backends).Should(HaveLen(1))
			s.expectOnly("v1")
			s.abort()
		}
		s.awaitPause(1)
		s.expectTesters("v1", "v3")
		s.expectNoneReached("v3", s.load.sent().from(anyone, lookalikes))
		restarted := time.Now()
		s.approve(1)
		s.awaitPause(2)
		s.expectWeight("v3", 20)
		s.approve(2)
		s.expectEnd("v3", 4)
		s.expectNoneReached("v2", s.load.sent().since(restarted))
	})
}

// In partition style, pods of v2 run on beside those of v1 and v3.
func TestAbandonedRevisionGetsNoStableTraffic(t *testing.T) {
	inEach(t, gatewayOnly, []style{partition}, func(s *shop, in style) {
		s.release(4, in, "{replicas: 1, "+forTesters+"}, {replicas: 3, "+forTesters+"}")
		s.approve(1)
		s.awaitPause(2)
		s.setVersion("v3")
		s.awaitPause(1)
		s.expectTesters("v1", "v3")
		s.abort()
		s.expectAborted(4)
		s.Expect(s.load.sent().from(anyone, lookalikes).versions()).To(And(HaveLen(1), HaveKey("v1")))
	})
}

func TestFirstStepWithoutTraffic(t *testing.T) {
	inEach(t, routers, []style{blueGreen}, func(s *shop, in style) {
		s.release(2, in, "{replicas: 100%, traffic: 0%}, {replicas: 100%, traffic: 100%}")
		s.awaitPause(1)
		s.expectOnly("v1")
		s.expectNoneReached("v2", s.load.sent())
		s.approve(1)
		s.awaitPause(2)
		s.expectOnly("v2")
		switched := time.Now()
		s.approve(2)
		s.expectEnd("v2", 2)
		s.expectNoneReached("v1", s.load.sent().since(switched))
	})
}

func TestStepReplacesBothPods(t *testing.T) {
	inEach(t, routers, []style{partition}, func(s *shop, in style) {
		s.release(2, in, "{replicas: 1, traffic: 20%}, {replicas: 2, traffic: 50%}")
		s.approve(1)
		s.awaitPause(2)
		s.awaitPods("v2", 2)
		s.expectOnly("v2")
		s.abort()
		s.expectAborted(2)
	})
}

func TestStepReplacesTheOnlyPod(t *testing.T) {
	inEach(t, routers, []style{partition}, func(s *shop, in style) {
		s.release(1, in, "{replicas: 1, traffic: 20%}")
		s.approve(1)
		s.expectEnd("v2", 1)
	})
}

func TestLateGateway(t *testing.T) {
	inEach(t, []router{gateway.late()}, styles, func(s *shop, in style) {
		s.release(4, in, "{replicas: 2, "+forTesters+"}")
		s.awaitPause(1)
		s.abort()
		s.Eventually(s.progress).Should(HaveField("CurrentStepState", rollouts.StepAborted))
		s.setVersion("v3")
		s.awaitPause(1)
		s.expectTesters("v1", "v3")
		s.Expect(s.load.sent().from(anyone, lookalikes).versions()).To(And(HaveLen(1), HaveKey("v1")))
		s.approve(1)
		s.expectEnd("v3", 4)
	})
}

func TestStatefulSet(t *testing.T) {
	inEach(t, gatewayOnly, []style{partition}, func(s *shop, in style) {
		s.kind = "StatefulSet"
		s.release(2, in, "{replicas: 1, traffic: 20%}")
		s.awaitPause(1)
		s.expectWeight("v2", 20)
		s.abort()
		s.expectAborted(2)
		s.setVersion("v3")
		s.approve(1)
		s.expectEnd("v3", 2)
	})
}
