package podhealth

import (
	"cmp"
	"time"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// fixGrace is how long what a pod lacks may take to come: a pipeline may push the image just
// after the manifest, and an operator may still be making the Secret.
const fixGrace = 30 * time.Second

// judgeStart fails a step whose pods cannot start.
func judgeStart(status *rollouts.PodHealthStatus, in Input) Result {
	result := Result{Status: status}
	cause, outlook := worstTrouble(status, in)
	switch outlook {
	case workload.MayPass:
		status.CannotStartSince = nil
		return result
	case workload.CauseHidden:
		// The next try shows the cause again.
		return result
	case workload.NeedsFix:
		status.CannotStartSince = cmp.Or(status.CannotStartSince, timing.Stamp(in.Now))
		if left := status.CannotStartSince.Add(fixGrace).Sub(in.Now); left > 0 {
			result.Wait = left
			return result
		}
	}
	result.Failure = &rollouts.Failure{Reason: rollouts.ReasonPodCannotStart, Message: cause}
	return result
}

func worstTrouble(status *rollouts.PodHealthStatus, in Input) (cause string, worst workload.Outlook) {
	cause, worst = in.Refusal, workload.OutlookOf(in.Refusal)
	for _, pod := range in.New {
		outlook := pod.Outlook
		if !isFresh(status, pod) {
			// Just after an update in place, its status is still about the image before.
			outlook = min(outlook, workload.NeedsFix)
		}
		if outlook > worst {
			cause, worst = "pod "+pod.Name+" "+pod.Trouble, outlook
		}
	}
	return cause, worst
}
