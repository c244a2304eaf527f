package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/analysis/source"
	"github.com/fleetroll/fleetroll/test/checkout"
)

// hurried reads a file of the checkout, with minutes of measuring cut down to seconds.
func hurried(path ...string) string {
	GinkgoHelper()
	root, err := checkout.Root()
	Expect(err).NotTo(HaveOccurred())
	content, err := os.ReadFile(filepath.Join(root, filepath.Join(path...)))
	Expect(err).NotTo(HaveOccurred())
	return strings.NewReplacer("[2m]", "[4s]", "interval: 30s", "interval: 1s").Replace(string(content))
}

var _ = Describe("A Rollout's analysis", func() {
	It("aborts a regression that readiness misses, holds without a source, and passes a good release", func() {
		a := newApp(solo())
		Expect(a.kubectl(hurried("examples", "rollouts", "analysis.yaml"), "apply", "-n", a.namespace, "-f", "-")).NotTo(ContainSubstring("Warning"))
		Eventually(a.pods).Should(Equal(census{"v1": 4}))
		Eventually(a.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
		history := a.recordPods()

		By("holding an approved step while Prometheus is down")
		a.setVersion("flaky")
		a.approve(1)
		a.sync()
		Eventually(a.release).Should(And(HaveField("CurrentStepIndex", int32(1)), HaveField("Analysis", ConsistOf(HaveField("Phase", rollouts.AnalysisInconclusive)))))
		Eventually(a.status).Should(mention("errors", "connection refused"))

		By("aborting once it has scraped the new pod")
		a.monitor(a)
		Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
		Expect(a.status()).To(And(beStalledBy(rollouts.ReasonAnalysisFailed), mention("errors", "0.01")))
		Expect(a.release().Analysis).To(ConsistOf(And(
			HaveField("Query", ContainSubstring(`pod_template_hash="%s"`, a.release().PodTemplateHash)),
			HaveField("Failures", int32(2)),
			HaveField("Measurements", ContainElement(HaveField("Outcome", rollouts.MeasurementBad))),
		)))
		Eventually(a.events).Should(ContainElement(HaveField("Reason", rollouts.ReasonAnalysisFailed)))
		Eventually(a.pods).Should(Equal(census{"v1": 4}))
		Expect(history.mostOf("flaky")).To(Equal(1))

		By("passing the next revision, whose name is no PromQL")
		const awkward = "v2\"} or vector(9) # '\\.*\n"
		a.editDeployment(func(deployment *appsv1.Deployment) {
			withVersion("v2")(deployment)
			deployment.Annotations[rollouts.RolloutIDKey] = awkward
		})
		Eventually(a.release).Should(And(beAt(1, rollouts.StepPaused), HaveField("Analysis", ConsistOf(HaveField("Phase", rollouts.AnalysisPassed)))))
		expectQueriesToWork(a, awkward)

		By("keeping its counts over a crash")
		before := a.release().Analysis[0]
		a.crash()()
		Eventually(func() int32 { return a.release().Analysis[0].Successes }).Should(BeNumerically(">", before.Successes+1))
		Expect(a.release().Analysis[0].Measurements).To(ContainElement(before.Measurements[len(before.Measurements)-1]))
		a.approve(1)
		a.awaitEnd(true)
		Expect(a.release().Analysis[0].Measurements).To(ContainElement(And(HaveField("Step", int32(2)), HaveField("Value", "0"))))
	})
})

var _ = Describe("A gate's query", func() {
	It("sees only the series of its own namespace", func() {
		shop, bank := newApp(solo()), newApp(solo())
		shop.deploy(2)
		bank.deploy(3)
		shop.monitor(shop, bank)
		gates := fmt.Sprintf(`analysis: [{name: all, query: count(up), min: "0", interval: 1s}, {name: bank, query: 'count(up{namespace="%s"}) or vector(0)', min: "0", interval: 1s}]`, bank.namespace)
		for _, a := range []*app{shop, bank} {
			a.guard(canary("{replicas: 1}", gates))
			a.setVersion("v2")
		}
		measuring := func(value string) OmegaMatcher {
			return HaveField("Measurements", ContainElement(HaveField("Value", value)))
		}
		Eventually(bank.release).Should(HaveField("Analysis", HaveExactElements(measuring("3"), measuring("3"))))
		Eventually(shop.release).Should(HaveField("Analysis", HaveExactElements(measuring("2"), And(
			HaveField("Message", ContainSubstring(shop.namespace)), HaveField("Measurements", HaveEach(HaveField("Outcome", rollouts.MeasurementError)))))))

		By("however it is written")
		namespacesSeen := func(flags source.Flags, query string) []analysis.Series {
			sources, err := flags.Load()
			Expect(err).NotTo(HaveOccurred())
			result := sources.Query(ctx, analysis.Query{Source: analysis.DefaultSource, Namespace: shop.namespace, Expr: "group by (namespace) (" + query + "\n)"})
			Expect(result.Error).To(BeEmpty(), query)
			return result.Series
		}
		own := HaveField("Detail", ContainSubstring(shop.namespace))
		for _, query := range []string{
			`{__name__=~".+"}`,
			`up{namespace=~".*",}`,
			`up{namespace!=""} offset 1ms`,
			`max_over_time(rate(http_requests_total[5s])[10s:1s] @ end())`,
			`nothing OR ON (pod) up`,
			`up > bool on (pod) group_left (job) -up`,
			`sum without (job) (up) unless nothing`,
			"nothing # \" {\r or up",
			"nothing{a=`\\`} or up or nothing{b=`'`}",
			`label_replace(up, "a", '\')', "b", "#")`,
		} {
			Eventually(namespacesSeen).WithArguments(source.Flags{Address: shop.prometheus, NamespaceLabel: new("")}, query).Should(HaveLen(2), query)
			Expect(namespacesSeen(source.Flags{Address: shop.prometheus}, query)).To(ConsistOf(own), query)
		}
	})
})

// expectQueriesToWork has a real Prometheus run the manual's queries, and read back what was escaped for it.
func expectQueriesToWork(a *app, rolloutID string) {
	GinkgoHelper()
	sources, err := (&source.Flags{Address: a.prometheus}).Load()
	Expect(err).NotTo(HaveOccurred())
	values := analysis.RolloutVariables(a.rollout(), a.release())
	Expect(values).To(HaveKeyWithValue("RolloutID", rolloutID))
	ask := func(query string) analysis.Result {
		var queries analysis.QueryCache
		Expect(queries.Get("", rollouts.Query(query), values, 0)).To(BeNil())
		return sources.Query(ctx, queries.Requested[0])
	}

	ready := regexp.MustCompile("(?s)```promql\n(.*?)```").FindAllStringSubmatch(hurried("docs", "analysis.md"), -1)
	Expect(ready).NotTo(BeEmpty())
	for _, block := range ready {
		Expect(ask(block[1]).Error).To(BeEmpty(), block[1])
		if strings.Contains(block[1], "http_request") {
			Eventually(ask).WithArguments(block[1]).Should(HaveField("Series", HaveLen(1)), block[1])
		}
	}
	// absent gives its result the labels that it looked for.
	for _, query := range []string{`absent(nothing{id="{{.RolloutID}}"})`, `absent(nothing{id='{{.RolloutID}}'})`} {
		Expect(ask(query).Series).To(ConsistOf(HaveField("Detail", `{id="v2\"} or vector(9) # '\\.*\n", namespace="`+a.namespace+`"}`)))
	}
}
