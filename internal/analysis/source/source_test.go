package source

import (
	"context"
	"crypto/tls"
	"encoding/pem"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/prometheus/common/model"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetroll/fleetroll/internal/analysis"
)

var (
	probe = analysis.Query{Source: "default", Expr: "up", Namespace: "shop"}
	one   = analysis.Result{Series: []analysis.Series{{Value: 1}}}
)

const scalarOne = `{"status": "success", "data": {"resultType": "scalar", "result": [1, "1"]}}`

func ask(source, namespace string) analysis.Query {
	return analysis.Query{Source: source, Expr: "up", Namespace: namespace}
}

func vector(series, more string) string {
	return `{"status": "success", "data": {"resultType": "vector", "result": [` + series + `]}` + more + `}`
}

func serve(t *testing.T, handle http.HandlerFunc) string {
	t.Helper()
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.URL
}

func hang(_ http.ResponseWriter, r *http.Request) {
	// A server notices that its client has gone only once it has read the request.
	_, _ = io.Copy(io.Discard, r.Body)
	<-r.Context().Done()
}

// load writes a file of sources into a folder, and loads it.
func load(t *testing.T, dir, content string) (Sources, error) {
	t.Helper()
	path := filepath.Join(dir, "sources.yaml")
	NewWithT(t).Expect(os.WriteFile(path, []byte(content), 0o600)).To(Succeed())
	return (&Flags{File: path}).Load()
}

func TestAnswers(t *testing.T) {
	const sample = `{"metric": {}, "value": [1, "1"]}`
	fails := func(cause string) OmegaMatcher {
		return And(HaveField("Error", And(HavePrefix("source default: "), ContainSubstring(cause))), HaveField("Series", BeEmpty()))
	}
	for name, tc := range map[string]struct {
		status int
		body   string
		want   OmegaMatcher
	}{
		"a scalar":        {200, scalarOne, Equal(one)},
		"an empty vector": {200, vector("", ""), And(HaveField("Error", ""), HaveField("Series", BeEmpty()))},
		"series in any order": {
			200, vector(`{"metric": {"pod": "b"}, "value": [1, "2"]}, {"metric": {"pod": "a"}, "value": [1, "1e-3"]}`, ""),
			HaveField("Series", []analysis.Series{{Detail: `{pod="a"}`, Value: 0.001}, {Detail: `{pod="b"}`, Value: 2}}),
		},
		"a hint on style":                     {200, vector(sample, `, "warnings": ["PromQL info: metric might not be a counter"]`), Equal(one)},
		"a partial answer":                    {200, vector(sample, `, "warnings": ["store 3 is down"]`), fails("the answer may be partial: store 3 is down")},
		"a partial answer of VictoriaMetrics": {200, vector(sample, `, "isPartial": true`), fails("the answer is partial")},
		"a whole one":                         {200, vector(sample, `, "isPartial": false`), Equal(one)},
		"a range":                             {200, `{"status": "success", "data": {"resultType": "matrix", "result": []}}`, fails("instant vector or a scalar")},
		"a series with no value":              {200, vector(`{"metric": {}}`, ""), fails("no number")},
		"a null series":                       {200, vector("null", ""), fails("no number")},
		"a native histogram":                  {200, vector(`{"metric": {}, "histogram": [1, {"count": "1", "sum": "1"}]}`, ""), fails("no number")},
		"no data field":                       {200, `{"status": "success"}`, fails("")},
		"a login page":                        {200, "<html>", fails("bad_response")},
		"the largest answer":                  {200, strings.Repeat(" ", maxAnswerSize-len(scalarOne)) + scalarOne, Equal(one)},
		"a byte more":                         {200, strings.Repeat(" ", maxAnswerSize+1-len(scalarOne)) + scalarOne, fails("larger than 4 MiB")},
		"bad PromQL":                          {400, `{"status": "error", "errorType": "bad_data", "error": "parse error"}`, fails("bad_data: parse error")},
		"a refusal":                           {401, "", fails("401")},
		"an outage":                           {503, "", fails("503")},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			sources, err := (&Flags{Address: serve(t, func(w http.ResponseWriter, _ *http.Request) {
				w.WriteHeader(tc.status)
				fmt.Fprint(w, tc.body)
			})}).Load()
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(sources.Query(t.Context(), probe)).To(tc.want)
		})
	}
}

func TestSourcesThatDoNotAnswer(t *testing.T) {
	g := NewWithT(t)
	closed := httptest.NewServer(nil)
	closed.Close()
	refusing, err := (&Flags{Address: closed.URL}).Load()
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(refusing.Query(t.Context(), probe).Error).To(And(ContainSubstring("connection refused"), Not(ContainSubstring("127.0.0.1"))))
	g.Expect(Sources{}.Query(t.Context(), probe).Error).To(ContainSubstring("start it with --prometheus-address"))
	sources, err := load(t, t.TempDir(), "sources: [{name: slow, timeout: 10ms, address: '"+serve(t, hang)+"'}]")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(sources.Query(t.Context(), probe).Error).To(Equal("the server has no source default for the namespace shop, only slow"))
	g.Expect(sources.Query(t.Context(), ask("slow", "shop")).Error).To(Equal("source slow: no answer within 10ms"))
}

func TestCredentialsComeFromFiles(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	var seen atomic.Value
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		seen.Store(r.URL.Path + " " + r.Header.Get("Authorization") + " " + r.Header.Get("X-Scope-OrgID"))
		fmt.Fprint(w, scalarOne)
	}))
	defer server.Close()
	write := func(name, content string) {
		g.Expect(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600)).To(Succeed())
	}
	write("ca.crt", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})))
	write("secret", "first\n")

	// As an editor on Windows saves it, in several documents.
	sources, err := load(t, dir, "\ufeff"+strings.ReplaceAll(fmt.Sprintf(`---
---
sources:
- name: bearer
  address: %[1]s/prometheus/
  authorization: {credentials_file: secret}
  tls_config: {ca_file: ca.crt}
  http_headers: {X-Scope-OrgID: {values: [shop]}}
---
sources:
- name: basic
  address: %[1]s
  basic_auth: {username: me, password_file: secret}
  tls_config: {ca_file: ca.crt}
- name: stranger
  address: %[1]s
`, server.URL), "\n", "\r\n"))
	g.Expect(err).NotTo(HaveOccurred())
	request := func(source string) any {
		g.Expect(sources.Query(t.Context(), ask(source, "shop"))).To(Equal(one))
		return seen.Load()
	}
	g.Expect(request("bearer")).To(Equal("/prometheus/api/v1/query Bearer first shop"))
	g.Expect(request("basic")).To(Equal("/api/v1/query Basic bWU6Zmlyc3Q= "))
	write("secret", "second")
	g.Expect(request("bearer")).To(ContainSubstring("Bearer second"))
	g.Expect(sources.Query(t.Context(), ask("stranger", "shop")).Error).To(ContainSubstring("certificate"))
}

func TestClientCertificatesAreShownAndRotate(t *testing.T) {
	g, dir := NewWithT(t), t.TempDir()
	var client atomic.Value
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		client.Store(r.TLS.PeerCertificates[0].DNSNames[0])
		fmt.Fprint(w, scalarOne)
	}))
	server.TLS = &tls.Config{ClientAuth: tls.RequireAnyClientCert}
	server.StartTLS()
	defer server.Close()
	issue := func(name string) {
		certificate, key, err := cert.GenerateSelfSignedCertKey(name, nil, nil)
		g.Expect(err).NotTo(HaveOccurred())
		authority := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw})
		for file, content := range map[string][]byte{"tls.crt": certificate, "tls.key": key, "ca.crt": authority} {
			g.Expect(os.WriteFile(filepath.Join(dir, file), content, 0o600)).To(Succeed())
		}
	}
	issue("first")
	sources, err := load(t, dir, fmt.Sprintf(`sources:
- {name: default, address: '%[1]s', tls_config: {ca_file: ca.crt, cert_file: tls.crt, key_file: tls.key}}
- {name: stranger, address: '%[1]s', tls_config: {ca_file: ca.crt}}`, server.URL))
	g.Expect(err).NotTo(HaveOccurred())

	g.Expect(sources.Query(t.Context(), probe)).To(Equal(one))
	g.Expect(client.Load()).To(Equal("first"))
	issue("second")
	g.Expect(sources.Query(t.Context(), probe)).To(Equal(one))
	g.Expect(client.Load()).To(Equal("second"))
	g.Expect(sources.Query(t.Context(), ask("stranger", "shop")).Error).To(HavePrefix("source stranger: "))
}

func TestRedirectsStayAtTheSource(t *testing.T) {
	g := NewWithT(t)
	elsewhere := serve(t, func(_ http.ResponseWriter, r *http.Request) { t.Errorf("another server got the headers %v", r.Header) })
	address := serve(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/moved" {
			fmt.Fprint(w, scalarOne)
			return
		}
		http.Redirect(w, r, r.FormValue("query"), http.StatusTemporaryRedirect)
	})
	sources, err := load(t, t.TempDir(), "sources: [{name: default, address: '"+address+"', namespaceLabel: '', http_headers: {X-Key: {secrets: [hush]}}}]")
	g.Expect(err).NotTo(HaveOccurred())
	redirected := func(to string) analysis.Result {
		return sources.Query(t.Context(), analysis.Query{Source: "default", Expr: to})
	}
	g.Expect(redirected("/moved")).To(Equal(one))
	g.Expect(redirected(elsewhere + "/login?state=hush").Error).To(Equal("source default: it redirects to " + elsewhere + ", which is not its address"))
	g.Expect(redirected(strings.Replace(address, "http", "https", 1)).Error).To(HaveSuffix("which is not its address"))
	g.Expect(redirected("/again").Error).To(HaveSuffix("more than 10 times"))
}

func TestTheTimeoutIsSentAsPrometheusReadsIt(t *testing.T) {
	g := NewWithT(t)
	sources, err := load(t, t.TempDir(), "sources: [{name: default, timeout: 30500ms, address: '"+serve(t, func(w http.ResponseWriter, r *http.Request) {
		if _, err := model.ParseDuration(r.FormValue("timeout")); err == nil {
			fmt.Fprint(w, scalarOne)
		}
	})+"'}]")
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(sources.Query(t.Context(), probe)).To(Equal(one))
}

func TestBadConfigurationIsRefused(t *testing.T) {
	const address = "address: 'http://127.0.0.1'"
	for sources, want := range map[string]string{
		"{" + address + "}":                                             "sources[0]: name is required",
		"{name: a, address: 'prometheus:9090'}":                         "the address must be a URL",
		"{name: a, " + address + ", timeout: 30}":                       "timeout must be a time",
		"{name: a, " + address + ", timeout: 5m}":                       "at most 1m",
		"{name: a, " + address + ", bearerToken: x}":                    "line 1: field bearerToken not found",
		"{name: a, " + address + ", tls_config: {ca_file: absent}}":     "absent",
		"{name: a, " + address + ", authorization: {}, basic_auth: {}}": "at most one of",
		"{name: a, " + address + ", namespaces: []}":                    "namespaces is empty",
		"{name: a, " + address + ", namespaces: [shop-*]}":              `namespaces: "shop-*"`,
		"{name: a, " + address + ", namespaceLabel: __name__}":          "namespaceLabel",
		"{name: a, " + address + ", sigv4: {}, basic_auth: {}}":         "sigv4 cannot go with",
		"{name: a, " + address + ", sigv4: {access_key: a}}":            "Secret Key",
		"{name: a, " + address + ", sigv4: {zone: a}}":                  "field zone not found",
		"{name: a, " + address + "}, {name: a, " + address + "}":        "sources[1]: the source a is named twice",
	} {
		t.Run(want, func(t *testing.T) {
			NewWithT(t).Expect(load(t, t.TempDir(), "sources: ["+sources+"]")).Error().To(MatchError(And(HavePrefix("--prometheus-sources: "), ContainSubstring(want))))
		})
	}
}

func TestProberWaitsForNoSource(t *testing.T) {
	g := NewWithT(t)
	var hanging, answered atomic.Int32
	sources, err := load(t, t.TempDir(), "sources: [{name: default, timeout: 1m, address: '"+serve(t, func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.FormValue("query"), "slow") {
			hanging.Add(1)
			defer hanging.Add(-1)
			hang(w, r)
			return
		}
		answered.Add(1)
		fmt.Fprint(w, scalarOne)
	})+"'}]")
	g.Expect(err).NotTo(HaveOccurred())
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	defer queue.ShutDown()
	runner, request := sources.NewRunner(), reconcile.Request{NamespacedName: types.NamespacedName{Name: "web"}}
	g.Expect(runner.Start(t.Context(), queue)).To(Succeed())
	queries := []analysis.Query{{Source: "default", Expr: "slow", Namespace: "shop"}, probe}

	pass, endPass := context.WithCancel(t.Context())
	endPass()
	runner.Sync(pass, request, queries)
	g.Eventually(queue.Len, "10s").Should(Equal(1), "an answer starts a pass")
	g.Eventually(hanging.Load, "10s").Should(BeEquivalentTo(1))
	runner.Sync(pass, request, queries)
	g.Expect(runner.Results(request)).To(And(HaveLen(1), HaveKeyWithValue(probe, And(HaveField("Series", one.Series), HaveField("Time", Not(BeZero()))))))

	runner.Sync(pass, request, nil)
	g.Eventually(hanging.Load, "10s").Should(BeZero())
	g.Expect(runner.calls).To(BeEmpty())
	g.Expect(answered.Load()).To(BeEquivalentTo(1))
}
