package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/test/checkout"
	"github.com/fleetroll/fleetroll/test/process"
)

// Each pod serves requestRate requests a second. A tenth of them fail if its version has "flaky" in its name.
const requestRate = 10

// podMetrics takes the counts of good and failed requests, and their sum.
const podMetrics = `http_requests_total{code="200"} %[1]g
http_requests_total{code="500"} %[2]g
http_request_duration_seconds_bucket{le="0.1"} %[3]g
http_request_duration_seconds_bucket{le="+Inf"} %[3]g
`

// scrapeJob takes a cluster's name and kubeconfig, a namespace, and the address that answers for its pods.
const scrapeJob = `
- job_name: %[1]s/%[3]s
  scrape_interval: 500ms
  kubernetes_sd_configs: [{role: pod, kubeconfig_file: %[2]q, namespaces: {names: [%[3]s]}}]
  relabel_configs:
  - {source_labels: [__meta_kubernetes_namespace], target_label: namespace}
  - {source_labels: [__meta_kubernetes_pod_name], target_label: pod}
  - {source_labels: [__meta_kubernetes_pod_label_pod_template_hash], target_label: pod_template_hash}
  - {source_labels: [pod], target_label: __param_pod}
  - {target_label: cluster, replacement: %[1]s}
  - {target_label: __address__, replacement: %[4]q}`

// monitor runs the site's Prometheus until the spec ends. It discovers and scrapes the pods of some apps.
func (s *site) monitor(apps ...*app) {
	GinkgoHelper()
	path, err := checkout.Program("conda/bin/prometheus", "tools")
	Expect(err).NotTo(HaveOccurred())
	config, dir := "scrape_configs:", GinkgoT().TempDir()
	for _, a := range apps {
		config += fmt.Sprintf(scrapeJob, a.Name, a.Kubeconfig, a.namespace, a.servePodMetrics())
	}
	Expect(os.WriteFile(filepath.Join(dir, "prometheus.yaml"), []byte(config), 0o600)).To(Succeed())

	prometheus, err := process.Start(process.Spec{Path: path, Log: filepath.Join(suiteDir, "prometheus-"+s.Name+".log"), Args: []string{
		"--config.file", filepath.Join(dir, "prometheus.yaml"),
		"--storage.tsdb.path", filepath.Join(dir, "data"),
		"--web.listen-address", strings.TrimPrefix(s.prometheus, "http://"),
	}})
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(prometheus.Kill)
	Expect(prometheus.Await(ctx, process.HTTPOK(s.prometheus+"/-/ready"))).To(Succeed())
}

// servePodMetrics stands in for the containers, which simulated kubelets do not run.
func (a *app) servePodMetrics() (address string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		pod := &corev1.Pod{}
		if err := a.Get(ctx, client.ObjectKey{Namespace: a.namespace, Name: r.FormValue("pod")}, pod); err != nil {
			http.Error(w, err.Error(), http.StatusBadGateway)
			return
		}
		total, failed := requestRate*time.Since(pod.CreationTimestamp.Time).Seconds(), 0.0
		if strings.Contains(pod.Spec.Containers[0].Image, "flaky") {
			failed = total / 10
		}
		fmt.Fprintf(w, podMetrics, total-failed, failed, total)
	}))
	DeferCleanup(server.Close)
	return server.Listener.Addr().String()
}
