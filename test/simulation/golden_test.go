package simulation

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var rewrite = flag.Bool("update", false, "write the golden transcripts anew")

var scripts = map[string]func(*world){
	"traffic": func(w *world) {
		step := stepTo("25%", 60)
		step.Traffic = new("10%")
		w.found(w.addCluster("a", "v0", 4, defaultLimits))
		w.create(w.specFor(strategyOf(rollouts.StylePartition, true, []rollouts.Step{step})))
		w.releaseAndSettle("v1")
	},

	"failed-gate": func(w *world) {
		first, second := w.addCluster("a", "v0", 2, defaultLimits), w.addCluster("b", "v0", 2, defaultLimits)
		w.found(first, second)
		spec := w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("1", 0)}))
		spec.Waves = []fleet.Wave{{Name: "first", ClusterSelector: selecting("name", "a")}, {Name: "second"}}
		spec.Analysis = pooledGate(rollouts.MetricGate{Max: "0.01", Interval: "30s", Successes: 2})
		w.create(spec)
		w.makeErr("v1", second)
		w.releaseAndSettle("v1")
	},

	"plugin": func(w *world) {
		c := w.addPluginCluster("a", 2)
		w.found(c)
		w.create(w.specFor(strategyOf(rollouts.StyleBlueGreen, false, []rollouts.Step{stepTo("1", 60)})))
		w.settle()
		w.release("v1")
		togglePlugin(w, c)
		w.runFor(15 * time.Second)
		togglePlugin(w, c)
		w.settle()
	},

	"restored-hub": func(w *world) {
		w.found(w.addCluster("a", "v0", 1, defaultLimits))
		w.create(w.specFor(strategyOf(rollouts.StylePartition, false, []rollouts.Step{stepTo("100%", 0)})))
		w.releaseAndSettle("v1")
		w.hub.takeBackup()
		w.releaseAndSettle("v2")
		w.hub.restore()
		w.releaseAndSettle("v2")
	},
}

func TestGoldenTranscripts(t *testing.T) {
	for name, script := range scripts {
		t.Run(name, func(t *testing.T) {
			got, path := transcribe(t, script), filepath.Join("testdata", name+".txt")
			if diff := cmp.Diff(got, transcribe(t, script)); diff != "" {
				t.Fatalf("two runs differ:\n%s", diff)
			}
			if *rewrite {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(string(want), got); diff != "" {
				t.Errorf("%s differs (-want +got). If that is intended: go test ./test/simulation -run Golden -update\n%s", path, diff)
			}
		})
	}
}

func transcribe(t *testing.T, script func(*world)) string {
	t.Helper()
	result := playScript(script)
	if v := result.violation; v != nil {
		t.Fatalf("%s\n%s: %s", result.Transcript, v.check, v.detail)
	}
	return result.Transcript
}
