package status

import (
	"fmt"
	"testing"

	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

func TestContainersAreThoseOfAnyCluster(t *testing.T) {
	g, s := NewWithT(t), &snapshot.Snapshot{}
	with := func(names ...string) *fleet.Assignment {
		return &fleet.Assignment{Status: fleet.AssignmentStatus{Containers: names}}
	}
	s.Assignments = map[string]*fleet.Assignment{"a": with("proxy", "app"), "b": with("app", "init"), "silent": with(), "withdrawn": with("old")}
	s.Assignments["withdrawn"].Spec.Withdrawn = true
	g.Expect(containers(s)).To(Equal([]string{"app", "init", "proxy"}))

	for i := range fleet.MaxContainers {
		s.Assignments[fmt.Sprint(i)] = with(fmt.Sprint(i))
	}
	g.Expect(containers(s)).To(BeEmpty())
}
