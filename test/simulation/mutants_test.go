package simulation

import (
	"encoding/json"
	"flag"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"
)

var tryMutants = flag.Bool("mutants", false, "build the simulation with each mutant, and see it caught")

// mutant is a fault that is put into the product on purpose, by replacing the one occurrence of some source.
type mutant struct {
	name, source, fault string
	// under is the directory in which the source is looked for, so that it may move from file to file.
	under string
	// caughtBy is the check that must fail.
	caughtBy check
}

var mutants = []mutant{
	{
		name: "1-grant-beyond-the-gate", under: "agent/link",
		source: "Step: f.openStep(),", fault: "Step: f.openStep() + 1,",
		caughtBy: stepIsOpen,
	},
	{
		name: "1-hold-only-new-images", under: "agent/admission",
		source: "!after.IsRestartOf(before)", fault: "fmt.Sprint(after.Images()) != fmt.Sprint(before.Images())",
		caughtBy: podsAreGranted,
	},
	{
		name: "1-take-a-change-of-any-name", under: "agent/link",
		source: "slices.Contains(change.Names, name())", fault: "true",
		caughtBy: templateIsProven,
	},
	{
		name: "2-count-an-old-report", under: "hub",
		source: "assignment.Spec.Attempt == attempt && assignment.Status.Attempt == attempt", fault: `assignment.Status.Attempt != ""`,
		caughtBy: groupIsReady,
	},
	{
		name: "3-record-a-write-before-it-is-made", under: "agent/link",
		source: "case f.isWritten():", fault: "case f.State.Attempt.ID == f.Input.State.Attempt.ID:",
		caughtBy: failureHasCause,
	},
	{
		name: "4-leave-the-abort-to-the-link", under: "agent/link",
		source: "rollouts.FailurePolicyRollback", fault: "rollouts.FailurePolicyPause",
		caughtBy: managesAlone,
	},
	{
		name: "5-route-before-the-service-is-known", under: "agent/progress",
		source: "cmp.Or(unsettled, awaitObserved(in.Observed.Services, in.Observed.CanaryIdle))", fault: "nil",
		caughtBy: routesFindPods,
	},
	{
		name: "5-remove-pods-under-a-route", under: "agent/progress",
		source: "if isStable || mayMovePods(in, network) {", fault: "if true {",
		caughtBy: requestsLeaveFirst,
	},
	{
		name: "6-forget-the-canary-service", under: "agent/progress",
		source: "next, stage := nextStage(current, in.Goal)", fault: "next, stage := nextStage(current, in.Goal); if stage == rollouts.StageRemoveCanary { return Result{} }",
		caughtBy: allIsHandedBack,
	},
	{
		name: "7-wait-in-silence", under: "agent/progress",
		source: "sentence = stepName(in) + stepMessage(in)", fault: "if !in.State.Stage.IsPastReady() { sentence = stepName(in) + stepMessage(in) }",
		caughtBy: statusExplains,
	},
	{
		name: "8-take-a-ready-pod-too-many", under: "agent/workload/deployment",
		source: "bounds.unavailable-replicas", fault: "bounds.unavailable-replicas+1",
		caughtBy: floorIsKept,
	},
	{
		name: "10-gate-passes-on-one-measurement", under: "internal/analysis",
		source: "if s.Successes >= r.criteria.successes {", fault: "if true {",
		caughtBy: stepIsMeasured,
	},
	{
		name: "10-pool-does-without-the-silent", under: "hub",
		source: "len(silent) == 0 && left > 0", fault: "len(sum.Series) > 0 && left > 0",
		caughtBy: stepIsMeasured,
	},
	{
		name: "11-restore-goes-unnoticed", under: "agent/link",
		source: "f.gate.Serial < seen.Serial", fault: "false",
		caughtBy: noReplay,
	},
	{
		name: "11-restored-hub-counts-up", under: "hub",
		source: "serial - serial%serialStride + strides*serialStride", fault: "serial + 0*strides",
		caughtBy: noReplay,
	},
	{
		name: "11-finished-release-is-dropped", under: "agent/link",
		source: "case f.hasFleetRolledBack():", fault: "case true:",
		caughtBy: finishedStays,
	},
}

// apply returns the path of the file that has the mutant's source, and its content with the fault.
func (m mutant) apply(t *testing.T) (path, content string) {
	t.Helper()
	var count int
	err := filepath.WalkDir(must(filepath.Abs(filepath.Join("..", "..", m.under))), func(file string, _ fs.DirEntry, err error) error {
		if err != nil || filepath.Ext(file) != ".go" || strings.HasSuffix(file, "_test.go") {
			return err
		}
		sound, err := os.ReadFile(file)
		if found := strings.Count(string(sound), m.source); found > 0 {
			count, path, content = count+found, file, strings.Replace(string(sound), m.source, m.fault, 1)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	if count != 1 {
		t.Fatalf("%s has %q %d times, and not once: bring the mutant up to date, and run make mutants", m.under, m.source, count)
	}
	return path, content
}

func TestMutantsStillApply(t *testing.T) {
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) { m.apply(t) })
	}
}

func TestMutantsAreCaught(t *testing.T) {
	if !*tryMutants {
		t.Skip("run make mutants")
	}
	for _, m := range mutants {
		t.Run(m.name, func(t *testing.T) {
			output, err := exec.CommandContext(t.Context(), "go", "test", "-overlay", m.overlay(t), "-vet=off", "-ldflags=-s", "-count=1", "-v",
				"-run", "^TestHistories$", ".", "-find", string(m.caughtBy), "-histories", strconv.FormatUint(*histories, 10)).CombinedOutput()
			found := regexp.MustCompile(`found: -seed (\d+)`).FindSubmatch(output)
			if found == nil {
				t.Fatalf("it was not caught: %v\n%s", err, output)
			}
			seed, _ := strconv.ParseUint(string(found[1]), 10, 64)
			if sound := playSeed(seed, false); sound.failed != "" {
				t.Fatalf("seed %d fails %q without it too", seed, sound.failed)
			}
			t.Logf("caught in seed %d by %q", seed, m.caughtBy)
		})
	}
}

// overlay returns the file that has the go command read the mutant in place of the tree's source.
func (m mutant) overlay(t *testing.T) string {
	t.Helper()
	path, source := m.apply(t)
	mutated, overlay := filepath.Join(t.TempDir(), "mutant.go"), filepath.Join(t.TempDir(), "overlay.json")
	replacements, _ := json.Marshal(map[string]map[string]string{"Replace": {path: mutated}})
	for file, content := range map[string][]byte{mutated: []byte(source), overlay: replacements} {
		if err := os.WriteFile(file, content, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return overlay
}
