package argocd

import (
	"fmt"
	"strings"
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestHealthAndOfferedActions(t *testing.T) {
	const (
		fleetRollout = "apiVersion: fleetroll.io/v1alpha1\nkind: FleetRollout\n"
		rollout      = "apiVersion: rollouts.kruise.io/v1beta1\nkind: Rollout\nspec: {strategy: {}}\n"
		granted      = "apiVersion: rollouts.kruise.io/v1beta1\nkind: Rollout\nspec: {strategy: {}, grant: {}}\n"
	)
	status := func(condition, fields string) string {
		return fmt.Sprintf(`status: {observedGeneration: 2, message: why, conditions: [{type: Other, status: "False"}, {type: %s, status: "True"}], %s}`, condition, fields)
	}
	inFleet := func(condition, phase, reason string) string {
		return fleetRollout + status(condition, fmt.Sprintf("attempt: a, phase: %s, reason: %s", phase, reason))
	}
	at := func(condition, state, fields string) string {
		return status(condition, fmt.Sprintf("phase: Progressing, currentStepState: %[1]s, blueGreenStatus: {currentStepState: %[1]s, %s}", state, fields))
	}
	for name, test := range map[string]struct{ object, health, offered string }{
		"a new FleetRollout":    {fleetRollout, "Progressing", ""},
		"an earlier spec's end": {strings.Replace(inFleet("Ready", "Healthy", "Armed"), "Generation: 2", "Generation: 1", 1), "Progressing", ""},
		"a completed release":   {inFleet("Ready", "Healthy", "Completed"), "Healthy", "undo"},
		"a change on its way":   {inFleet("Reconciling", "Pending", "AwaitingChange"), "Progressing", ""},
		"a release in flight":   {inFleet("Reconciling", "Progressing", "Soaking"), "Progressing", "abort pause"},
		"an approval":           {inFleet("Reconciling", "Paused", "AwaitingApproval"), "Suspended", "abort approve pause retry"},
		"a pause":               {inFleet("Reconciling", "Paused", "PausedByDecision"), "Suspended", "abort resume retry"},
		"a pause for a failure": {inFleet("Stalled", "Paused", "ClusterFailed"), "Degraded", "abort pause retry"},
		"a stalled catch-up":    {inFleet("Stalled", "Paused", "AnalysisInconclusive"), "Degraded", "retry undo"},
		"a rollback":            {inFleet("Reconciling", "RollingBack", "ClusterFailed"), "Degraded", ""},
		"its end":               {inFleet("Stalled", "RolledBack", "Aborted"), "Degraded", "retry"},
		"a new Rollout":         {rollout, "Progressing", "pause"},
		"an idle one":           {rollout + status("Ready", "phase: Healthy"), "Healthy", "pause"},
		"a step under way":      {rollout + at("Reconciling", "StepUpgrade", ""), "Progressing", "abort pause"},
		"a paused step":         {rollout + at("Reconciling", "StepPaused", ""), "Suspended", "abort approve pause"},
		"a paused strategy":     {strings.Replace(rollout, "{}", "{paused: true}", 1) + at("Reconciling", "StepUpgrade", ""), "Suspended", "abort resume"},
		"an abort":              {rollout + at("Reconciling", "Aborting", "failure: {aborted: true}"), "Degraded", "pause retry"},
		"the end of that":       {rollout + status("Stalled", "phase: Healthy, currentStepState: Aborted, canaryStatus: {currentStepState: Completed, failure: {aborted: true}}"), "Degraded", "pause retry"},
		"a missed deadline":     {rollout + at("Stalled", "StepUpgrade", "failure: {}"), "Degraded", "abort pause retry"},
		"a step of a hub's":     {granted + at("Reconciling", "StepPaused", ""), "Suspended", "abort"},
	} {
		t.Run(name, func(t *testing.T) {
			object := parse(t, "metadata: {generation: 2}\n"+test.object)
			if health, err := HealthOf(object); err != nil || health.Status != test.health || health.Message == "" {
				t.Errorf("its health is %+v (%v), want %s", health, err, test.health)
			}
			if offered, err := Offered(object); err != nil || strings.Join(offered, " ") != test.offered {
				t.Errorf("it offers %v (%v), want %s", offered, err, test.offered)
			}
		})
	}
}

func TestHealthOfADeployment(t *testing.T) {
	const (
		deferred = "annotations: {" + rollouts.DeferredAnnotation + ": mark}"
		complete = "observedGeneration: 2, replicas: 2, updatedReplicas: 2, availableReplicas: 2"
	)
	for name, test := range map[string]struct{ metadata, spec, status, health string }{
		"complete":                {"", "replicas: 2", complete, "Healthy"},
		"at zero":                 {"", "replicas: 0", "observedGeneration: 2", "Healthy"},
		"new":                     {"", "replicas: 2", "", "Progressing"},
		"changed since":           {"", "replicas: 2", strings.Replace(complete, "Generation: 2", "Generation: 1", 1), "Progressing"},
		"short of pods":           {"", "replicas: 3", complete, "Progressing"},
		"with an old pod":         {"", "replicas: 2", strings.Replace(complete, " replicas: 2", " replicas: 3", 1), "Progressing"},
		"with an unavailable pod": {"", "replicas: 2", strings.Replace(complete, "availableReplicas: 2", "availableReplicas: 1", 1), "Progressing"},
		"past its deadline":       {"", "replicas: 3", complete + ", conditions: [{type: Progressing, reason: ProgressDeadlineExceeded, message: why}]", "Degraded"},
		"held":                    {"", "replicas: 2, paused: true", complete, "Suspended"},
		"rolled back":             {deferred, "replicas: 2", complete, "Degraded"},
		"held, with one deferred": {deferred, "replicas: 2, paused: true", complete, "Suspended"},
	} {
		t.Run(name, func(t *testing.T) {
			object := parse(t, fmt.Sprintf("{apiVersion: apps/v1, kind: Deployment, metadata: {generation: 2, %s}, spec: {%s}, status: {%s}}", test.metadata, test.spec, test.status))
			if health, err := HealthOf(object); err != nil || health.Status != test.health || health.Message == "" {
				t.Errorf("its health is %+v (%v), want %s", health, err, test.health)
			}
		})
	}
}

func TestALateClickApprovesNoStepThatIsUnderWay(t *testing.T) {
	for reason, approves := range map[string]bool{"AwaitingApproval": true, "AwaitingClusters": false, "Soaking": false} {
		impacts, err := Act(parse(t, `{apiVersion: fleetroll.io/v1alpha1, kind: FleetRollout, metadata: {name: web, resourceVersion: "7"}, status: {attempt: a, wave: eu, step: 2, message: why, reason: `+reason+`}}`), "approve")
		if refused := err != nil && strings.Contains(err.Error(), "nothing waits for approval: why"); refused == approves || (len(impacts) == 1) != approves {
			t.Errorf("%s: got %v and %v", reason, impacts, err)
		}
	}
}

func TestTheApprovalOfAWavesStartHasNoStep(t *testing.T) {
	impacts, err := Act(parse(t, `{apiVersion: fleetroll.io/v1alpha1, kind: FleetRollout, metadata: {name: web, resourceVersion: "7"}, status: {attempt: a, wave: eu, reason: AwaitingApproval}}`), "approve")
	if sent := fmt.Sprint(impacts); err != nil || !strings.Contains(sent, "wave:eu") || strings.Contains(sent, "step") {
		t.Errorf("got %s and %v", sent, err)
	}
}

func parse(t *testing.T, manifest string) *unstructured.Unstructured {
	t.Helper()
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal([]byte(manifest), &object.Object); err != nil {
		t.Fatal(err)
	}
	return object
}
