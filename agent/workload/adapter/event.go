package adapter

import (
	"cmp"
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/internal/text"
)

// +kubebuilder:rbac:groups="",resources=events,verbs=list;watch

// maxWarning leaves room for what PodSecurity lists.
const maxWarning = 512

// Event is what the agent keeps of one.
type Event struct {
	IsWarning       bool
	Reason, Message string
	Time            time.Time
}

// LastEvent returns the newest Event about the workload or one of its pods, or an empty one.
// They stay watched as long as each pass asks.
func (o *Object) LastEvent(ctx context.Context, about types.UID) (Event, error) {
	query := watch.Query{Kind: corev1.SchemeGroupVersion.WithKind("Event"), Namespace: o.GetNamespace(), Fields: "involvedObject.uid=" + string(about)}
	events, err := watch.List(ctx, o.Access.Pass, query, parseEvent)
	if len(events) == 0 {
		return Event{}, err
	}
	// Times are whole seconds. In a tie the trouble may be over, and if not, its warning comes again.
	return slices.MaxFunc(events, func(a, b Event) int {
		return cmp.Or(a.Time.Compare(b.Time), TrueFirst(a.IsWarning, b.IsWarning))
	}), nil
}

func parseEvent(object *unstructured.Unstructured) (Event, error) {
	event := &corev1.Event{}
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, event); err != nil {
		return Event{}, err
	}
	times := []time.Time{event.LastTimestamp.Time, event.EventTime.Time}
	if event.Series != nil {
		times = append(times, event.Series.LastObservedTime.Time)
	}
	return Event{
		IsWarning: event.Type == corev1.EventTypeWarning,
		Reason:    event.Reason,
		Message:   text.Ends(event.Message, maxWarning),
		Time:      slices.MaxFunc(times, time.Time.Compare).Truncate(time.Second),
	}, nil
}
