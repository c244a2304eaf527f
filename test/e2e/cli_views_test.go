package e2e

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/gbytes"
	"github.com/onsi/gomega/gexec"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/board/boardtest"
	"github.com/fleetroll/fleetroll/test/checkout"
)

// started runs the plugin in the background, until the spec ends.
func (a *app) started(args ...string) *gexec.Session {
	GinkgoHelper()
	command, err := fleetroll.CLICommand(ctx, a.Kubeconfig, append(args, "-n", a.namespace)...)
	Expect(err).NotTo(HaveOccurred())
	session, err := gexec.Start(command, nil, GinkgoWriter)
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() { session.Kill().Wait() })
	return session
}

func scratchFile(content []byte) string {
	GinkgoHelper()
	path := filepath.Join(GinkgoT().TempDir(), "file")
	Expect(os.WriteFile(path, content, 0o600)).To(Succeed())
	return path
}

var _ = Describe("The kubectl plugin", onFleet, func() {
	It("plans a release, and shows it to a pipeline and in a browser", func() {
		s := newService()
		hub := s.hub
		s.deploy(2)
		steps := canary("{replicas: 1}, {replicas: 100%}")

		By("planning")
		plan := func(lines ...string) (string, error) {
			return hub.plugin("plan", "-f", scratchFile([]byte(toYAML(s.manifest(steps, lines...)))))
		}
		Expect(plan(twoWaves)).To(And(MatchRegexp(`Approvals: +2 `), MatchRegexp(`canary +1 +canary-1\nregions +1 +eu-1 us-1\n`)))
		Expect(plan(`analysis: [{name: a, max: "1", query: "{{.Hash}}"}]`)).Error().To(exitWith(1, "spec.analysis[0].query"))
		Expect(plan("waves: [{name: all, maxConcurrent: half}]")).Error().To(exitWith(1, "spec.waves[0].maxConcurrent"))
		twice := scratchFile([]byte(toYAML(s.manifest(steps)) + "\n---\n" + toYAML(s.manifest(steps, twoWaves))))
		Expect(hub.plugin("plan", "-f", twice, "-o", "yaml")).To(MatchRegexp(`(?s)name: all\n---\n.*name: regions\n$`))
		Expect(hub.typed("status")).Error().To(exitWith(1, appName), "a plan stores nothing")

		By("waiting for a release that has yet to begin")
		s.adopt(steps, twoWaves)
		Expect(hub.typed("status", "--wait")).Error().To(exitWith(1, appName))
		pipeline := hub.started("status", appName, "--wait", "--release", "v2")
		Eventually(pipeline).Should(gbytes.Say("Healthy"))
		s.release("v2")
		Eventually(pipeline).Should(gbytes.Say(`canary-1 +canary +●○ +Ready +1/2`))
		s.awaitApproval("canary", 1)
		Eventually(hub.started("status", appName, "--wait", "--timeout", "1s")).Should(gexec.Exit(7))
		s.order("abort")
		Eventually(pipeline).Should(gexec.Exit(4))
		Expect(string(pipeline.Out.Contents())).NotTo(ContainSubstring("\x1b"))
		s.order("retry")

		By("approving, aborting and retrying in Chromium")
		tour(hub)
		Expect(hub.kubectl("", "get", "decisions", "-n", hub.namespace, "-o", "jsonpath={..action}")).To(MatchRegexp(`^(Abort ){2}Approve( Retry){2}$`))

		By("waiting with no right but get")
		Expect(hub.kubectl("", "create", "role", appName, "-n", hub.namespace, "--verb", "get", "--resource", "fleetrollouts")).NotTo(BeEmpty())
		Expect(hub.kubectl("", "create", "rolebinding", appName, "-n", hub.namespace, "--role", appName, "--user", "pipeline")).NotTo(BeEmpty())
		Eventually(func() (string, error) { return hub.typed("status", "--as", "pipeline") }).Should(mention("Plans", "Gates", "Assignments", "FleetClusters"))
		pipeline = hub.started("status", appName, "--wait", "--as", "pipeline", "-o", "jsonpath={.status.phase}")
		s.approve("canary", 1)
		s.approve("regions", 1)
		Eventually(pipeline).Should(gexec.Exit(0))
		Expect(pipeline.Out.Contents()).To(BeEquivalentTo(fleet.PhaseHealthy))
		Expect(hub.typed("status", "--wait", "--as", "pipeline")).Error().To(exitWith(1, "patch"), "it cannot ask whether that end is still the latest")
		Expect(hub.typed("status", "--wait", "--release", s.status().Release, "--as", "pipeline")).Error().NotTo(HaveOccurred())
	})
})

// tour runs internal/cli/dashboard/browser/tour.js. It leaves screenshots in the folder FLEETROLL_SCREENSHOTS, if that is set.
func tour(hub *app) {
	GinkgoHelper()
	dashboard := hub.started("dashboard", "--listen", "127.0.0.1:0")
	Eventually(dashboard).Should(gbytes.Say("/\n"))
	browser, browserErr := exec.LookPath("chromium")
	node, nodeErr := checkout.Program("conda/bin/node", "tools")
	root, rootErr := checkout.Root()
	large, err := json.Marshal(board.Build(boardtest.Troubled()))
	Expect(errors.Join(browserErr, nodeErr, rootErr, err)).To(Succeed())

	output, err := exec.CommandContext(ctx, node, filepath.Join(root, "internal", "cli", "dashboard", "browser", "tour.js"),
		"--browser", browser, "--url", string(regexp.MustCompile(`http://\S+`).Find(dashboard.Out.Contents())), "--release", hub.namespace+"/"+appName,
		"--large", scratchFile(large), "--screenshots", os.Getenv("FLEETROLL_SCREENSHOTS"),
	).CombinedOutput()
	Expect(err).NotTo(HaveOccurred(), "%s", output)
	Eventually(dashboard.Interrupt()).Should(gexec.Exit(0))
}
