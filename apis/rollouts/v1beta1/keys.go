package v1beta1

// KeyPrefix starts every label and annotation that the agent keeps on a
// workload. `kubectl-kruise rollout undo` spares only keys with this prefix.
const KeyPrefix = "rollouts.kruise.io/"

// Labels and annotations on workloads.
const (
	// WorkloadTypeLabel selects a workload for the webhook and says how it is driven.
	WorkloadTypeLabel = KeyPrefix + "workload-type"
	// StableRevisionLabel holds the revision label value of the old pods during a release.
	StableRevisionLabel = KeyPrefix + "stable-revision"
	// CanaryDeploymentLabel holds, on an extra canary Deployment, the name of the stable one.
	CanaryDeploymentLabel = KeyPrefix + "canary-deployment"
	// RolloutIDKey names a release. A change of the annotation also starts one,
	// even with the same template. New pods get it as a label.
	RolloutIDKey = KeyPrefix + "rollout-id"
	// InProgressAnnotation marks a held workload. Setting it by hand starts a release.
	InProgressAnnotation = KeyPrefix + "in-progressing"
	// HoldAnnotation is the agent's own record of a hold.
	HoldAnnotation = KeyPrefix + "fleetroll-hold"
	// DeferredAnnotation names a pod template that was rolled back or has to wait. A write of that template keeps the stored one.
	DeferredAnnotation = KeyPrefix + "fleetroll-deferred"
	// SwappedAnnotation is set while the stable template stands in for the owner's. An apply removes it, which shows a revert.
	SwappedAnnotation = KeyPrefix + "fleetroll-swapped"
	// UnheldAnnotation lets a workload be changed with no agent running. `kubectl fleetroll unhold` sets it, and the agent removes it on its return.
	UnheldAnnotation = KeyPrefix + "fleetroll-unheld"
	// SetAsideAnnotation holds a whole deferred template, in format 1. The agent migrates it to DeferredAnnotation.
	SetAsideAnnotation = KeyPrefix + "fleetroll-set-aside"
	// DeploymentStrategyAnnotation shows the owner's strategy of a Deployment in a partition release.
	DeploymentStrategyAnnotation = KeyPrefix + "deployment-strategy"
	// OriginalStrategyAnnotation shows the owner's settings of a Deployment in a blue-green release.
	OriginalStrategyAnnotation = KeyPrefix + "original-deployment-strategy"
	// DeploymentExtraStatusAnnotation shows the new pods of a held Deployment.
	DeploymentExtraStatusAnnotation = KeyPrefix + "deployment-extra-status"
)

// Keys on a Deployment's ReplicaSets.
const (
	// SizedByAgentLabel leaves the size of a ReplicaSet to the agent, while that runs.
	SizedByAgentLabel = KeyPrefix + "fleetroll-sized"
	// DesiredReplicasAnnotation is Kubernetes' record of the Deployment's size.
	DesiredReplicasAnnotation = "deployment.kubernetes.io/desired-replicas"
)

// Labels on new pods.
const (
	// BatchIDLabel holds the number of the step that a pod was released in.
	BatchIDLabel = KeyPrefix + "rollout-batch-id"
	// LegacyBatchIDLabel repeats BatchIDLabel under the key that older clients read.
	LegacyBatchIDLabel = "apps.kruise.io/rollout-batch-id"
	// NoNeedUpdateLabel holds the ID of a rollback in batches, on the pods that never left its revision.
	NoNeedUpdateLabel = KeyPrefix + "no-need-update"
)

// Annotations and the finalizer on Rollouts.
const (
	// HashAnnotation equals the rolloutHash in status once the steps are taken in.
	HashAnnotation = KeyPrefix + "hash"
	// RollbackInBatchAnnotation, set to "true", takes a revert through the steps.
	RollbackInBatchAnnotation = KeyPrefix + "rollback-in-batch"
	// SpecRolloutIDAnnotation stores the spec.rolloutID of v1alpha1, which names
	// the release unless the workload does.
	SpecRolloutIDAnnotation = KeyPrefix + "fleetroll-rollout-id"
	// TrafficRoutingAnnotation names a TrafficRouting, where the strategy names none.
	TrafficRoutingAnnotation = KeyPrefix + "trafficrouting"
	// AbortAnnotation asks to abort the release whose canaryRevision it names.
	// The agent removes it once it has acted.
	AbortAnnotation = "fleetroll.io/abort"
	// RetryAnnotation asks to try the failed or aborted release whose
	// canaryRevision it names again. The agent removes it once it has acted.
	RetryAnnotation = "fleetroll.io/retry"
	// BreakGlassAnnotation lets the release whose canaryRevision or template digest it names
	// run its steps with local pauses and approvals, whatever the grant says.
	BreakGlassAnnotation = "fleetroll.io/break-glass"
	// Finalizer keeps a Rollout until its workload is handed back.
	Finalizer = KeyPrefix + "rollout"
)
