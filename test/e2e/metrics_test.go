package e2e

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

var _ = Describe("Metrics", onFleet, func() {
	It("follow a release through an approval and a rollback, and end with it", func() {
		g, s := newGuest(), newService()
		show := func(metric, labels, value string) types.GomegaMatcher {
			return MatchRegexp(`(?m)^fleetroll_%s\{.*namespace="%s"%s\} %s$`, metric, s.hub.namespace, labels, value)
		}
		s.deploy(2)
		s.adopt(canary(twoSteps))
		s.release("v2")
		Eventually(s.hub.scrape).Should(And(
			show("release_status", `,phase="Paused",reason="AwaitingApproval",step="1",wave="all"`, "1"),
			show("release_clusters", `,state="total"`, "3"),
			show("release_stalled", "", "0"),
			show("release_rollbacks_total", "", "0"),
			ContainSubstring(`fleetroll_member_unreachable{member="eu-1"} 0`),
			ContainSubstring(`fleetroll_member_unreachable{member=%q} 1`, g.name),
		))
		Eventually(s.eu.scrape).Should(And(
			show("release_status", `,phase="Progressing",reason="AwaitingGrant",step="1",wave=""`, "1"),
			ContainSubstring("fleetroll_hub_connected 1"),
		))

		s.eu.setVersion("v1")
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		for _, server := range []*app{s.hub, s.us} {
			Eventually(server.scrape).Should(And(show("release_rollbacks_total", "", "1"), show("release_step_duration_seconds_count", "", "1")))
		}
		Eventually(s.hub.scrape).Should(And(show("release_stalled", "", "1"), show("release_clusters", `,state="failed"`, "1")))

		By("serving every metric that the alerts and the manual name")
		served := s.hub.scrape() + s.eu.scrape()
		for _, file := range []string{"config/prometheus/alerts.yaml", "docs/monitoring.md"} {
			content, err := os.ReadFile("../../" + file)
			Expect(err).NotTo(HaveOccurred())
			Expect(regexp.MustCompile(`fleetroll_\w+`).FindAllString(string(content), -1)).To(HaveEach(
				Satisfy(func(metric string) bool { return strings.Contains(served, "# TYPE "+metric+" ") })))
		}

		Expect(s.hub.Delete(ctx, s.fleetRollout())).To(Succeed())
		Expect(g.hub.plugin("leave", g.name)).To(mention(g.name))
		Eventually(func() string { return s.hub.scrape() + s.eu.scrape() }).ShouldNot(Or(ContainSubstring(s.hub.namespace), ContainSubstring(g.name)))
	})
})

// scrape returns the lines of the server's own metrics.
func (s *site) scrape() string {
	GinkgoHelper()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.server.MetricsURL(), nil)
	Expect(err).NotTo(HaveOccurred())
	response, err := http.DefaultClient.Do(request)
	Expect(err).NotTo(HaveOccurred())
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	Expect(err).NotTo(HaveOccurred())
	return strings.Join(regexp.MustCompile(`(?m)^(# TYPE )?fleetroll_.*\n`).FindAllString(string(body), -1), "")
}
