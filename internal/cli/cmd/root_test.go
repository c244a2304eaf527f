package cmd

import (
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/pflag"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
)

func TestBadFlagsAreRefusedBeforeAnyServerIsAsked(t *testing.T) {
	for line, want := range map[string]string{
		"skip web":                        "--selector: name the clusters",
		"skip web -l size>3":              "cannot be compared as numbers",
		"approve web --wave=":             "--wave is empty",
		"approve web --step 0":            "steps count from 1",
		"release web app=a --id=":         "--id is empty",
		"clusters suspend --selector=\t":  "give either names or a selector",
		"status web --release v2":         "need --wait",
		"status web --wait --release=":    "--release is empty",
		"status web --wait -o yml":        "allowed formats are",
		"status web --wait --timeout -1s": "is negative",
		"release web app=a app=b":         `container "app" is given twice`,
		"clusters suspend":                "give either names or a selector",
		"plan -f -":                       "standard input: no document has kind",
	} {
		command := NewCommand(nil)
		command.SetArgs(append(strings.Split(line, " "), "--kubeconfig", t.TempDir()+"/none"))
		command.SetIn(strings.NewReader(""))
		command.SetErr(io.Discard)
		if err := command.ExecuteContext(t.Context()); err == nil || !strings.Contains(err.Error(), want) || ExitCode(err) != 1 {
			t.Errorf("%s: got %v, want %s", line, err, want)
		}
	}
}

func TestAReleaseKeepsOtherImagesUnlessTheyWereRolledBack(t *testing.T) {
	rollout := &fleet.FleetRollout{Spec: fleet.FleetRolloutSpec{Release: &fleet.Release{ID: "old", Images: map[string]fleet.Image{"app": "app:v2", "proxy": "proxy:v6"}}}}
	asked := fleet.Release{Images: map[string]fleet.Image{"proxy": "proxy:v7"}}
	got, err := nextRelease(rollout, asked)
	if diff := cmp.Diff(&fleet.Release{Images: map[string]fleet.Image{"app": "app:v2", "proxy": "proxy:v7"}}, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	rollout.Status.Phase = fleet.PhaseRolledBack
	if _, err := nextRelease(rollout, asked); err == nil || !strings.Contains(err.Error(), "app=app:v2, which was rolled back") {
		t.Errorf("got %v, want the image that was rolled back", err)
	}
}

func TestAReleaseNeverGoesPastARolloutsSteps(t *testing.T) {
	workload := &unstructured.Unstructured{}
	workload.SetAnnotations(map[string]string{rollouts.RolloutIDKey: "v1"})
	workload.SetLabels(map[string]string{rollouts.RolloutIDKey: "v1"})
	for _, id := range []string{"", "v1"} {
		if err := setImages(workload, fleet.Release{ID: id}); err == nil || !strings.Contains(err.Error(), "only a new --id") {
			t.Errorf("with the id %q: got %v, want a refusal", id, err)
		}
	}
	err := setImages(workload, fleet.Release{ID: "v2"})
	if annotation, label := workload.GetAnnotations()[rollouts.RolloutIDKey], workload.GetLabels()[rollouts.RolloutIDKey]; err != nil || annotation != "v2" || label != "v2" {
		t.Errorf("got the annotation %q, the label %q and %v, want v2 in both", annotation, label, err)
	}
	disabled := &rollouts.Rollout{Spec: rollouts.RolloutSpec{Disabled: true}}
	if _, err := new(cluster).releaseToWorkload(t.Context(), disabled, fleet.Release{}); err == nil || !strings.Contains(err.Error(), "is disabled") {
		t.Errorf("got %v, want a refusal of the disabled Rollout", err)
	}
	unarmed := &rollouts.Rollout{Status: rollouts.RolloutStatus{Phase: rollouts.PhaseInitial, Message: "no webhook"}}
	if _, err := new(cluster).releaseToWorkload(t.Context(), unarmed, fleet.Release{}); err == nil || !strings.Contains(err.Error(), "(no webhook)") {
		t.Errorf("got %v, want a refusal of the Rollout that holds nothing", err)
	}
}

func TestALateApprovalSaysWhereTheRolloutWaits(t *testing.T) {
	rollout := &rollouts.Rollout{Status: rollouts.RolloutStatus{Phase: rollouts.PhaseProgressing, CanaryStatus: &rollouts.CanaryStatus{
		ReleaseStatus: rollouts.ReleaseStatus{CurrentStepState: rollouts.StepPaused, CurrentStepIndex: 2},
	}}}
	if err := obstacle(rollout, decision.Request{Action: fleet.ActionApprove, Step: 1}); err == nil || !strings.Contains(err.Error(), "waits at step 2, not 1") {
		t.Errorf("got %v, want the step that it waits at", err)
	}
}

func TestWhatAMemberMayDecideForItself(t *testing.T) {
	for revision, want := range map[string][]fleet.Action{
		"":      {fleet.ActionAbort},
		"older": {fleet.ActionAbort},
		"5d8f":  {fleet.ActionApprove, fleet.ActionAbort, fleet.ActionRetry},
	} {
		rollout := &rollouts.Rollout{
			ObjectMeta: metav1.ObjectMeta{Annotations: map[string]string{rollouts.BreakGlassAnnotation: revision}},
			Spec:       rollouts.RolloutSpec{Grant: &rollouts.Grant{}},
			Status: rollouts.RolloutStatus{Phase: rollouts.PhaseProgressing, CanaryStatus: &rollouts.CanaryStatus{
				Revision: "5d8f", ReleaseStatus: rollouts.ReleaseStatus{CurrentStepState: rollouts.StepPaused, Failure: &rollouts.Failure{}},
			}},
		}
		var got []fleet.Action
		for _, action := range actions {
			if obstacle(rollout, decision.Request{Action: action.name}) == nil {
				got = append(got, action.name)
			}
		}
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("with break-glass for %q (-want +got):\n%s", revision, diff)
		}
	}
}

func TestASuggestedCommandRepeatsTheClusterButNoCredential(t *testing.T) {
	flags, set := genericclioptions.NewConfigFlags(false), pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.AddFlags(set)
	if err := set.Parse([]string{"--context=Ann's hub", "--token=secret", "--kubeconfig", "/etc/hub.yaml", "-n", "other"}); err != nil {
		t.Fatal(err)
	}
	got := (&cluster{flags: clusterFlags(flags)}).watchCommand(&fleet.FleetRollout{ObjectMeta: metav1.ObjectMeta{Namespace: "shop", Name: "web"}})
	if want := `kubectl fleetroll status web -n shop --watch --kubeconfig /etc/hub.yaml --context 'Ann'\''s hub'`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
