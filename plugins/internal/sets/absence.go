package sets

import (
	"context"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"

	"github.com/fleetroll/fleetroll/apis/plugin"
)

// usualStart is how long a step may lack a pod before Events are read, which costs the API server a read of all in the namespace.
const usualStart = 5 * time.Second

// absenceError ends a call because a set has not created a pod.
type absenceError struct {
	set set
}

func (e absenceError) Error() string {
	return e.set.String() + " has yet to create a pod"
}

// explainAbsence turns an absenceError into a response, with the cause if the set's Events have one. It returns any other error as it is.
func (c *call) explainAbsence(ctx context.Context, err error) error {
	absence, isAbsence := errors.AsType[absenceError](err)
	if !isAbsence {
		return err
	}
	response, since := plugin.Response{Phase: plugin.Running, Message: absence.Error()}, absence.set.created
	if waiting := c.Rollout.Status.Release().NotReadySince; waiting != nil {
		since = waiting.Time
	}
	if time.Since(since) < usualStart {
		return stopError{response}
	}
	selector := fields.Set{"involvedObject.uid": string(absence.set.uid)}.String()
	events, err := c.core.Events(c.Rollout.Namespace).List(ctx, metav1.ListOptions{FieldSelector: selector})
	if err != nil {
		return err
	}
	if len(events.Items) == 0 {
		return stopError{response}
	}
	// One from before the wait is about an earlier template.
	last := slices.MaxFunc(events.Items, func(a, b corev1.Event) int { return a.LastTimestamp.Compare(b.LastTimestamp.Time) })
	if last.Reason == "FailedCreate" && last.LastTimestamp.After(since) {
		response.Message = absence.set.String() + " cannot create pods: " + last.Message
		if c.advancing && absence.set.revision == c.Updated.Name {
			response.Refusal = response.Message
		}
	}
	return stopError{response}
}
