package resource

import (
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// maxAnswers keeps status within the annotation that holds it in v1alpha1.
const maxAnswers = 10

// withAnswer returns resourcePluginStatus with an answer as its last entry. It
// keeps the entries of that answer's revision, one for each operation and step.
func withAnswer(entries []rollouts.ResourcePluginStatus, a *answer) []rollouts.ResourcePluginStatus {
	if a == nil || a.operation == "" {
		return entries
	}
	last := lastOf(entries)
	entry := rollouts.ResourcePluginStatus{
		Index: a.target.Step, Name: a.plugin, Operation: a.operation, Revision: a.updated,
		Phase: a.Phase, Message: a.Message, StartedAt: stamp(a.asked), Status: last.Status,
	}
	if a.Status != nil {
		entry.Status = &runtime.RawExtension{Raw: a.Status}
	}
	if a.Phase == plugin.Successful || a.Phase == plugin.Failed {
		entry.FinishedAt = stamp(a.came)
	}
	sameCall := func(other rollouts.ResourcePluginStatus) bool {
		return other.Revision == entry.Revision && other.Operation == entry.Operation && other.Index == entry.Index
	}
	if sameCall(last) {
		entry.StartedAt = last.StartedAt
		if last.Phase == entry.Phase {
			entry.FinishedAt = last.FinishedAt
		}
	}
	kept := slices.DeleteFunc(slices.Clone(entries), func(other rollouts.ResourcePluginStatus) bool {
		return other.Revision != entry.Revision || sameCall(other)
	})
	return append(kept[max(0, len(kept)+1-maxAnswers):], entry)
}

func lastOf(entries []rollouts.ResourcePluginStatus) rollouts.ResourcePluginStatus {
	if len(entries) == 0 {
		return rollouts.ResourcePluginStatus{}
	}
	return entries[len(entries)-1]
}

func stamp(moment time.Time) *metav1.Time {
	return &metav1.Time{Time: moment.Truncate(time.Second)}
}
