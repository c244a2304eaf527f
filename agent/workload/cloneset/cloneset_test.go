package cloneset

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
)

func TestPartitionFor(t *testing.T) {
	percent := intstr.FromString("20%")
	for name, test := range map[string]struct {
		replicas int32
		target   workload.Target
		want     any
	}{
		"no pod is 100% at any size":        {5, workload.Target{}, "100%"},
		"a number is a number":              {5, workload.Target{Updated: 2, Size: intstr.FromInt32(2)}, int64(3)},
		"a percentage is rounded down":      {3, workload.Target{Updated: 1, Size: percent}, "66%"},
		"unless that would widen the step":  {250, workload.Target{Updated: 3, Size: percent}, int64(247)},
		"a rollback in batches is a number": {5, workload.Target{Updated: 4, Exempt: 3, Size: percent}, int64(1)},
		"every pod":                         {5, workload.Target{Updated: 5, Size: percent}, int64(0)},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(partitionFor(test.replicas, test.target)).To(Equal(test.want))
		})
	}
}

func TestBlueGreenAdmit(t *testing.T) {
	object := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"replicas": int64(4), "minReadySeconds": int64(5)}}}
	for name, test := range map[string]struct {
		stable int
		target workload.Target
		want   kube.Fields
	}{
		"no pod":                               {4, workload.Target{}, surgeOnly("100%", leastSurge, neverAvailable)},
		"the step is the surge":                {4, workload.Target{Updated: 3}, surgeOnly(int64(0), int64(3), neverAvailable)},
		"less the old pods that are missing":   {3, workload.Target{Updated: 3}, surgeOnly(int64(0), int64(2), neverAvailable)},
		"with none left, the partition limits": {2, workload.Target{Updated: 1}, surgeOnly(int64(3), leastSurge, neverAvailable)},
		"promotion lets pods turn available":   {4, workload.Target{Updated: 4, Promote: true}, surgeOnly(int64(0), "100%", int64(5))},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(blueGreen{}.Admit(object, test.target, podset.Census{Stable: make([]workload.Pod, test.stable)})).To(Equal(test.want))
		})
	}
}
