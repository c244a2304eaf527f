package e2e

import (
	"context"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/test/charts"
)

const exampleChart = "examples/gitops/chart"

// helm runs Helm in the spec's namespace, and returns what it printed.
func (a *app) helm(args ...string) string {
	GinkgoHelper()
	output, err := charts.Helm(ctx, filepath.Join(suiteDir, "helm"), append(args, "--kubeconfig", a.Kubeconfig, "--namespace", a.namespace)...)
	Expect(err).NotTo(HaveOccurred())
	return output
}

// upgrade installs or upgrades the example's chart, with some more values than before.
func (a *app) upgrade(values string) {
	GinkgoHelper()
	a.helm("upgrade", appName, exampleChart, "--install", "--reuse-values", "--set", values)
}

// atOnce changes every member at the same time.
func (s *service) atOnce(change func(*app)) {
	var all sync.WaitGroup
	for _, member := range s.members() {
		all.Go(func() {
			defer GinkgoRecover()
			change(member)
		})
	}
	all.Wait()
}

// healer runs `kubectl apply` in a loop, as a tool that heals drift does.
type healer struct {
	manifest atomic.Pointer[string]
	rounds   atomic.Int64
}

var (
	clientSide []string
	serverSide = []string{"--server-side", "--force-conflicts", "--field-manager=gitops"}
)

// heal keeps applying a manifest, or the latest that is committed, until the spec ends.
func (a *app) heal(manifest any, flags []string) *healer {
	h := &healer{}
	h.commit(manifest)
	loopCtx, cancel := context.WithCancel(ctx)
	var loop sync.WaitGroup
	loop.Go(func() {
		defer GinkgoRecover()
		wait.UntilWithContext(loopCtx, func(context.Context) {
			Expect(a.kubectl(*h.manifest.Load(), append([]string{"apply", "--validate=false", "-f", "-"}, flags...)...)).NotTo(BeEmpty())
			h.rounds.Add(1)
		}, 200*time.Millisecond)
	})
	DeferCleanup(func() { cancel(); loop.Wait() })
	return h
}

func (h *healer) commit(manifest any) {
	h.manifest.Store(new(toYAML(manifest)))
}

// awaitRound waits until each healer has made an apply that began after the call.
func awaitRound(healers []*healer) {
	GinkgoHelper()
	var due []int64
	for _, h := range healers {
		due = append(due, h.rounds.Load()+2)
	}
	for i, h := range healers {
		Eventually(h.rounds.Load).Should(BeNumerically(">=", due[i]))
	}
}

// made counts the pods of a version that have come since the record began.
func (h *podHistory) made(version string) (made int) {
	GinkgoHelper()
	counts := h.measures(func(c census) int { return c.of(version) })
	for i := 1; i < len(counts); i++ {
		made += max(0, counts[i]-counts[i-1])
	}
	return made
}

func (a *app) replicaSets() []appsv1.ReplicaSet {
	GinkgoHelper()
	list := &appsv1.ReplicaSetList{}
	Expect(a.List(ctx, list, client.InNamespace(a.namespace))).To(Succeed())
	return list.Items
}

func (s *service) podNames() [][]string {
	GinkgoHelper()
	return [][]string{s.canary.podNames(), s.eu.podNames(), s.us.podNames()}
}

// isObserved reports whether the stock controller has acted on a Deployment's spec.
func isObserved(deployment *appsv1.Deployment) bool {
	return deployment.Status.ObservedGeneration == deployment.Generation
}
