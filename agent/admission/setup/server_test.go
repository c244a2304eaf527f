package setup

import (
	"net/http"
	"net/http/httptest"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

func TestAPodThatTerminatesKeepsNoConnection(t *testing.T) {
	g, s := NewWithT(t), &Server{Server: webhook.NewServer(webhook.Options{})}
	s.Register("/hold", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { w.Header().Set("Caller", r.RemoteAddr) }))
	pod := httptest.NewServer(s.WebhookMux())
	defer pod.Close()
	caller := func() string {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, pod.URL+"/hold", nil)
		g.Expect(err).NotTo(HaveOccurred())
		response, err := pod.Client().Do(request)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(response.Body.Close()).To(Succeed())
		return response.Header.Get("Caller")
	}

	first := caller()
	s.terminating.Store(true)
	g.Expect(caller()).To(Equal(first), "the connection was kept until now")
	g.Expect(caller()).NotTo(Equal(first))
}
