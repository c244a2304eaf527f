// Package kstatus derives the three conditions by which kstatus, and so Flux and Helm, judge an object.
package kstatus

import (
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

// State is the type of the one condition that is true.
type State string

const (
	// Ready means that the object is as its spec says.
	Ready State = "Ready"
	// Reconciling means that it is on its way there.
	Reconciling State = "Reconciling"
	// Stalled means that it will not get there without a person.
	Stalled State = "Stalled"
)

// Summary is where an object stands.
type Summary struct {
	State           State
	Reason, Message string
}

// Conditions returns all three, with no times. The message is on the true one, and on Ready, which tools show either way.
func (s Summary) Conditions() []metav1.Condition {
	conditions := make([]metav1.Condition, 0, 3)
	for _, state := range []State{Ready, Reconciling, Stalled} {
		condition := metav1.Condition{Type: string(state), Status: metav1.ConditionFalse, Reason: s.Reason}
		if state == s.State {
			condition.Status = metav1.ConditionTrue
		}
		if state == s.State || state == Ready {
			condition.Message = s.Message
		}
		conditions = append(conditions, condition)
	}
	return conditions
}

// Set puts the three into a status's conditions. One whose status stays keeps its transition time.
func (s Summary) Set(conditions *[]metav1.Condition, generation int64, now time.Time) {
	for _, condition := range s.Conditions() {
		condition.ObservedGeneration, condition.LastTransitionTime = generation, metav1.NewTime(now)
		meta.SetStatusCondition(conditions, condition)
	}
}
