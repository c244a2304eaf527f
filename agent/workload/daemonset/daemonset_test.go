package daemonset

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
)

func TestAdmitByPartition(t *testing.T) {
	one, going := workload.Target{Updated: 1}, []workload.Pod{{Node: "dead", Gone: true}}
	for name, test := range map[string]struct {
		fields   kube.Fields
		stranded []workload.Pod
		target   workload.Target
		want     kube.Fields
	}{
		"no pod":                                 {want: kube.Fields{partitionField: podset.HeldPartition}},
		"a step":                                 {target: one, want: kube.Fields{partitionField: int64(3)}},
		"a node that is no longer wanted counts": {fields: kube.Fields{"status.numberMisscheduled": int64(2)}, target: one, want: kube.Fields{partitionField: int64(5)}},
		"but holds no promotion back": {
			fields: kube.Fields{"status.numberMisscheduled": int64(2)}, target: workload.Target{Updated: 4, Promote: true}, want: kube.Fields{partitionField: int64(0)},
		},
		"a dead node that is left alone is an old one": {stranded: []workload.Pod{{Node: "dead"}}, target: one, want: kube.Fields{partitionField: int64(3)}},
		"one that was picked is made up for":           {stranded: going, target: one, want: kube.Fields{partitionField: int64(2), maxUnavailableField: int64(2)}},
		"under a surge, by one more": {
			fields: kube.Fields{maxSurgeField: int64(1)}, stranded: going, target: one, want: kube.Fields{partitionField: int64(2), maxSurgeField: int64(2)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			object := &unstructured.Unstructured{Object: map[string]any{"status": map[string]any{"desiredNumberScheduled": int64(4)}}}
			test.fields.ApplyTo(object)
			NewWithT(t).Expect(byPartition{}.Admit(object, test.target, podset.Census{Stranded: test.stranded})).To(Equal(test.want))
		})
	}
}
