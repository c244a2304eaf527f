package script

import (
	"context"
	"encoding/json"
	"strconv"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	clocktesting "k8s.io/utils/clock/testing"

	"github.com/fleetroll/fleetroll/agent/traffic/script/sandbox"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

func TestFind(t *testing.T) {
	const key = "lua.traffic.routing.ingress.edge"
	for name, test := range map[string]struct{ podNamespace, ownKey, want string }{
		"the agent's namespace comes first":   {ownKey: key, want: "own"},
		"Kruise's namespace fills a gap":      {ownKey: "other", want: "kruise"},
		"POD_NAMESPACE moves the agent's own": {podNamespace: "tools", ownKey: key, want: "tools"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			t.Setenv("POD_NAMESPACE", test.podNamespace)
			scope, _ := scopetest.New(t, scopetest.Scripts("fleetroll-system", test.ownKey, "own"),
				scopetest.Scripts("tools", key, "tools"), scopetest.Scripts("kruise-rollout", key, "kruise"))
			found, err := Find(t.Context(), scope.Access.Pass, IngressKey("edge"))
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(found.source).To(Equal(test.want))
			g.Expect(Find(t.Context(), scope.Access.Pass, IngressKey("none"))).To(BeNil())
		})
	}
}

func TestAnErrorNamesTheScriptAndTheLine(t *testing.T) {
	g := NewWithT(t)
	scope, _ := scopetest.New(t, scopetest.Scripts("kruise-rollout", "lua.traffic.routing.Split.example.com", "\nerror('no')"))
	found, err := Find(t.Context(), scope.Access.Pass, KindKey("Split", "example.com"))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(found.Run(t.Context(), nil, new(any))).To(MatchError(
		"script lua.traffic.routing.Split.example.com in ConfigMap kruise-rollout/kruise-rollout-configuration: line 2: no"))
}

func TestRunnerRemembers(t *testing.T) {
	g := NewWithT(t)
	clock := clocktesting.NewFakePassiveClock(time.Now())
	runs := 0
	r := newRunner(func(_ context.Context, source string, _ json.RawMessage) (sandbox.Outcome, error) {
		runs++
		if source == "bad" {
			return sandbox.Outcome{Failure: "no"}, nil
		}
		return sandbox.Outcome{Result: make([]byte, 1<<20)}, nil
	}, clock)
	starts := func(source, input string) bool {
		before := runs
		_, err := r.run(t.Context(), source, []byte(input))
		g.Expect(err).NotTo(HaveOccurred())
		return runs > before
	}

	g.Expect(starts("good", "a")).To(BeTrue())
	g.Expect(starts("good", "b")).To(BeTrue(), "another input")
	g.Expect(starts("bad", "a")).To(BeTrue(), "another script")
	g.Expect(starts("bad", "a")).To(BeFalse(), "a recent failure")
	clock.SetTime(clock.Now().Add(retryAfter))
	g.Expect(starts("bad", "a")).To(BeTrue(), "an old failure")
	g.Expect(starts("good", "a")).To(BeFalse(), "an old result")
	for i := range maxRememberedBytes >> 20 {
		starts("good", strconv.Itoa(i))
	}
	g.Expect(starts("good", "a")).To(BeTrue(), "a result that was crowded out")
}
