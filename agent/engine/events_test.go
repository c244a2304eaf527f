package engine

import (
	"testing"

	"github.com/go-logr/logr/funcr"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/progress"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestATransitionIsLoggedWithItsAttemptAndCause(t *testing.T) {
	g := NewWithT(t)
	statusOf := func(release string) (status rollouts.RolloutStatus) {
		g.Expect(yaml.UnmarshalStrict([]byte(`{phase: Progressing, conditions: [{type: Progressing, status: "True"}], canaryStatus: {attempt: a7, `+release+`}}`), &status)).To(Succeed())
		return status
	}
	before := statusOf("currentStepState: StepUpgrade")
	rollout := &rollouts.Rollout{Status: statusOf("currentStepState: Aborting, failure: {reason: PodCrashing, aborted: true}")}

	var lines []string
	ctx := ctrl.LoggerInto(t.Context(), funcr.NewJSON(func(line string) { lines = append(lines, line) }, funcr.Options{}))
	r := &Reconciler{recorder: events.NewFakeRecorder(1)}
	r.announce(withPlan(ctx, progress.Plan{Status: rollout.Status}), rollout, &before)

	g.Expect(lines).To(HaveLen(1))
	var logged map[string]any
	g.Expect(yaml.Unmarshal([]byte(lines[0]), &logged)).To(Succeed())
	g.Expect(logged).To(And(
		HaveKeyWithValue("attempt", "a7"), HaveKeyWithValue("cause", "PodCrashing"),
		HaveKeyWithValue("fromStage", "Upgrading"), HaveKeyWithValue("stage", "Aborting"),
	))
}
