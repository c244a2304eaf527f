package preview

import (
	"strings"
	"testing"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/board/boardtest"
)

func TestAQueryThatWouldStallTheHubIsRefused(t *testing.T) {
	spec := boardtest.Rollout().Spec
	spec.Analysis = []fleet.Analysis{{MetricGate: rollouts.MetricGate{Name: "errors", Max: "1"}, Query: `errors{wave="{{.Wvae}}"}`}}
	if _, err := Of(&spec, boardtest.Clusters(3), boardtest.Now); err == nil || !strings.Contains(err.Error(), "spec.analysis[0].query") {
		t.Errorf("got %v, want a refusal of the query", err)
	}
}
