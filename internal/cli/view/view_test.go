package view

import (
	"flag"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/yaml"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/planner"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/board/boardtest"
	"github.com/fleetroll/fleetroll/internal/cli/preview"
)

var update = flag.Bool("update", false, "Write the golden files.")

var (
	now       = boardtest.Now
	style     = Style{Now: now}
	elsewhere = Style{Now: now, ClusterFlags: []string{"--context", "prod"}}
)

func unchanged(int, *snapshot.Cluster, *fleet.AssignmentStatus) {}

func TestPagesMatchTheirGoldenFiles(t *testing.T) {
	unreleased := snapshot.Input{FleetRollout: boardtest.Rollout(), Clusters: boardtest.Clusters(3), Now: now}
	unreleased.FleetRollout.Spec.Release = nil
	unreleased.FleetRollout.Status = planner.Decide(unreleased).Status
	failed := boardtest.AtStep(3, 2, func(_ int, _ *snapshot.Cluster, report *fleet.AssignmentStatus) {
		report.State, report.Failure, report.UpdatedReadyReplicas = fleet.MemberFailed, "pods crash", 0
	})
	for name, page := range map[string]string{
		"unreleased":   FleetRollout(board.Build(unreleased), style),
		"soaking":      FleetRollout(board.Build(boardtest.AtStep(3, 1, unchanged)), style),
		"approval":     FleetRollout(board.Build(boardtest.AtStep(1000, 2, unchanged)), elsewhere),
		"rolling-back": FleetRollout(board.Build(failed), style),
		"troubled":     FleetRollout(board.Build(boardtest.Troubled()), style),
		"status-only":  FleetRollout(board.Build(snapshot.Input{FleetRollout: boardtest.Troubled().FleetRollout}), style),
		"rollout":      Rollout(pausedRollout(t), elsewhere),
		"plan":         planPage(t),
	} {
		path := filepath.Join("testdata", name+".txt")
		if *update {
			if err := os.WriteFile(path, []byte(page), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		want, err := os.ReadFile(path)
		if diff := cmp.Diff(string(want), page); err != nil || diff != "" {
			t.Errorf("%s (-want +got), %v:\n%s", path, err, diff)
		}
	}
}

func TestTheReadyColumnAgreesWithTheHub(t *testing.T) {
	page := FleetRollout(board.Build(boardtest.Troubled()), style)
	if !strings.Contains(page, "412 of 493 clusters are ready at step 2") || !strings.Contains(page, "approval  412/493") {
		t.Errorf("want 412 of 493 in the hub's message and in the row of step 2:\n%s", page)
	}
}

func TestSkipIsSuggestedOnlyForAClusterThatHoldsTheReleaseUp(t *testing.T) {
	const skip = "kubectl fleetroll skip shop -n shop --attempt k3x9d -l fleetroll.io/cluster=eu-1\n"
	for policy, want := range map[rollouts.FailurePolicy]bool{rollouts.FailurePolicyPause: true, rollouts.FailurePolicyRollback: false} {
		in := boardtest.AtStep(3, 2, unchanged)
		in.Assignments["eu-1"].Status.State, in.Assignments["eu-1"].Status.Failure = fleet.MemberFailed, "pods crash"
		in.FleetRollout.Spec.OnFailure = policy
		in.FleetRollout.Status = planner.Decide(in).Status
		if page := FleetRollout(board.Build(in), style); strings.Contains(page, skip) != want {
			t.Errorf("under onFailure: %s, want a skip to be %t:\n%s", policy, want, page)
		}
	}
}

func merge(t *testing.T, manifest string, object any) {
	t.Helper()
	if err := yaml.UnmarshalStrict([]byte(manifest), object); err != nil {
		t.Fatal(err)
	}
}

func pausedRollout(t *testing.T) *rollouts.Rollout {
	t.Helper()
	rollout := &rollouts.Rollout{Spec: boardtest.Rollout().Spec.Rollout}
	merge(t, `
metadata: {name: shop, namespace: shop}
spec: {analysis: [{name: errors, max: "0.01", query: errors}]}
status:
  phase: Progressing
  message: step 1 is paused
  traffic: {split: {weight: 5}}
  canaryStatus: {currentStepIndex: 1, currentStepState: StepPaused, canaryRevision: 5d8f, stableRevision: 77c1, canaryReplicas: 1, canaryReadyReplicas: 1}
`, rollout)
	rollout.Status.CanaryStatus.LastUpdateTime = new(metav1.NewTime(now.Add(-20 * time.Second)))
	rollout.Status.CanaryStatus.Analysis = []rollouts.AnalysisStatus{boardtest.Measured("errors", "0.001", "0.009", "")}
	return rollout
}

// planPage starts on Monday at 12:00 UTC. Wave eu waits for its window until Tuesday at 08:00 UTC,
// and each of its two groups then pauses for 3 minutes. The gate needs 2 beside those, and 2 in the pause after the wave.
func planPage(t *testing.T) string {
	t.Helper()
	rollout, clusters := boardtest.Rollout(), boardtest.Clusters(9)
	rollout.Spec.Waves = nil
	merge(t, `
clusterSelector: {matchLabels: {env: prod}}
analysis: [{name: errors, max: "1", query: errors, interval: 1m}]
waves:
- {name: canary, clusterSelector: {matchLabels: {tier: canary}}, pause: {duration: 600}}
- {name: moon, clusterSelector: {matchLabels: {region: moon}}}
- name: eu
  clusterSelector: {matchLabels: {region: eu}}
  maxConcurrent: 50%
  steps: [{replicas: 50%, pause: {duration: 180}}]
  windows: [{days: [Tue], from: "09:00", to: "16:00", timeZone: Europe/Berlin}]
  pause: {}
overrides: [{clusterSelector: {matchLabels: {region: eu}}, imageRewrites: [{from: shop/, to: mirror.example/}], progressDeadlineSeconds: 1800}]
`, &rollout.Spec)
	clusters["canary-1"].Labels["region"] = "eu"
	clusters["us-4"].Labels["env"] = "test"
	clusters["eu-2"] = snapshot.Cluster{Labels: clusters["eu-2"].Labels}
	clusters["eu-3"] = snapshot.Cluster{Labels: clusters["eu-3"].Labels, Suspended: true}
	result, err := preview.Of(&rollout.Spec, clusters, now)
	if want := 20*time.Hour + 8*time.Minute; err != nil || result.LeastSeconds != int64(want.Seconds()) {
		t.Fatalf("got %ds and %v, want %s", result.LeastSeconds, err, want)
	}
	return Plan(rollout, result)
}

func TestColourAddsNothingButColour(t *testing.T) {
	b := board.Build(boardtest.AtStep(3, 2, func(_ int, _ *snapshot.Cluster, report *fleet.AssignmentStatus) {
		report.State, report.Message = fleet.MemberProgressing, "slow\x1b[2J\r\n\u202e\apod"
	}))
	bare, coloured := FleetRollout(b, Style{}), FleetRollout(b, Style{Colour: true})
	if strings.ContainsAny(bare, "\x1b\r\a\u202e") || !strings.Contains(bare, "slow [2J pod") {
		t.Errorf("a cluster's message is not plain text:\n%q", bare)
	}
	if diff := cmp.Diff(bare, colourCode.ReplaceAllString(coloured, "")); diff != "" || bare == coloured {
		t.Errorf("want the same page with colours:\n%s", diff)
	}
}

func TestAShortTerminalKeepsWhatToTypeNext(t *testing.T) {
	page, rows := fit(FleetRollout(board.Build(boardtest.Troubled()), style), 200, 23)
	if want := "...\n\nNEXT\nkubectl fleetroll abort shop -n shop --attempt k3x9d\n"; !strings.HasPrefix(page, "FleetRollout:") || !strings.HasSuffix(page, want) {
		t.Errorf("want the page's start and its end:\n%s", page)
	}
	if lines := strings.Count(page, "\n"); rows != 23 || lines != 23 {
		t.Errorf("got %d lines, counted as %d rows, want 23", lines, rows)
	}
}

func TestScreen(t *testing.T) {
	for name, test := range map[string]struct {
		width, height int
		want          string
	}{
		"a pipe gets each new page below the last":          {want: "one\n\nwrapped\nb\nc\n"},
		"a terminal is redrawn, and the last page is whole": {width: 4, height: 4, want: "one\n\r\x1b[1A\x1b[Jwrapped\nb\n\r\x1b[3A\x1b[Jwrapped\nb\nc\n"},
	} {
		var out strings.Builder
		screen := Screen{Out: &out, Size: func() (int, int) { return test.width, test.height }}
		for i, page := range []string{"one\n", "one\n", "wrapped\nb\nc\n", "wrapped\nb\nc\n"} {
			if err := screen.Show(page, i == 3); err != nil {
				t.Fatal(err)
			}
		}
		if out.String() != test.want {
			t.Errorf("%s: got %q, want %q", name, out.String(), test.want)
		}
	}
}
