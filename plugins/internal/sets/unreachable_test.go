package sets

import (
	"testing"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestANodeThatTheReleaseMayHaveCutOffIsNotPassed(t *testing.T) {
	died := time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)
	before, after := died.Add(-time.Minute), died.Add(time.Minute)
	node := &corev1.Node{Status: corev1.NodeStatus{Conditions: []corev1.NodeCondition{
		{Type: corev1.NodeReady, Status: corev1.ConditionUnknown, LastTransitionTime: metav1.NewTime(died)},
	}}}
	for name, test := range map[string]struct {
		pod      pod
		isPassed bool
	}{
		"an old pod":                 {pod{revision: "old", created: before}, true},
		"one that was deleted since": {pod{revision: "old", created: before, leaving: true, deleted: after}, true},
		"one that was stopping":      {pod{revision: "old", created: before, leaving: true, deleted: before}, false},
		"a new pod":                  {pod{revision: "new", created: before}, false},
		"one that was made since":    {pod{revision: "new", created: after}, true},
	} {
		c := &call{advancing: true, pods: []pod{test.pod}, nodes: map[string]*corev1.Node{"": node}}
		c.Updated.Name = "new"
		if c.markStranded(); c.pods[0].stranded != test.isPassed {
			t.Errorf("%s: it is passed: %t", name, c.pods[0].stranded)
		}
	}
}
