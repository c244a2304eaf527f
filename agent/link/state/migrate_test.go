package state

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func withRecord(record string) *rollouts.Rollout {
	return &rollouts.Rollout{ObjectMeta: metav1.ObjectMeta{Name: "web", Annotations: map[string]string{RecordAnnotation: record}}}
}

func TestMigrate(t *testing.T) {
	const begun = `"baseline":"v1","attempt":"try","revision":"v2","before":"v1"`
	v1, v2 := []Baseline{{Revision: Revision{Template: "v1"}}}, Revision{Template: "v2", Source: SourceHub}
	toolsV2 := Attempt{ID: "try", Revision: Revision{Template: "v2", Source: SourceExternal}, External: "v2"}
	for name, test := range map[string]struct {
		record, setAside string
		want             Target
	}{
		"adopted": {record: `"serial":5,"baseline":"v1"`, want: Target{Phase: Idle, Baselines: v1, Hub: Hub{Serial: 5}}},
		"granted over an earlier attempt": {
			record: begun + `,"round":1,"abandoned":"v7","overStrays":true`,
			want:   Target{Phase: Granted, Baselines: v1, Attempt: Attempt{ID: "try", Try: 1, Revision: v2, Replaces: "v7", RollbackInterrupted: true}},
		},
		"written over another tool's change": {
			record: begun + `,"written":true,"displaced":"v7"`, want: Target{Phase: Applied, Baselines: v1, Attempt: Attempt{ID: "try", Revision: v2, External: "v7"}},
		},
		"failed": {
			record: begun + `,"written":true,"failure":"pods crash"`, want: Target{Phase: Failed, Baselines: v1, Attempt: Attempt{ID: "try", Revision: v2, Failure: "pods crash"}},
		},
		"finished, after a superseded release": {
			record: `"baseline":"v1","attempt":"try","revision":"v2","before":"v7","written":true,"finished":true`,
			want:   Target{Phase: Finished, Baselines: v1, Interim: Revision{Template: "v7"}, Attempt: Attempt{ID: "try", Revision: v2}},
		},
		"completed": {
			record: `"baseline":"v2","previous":"v1","baselineAttempt":"try","baselineWriter":"tool","baselineID":"build-7","kept":"try","keptImages":"abc","attempt":"try","written":true,"finished":true`,
			want: Target{Phase: Completed, Attempt: Attempt{ID: "try"}, Hub: Hub{UpToDateWith: "try"}, Baselines: []Baseline{
				{Revision: Revision{Template: "v2", RolloutID: "build-7", Source: SourceExternal}, Attempt: "try", Images: "abc"}, v1[0],
			}},
		},
		"aborting alone": {
			record: begun + `,"written":true,"dropped":true`, want: Target{Phase: Aborting, Rollback: ScopeAttempt, Baselines: v1, Attempt: Attempt{ID: "try", Revision: v2}},
		},
		"reverting another tool's change, with a later one set aside": {
			record:   begun + `,"turnedBack":"try","taken":true,"written":true,"finished":true,"dropped":true,"displaced":"v2","restoring":"v1","keepUntil":1893488401,"restored":true,"claimed":"v2","claimedBy":"try"`,
			setAside: "v3",
			want: Target{
				Phase: Reverting, Rollback: ScopeFleet, Baselines: v1, Attempt: toolsV2, Deferred: "v3",
				Claim: Claim{Template: "v2", Attempt: "try", RolledBack: true}, Hub: Hub{RolledBack: []string{"try"}},
			},
		},
		"rolled back": {
			record: `"turnedBack":"try","baseline":"v1","attempt":"try","written":true,"dropped":true`,
			want:   Target{Phase: Idle, Baselines: v1, Attempt: Attempt{ID: "try"}, Hub: Hub{RolledBack: []string{"try"}}},
		},
		"rolled back to a superseded release": {
			record: `"baseline":"v1","attempt":"try","revision":"v2","written":true,"finished":true,"dropped":true`,
			want:   Target{Phase: Idle, Baselines: v1, Interim: v2, Attempt: Attempt{ID: "try"}},
		},
		"break-glass that the hub knows of": {
			record: `"baseline":"v1","glass":"fix","glassIn":"try"`, want: Target{Phase: Idle, Baselines: v1, BreakGlass: BreakGlass{Revision: "fix", Reported: true, Attempt: "try"}},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Migrate("", withRecord("{"+test.record+"}"), test.setAside)
			if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
				t.Errorf("error %v, and (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestMigrateAPluginsConfig(t *testing.T) {
	for record, want := range map[string][]string{
		`{"baseline":"v1","attempt":"try","revision":"v2","before":"v1","written":true}`: {"new", "old", ""},
		`{"baseline":"v2","previous":"v1","attempt":"try","finished":true}`:              {"", "new", "old"},
	} {
		rollout := withRecord(record)
		rollout.Annotations[EarlierConfigAnnotation] = "old"
		rollout.Spec.ResourcePlugin = &rollouts.ResourcePlugin{Config: &runtime.RawExtension{Raw: []byte("new")}}
		got, err := Migrate("", rollout, "")
		if configs := []string{got.Attempt.PluginConfig, got.Baseline(0).PluginConfig, got.Baseline(1).PluginConfig}; err != nil || !cmp.Equal(configs, want) {
			t.Errorf("%s: error %v, and configs %q", record, err, configs)
		}
	}
}

func TestADamagedRecordIsAnError(t *testing.T) {
	if _, err := Migrate("", withRecord(`{"baseline":`), ""); err == nil || !strings.Contains(err.Error(), RecordAnnotation) {
		t.Errorf("the error is %v", err)
	}
}

func TestTargetsAreKeptApart(t *testing.T) {
	api, worker := Target{Name: "api", Baselines: []Baseline{{Revision: Revision{Template: "a"}}}}, Target{Name: "worker", Deferred: "b", Interim: Revision{Template: "a"}}
	spec := Spec{}.With(Target{Name: "api", Deferred: "gone"}).With(worker).With(api)
	if !cmp.Equal(spec.Targets, []Target{api, worker}) || !cmp.Equal(spec.Templates(), []string{"a", "b"}) || spec.Target("other").Phase != Idle {
		t.Errorf("the spec is %+v, with the templates %q", spec, spec.Templates())
	}
}
