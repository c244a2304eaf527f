package placement

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/labels"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var clusters = map[string]labels.Set{
	"us-1": {"env": "prod", "region": "us"},
	"eu-2": {"env": "prod", "region": "eu"},
	"eu-1": {"env": "prod", "region": "eu", "tier": "canary"},
	"lab":  {"env": "test", "tier": "canary"},
}

func selecting(key, value string) *fleet.ClusterSelector {
	return &fleet.ClusterSelector{MatchLabels: map[string]fleet.LabelValue{key: fleet.LabelValue(value)}}
}

func planned(name string, members ...string) fleet.PlannedWave {
	return fleet.PlannedWave{Name: name, Groups: []fleet.Group{{Members: members}}}
}

func TestPlace(t *testing.T) {
	prod, inProd := *selecting("env", "prod"), []string{"eu-1", "eu-2", "us-1"}
	steps, pause := []rollouts.Step{{Traffic: new("10%")}}, &rollouts.Pause{}
	for name, test := range map[string]struct {
		spec fleet.FleetRolloutSpec
		want Placement
	}{
		"an empty selector and no waves make one wave of all": {
			want: Placement{Selected: []string{"eu-1", "eu-2", "lab", "us-1"}, Waves: []fleet.PlannedWave{planned("all", "eu-1", "eu-2", "lab", "us-1")}},
		},
		"a cluster joins the first wave that matches, if it is selected": {
			spec: fleet.FleetRolloutSpec{ClusterSelector: prod, Waves: []fleet.Wave{
				{Name: "canary", ClusterSelector: selecting("tier", "canary")},
				{Name: "eu", ClusterSelector: selecting("region", "eu")},
				{Name: "rest"},
			}},
			want: Placement{Selected: inProd, Waves: []fleet.PlannedWave{planned("canary", "eu-1"), planned("eu", "eu-2"), planned("rest", "us-1")}},
		},
		"an empty wave stays, and a cluster in no wave stays selected": {
			spec: fleet.FleetRolloutSpec{ClusterSelector: prod, Waves: []fleet.Wave{
				{Name: "ap", ClusterSelector: selecting("region", "ap")},
				{Name: "us", ClusterSelector: selecting("region", "us")},
			}},
			want: Placement{Selected: inProd, Waves: []fleet.PlannedWave{planned("ap", []string{}...), planned("us", "us-1")}},
		},
		"a wave keeps its steps and its pause": {
			spec: fleet.FleetRolloutSpec{ClusterSelector: prod, Waves: []fleet.Wave{{Name: "slow", Steps: steps, Pause: pause}}},
			want: Placement{Selected: inProd, Waves: []fleet.PlannedWave{{Name: "slow", Steps: steps, Pause: pause, Groups: []fleet.Group{{Members: inProd}}}}},
		},
		"nothing may match": {
			spec: fleet.FleetRolloutSpec{ClusterSelector: *selecting("env", "staging")},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Place(&test.spec, clusters)
			if diff := cmp.Diff(test.want, got); diff != "" || err != nil {
				t.Errorf("error %v, placement (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestABadSelectorIsNamed(t *testing.T) {
	bad := selecting("not a key", "x")
	for field, spec := range map[string]fleet.FleetRolloutSpec{
		"spec.clusterSelector":          {ClusterSelector: *bad},
		"spec.waves[1].clusterSelector": {Waves: []fleet.Wave{{Name: "all"}, {Name: "none", ClusterSelector: bad}}},
	} {
		if got, err := Place(&spec, clusters); err == nil || !strings.HasPrefix(err.Error(), field+": ") || got.Selected != nil {
			t.Errorf("a bad %s gives %+v and error %v", field, got, err)
		}
	}
}
