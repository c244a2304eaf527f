package routing

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestNext(t *testing.T) {
	const grace = 3 * time.Second
	now := time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)
	split := &rollouts.TrafficSplit{Weight: new(int32(20))}
	none, services, routed := Setting{}, Setting{Pin: "v1", Canary: "v2"}, Setting{Pin: "v1", Canary: "v2", Split: split}
	unpinned := Setting{Canary: "v2", Split: split}

	begun := func(s Setting, stage rollouts.TrafficStage) *rollouts.TrafficStatus {
		return &rollouts.TrafficStatus{Pin: s.Pin, Canary: s.Canary, Split: s.Split, Stage: stage}
	}
	inEffect := func(s Setting, stage rollouts.TrafficStage, age time.Duration) *rollouts.TrafficStatus {
		status := begun(s, stage)
		status.InEffectSince = new(metav1.NewMicroTime(now.Add(-age)))
		return status
	}
	begins := func(s Setting, stage rollouts.TrafficStage, draining bool) Result {
		return Result{Status: begun(s, stage), Wait: &Wait{Stage: stage}, Draining: draining}
	}

	for name, tc := range map[string]struct {
		in   Input
		want Result
	}{
		"Services come first": {Input{Goal: routed}, begins(services, rollouts.StageSetServices, false)},
		"the grace period begins when a stage is seen in effect": {
			Input{Current: begun(services, rollouts.StageSetServices), Goal: routed},
			Result{Status: inEffect(services, rollouts.StageSetServices, 0), Wait: &Wait{Stage: rollouts.StageSetServices, Until: now.Add(grace)}},
		},
		"routes follow it": {
			Input{Current: inEffect(services, rollouts.StageSetServices, grace), Goal: routed}, begins(routed, rollouts.StageRoute, false),
		},
		"but not to a canary with no endpoint": {
			Input{Current: inEffect(services, rollouts.StageSetServices, grace), Goal: routed, Observed: workload.Network{CanaryIdle: "idle"}},
			Result{Status: inEffect(services, rollouts.StageSetServices, grace), Wait: &Wait{Observed: "idle"}},
		},
		"drift is waited for": {
			Input{Current: inEffect(routed, rollouts.StageRoute, grace), Goal: routed, Observed: workload.Network{Services: "drift"}},
			Result{Status: inEffect(routed, rollouts.StageRoute, grace), Wait: &Wait{Observed: "drift"}},
		},
		"restoring routes overtakes a change that never took effect": {
			Input{Current: begun(routed, rollouts.StageRoute), Goal: services, Observed: workload.Network{Routes: "refused"}},
			begins(services, rollouts.StageRestoreRoutes, true),
		},
		"but not the unpinning": {
			Input{Current: inEffect(unpinned, rollouts.StageUnpin, time.Second), Goal: none},
			Result{Status: inEffect(unpinned, rollouts.StageUnpin, time.Second), Wait: &Wait{Stage: rollouts.StageUnpin, Until: now.Add(2 * time.Second)}, Draining: true},
		},
		"unless it withdraws requests, which waits for no endpoints": {
			Input{Current: begun(unpinned, rollouts.StageUnpin), Goal: Setting{Canary: "v2"}, Observed: workload.Network{Services: "lag"}},
			begins(Setting{Canary: "v2"}, rollouts.StageRestoreRoutes, true),
		},
		"pods still do": {
			Input{Current: begun(Setting{Canary: "v2"}, rollouts.StageRestoreRoutes), Goal: Setting{Canary: "v2"}, Observed: workload.Network{Services: "lag"}},
			Result{Status: begun(Setting{Canary: "v2"}, rollouts.StageRestoreRoutes), Wait: &Wait{Observed: "lag"}, Draining: true},
		},
		"the canary Service goes last, and needs no grace": {Input{Current: begun(none, rollouts.StageRemoveCanary), Goal: none}, Result{}},
	} {
		t.Run(name, func(t *testing.T) {
			tc.in.GracePeriod, tc.in.Now = grace, now
			if diff := cmp.Diff(tc.want, Next(tc.in)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
