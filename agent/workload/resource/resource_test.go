package resource

import (
	"testing"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestAnAnswerFromBeforeAReleaseDoesNotEndItsWayBack(t *testing.T) {
	template := workload.Template{"image": "v1"}
	for progressing, want := range map[corev1.ConditionStatus]bool{corev1.ConditionTrue: false, corev1.ConditionFalse: true} {
		rollout := &rollouts.Rollout{}
		rollout.Status.Conditions = []rollouts.Condition{{Type: rollouts.ConditionProgressing, Status: progressing}}
		rollout.Status.CanaryStatus = &rollouts.CanaryStatus{}
		rollout.Status.CanaryStatus.ResourcePluginStatus = []rollouts.ResourcePluginStatus{
			{Operation: rollouts.PluginUpdate, Revision: template.Digest(), Phase: rollouts.PluginSuccessful},
		}
		object := &unstructured.Unstructured{Object: map[string]any{}}
		template.ApplyTo(object)
		r := &Resource{Object: &adapter.Object{Unstructured: object}, rollout: rollout, record: record{Stable: template, Created: true}}

		if got := r.State().Complete; got != want {
			t.Errorf("with Progressing %s, complete is %t", progressing, got)
		}
	}
}
