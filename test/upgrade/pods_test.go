package upgrade

import (
	"context"
	"maps"
	"strings"
	"sync"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/watch"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// census counts pods by the tag of their image. Those of an extra canary count as "v2 extra".
type census map[string]int

// all is the census of a cluster that runs one version.
func all(version string) census {
	return census{version: replicas}
}

func versionOf(pod *corev1.Pod) string {
	_, tag, _ := strings.Cut(pod.Spec.Containers[0].Image, ":")
	if pod.Labels[extraLabel] != "" {
		return tag + " extra"
	}
	return tag
}

// podLog follows a cluster's pods from its start, so that one which comes and goes between two looks is counted too.
type podLog struct {
	mu      sync.Mutex
	current map[types.UID]*corev1.Pod
	// made is by namespace.
	made map[string]census
}

func (l *podLog) watch(ctx context.Context, c client.WithWatch) error {
	l.current, l.made = map[types.UID]*corev1.Pod{}, map[string]census{}
	changes, err := c.Watch(ctx, &corev1.PodList{})
	if err != nil {
		return err
	}
	go func() {
		for change := range changes.ResultChan() {
			if pod, isPod := change.Object.(*corev1.Pod); isPod {
				l.record(change.Type, pod)
			}
		}
	}()
	return nil
}

func (l *podLog) record(change watch.EventType, pod *corev1.Pod) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.current[pod.UID] = pod
	switch change {
	case watch.Added:
		if l.made[pod.Namespace] == nil {
			l.made[pod.Namespace] = census{}
		}
		l.made[pod.Namespace][versionOf(pod)]++
	case watch.Deleted:
		delete(l.current, pod.UID)
	}
}

// running counts a namespace's pods. One that is starting or stopping counts as "v2 in transit".
func (l *podLog) running(namespace string) census {
	l.mu.Lock()
	defer l.mu.Unlock()
	counts := census{}
	for _, pod := range l.current {
		if pod.Namespace != namespace {
			continue
		}
		version := versionOf(pod)
		if pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil {
			version += " in transit"
		}
		counts[version]++
	}
	return counts
}

func (l *podLog) madeIn(namespace string) census {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.made[namespace])
}

// podState is what a member should have by now.
type podState struct {
	running, made census
}

// expectPods waits for a census in each member, and checks that no more pods were made than the change takes.
// From {v1: 2, v2: 1} to {v2: 3}, that is two of v2: a third, or any of v1, means that a pod was replaced.
func (r *release) expectPods(wanted ...census) {
	r.t.Helper()
	r.Expect(wanted).To(HaveLen(len(r.members())))
	for i, member := range r.members() {
		state := r.expected[member]
		for version, count := range wanted[i] {
			if more := count - state.running[version]; more > 0 {
				state.made[version] += more
			}
		}
		state.running = wanted[i]
		r.Eventually(r.world.sites[member].pods.running).WithArguments(r.name).Should(Equal(state.running), "the pods of %s", member)
	}
	r.expectNoPodMoved(r)
}

// expectNoPodMoved checks that the pods are still those of the last expectPods.
func (r *release) expectNoPodMoved(g Gomega) {
	r.t.Helper()
	for member, state := range r.expected {
		pods := &r.world.sites[member].pods
		g.Expect(pods.running(r.name)).To(Equal(state.running), "the pods of %s", member)
		g.Expect(pods.madeIn(r.name)).To(Equal(state.made), "all pods that %s has made", member)
	}
}
