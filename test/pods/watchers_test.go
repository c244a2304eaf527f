package pods

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"sync"
	"time"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/test/cluster"
)

const (
	callInterval = 100 * time.Millisecond
	callTimeout  = 15 * time.Second
)

// tally counts the outcomes of calls: an answer, or the text of an error.
type tally map[string]int

// keepCalling makes a call again and again, until stop or the end of the test.
func (s *shop) keepCalling(call func(context.Context) (string, error)) (stop func() tally) {
	ctx, cancel := context.WithCancel(s.t.Context())
	outcomes := tally{}
	var loop sync.WaitGroup
	loop.Go(func() {
		wait.Until(func() {
			ctx, cancel := context.WithTimeout(s.t.Context(), callTimeout)
			defer cancel()
			outcome, err := call(ctx)
			if err != nil {
				outcome = err.Error()
			}
			outcomes[outcome]++
		}, callInterval, ctx.Done())
	})
	return func() tally {
		cancel()
		loop.Wait()
		s.t.Logf("Outcomes of calls: %v", outcomes)
		return outcomes
	}
}

// visit sends requests through the Service, from the moment that kube-proxy knows of it. Their answer is the app's version.
func (s *shop) visit() (stop func() tally) {
	s.t.Helper()
	service := &corev1.Service{}
	s.Expect(s.get(service)).To(Succeed())
	request := func(ctx context.Context) (string, error) { return s.fetch(ctx, "http://"+service.Spec.ClusterIP) }
	s.Eventually(func() (string, error) {
		// A packet for an address that has no rule yet gets no answer at all.
		ctx, cancel := context.WithTimeout(s.t.Context(), time.Second)
		defer cancel()
		return request(ctx)
	}).Should(Equal("v1"))
	return s.keepCalling(request)
}

// fetch makes a connection of its own, so that each request may reach another pod.
func (w *world) fetch(ctx context.Context, url string) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, http.NoBody)
	if err != nil {
		return "", err
	}
	response, err := (&http.Transport{DialContext: w.Dial, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		return "", err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return "", fmt.Errorf("%s answers %s", url, response.Status)
	}
	body, err := io.ReadAll(response.Body)
	return string(body), err
}

// probeWebhook makes dry runs that the agent's webhook must answer. Their outcome is "admitted".
func (s *shop) probeWebhook() (stop func() tally) {
	s.t.Helper()
	deployment := &unstructured.Unstructured{}
	deployment.SetGroupVersionKind(schema.FromAPIVersionAndKind("apps/v1", "Deployment"))
	s.Expect(s.get(deployment)).To(Succeed())
	return s.keepCalling(func(ctx context.Context) (string, error) { return "admitted", hold.Probe(ctx, s.client, deployment) })
}

// beOnly matches a tally that has each of these outcomes, and no other.
func beOnly(outcomes ...string) OmegaMatcher {
	matchers := []OmegaMatcher{HaveLen(len(outcomes))}
	for _, outcome := range outcomes {
		matchers = append(matchers, HaveKey(outcome))
	}
	return And(matchers...)
}

// record keeps every state of a kind's objects in the namespace, until the test ends.
func record[T client.Object](s *shop, list client.ObjectList) (sofar func() []T) {
	s.t.Helper()
	watcher, err := s.client.Watch(s.t.Context(), list, client.InNamespace(s.namespace))
	s.Expect(err).NotTo(HaveOccurred())
	states, ended := cluster.Record[T](watcher)
	return func() []T {
		s.t.Helper()
		s.Expect(ended).NotTo(BeClosed(), "the watch has ended early")
		return states()
	}
}
