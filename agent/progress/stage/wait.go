package stage

import (
	"time"

	"github.com/fleetroll/fleetroll/agent/progress/routing"
)

// Wait says why a Rollout stays where it is. Package status puts it into words.
type Wait struct {
	// For is what is awaited. It is empty if nothing is.
	For Reason
	// Blocker is what keeps the step from being ready, or a rollback from its end. A step that
	// is paused by its spec, and has lost a pod, waits ForResume and has the blocker ForNewPods.
	Blocker Reason
	// Pods is the number of new pods that the step wants.
	Pods int32
	// Network is what the network has yet to do, if anything.
	Network *routing.Wait
	// Analysis is what the metric gates say.
	Analysis string
	// Until is the end of a timed pause.
	Until time.Time
	// Overdue is true if a workload that is handed back has missed its deadline.
	Overdue bool
}

// Reason is something to wait for.
type Reason string

// What is awaited outside the steps.
const (
	ForWorkload         Reason = "Workload"
	ForUsableWorkload   Reason = "UsableWorkload"
	ForWebhook          Reason = "Webhook"
	ForController       Reason = "Controller"
	ForOneRevisionLess  Reason = "OneRevisionLess"
	ForRollback         Reason = "Rollback"
	ForNetworkRestored  Reason = "NetworkRestored"
	ForHandBack         Reason = "HandBack"
	ForHandBackAccess   Reason = "HandBackAccess"
	ForLeftover         Reason = "Leftover"
	ForRevertedPodsToGo Reason = "RevertedPodsToGo"
)

// What a step awaits.
const (
	ForRetry             Reason = "Retry"
	ForResume            Reason = "Resume"
	ForOwner             Reason = "Owner"
	ForGrant             Reason = "Grant"
	ForUsableRouting     Reason = "UsableRouting"
	ForSteppableStrategy Reason = "SteppableStrategy"
	ForAbandonedPods     Reason = "AbandonedPods"
	ForExemptionLabels   Reason = "ExemptionLabels"
	ForNewPods           Reason = "NewPods"
	ForPlugin            Reason = "Plugin"
	ForOldPods           Reason = "OldPods"
	ForBatchLabels       Reason = "BatchLabels"
	ForMissingRefs       Reason = "MissingRefs"
	ForNetwork           Reason = "Network"
	ForPodsToMeasure     Reason = "PodsToMeasure"
	ForAnalysis          Reason = "Analysis"
	ForNextGrant         Reason = "NextGrant"
	ForApproval          Reason = "Approval"
	ForPause             Reason = "Pause"
)
