package e2e

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

const unreadySuffix = " unready"

// census counts pods that are not being deleted, as "v1" if ready and "v1 unready" if not.
type census map[string]int

func takeCensus(pods []corev1.Pod) census {
	counts := census{}
	for i := range pods {
		pod := &pods[i]
		if pod.DeletionTimestamp != nil {
			continue
		}
		_, key, _ := strings.Cut(pod.Spec.Containers[0].Image, ":")
		if !slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
			return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
		}) {
			key += unreadySuffix
		}
		counts[key]++
	}
	return counts
}

// of counts the pods of a version, ready or not.
func (c census) of(version string) int {
	return c[version] + c[version+unreadySuffix]
}

func (c census) total() (total int) {
	for _, count := range c {
		total += count
	}
	return total
}

func (c census) ready() (ready int) {
	for key, count := range c {
		if !strings.HasSuffix(key, unreadySuffix) {
			ready += count
		}
	}
	return ready
}

func (a *app) podList() *corev1.PodList {
	GinkgoHelper()
	pods := &corev1.PodList{}
	Expect(a.List(ctx, pods, client.InNamespace(a.namespace))).To(Succeed())
	return pods
}

// pods counts the pods in the namespace.
func (a *app) pods() census {
	GinkgoHelper()
	return takeCensus(a.podList().Items)
}

// podNames returns the sorted names of the pods that are not being deleted.
func (a *app) podNames() []string {
	GinkgoHelper()
	var names []string
	for _, pod := range a.podList().Items {
		if pod.DeletionTimestamp == nil {
			names = append(names, pod.Name)
		}
	}
	return names
}

// podOf waits until a version has one pod that is not being deleted, and returns it.
func (a *app) podOf(version string) corev1.Pod {
	GinkgoHelper()
	var pods []corev1.Pod
	Eventually(func() []corev1.Pod {
		pods = slices.DeleteFunc(a.podList().Items, func(pod corev1.Pod) bool { return takeCensus([]corev1.Pod{pod}).of(version) == 0 })
		return pods
	}).Should(HaveLen(1))
	return pods[0]
}

// podLabels counts the pods that are not being deleted by their value of a label.
func (a *app) podLabels(key string) map[string]int {
	GinkgoHelper()
	counts := map[string]int{}
	for _, pod := range a.podList().Items {
		if pod.DeletionTimestamp == nil {
			counts[pod.Labels[key]]++
		}
	}
	return counts
}

// moment is the pods after one write. All clusters share an etcd, so revisions
// order the moments of different clusters too.
type moment struct {
	revision int64
	census
}

// podHistory is every state that the pods of a namespace have been in.
type podHistory struct {
	app     *app
	mu      sync.Mutex
	pods    map[string]corev1.Pod
	moments []moment
}

// recordPods records the pods from now until the spec ends.
func (a *app) recordPods() *podHistory {
	GinkgoHelper()
	list := a.podList()
	history := &podHistory{app: a, pods: map[string]corev1.Pod{}}
	for _, pod := range list.Items {
		history.pods[pod.Name] = pod
	}
	history.note(list.ResourceVersion)

	watchCtx, stop := context.WithCancel(ctx)
	DeferCleanup(stop)
	events, err := a.Watch(watchCtx, &corev1.PodList{}, client.InNamespace(a.namespace),
		&client.ListOptions{Raw: &metav1.ListOptions{ResourceVersion: list.ResourceVersion}})
	Expect(err).NotTo(HaveOccurred())
	go func() {
		for event := range events.ResultChan() {
			if pod, isPod := event.Object.(*corev1.Pod); isPod {
				history.mu.Lock()
				if history.pods[pod.Name] = *pod; event.Type == watch.Deleted {
					delete(history.pods, pod.Name)
				}
				history.note(pod.ResourceVersion)
				history.mu.Unlock()
			}
		}
	}()
	return history
}

func (h *podHistory) note(resourceVersion string) {
	revision, _ := strconv.ParseInt(resourceVersion, 10, 64)
	if kindState != "" {
		// Each has an etcd of its own.
		revision = time.Now().UnixNano()
	}
	h.moments = append(h.moments, moment{revision: revision, census: takeCensus(slices.Collect(maps.Values(h.pods)))})
}

// sofar returns the moments, once the record has caught up with the cluster.
func (h *podHistory) sofar() []moment {
	GinkgoHelper()
	var moments []moment
	Eventually(func(g Gomega) {
		now := h.app.pods()
		h.mu.Lock()
		defer h.mu.Unlock()
		moments = slices.Clone(h.moments)
		g.Expect(moments[len(moments)-1].census).To(Equal(now))
	}).Should(Succeed())
	return moments
}

func (h *podHistory) measures(measure func(census) int) []int {
	GinkgoHelper()
	var values []int
	for _, m := range h.sofar() {
		values = append(values, measure(m.census))
	}
	return values
}

// mostOf returns the most pods that a version has had at once.
func (h *podHistory) mostOf(version string) int {
	GinkgoHelper()
	return slices.Max(h.measures(func(c census) int { return c.of(version) }))
}

func (h *podHistory) mostPods() int {
	GinkgoHelper()
	return slices.Max(h.measures(census.total))
}

func (h *podHistory) fewestReady() int {
	GinkgoHelper()
	return slices.Min(h.measures(census.ready))
}

// first returns the revision of the first moment after another at which the pods met a condition.
func (h *podHistory) first(after int64, meets func(census) bool) int64 {
	GinkgoHelper()
	for _, m := range h.sofar() {
		if m.revision > after && meets(m.census) {
			return m.revision
		}
	}
	Fail("the pods of " + h.app.Name + " never met the condition")
	return 0
}

// noNodes is what the scheduler says of a pod in a cordoned cluster.
const noNodes = "0/3 nodes are available"

// cordon keeps new pods from being scheduled, until the returned function is called or the spec ends.
func (s *site) cordon() (uncordon func()) {
	GinkgoHelper()
	set := func(unschedulable bool) {
		nodes := &corev1.NodeList{}
		Expect(s.List(ctx, nodes)).To(Succeed())
		for i := range nodes.Items {
			Expect(s.Patch(ctx, &nodes.Items[i], mergePatch("{spec: {unschedulable: %t}}", unschedulable))).To(Succeed())
		}
	}
	set(true)
	uncordon = func() { set(false) }
	DeferCleanup(uncordon)
	// The scheduler has separate watches, so it may hear of a pod before it hears of the cordon.
	Eventually(s.placeTrialPod).Should(BeEmpty())
	return uncordon
}

// placeTrialPod returns the node that the scheduler gives a new pod, if any.
func (s *site) placeTrialPod() string {
	GinkgoHelper()
	pod := &corev1.Pod{ObjectMeta: metav1.ObjectMeta{Namespace: metav1.NamespaceDefault, GenerateName: "trial-"}, Spec: podTemplate("v1").Spec}
	Expect(s.Create(ctx, pod)).To(Succeed())
	Eventually(func() ([]corev1.PodCondition, error) {
		err := s.Get(ctx, client.ObjectKeyFromObject(pod), pod)
		return pod.Status.Conditions, err
	}).ShouldNot(BeEmpty())
	node := pod.Spec.NodeName
	Expect(s.Delete(ctx, pod, client.GracePeriodSeconds(0))).To(Succeed())
	return node
}
