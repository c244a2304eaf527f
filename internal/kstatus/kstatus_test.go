package kstatus

import (
	"slices"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestSet(t *testing.T) {
	first, second := metav1.NewTime(time.Unix(1, 0)), metav1.NewTime(time.Unix(2, 0))
	conditions := []metav1.Condition{{Type: "Other"}}
	Summary{State: Reconciling, Reason: "Rolling", Message: "step 1"}.Set(&conditions, 1, first.Time)
	Summary{State: Stalled, Reason: "Failed", Message: "a pod crashed"}.Set(&conditions, 2, second.Time)

	want := []metav1.Condition{
		{Type: "Other"},
		{Type: "Ready", Status: "False", Reason: "Failed", Message: "a pod crashed", ObservedGeneration: 2, LastTransitionTime: first},
		{Type: "Reconciling", Status: "False", Reason: "Failed", ObservedGeneration: 2, LastTransitionTime: second},
		{Type: "Stalled", Status: "True", Reason: "Failed", Message: "a pod crashed", ObservedGeneration: 2, LastTransitionTime: second},
	}
	if !slices.Equal(conditions, want) {
		t.Errorf("got %+v, want %+v", conditions, want)
	}
}
