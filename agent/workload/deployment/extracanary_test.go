package deployment

import (
	"testing"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/workload"
)

func TestAnExtraCanarysPromotionShowsItsProgress(t *testing.T) {
	owned := &unstructured.Unstructured{Object: map[string]any{"status": map[string]any{"replicas": int64(11), "updatedReplicas": int64(4)}}}
	for name, test := range map[string]struct {
		hold       *workload.Hold
		isObserved bool
		want       int32
	}{
		"all pods are old under the hold":           {&workload.Hold{}, true, 10},
		"and until the controller has seen it end":  {nil, false, 10},
		"and then those that it has yet to replace": {nil, true, 7},
	} {
		d := &canaryDriver{owned: owned, state: workload.State{Hold: test.hold, Summary: workload.Summary{Replicas: 10, Observed: test.isObserved}}}
		if got := d.Progress().Outdated; got != test.want {
			t.Errorf("%s: got %d outdated pods, want %d", name, got, test.want)
		}
	}
}
