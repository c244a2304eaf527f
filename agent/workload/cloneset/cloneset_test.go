package cloneset

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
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
	at := pathsOf(object)
	for name, test := range map[string]struct {
		stable int
		target workload.Target
		want   kube.Fields
	}{
		"no pod":                               {4, workload.Target{}, at.surgeOnly("100%", leastSurge, neverAvailable)},
		"the step is the surge":                {4, workload.Target{Updated: 3}, at.surgeOnly(int64(0), int64(3), neverAvailable)},
		"as a percentage if it is one":         {4, workload.Target{Updated: 2, Size: intstr.FromString("50%")}, at.surgeOnly(int64(0), "50%", neverAvailable)},
		"less the old pods that are missing":   {3, workload.Target{Updated: 3}, at.surgeOnly(int64(0), int64(2), neverAvailable)},
		"with none left, the partition limits": {2, workload.Target{Updated: 1}, at.surgeOnly(int64(3), leastSurge, neverAvailable)},
		"promotion lets pods turn available":   {4, workload.Target{Updated: 4, Promote: true}, at.surgeOnly(int64(0), "100%", int64(5))},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(blueGreen{}.Admit(object, test.target, podset.Census{Stable: make([]workload.Pod, test.stable)})).To(Equal(test.want))
		})
	}
}

func TestBlueGreenToMark(t *testing.T) {
	object := &unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"replicas": int64(4)}}}
	for name, test := range map[string]struct {
		stable, updated int
		target          workload.Target
		want            int
	}{
		"the first pods need no mark":           {4, 0, workload.Target{Updated: 4}, 0},
		"nor a step within those it lacks":      {4, 1, workload.Target{Updated: 3}, 0},
		"a step beyond them marks its surge":    {4, 2, workload.Target{Updated: 3}, 3},
		"less the old pods that are missing":    {3, 2, workload.Target{Updated: 4}, 3},
		"only until it has its pods":            {4, 3, workload.Target{Updated: 3}, 0},
		"a promotion is left to the controller": {4, 3, workload.Target{Updated: 4, Promote: true}, 0},
	} {
		t.Run(name, func(t *testing.T) {
			pods := podset.Census{Stable: make([]workload.Pod, test.stable), Updated: make([]workload.Pod, test.updated)}
			NewWithT(t).Expect(blueGreen{}.ToMark(object, test.target, pods)).To(HaveLen(test.want))
		})
	}
}

func TestAHoldIsReadInEitherVersion(t *testing.T) {
	partitions := map[string]string{"v1alpha1": "spec.updateStrategy.partition", "v1beta1": "spec.updateStrategy.rollingUpdate.partition"}
	for written, read := range map[string]string{"v1alpha1": "v1beta1", "v1beta1": "v1alpha1"} {
		g := NewWithT(t)
		in := func(version string, partition any) *unstructured.Unstructured {
			return kube.Fields{"apiVersion": "apps.kruise.io/" + version, "kind": "CloneSet", partitions[version]: partition}.
				Overlay(&unstructured.Unstructured{Object: map[string]any{}})
		}
		held, err := hold.Apply(Partition(), in(written, int64(2)), in(written, int64(2)), workload.Hold{Rollout: "web", Style: rollouts.StylePartition})
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(held.Object["spec"]).To(Equal(in(written, "100%").Object["spec"]))

		converted := in(read, "100%")
		converted.SetAnnotations(held.GetAnnotations())
		g.Expect(hold.AsOwnerWrote(converted)).To(Equal(in(read, int64(2))))
	}
}
