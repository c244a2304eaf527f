package e2e

import (
	"fmt"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
)

// twoIngresses takes the name of their class.
const twoIngresses = `{apiVersion: v1, kind: List, items: [
  {apiVersion: v1, kind: Service, metadata: {name: web}, spec: {selector: {app: web}, ports: [{port: 80}]}},
  {apiVersion: networking.k8s.io/v1, kind: IngressClass, metadata: {name: %[1]s}, spec: {controller: example.com/edge}},
  {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web}, spec: &spec {ingressClassName: %[1]s, defaultBackend: {service: {name: web, port: {number: 80}}}}},
  {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: admin}, spec: *spec}]}`

var _ = Describe("A step that is routed by an Ingress", func() {
	It("waits until the controller would split just what the Rollout names", func() {
		a := newApp(solo())
		a.deploy(2)
		Expect(a.kubectl("---\n"+fmt.Sprintf(twoIngresses, a.namespace), "create", "-n", a.namespace, "-f", "-")).NotTo(BeEmpty())
		a.guard("strategy: {canary: {steps: [{replicas: 1, traffic: 20%}], trafficRoutings: [{service: web, gracePeriodSeconds: 0, ingress: {name: web}}]}}")
		a.setVersion("v2")
		Eventually(a.status).Should(mention("example.com/edge", "fleetroll.io/class-type"))

		Expect(a.kubectl("", "annotate", "ingressclass", a.namespace, "fleetroll.io/class-type=nginx")).NotTo(BeEmpty())
		Eventually(a.status).Should(mention("Ingress admin"))
		Expect(a.pods()).To(Equal(census{"v1": 2}))

		Expect(a.kubectl("", "delete", "ingress", "admin", "-n", a.namespace)).NotTo(BeEmpty())
		a.awaitPause(1)
		Expect(a.kubectl("", "get", "ingress", "web-canary", "-n", a.namespace, "-o", "yaml")).To(ContainSubstring(`canary-weight: "20"`))
	})
})
