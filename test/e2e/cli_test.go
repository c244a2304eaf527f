package e2e

import (
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// typed runs a command of the plugin on the spec's FleetRollout or Rollout.
func (a *app) typed(command string, args ...string) (string, error) {
	return a.plugin(append([]string{command, appName, "-n", a.namespace}, args...)...)
}

var _ = Describe("The kubectl plugin", func() {
	It("steers a FleetRollout, and says what the hub made of each command", onFleet, func() {
		s := newService()
		hub := s.hub
		s.deploy(2)
		s.adopt(canary("{replicas: 1}, {replicas: 2, pause: {duration: 3600}}"), twoWaves)
		Expect(hub.typed("abort")).Error().To(exitWith(1, appName))
		Expect(hub.typed("release", "app")).Error().To(exitWith(1, `"app"`))
		Expect(hub.typed("release", "app="+image("v2"))).To(mention("v2", appName))
		Expect(hub.typed("release", "app="+image("v2"))).Error().To(exitWith(1, appName))
		s.awaitApproval("canary", 1)
		first := s.status().Attempt
		Expect(hub.typed("status")).To(mention("--attempt " + first + " --wave canary --step 1 --kubeconfig " + hub.Kubeconfig + "\n"))

		By("pausing and aborting")
		Expect(hub.typed("resume")).Error().To(exitWith(1, "v2"))
		s.order("pause", "--reason", "lunch")
		Eventually(s.status).Should(And(beIn(fleet.PhasePaused, fleet.ReasonPausedByDecision), mention(s.lastDecision().By, "lunch")))
		s.order("resume")
		Expect(hub.typed("undo")).Error().To(exitWith(1, "abort"))
		s.order("abort", "--attempt", first)
		s.awaitEnd("v2", fleet.PhaseRolledBack)

		By("tying a command to what was seen")
		s.order("retry")
		s.awaitApproval("canary", 1)
		Expect(hub.typed("abort", "--attempt", first)).Error().To(exitWith(1, first))
		Expect(hub.typed("abort", "--attempt", "")).Error().To(exitWith(1, "--attempt"))
		Expect(hub.typed("approve", "--step", "2")).Error().To(exitWith(1, appName))
		s.approve("canary", 1)

		By("ending timed pauses, and leaving a cluster out")
		Eventually(s.status).Should(HaveField("Reason", fleet.ReasonSoaking))
		Expect(hub.typed("approve")).Error().To(exitWith(1, "--early"))
		Expect(hub.typed("skip", "-l", "region=mars")).Error().To(exitWith(1))
		Eventually(s.lastDecision).Should(And(HaveField("Action", fleet.ActionSkip), HaveField("Refusal", Not(BeEmpty()))))
		s.order("skip", "-l", "region,region!=eu")
		s.order("approve", "--early")
		Eventually(s.lastDecision).Should(And(HaveField("Wave", "canary"), HaveField("Step", int32(2))))
		Expect(hub.typed("expedite")).Error().To(exitWith(1, "--reason"))
		s.order("expedite", "--reason", "outage")
		s.approve("regions", 1)
		s.awaitEnd("v2", fleet.PhaseHealthy)
		Expect(s.pods()).To(Equal([]census{{"v2": 2}, {"v2": 2}, {"v1": 2}}))

		By("undoing it while the hub is down")
		undone, restart := s.status().Attempt, hub.crash()
		Expect(hub.typed("undo", "--timeout", "200ms")).Error().To(exitWith(8, "200ms"))
		restart()
		s.awaitEnd("v2", fleet.PhaseRolledBack)
		Expect(s.pods()).To(Equal(everywhere(census{"v1": 2})))
		Expect(hub.typed("history")).To(And(MatchRegexp(first+` +v2 +RolledBack`), MatchRegexp(undone+` +v2 .*`+s.status().Attempt), MatchRegexp(`Expedite .* outage`)))
		Expect(hub.typed("history", "-o", "jsonpath={.items[*].kind}")).To(MatchRegexp(`^(Plan ?){3}$`))

		By("suspending a cluster")
		DeferCleanup(func() {
			Expect(hub.plugin("clusters", "resume", "-l", "region=eu")).To(mention("eu-1"))
		})
		Expect(hub.plugin("clusters", "suspend", "us-1", "nobody")).Error().To(exitWith(1, "nobody"))
		Expect(hub.plugin("clusters", "suspend", "eu-1")).To(mention("eu-1"))
		Expect(hub.plugin("clusters", "-l", "env=prod")).To(MatchRegexp(`eu-1 +Ready,Suspended .*\nus-1 +Ready `))
		Expect(hub.plugin("__complete", "abort", "-n", hub.namespace, "w")).To(HavePrefix("web\n"))
	})

	It("steers a plain Rollout", func() {
		a := newApp(solo())
		a.deploy(2)
		a.guard(canary("{replicas: 1}, {replicas: 100%}"))
		Expect(a.typed("abort")).Error().To(exitWith(1, appName))
		Expect(a.typed("release", "ap="+image("v2"))).Error().To(exitWith(1, "ap"))
		Expect(a.typed("release", "app="+image("v2"))).To(mention(appName))
		a.awaitPause(1)

		Expect(a.typed("retry")).Error().To(exitWith(1, appName))
		Expect(a.typed("abort", "--attempt", "older")).Error().To(exitWith(1, "older"))
		Expect(a.typed("abort", "--attempt", a.release().Revision, "--reason", "errors")).NotTo(BeEmpty())
		Eventually(a.release).Should(beAt(1, rollouts.StepAborted))
		Expect(a.pods()).To(Equal(census{"v1": 2}))
		Expect(a.typed("status", "--wait", "--timeout", "1m")).Error().To(exitWith(4))
		Expect(a.rollout().Annotations).To(HaveKeyWithValue("fleetroll.io/reason", "Abort: errors"))

		Expect(a.typed("retry")).NotTo(BeEmpty())
		a.awaitPause(1)
		Expect(a.typed("pause")).NotTo(BeEmpty())
		Expect(a.typed("approve", "--reason", "fine")).NotTo(BeEmpty())
		a.sync()
		Expect(a.status()).To(And(bePausedBySpec(), HaveField("CurrentStepIndex", int32(1))))
		Consistently(a.pods).Should(Equal(census{"v1": 1, "v2": 1}))
		Expect(a.typed("resume")).NotTo(BeEmpty())
		Expect(a.typed("status", "--wait", "--timeout", "1m")).To(mention(string(rollouts.PhaseHealthy)))
		Expect(a.pods()).To(Equal(census{"v2": 2}))
		Expect(a.typed("undo")).Error().To(exitWith(1, "kubectl rollout undo"))
	})
})
