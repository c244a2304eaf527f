package planner

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/labels"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/placement"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/test/fuzzing"
)

const (
	specLimit = 96 << 10
	planLimit = 1 << 20
	// etcdLimit is the default of its --max-request-bytes.
	etcdLimit = 1536 << 10
)

// fleetOf has clusters with the longest names, each with a site of its own, and a release that has yet to start.
func fleetOf(clusters int) *fixture {
	f := newFleet().release("v2").edit(func(s *fleet.FleetRolloutSpec) { s.Waves = nil })
	clear(f.Clusters)
	for i := range clusters {
		f.Clusters[fmt.Sprintf("%045d", i)] = snapshot.Cluster{Labels: labels.Set{"env": "prod", "site": fmt.Sprint(i)}, Live: true}
	}
	return f
}

// stepsOf returns a step that is so many bytes larger than the smallest of its form.
func stepsOf(padding int) []rollouts.Step {
	return []rollouts.Step{{Traffic: new("5%"), RequestHeaderModifier: &rollouts.HeaderModifier{Remove: []string{strings.Repeat("x", padding)}}}}
}

func sizeOf[T any](t *testing.T, values ...T) (size int) {
	t.Helper()
	for _, value := range values {
		size += len(fuzzing.Encode(t, value))
	}
	return size
}

func TestLimitsOfARelease(t *testing.T) {
	fillSpec := func(s *fleet.FleetRolloutSpec, past int) []rollouts.Step {
		return stepsOf(specLimit + past - sizeOf(t, fleet.WithSteps(s.Rollout, stepsOf(0))))
	}
	for want, build := range map[string]func(past int) *fixture{
		"spec.clusterSelector: it selects 5001 clusters, and may select 5000": func(past int) *fixture { return fleetOf(5000 + past) },
		"spec.rollout: Too long: the Rollout's spec has 98305 bytes as JSON, and may have 96 KiB": func(past int) *fixture {
			return fleetOf(1).edit(func(s *fleet.FleetRolloutSpec) { s.Rollout.Strategy.Canary.Steps = fillSpec(s, past) })
		},
		"spec.waves[0].steps: Too long": func(past int) *fixture {
			return fleetOf(1).edit(func(s *fleet.FleetRolloutSpec) { s.Waves = []fleet.Wave{{Name: "a", Steps: fillSpec(s, past)}} })
		},
		"spec.overrides[0]: Too long": func(past int) *fixture {
			return fleetOf(1).edit(func(s *fleet.FleetRolloutSpec) {
				s.Rollout.Strategy.Canary.Steps = fillSpec(s, 0)
				s.Overrides = make([]fleet.Override, 1)
				s.Overrides[0].WorkloadRef = &rollouts.ObjectRef{APIVersion: "apps/v1", Kind: "Deployment", Name: strings.Repeat("w", len("web")+past)}
			})
		},
		"spec.overrides[1].imageRewrites: with them " + strings.Repeat("0", 45) + " has 1001, and may have 1000": func(past int) *fixture {
			return fleetOf(1).edit(func(s *fleet.FleetRolloutSpec) {
				s.Overrides = make([]fleet.Override, 2)
				s.Overrides[0].ImageRewrites = slices.Repeat([]fleet.ImageRewrite{{From: "a"}}, 500)
				s.Overrides[1].ImageRewrites = slices.Repeat([]fleet.ImageRewrite{{From: "b"}}, 500+past)
			})
		},
		"spec.waves[1]: the Plan's waves and overrides would take more than 1 MiB": func(past int) *fixture { return withLargestPlan(t, past) },
	} {
		t.Run(want, func(t *testing.T) {
			g := NewWithT(t)
			g.Expect(Decide(build(0).Input).NewPlan).NotTo(BeNil())
			refused := Decide(build(1).Input)
			g.Expect(refused.NewPlan).To(BeNil())
			g.Expect(refused.Status).To(And(HaveField("Reason", fleet.ReasonInvalidSpec), HaveField("Message", HavePrefix(want))))
		})
	}
}

// withLargestPlan has a thousand clusters, each in a wave of its own.
func withLargestPlan(t *testing.T, past int) *fixture {
	t.Helper()
	f := fleetOf(999).join("last", "")
	spec := &f.FleetRollout.Spec
	spec.Waves = []fleet.Wave{
		{Name: "a", ClusterSelector: &fleet.ClusterSelector{MatchExpressions: []fleet.LabelRequirement{{Key: "site", Operator: "Exists"}}}, SplitBy: "site", Steps: stepsOf(850)},
		{Name: "b", Steps: stepsOf(0)},
	}
	inventory := map[string]labels.Set{}
	for name, cluster := range f.Clusters {
		inventory[name] = cluster.Labels
	}
	placed, err := placement.Place(spec, inventory)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	spec.Waves[1].Steps = stepsOf(planLimit + past - sizeOf(t, placed.Waves...))
	return f
}

func TestTheLargestPlanFitsInEtcd(t *testing.T) {
	hub := withLargestPlan(t, 0).edit(func(s *fleet.FleetRolloutSpec) {
		s.Rollout.Strategy.Canary.Steps = stepsOf(specLimit - sizeOf(t, fleet.WithSteps(s.Rollout, stepsOf(0))))
		query := rollouts.Query(strings.Repeat("q", 4096))
		s.Analysis = slices.Repeat([]fleet.Analysis{{MetricGate: errorGate, Ratio: &fleet.PooledRatio{Bad: query, Total: query}}}, 5)
		for i := range 63 {
			s.Release.Images[fmt.Sprintf("%063d", i)] = fleet.Image(strings.Repeat("i", 512))
		}
	})
	clusters := slices.Collect(maps.Keys(hub.Clusters))
	for _, cluster := range clusters {
		hub.Assignments[cluster] = &fleet.Assignment{Status: fleet.AssignmentStatus{HeldRevision: strings.Repeat("r", 63)}}
	}
	plan := fleet.Plan{Spec: *Decide(hub.Input).NewPlan, Status: fleet.PlanStatus{Skipped: clusters, Failed: clusters}}
	for wave := range 1000 {
		plan.Status = history.WithEntry(plan.Status, fleet.Entry{
			Type: fleet.EntryBlocked, Wave: fmt.Sprintf("%0127d", wave), Step: 51, Reason: fleet.ReasonClusterBlocked,
			Cause: &fleet.Blocker{Cluster: clusters[0], Message: strings.Repeat("m", fleet.MaxReportLength)},
		}, start)
	}
	NewWithT(t).Expect(sizeOf(t, plan)).To(And(BeNumerically(">", planLimit+specLimit), BeNumerically("<", etcdLimit-64<<10)))
}

func TestOverridesThatMultiplyAreRefused(t *testing.T) {
	hub := fleetOf(1000).edit(func(s *fleet.FleetRolloutSpec) {
		for bit := range 10 {
			var override fleet.Override
			override.ImageRewrites = slices.Repeat([]fleet.ImageRewrite{{From: fleet.Image(fmt.Sprint(bit))}}, 100)
			override.ClusterSelector.MatchExpressions = []fleet.LabelRequirement{{Key: "site", Operator: "In"}}
			for site := range 1000 {
				if values := &override.ClusterSelector.MatchExpressions[0].Values; site>>bit&1 == 1 {
					*values = append(*values, fleet.LabelValue(fmt.Sprint(site)))
				}
			}
			s.Overrides = append(s.Overrides, override)
		}
	})
	NewWithT(t).Expect(Decide(hub.Input).Status.Message).To(HavePrefix("spec.overrides: the Plan's waves and overrides would take more than 1 MiB"))
}

func TestLateJoinersPastTheLimitWait(t *testing.T) {
	hub := releasing(0, timedStep)
	for i := range maxLateJoiners + 1 {
		hub.join(fmt.Sprint("late-", i), "rest")
	}
	NewWithT(t).Expect(Decide(hub.Input).PlanStatuses[1].Latecomers).To(HaveLen(2000))
}

func TestAReleaseThatIsOlderThanALimitEnds(t *testing.T) {
	hub := releasing(0, promotion)
	for _, spec := range []*rollouts.RolloutSpec{&hub.FleetRollout.Spec.Rollout, &hub.Plans[0].Spec.Rollout} {
		spec.Strategy.Canary.Steps[0] = stepsOf(specLimit)[0]
	}
	for range 3 {
		hub.apply().report(done(), "a", "b", "c")
	}
	NewWithT(t).Expect(hub.apply().Plans).To(ConsistOf(HaveField("Status.Outcome", fleet.OutcomeCompleted)))
}

func TestARefusalGivesItsFirstCauses(t *testing.T) {
	spec := &newFleet().FleetRollout.Spec
	spec.Waves[0].Steps = make([]rollouts.Step, maxCauses+1)
	NewWithT(t).Expect(strings.Count(snapshot.Validate(spec).Error(), "Required value")).To(Equal(maxCauses))
}
