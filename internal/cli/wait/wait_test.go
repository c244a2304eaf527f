package wait

import (
	"slices"
	"strings"
	"testing"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const waiting = "waiting"

func describe(end *Result, err error) string {
	switch {
	case err != nil:
		return err.Error()
	case end == nil:
		return waiting
	default:
		return end.String()
	}
}

// look reads "RELEASE[>EXPECTED] PHASE REASON[/RUNNING] RELEASE=OUTCOME...". The reason Stale is a status on an older spec.
// A release whose id starts with git or config is another tool's, and so is the lack of one.
func look(line string) (*fleet.FleetRollout, func() ([]fleet.Plan, error)) {
	words := strings.Split(line, " ")
	rollout := &fleet.FleetRollout{Status: fleet.FleetRolloutStatus{Phase: fleet.Phase(words[1]), Reason: words[2]}}
	if strings.HasPrefix(words[2], "Stale") {
		rollout.Generation = 1
	}
	rollout.Status.Release, rollout.Spec.ExpectedRelease, _ = strings.Cut(words[0], ">")
	if reason, running, found := strings.Cut(words[2], "/"); found {
		rollout.Status.Reason, rollout.Status.Running = reason, []string{running}
	}
	var change *fleet.Change
	if id := rollout.Status.Release; id == "" || strings.HasPrefix(id, "git") || strings.HasPrefix(id, "config") {
		change = &fleet.Change{Unnamed: strings.HasPrefix(id, "config")}
	} else {
		rollout.Spec.Release = &fleet.Release{}
	}
	return rollout, func() (plans []fleet.Plan, _ error) {
		for _, word := range words[3:] {
			id, outcome, readable := strings.Cut(word, "=")
			if !readable {
				return nil, &apierrors.StatusError{ErrStatus: metav1.Status{Reason: metav1.StatusReason(word), Message: word}}
			}
			plans = append(plans, fleet.Plan{Spec: fleet.PlanSpec{Release: fleet.Release{ID: id}, Change: change}, Status: fleet.PlanStatus{Outcome: fleet.Outcome(outcome)}})
		}
		return plans, nil
	}
}

func TestFleet(t *testing.T) {
	const flying = "v2 Progressing Soaking"
	const unnamed = "FleetRollout  has no spec.release, so its latest release may not be yours: name one with --release"
	for name, test := range map[string]struct {
		release string
		looks   []string
		want    string
	}{
		"done":                                        {"", []string{flying, "v2 Healthy Completed"}, "release v2 is done"},
		"done in part":                                {"v2", []string{"v2 Healthy Partial"}, "release v2 is done, but not in every cluster"},
		"done, and a cluster has lost it since":       {"v2", []string{"v2 Healthy Diverged"}, "release v2 is done, but not in every cluster"},
		"done, and a cluster cannot catch up":         {"v2", []string{"v2 Paused AnalysisInconclusive"}, "release v2 is done, but not in every cluster"},
		"failed":                                      {"v2", []string{"v2 RollingBack Aborted", "v2 Failed RollbackStuck"}, "release v2 failed, and its rollback could not finish"},
		"a person is needed":                          {"v2", []string{"v2 Paused ClusterFailed"}, waiting},
		"the success before, on an older spec":        {"", []string{"v1 Healthy Stale"}, waiting},
		"the success before, by name":                 {"v2", []string{"v1 Healthy Completed v1=Completed"}, waiting},
		"the success before a change arrives":         {"", []string{"v1 Pending AwaitingChange v1=Completed", flying, "v2 RolledBack Aborted"}, "release v2 was rolled back"},
		"the success before an invalid spec":          {"v1", []string{"v1 Pending InvalidSpec v1=Completed"}, waiting},
		"an earlier release on its way again":         {"v1", []string{"v2 Pending AwaitingChange v1=Completed v2=Completed"}, waiting},
		"done just before a change arrives":           {"v2", []string{flying, "v2 Pending AwaitingChange v2=Completed"}, "release v2 is done"},
		"done just before the next began":             {"", []string{flying, "v3 Progressing Soaking v2=Completed v3="}, "release v2 is done"},
		"superseded by one that succeeds":             {"", []string{flying, "v3 Healthy Completed v2=Superseded v3=Completed"}, "release v2 was superseded"},
		"replaced before the wait began":              {"v1", []string{"v2 Healthy Completed v1=Completed v2=Completed"}, "release v1 was superseded"},
		"still running after another was rolled back": {"v1", []string{"v2 RolledBack Aborted v1=Completed v2=RolledBack"}, "release v1 is done"},
		"undone":                                       {"v2", []string{"v2 RollingBack Undone", "v2 RolledBack Undone"}, "release v2 was rolled back"},
		"rolled back, and then reverted in Git":        {"v3", []string{"v3>v2 Healthy Armed"}, "release v3 was rolled back"},
		"that revert":                                  {"", []string{"v3>v2 RollingBack Aborted v2=Completed v3=", "v3>v2 Pending AwaitingChange", "v3>v2 Healthy Armed"}, "release v2 is done"},
		"expected, while another runs":                 {"", []string{"v2>v1 Progressing Soaking v1=Completed v2="}, waiting},
		"expected, by one of its images":               {"", []string{"app:v2+db:v7>app:v2 RolledBack Aborted"}, "release app:v2 was rolled back"},
		"expected, and changes no pod":                 {"c2", []string{"c1>c2 Healthy Completed"}, "release c2 is done"},
		"expected, and superseded":                     {"", []string{"v2>v2 Progressing Soaking", "v3>v2 Progressing Soaking v2=Superseded v3="}, "release v2 was superseded"},
		"no release":                                   {"", []string{" Healthy Armed"}, unnamed},
		"the success before a commit that has no name": {"", []string{"git1 Healthy Completed/git1"}, unnamed},
		"a commit that changes no pod, on its way":     {"git2", []string{"git1 Healthy Completed/git1 git1=Completed"}, waiting},
		"and once it has arrived":                      {"git2", []string{"git1 Healthy Completed/git2 Forbidden"}, "release git2 is done"},
		"and before any release":                       {"git2", []string{" Healthy Armed/git2"}, "release git2 is done"},
		"and on an older spec":                         {"git2", []string{"git1 Healthy Stale/git2"}, waiting},
		"a revert of a rolled back commit":             {"git1", []string{"git2 RolledBack Aborted/git1 git2=RolledBack"}, "release git1 is done"},
		"a revert of a completed one": {
			"git1", []string{"git2 Healthy Completed/git2 git1=Completed git2=Completed", "git1 Progressing Soaking", "git1 RolledBack Aborted"}, "release git1 was rolled back",
		},
		"a second commit under one name, rolled back": {
			"git1", []string{"config-1 RolledBack Aborted git1=Completed config-1=RolledBack"}, "release git1 was rolled back",
		},
		"a third, in flight":          {"git1", []string{"config-2 Progressing Soaking git1=Completed config-1=Completed config-2="}, waiting},
		"settings under another name": {"git2", []string{"config-1 RolledBack Aborted git1=Completed config-1=RolledBack"}, waiting},
		"settings after the commit that it has watched": {
			"git1", []string{"git1 Progressing Soaking", "config-1 Paused AwaitingApproval git1=Completed config-1="}, "release git1 is done",
		},
		"yet to begin, with no right to Plans": {"v2", []string{"v1 Healthy Completed Forbidden"}, waiting},
		"replaced, with no right to Plans": {
			"v2", []string{flying, "v3 Healthy Completed Forbidden"}, "release v3 has taken the place of v2, and only the Plans say how that ended: Forbidden",
		},
		"replaced, while the server falters": {
			"v2", []string{flying, "v3 Progressing Soaking Timeout", "v3 Progressing Soaking v2=Completed v3="}, "release v2 is done",
		},
		"replaced, and its Plan is gone": {"v2", []string{flying, "v3 Healthy Completed v3=Completed"}, "release v2 was superseded"},
		"expected by one of its images, and done just before the next began": {
			"", []string{"app:v2+db:v7>app:v2 Progressing Soaking", "app:v3>app:v3 Progressing Soaking app:v2+db:v7=Completed app:v3="}, "release app:v2 is done",
		},
		"expected by one of its images, and then no longer expected": {
			"", []string{"app:v2+db:v7>app:v2 Progressing Soaking", "app:v2+db:v7>app:v3 RolledBack Aborted"}, "release app:v2 was rolled back",
		},
	} {
		w, got := Tracker{Release: test.release}, waiting
		for _, line := range test.looks {
			if got == waiting {
				got = describe(w.judgeFleet(look(line)))
			}
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}

func TestALaterAttemptUnderTheSameID(t *testing.T) {
	for image, want := range map[fleet.Image]string{"app:v2@first": "release v2 is done", "app:v2@second": "release v2 was superseded"} {
		plan := func(attempt string, image fleet.Image, outcome fleet.Outcome) fleet.Plan {
			release := fleet.Release{ID: "v2", Images: map[string]fleet.Image{"app": image}}
			return fleet.Plan{Spec: fleet.PlanSpec{Attempt: attempt, Release: release}, Status: fleet.PlanStatus{Outcome: outcome}}
		}
		readable := func() ([]fleet.Plan, error) {
			return []fleet.Plan{plan("a", "app:v2@first", fleet.OutcomeSuperseded), plan("b", image, fleet.OutcomeCompleted)}, nil
		}
		flying, _ := look("v2 Progressing Soaking")
		done, faltering := look("v2 Healthy Completed Timeout")
		flying.Status.Attempt, done.Status.Attempt = "a", "b"
		var w Tracker
		got := []string{describe(w.judgeFleet(flying, readable)), describe(w.judgeFleet(done, faltering)), describe(w.judgeFleet(done, readable))}
		if want := []string{waiting, waiting, want}; !slices.Equal(got, want) {
			t.Errorf("with %s: got %q, want %q", image, got, want)
		}
	}
}

func TestRollout(t *testing.T) {
	at := func(id string, phase rollouts.Phase, state rollouts.StepState, succeeded corev1.ConditionStatus) *rollouts.Rollout {
		return &rollouts.Rollout{Status: rollouts.RolloutStatus{
			Phase:        phase,
			Conditions:   []rollouts.Condition{{Type: rollouts.ConditionSucceeded, Status: succeeded}},
			CanaryStatus: &rollouts.CanaryStatus{ReleaseStatus: rollouts.ReleaseStatus{ObservedRolloutID: id, CurrentStepState: state, ObservedWorkloadGeneration: 1}},
		}}
	}
	flying, done := at("v2", rollouts.PhaseProgressing, rollouts.StepPaused, ""), at("v2", rollouts.PhaseHealthy, "", corev1.ConditionTrue)
	inBatches := at("v1", rollouts.PhaseProgressing, rollouts.StepPaused, "")
	inBatches.Status.CanaryStatus.ExemptReplicas = new(int32(1))
	for name, test := range map[string]struct {
		release    string
		generation int64
		looks      []*rollouts.Rollout
		want       string
	}{
		"done":                        {"", 1, []*rollouts.Rollout{flying, done}, "release v2 is done"},
		"the success before, unread":  {"", 2, []*rollouts.Rollout{done}, waiting},
		"the success before, by name": {"v3", 1, []*rollouts.Rollout{done}, waiting},
		"aborted":                     {"v2", 1, []*rollouts.Rollout{at("v2", rollouts.PhaseProgressing, rollouts.StepAborted, "")}, "release v2 was rolled back"},
		"reverted":                    {"", 1, []*rollouts.Rollout{flying, at("v1", rollouts.PhaseHealthy, "", corev1.ConditionFalse)}, "release v2 was rolled back"},
		"reverted in batches":         {"", 1, []*rollouts.Rollout{flying, inBatches, at("v1", rollouts.PhaseHealthy, "", corev1.ConditionFalse)}, "release v2 was rolled back"},
		"named with control codes":    {"", 1, []*rollouts.Rollout{at("v2\x1b[2J", rollouts.PhaseHealthy, "", corev1.ConditionTrue)}, "release v2 [2J is done"},
		"superseded":                  {"", 1, []*rollouts.Rollout{flying, at("v3", rollouts.PhaseHealthy, "", corev1.ConditionTrue)}, "release v2 was superseded"},
	} {
		w, got := Tracker{Release: test.release}, waiting
		for _, rollout := range test.looks {
			if got == waiting {
				got = describe(w.Rollout(rollout, test.generation))
			}
		}
		if got != test.want {
			t.Errorf("%s: got %q, want %q", name, got, test.want)
		}
	}
}
