package pods

import (
	"regexp"
	"sync"
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	timedSteps    = "{replicas: 1, pause: {duration: 30}}, {replicas: 100%}"
	approvedSteps = "{replicas: 1, pause: {}}, {replicas: 100%}"
)

// badRelease is a release that must fail at its first step, with default settings.
type badRelease struct {
	steps string
	// The FleetRollout releases image, or else a tool applies podSpec.
	image, podSpec string
	// alone is for a plain Rollout, which stops where a FleetRollout rolls back.
	alone bool
	// servesFirst is for a version that takes requests before it crashes, and so may lose some.
	servesFirst bool
	reason      string
	// facts are what the failure's message must tell.
	facts []string
}

var badReleases = map[string]badRelease{
	"crash-at-start": {
		steps: timedSteps, image: "shop/app:crash",
		reason: rollouts.ReasonPodCrashing, facts: []string{"43", "DATABASE_URL is not set"},
	},
	"crash-in-pause": {
		steps: timedSteps, image: "shop/app:late-crash", servesFirst: true,
		reason: rollouts.ReasonPodCrashing, facts: []string{"47", "the cache is corrupt"},
	},
	"crash-at-approval": {
		steps: approvedSteps, image: "shop/app:late-crash", servesFirst: true,
		reason: rollouts.ReasonPodCrashing, facts: []string{"47", "the cache is corrupt"},
	},
	"wrong-command": {
		steps: timedSteps, podSpec: `{containers: [{name: app, image: "shop/app:v2", command: [/absent]}]}`,
		reason: rollouts.ReasonPodCrashing, facts: []string{"128", "StartError"},
	},
	"memory-kill": {
		steps: timedSteps, image: "shop/app:leak",
		reason: rollouts.ReasonPodCrashing, facts: []string{"137", "OOMKilled"},
	},
	"missing-image": {
		steps: timedSteps, image: "shop/app:absent",
		reason: rollouts.ReasonPodCannotStart, facts: []string{"shop/app:absent"},
	},
	"invalid-image": {
		steps: timedSteps, image: "shop/App:v2",
		reason: rollouts.ReasonPodCannotStart, facts: []string{"shop/App:v2"},
	},
	"missing-configmap": {
		steps: timedSteps, podSpec: mounting("configMap: {name: absent-settings}"),
		reason: rollouts.ReasonPodCannotStart, facts: []string{"the-volume", "absent-settings"},
	},
	"missing-secret-alone": {
		steps: timedSteps, podSpec: mounting("secret: {secretName: absent-password}"), alone: true,
		reason: rollouts.ReasonPodCannotStart, facts: []string{"the-volume", "absent-password"},
	},
	"crash-alone": {
		steps: timedSteps, podSpec: imageOf("late-crash"), alone: true, servesFirst: true,
		reason: rollouts.ReasonPodCrashing, facts: []string{"47", "the cache is corrupt"},
	},
}

func imageOf(version string) string {
	return `{containers: [{name: app, image: "shop/app:` + version + `"}]}`
}

func mounting(source string) string {
	return `{containers: [{name: app, image: "shop/app:v2", volumeMounts: [{name: the-volume, mountPath: /data}]}], volumes: [{name: the-volume, ` + source + `}]}`
}

// releases mostly wait, so all run at once, whatever -parallel says.
func (w *world) releases(t *testing.T) {
	var all sync.WaitGroup
	start := func(name string, play func(*shop)) {
		all.Go(func() {
			t.Run(name, func(t *testing.T) {
				s := w.newShop(t, name)
				play(s)
				s.remove()
			})
		})
	}
	start("good", playGoodRelease)
	start("outage", playOutage)
	for name, release := range badReleases {
		start(name, release.play)
	}
	all.Wait()
}

func playGoodRelease(s *shop) {
	s.deploy(4)
	s.adopt("{replicas: 1, pause: {duration: 10}}, {replicas: 50%, pause: {}}, {replicas: 100%}")
	requests := s.visit()
	s.release("shop/app:v2")
	s.awaitApproval(2)
	s.Expect(s.pods()).To(Equal(census{"v1": 2, "v2": 2}))
	s.approve()
	s.awaitCompletion(4)
	s.Expect(requests()).To(beOnly("v1", "v2"))
}

// playOutage has old and new pods crash alike, which is no fault of the release.
func playOutage(s *shop) {
	s.deploy(2)
	s.adopt(approvedSteps)
	s.release("shop/app:v2")
	s.awaitApproval(1)
	pods := func() ([]corev1.Pod, error) { return s.livePods(s.t.Context(), client.InNamespace(s.namespace)) }
	for restarts := range int32(rollouts.DefaultMaxRestarts) {
		running, err := pods()
		s.Expect(running, err).To(HaveLen(2))
		for _, pod := range running {
			s.Expect(s.fetch(s.t.Context(), "http://"+pod.Status.PodIP+":8080/lose-database")).To(BeEmpty())
		}
		s.Eventually(pods).Should(HaveEach(HaveField("Status.ContainerStatuses", ConsistOf(And(HaveField("RestartCount", restarts+1), HaveField("Ready", true))))))
	}
	s.awaitApproval(1)
	s.approve()
	s.awaitCompletion(2)
}

// awaitCompletion also waits for the old pods' end, which is when they could lose a request.
func (s *shop) awaitCompletion(replicas int) {
	s.t.Helper()
	s.Eventually(s.fleetStatus).Should(And(HaveField("Phase", fleet.PhaseHealthy), HaveField("Release", "next")))
	s.Expect(s.pods()).To(Equal(census{"v2": replicas}))
	s.Eventually(func() ([]corev1.Pod, error) {
		pods := &corev1.PodList{}
		err := s.client.List(s.t.Context(), pods, client.InNamespace(s.namespace))
		return pods.Items, err
	}).Should(HaveLen(replicas))
}

func (r badRelease) play(s *shop) {
	const replicas = 2
	s.deploy(replicas)
	if r.alone {
		s.adoptAlone(r.steps)
	} else {
		s.adopt(r.steps)
	}
	requests, pods, states := s.visit(), record[*corev1.Pod](s, &corev1.PodList{}), record[*rollouts.Rollout](s, &rollouts.RolloutList{})
	if r.image != "" {
		s.release(r.image)
	} else {
		s.change(r.podSpec)
	}

	if r.alone {
		beStopped := WithTransform(stalled, And(HaveField("Status", corev1.ConditionTrue), HaveField("Reason", r.reason)))
		s.Eventually(s.status).Should(beStopped)
		if r.servesFirst {
			s.Eventually(s.pods).Should(HaveKey("late-crash"), "its pod is ready between two crashes")
			s.Eventually(s.pods).ShouldNot(HaveKey("late-crash"))
			s.Expect(s.status()).To(beStopped)
		}
		s.Expect(s.pods()).To(HaveKeyWithValue("v1", BeNumerically(">=", replicas-1)))
	} else {
		s.Eventually(s.fleetStatus).Should(HaveField("Phase", fleet.PhaseRolledBack))
		s.Expect(s.fleetStatus()).To(And(HaveField("Reason", fleet.ReasonClusterFailed), HaveField("Message", r.tellFacts())))
		s.Expect(s.pods()).To(Equal(census{"v1": replicas}))
	}

	// The watch may be behind the status that was read.
	s.Eventually(func() (failures []rollouts.Failure) {
		for _, rollout := range states() {
			if failure := rollout.Status.Release().Failure; failure != nil {
				failures = append(failures, *failure)
			}
		}
		return failures
	}).Should(ContainElement(And(HaveField("Reason", r.reason), HaveField("Message", r.tellFacts()))))

	made := sets.New[string]()
	for _, pod := range pods() {
		if pod.Spec.Containers[0].Image != "shop/app:v1" {
			made.Insert(pod.Name)
		}
	}
	s.Expect(made).To(HaveLen(1), "step 1 has one new pod")
	if outcomes := requests(); r.servesFirst {
		s.Expect(outcomes).To(And(HaveKey("v1"), HaveKey("late-crash")))
	} else {
		s.Expect(outcomes).To(beOnly("v1"))
	}
}

// tellFacts takes a fact only as a whole word, so that no exit code is found in a pod's name.
func (r badRelease) tellFacts() OmegaMatcher {
	var matchers []OmegaMatcher
	for _, fact := range r.facts {
		matchers = append(matchers, MatchRegexp(`\b%s\b`, regexp.QuoteMeta(fact)))
	}
	return And(matchers...)
}

func stalled(status *rollouts.RolloutStatus) rollouts.Condition {
	return status.Condition(rollouts.ConditionStalled)
}
