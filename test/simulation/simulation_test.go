package simulation

import (
	"flag"
	"iter"
	"runtime"
	"runtime/debug"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-logr/logr"
	ctrl "sigs.k8s.io/controller-runtime"
)

var (
	histories = flag.Uint64("histories", 1500, "how many histories to play")
	firstSeed = flag.Uint64("first-seed", 1, "the seed of the first history")
	onlySeed  = flag.Uint64("seed", 0, "play only this history, and print it")
	isDense   = flag.Bool("dense", false, "play small fleets with many rare disturbances")
	sought    = flag.String("find", "", "play only until a history fails this check, and print its seed")
)

const (
	progressEvery = 10_000
	// maxReported is how many failures are named. The rest are only counted.
	maxReported = 100
)

// expected are the situations that the histories must reach, or they prove too little.
var expected = []string{
	"Pending/AwaitingClusters", "Pending/NoClusters", "Pending/ClusterBlocked",
	"Progressing/AwaitingClusters", "Progressing/Soaking", "Progressing/ClusterBlocked",
	"Paused/AwaitingApproval", "Paused/PausedBySpec", "Paused/ClusterFailed", "Paused/ClusterAhead",
	"Pending/AwaitingChange", "Progressing/AwaitingChange", "Progressing/AwaitingWindow", "Paused/PausedByDecision", "Paused/WaveUnproven",
	"RolledBack/Aborted", "RolledBack/Undone", "RolledBack/ChangeWithdrawn",
	"Healthy/Armed", "Healthy/Completed", "Healthy/Partial",
	"RollingBack/ClusterFailed", "RolledBack/ClusterFailed", "Failed/RollbackStuck",
	"a member that is cut off aborts at its deadline",

	"requests are split, Partition", "requests are split, BlueGreen", "requests are split, Canary",
	"a gateway is slower than the grace period", "a route drifts",

	"the local gate passes", "the pooled gate passes", "the global gate passes", "a metric source is down", "a metric has no data",
	"Progressing/AwaitingAnalysis", "Progressing/AnalysisInconclusive", "Paused/AnalysisFailed", "RolledBack/AnalysisFailed",

	"a plugin is slow", "a plugin is down", "a plugin crashes in a call", "a plugin fails a step",

	"an agent is down", "an injector is upgraded", stateDeleted, "pods crash",

	"clocks are skewed", "a clock jumps ahead", "a clock jumps back",

	"a restore loses part of a release", "a restore loses a completed release",
}

func TestMain(m *testing.M) {
	ctrl.SetLogger(logr.Discard())
	m.Run()
}

func TestHistories(t *testing.T) {
	switch {
	case *onlySeed != 0:
		h := playSeed(*onlySeed, true)
		if t.Log("\n" + h.Transcript); h.failed != "" {
			t.Errorf("%s: %s", h.failed, h.detail)
		}
		return
	case *sought != "":
		find(t, check(*sought))
		return
	}

	began, sum := time.Now(), newSummary()
	for h := range playAll(*firstSeed, *histories) {
		if sum.add(h); h.failed != "" && sum.failures <= maxReported {
			t.Errorf("-seed %d fails %q: %s", h.seed, h.failed, h.detail)
		}
		if sum.played%progressEvery == 0 || sum.played == int(*histories) {
			t.Logf("%d of %d histories, %d moves, %.0f a second: %d failed",
				sum.played, *histories, sum.moves, float64(sum.played)/time.Since(began).Seconds(), sum.failures)
		}
	}
	t.Log("\n" + sum.String())
	if sum.failures > 0 {
		t.Logf("To print one: go test ./test/simulation -run TestHistories -v -seed %d", sum.shortest.seed)
		return
	}
	for _, shortfall := range sum.shortfalls() {
		t.Error(shortfall)
	}
}

// find looks for a history that fails a check.
func find(t *testing.T, rule check) {
	t.Helper()
	others := map[check]int{}
	for h := range playAll(*firstSeed, *histories) {
		if h.failed == "" {
			continue
		}
		if others[h.failed]++; h.failed == rule {
			t.Logf("found: -seed %d", h.seed)
			return
		}
	}
	t.Errorf("no history fails %q, but: %#v", rule, others)
}

func TestASeedRepeatsItsHistory(t *testing.T) {
	for seed := range uint64(15) {
		first, second, silent := Play(Usual, seed, true), Play(Usual, seed, true), Play(Usual, seed, false)
		if first.Transcript != second.Transcript || first.Moves != silent.Moves {
			t.Errorf("seed %d gave different histories", seed)
		}
	}
}

// history is how one went, without the world that it was played in.
type history struct {
	Result
	seed uint64
	// failed is the check that has ended it, if any.
	failed check
	detail string
}

func playSeed(seed uint64, transcribe bool) history {
	mix := Usual
	if *isDense {
		mix = Dense
	}
	h := history{Result: Play(mix, seed, transcribe), seed: seed}
	if v := h.violation; v != nil {
		h.failed, h.detail, h.violation = v.check, v.detail, nil
	}
	return h
}

// playAll plays on every core, and yields each history as it ends.
func playAll(first, count uint64) iter.Seq[history] {
	return func(yield func(history) bool) {
		// Histories make much garbage and keep little.
		defer debug.SetGCPercent(debug.SetGCPercent(1000))
		var (
			begun   atomic.Uint64
			players sync.WaitGroup
		)
		ended := make(chan history, 64)
		for range runtime.GOMAXPROCS(0) {
			players.Go(func() {
				for n := begun.Add(1); n <= count; n = begun.Add(1) {
					ended <- playSeed(first+n-1, false)
				}
			})
		}
		go func() {
			players.Wait()
			close(ended)
		}()
		wanted := true
		for h := range ended {
			if wanted = wanted && yield(h); !wanted {
				begun.Store(count)
			}
		}
	}
}
