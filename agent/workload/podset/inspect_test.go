package podset

import (
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	"sigs.k8s.io/controller-runtime/pkg/client/fake"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
)

func TestUpdatedAvailableFollowsStatus(t *testing.T) {
	daemons := Traits{PerNode: true}
	for name, test := range map[string]struct {
		traits                        Traits
		pods                          string
		available, updatedReady, want int32
	}{
		"status agrees":                       {Traits{}, "v1,v1,v1,v3", 4, 1, 1},
		"it counts the new pod as unready":    {Traits{}, "v1,v1,v1,v3", 3, 1, 0},
		"it is from before the step":          {Traits{}, "v1,v1,v1,v3", 4, 0, 0},
		"a daemon is not counted yet":         {daemons, "v1,v1,v1,v3", 3, 1, 0},
		"the unavailable daemon is another":   {daemons, "v1!,v1,v1,v3", 3, 1, 1},
		"or is missing":                       {daemons, "v1,v1,v3", 3, 1, 1},
		"a pod on an unwanted node is no lag": {daemons, "v1,v1,v1,v1,v3", 4, 1, 1},
	} {
		t.Run(name, func(t *testing.T) {
			d := releasing(test.traits, test.pods)
			d.facts.Available, d.facts.UpdatedReady = test.available, test.updatedReady
			NewWithT(t).Expect(d.updatedAvailable()).To(Equal(test.want))
		})
	}
}

func TestDeadNodes(t *testing.T) {
	before, died, after := time.Unix(10, 0), time.Unix(20, 0), time.Unix(30, 0)
	for name, test := range map[string]struct {
		pod          workload.Pod
		misscheduled int32
		want         string
		unreachable  int32
	}{
		"the canary goes elsewhere":              {pod: workload.Pod{Revision: "v1"}, want: "admit 1, delete p2", unreachable: 1},
		"also if the pod cannot go":              {pod: workload.Pod{Revision: "v1", Gone: true, Deleted: after}, want: "admit 1, delete p2", unreachable: 1},
		"or was made after the node died":        {pod: workload.Pod{Revision: "v3", Created: after}, want: "admit 1, delete p2", unreachable: 1},
		"or the controller has left it out":      {pod: workload.Pod{Revision: "v1"}, misscheduled: 1, want: "admit 1, delete p2"},
		"not if the new pod may have killed it":  {pod: workload.Pod{Revision: "v3", Created: before}, want: "admit 1"},
		"nor if the end of the old one may have": {pod: workload.Pod{Revision: "v1", Gone: true, Deleted: before}, want: "admit 1"},
	} {
		t.Run(name, func(t *testing.T) {
			d := releasing(Traits{PerNode: true, ByDeletion: true}, "v1,v1,v1")
			d.facts.Misscheduled = test.misscheduled
			d.facts.Replicas -= test.misscheduled
			test.pod.Node = "dead"
			d.countPods(append(d.pods.Live(), test.pod), map[string]time.Time{"dead": died})
			g := NewWithT(t)
			g.Expect(d.plan(workload.Target{Updated: 1}).String()).To(Equal(test.want))
			g.Expect(d.Progress().Unreachable).To(Equal(test.unreachable))
		})
	}
}

func TestStableTemplateBeforeTheControllerHasSeenAChange(t *testing.T) {
	stored := &appsv1.ControllerRevision{}
	stored.Name, stored.Data.Raw = "v1", []byte(`{"spec":{"template":{"version":"old"}}}`)
	d := releasing(Traits{}, "v1", func(d *driver) { d.updated, d.history = "v1", history{{name: "v1"}} })
	d.object.Access.Client = fake.NewClientBuilder().WithObjects(stored).Build()
	kube.Fields{"metadata.generation": int64(2), "status.observedGeneration": int64(1), "spec.template.version": "new"}.ApplyTo(d.object.Unstructured)
	NewWithT(t).Expect(d.StableTemplate(t.Context())).To(Equal(workload.Template{"version": "old"}))
}

func TestRefusal(t *testing.T) {
	const quota, race = "exceeded quota", "the object has been modified; please apply your changes"
	for name, test := range map[string]struct {
		message string
		// The pods are made at the seconds 0, 1 and 2.
		second int64
		counts bool
	}{
		"a failure since the last pod counts": {quota, 3, true},
		"one that a pod has followed is over": {quota, 2, false},
		"a lost race is none":                 {race, 3, false},
	} {
		t.Run(name, func(t *testing.T) {
			d := releasing(Traits{}, "v1,v1,v3")
			kube.Fields{"status.conditions": []any{map[string]any{
				"type": "FailedScale", "status": "True", "message": test.message, "lastTransitionTime": time.Unix(test.second, 0).UTC().Format(time.RFC3339),
			}}}.ApplyTo(d.owned)
			NewWithT(t).Expect(strings.Contains(d.refusal(), test.message)).To(Equal(test.counts))
		})
	}
}
