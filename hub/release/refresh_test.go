package release

import (
	"slices"
	"testing"

	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

func TestARefreshEndsWhenTheReachableMembersHaveAnswered(t *testing.T) {
	type clusters = map[string]snapshot.Cluster
	live, silent, suspended := snapshot.Cluster{Live: true}, snapshot.Cluster{}, snapshot.Cluster{Live: true, Suspended: true}
	for name, test := range map[string]struct {
		clusters clusters
		marked   []string
		want     bool
	}{
		"all have answered":      {clusters{"a": live, "b": live}, nil, true},
		"one has yet to":         {clusters{"a": live, "b": live}, []string{"b"}, false},
		"one is out of reach":    {clusters{"a": live, "b": silent}, []string{"b"}, true},
		"one is suspended":       {clusters{"a": live, "b": suspended}, []string{"b"}, true},
		"one has left":           {clusters{"a": live}, []string{"b"}, true},
		"all are out of reach":   {clusters{"a": silent, "b": silent}, []string{"a", "b"}, false},
		"there is nobody to ask": {nil, []string{"a", "b"}, true},
	} {
		t.Run(name, func(t *testing.T) {
			g, in := NewWithT(t), snapshot.Input{Clusters: test.clusters, Assignments: map[string]*fleet.Assignment{}}
			for _, cluster := range []string{"a", "b"} {
				in.Assignments[cluster] = &fleet.Assignment{Status: fleet.AssignmentStatus{ObservedGeneration: 3}}
				if slices.Contains(test.marked, cluster) {
					in.Assignments[cluster].Status.ObservedGeneration = -3
				}
			}
			cached := in.Assignments["b"]
			before := cached.DeepCopy()
			g.Expect(isRefreshed(in, unmarkReports(in.Assignments))).To(Equal(test.want))
			g.Expect(in.Assignments).To(HaveEach(HaveField("Status.ObservedGeneration", int64(3))))
			g.Expect(cached).To(Equal(before))
		})
	}
}
