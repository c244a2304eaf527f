package progress

import (
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/agent/progress/stage"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// PodLabel sets labels on one pod.
type PodLabel struct {
	Pod    string
	Labels map[string]string
}

// labelID returns the release's ID, or a digest of one that no label could hold.
func labelID(s stage.State) string {
	if id := s.ObservedRolloutID; len(validation.IsValidLabelValue(id)) == 0 {
		return id
	}
	return workload.Digest(s.ObservedRolloutID)
}

// exemptionLabels marks the pods that a rollback in batches need not change. That
// is done before its first step, while they are the only ones on the revision.
func exemptionLabels(in Input, s stage.State) []PodLabel {
	if !isBatchRollback(s) || s.ReleasedReplicas != nil {
		return nil
	}
	var labels []PodLabel
	for _, pod := range in.Workload.UpdatedPods {
		if pod.ExemptFrom != labelID(s) {
			labels = append(labels, PodLabel{Pod: pod.Name, Labels: map[string]string{rollouts.NoNeedUpdateLabel: labelID(s)}})
		}
	}
	return labels
}

// batchLabels gives new pods that have no batch to the earliest batches that are short.
func batchLabels(st step) []PodLabel {
	in, s := st.in, st.state
	if s.Stage.IsPromotion() {
		return nil
	}
	id, members := labelID(s), map[int32]int32{}
	var changed, exempt []string
	for _, pod := range in.Workload.UpdatedPods {
		switch {
		case pod.RolloutID == id && pod.Batch >= 1 && pod.Batch <= lastStep(in):
			members[pod.Batch]++
		case pod.ExemptFrom != id:
			changed = append(changed, pod.Name)
		case len(in.Workload.UpdatedPods) >= int(st.target.Updated):
			// They fill what the reverted pods leave, so those must be there first.
			exempt = append(exempt, pod.Name)
		}
	}

	free, total := slices.Concat(changed, exempt), in.Workload.Replicas
	var labels []PodLabel
	var before int32
	for batch := int32(1); batch <= lastStep(in); batch++ {
		upTo := max(before, min(share(in, stepNumbered(in, batch).Size(), total), share(in, st.target.Size, total)))
		number := strconv.Itoa(int(batch))
		for ; members[batch] < upTo-before && len(free) > 0; members[batch]++ {
			labels = append(labels, PodLabel{Pod: free[0], Labels: map[string]string{
				rollouts.RolloutIDKey: id, rollouts.BatchIDLabel: number, rollouts.LegacyBatchIDLabel: number,
			}})
			free = free[1:]
		}
		before = upTo
	}
	return labels
}
