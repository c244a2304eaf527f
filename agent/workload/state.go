package workload

import rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"

// State is all that the step planner sees of a workload.
type State struct {
	// Found is false if the workload does not exist or cannot be read.
	Found bool
	// Problem says why the workload cannot be read or driven.
	Problem string
	// Unarmed says why changes to it are not yet held.
	Unarmed string

	Generation int64
	// Template is the digest of the pod template.
	Template string
	// RolloutID is the owner's name for the release, if any.
	RolloutID string
	// Hold is nil while the workload is in its owner's hands.
	Hold *Hold
	// Plugin is set if the workload is a plugin's resource.
	Plugin *PluginState
	// Shortage is that of the template which a held workload would go back to.
	Shortage Shortage

	Summary
	// Progress is filled only during a release.
	Progress
}

// Summary is what a workload's own object tells.
type Summary struct {
	// Replicas is the number of pods that it wants.
	Replicas int32
	// Revision identifies its pod template, as canaryRevision shows it.
	Revision string
	// Observed is true once its controller has seen the latest generation.
	Observed bool
	// Rolls is true if a change of the template would replace pods.
	Rolls bool
	// Uniform is true if it has all its pods, and all are of its template.
	Uniform bool
	// Complete is true if those are all available too.
	Complete bool
	// Serving is true if no more pods are unavailable than the owner allows.
	Serving bool
}

// Progress counts a workload's pods by revision.
type Progress struct {
	// StableHash and UpdatedHash are the revision label values of old and new
	// pods. They are equal if the release has no pod to change, and StableHash is
	// empty if no earlier revision exists.
	StableHash, UpdatedHash string
	// Reverted is true if the template has returned to the stable revision.
	Reverted bool
	// PausedByOwner is true if the owner's own settings forbid new pods.
	PausedByOwner bool

	Updated, UpdatedReady, UpdatedAvailable int32
	// Outdated counts all other pods, and Abandoned those of them that are not stable.
	Outdated, Abandoned int32
	// Strays counts the pods of other revisions than the stable one that no Ensure takes away.
	Strays int32
	// StableReady counts the ready pods of the stable revision.
	StableReady int32
	// UpdatedPods and StablePods are those that are not leaving.
	UpdatedPods, StablePods []Pod
	// Refusal says why new pods cannot be created, if they cannot.
	Refusal string
	// LacksPods is true if a controller that says why only in Events has yet to create some.
	LacksPods bool
	// Blocker names an object that keeps pods from turning available.
	Blocker string
	// Leftover names what HandBack still has to remove or wait for.
	Leftover string

	Traits
}

// Traits are the ways in which kinds and styles differ for the planner.
type Traits struct {
	// RevisionLabel is the pod label that the hashes are values of. It is empty if pods have none.
	RevisionLabel string
	// SparesOne keeps one old pod at any percentage below 100.
	SparesOne bool
	// KeepsOld adds new pods beside the old ones until promotion.
	KeepsOld bool
	// PromotesByHandBack cannot replace the old pods while the workload is held.
	PromotesByHandBack bool
	// RevertsInBatches can take a revert through the steps.
	RevertsInBatches bool
}

// PluginState is what a resource plugin has said. Its word counts beside the pods.
type PluginState struct {
	// Answers is the sub-status's resourcePluginStatus.
	Answers []rollouts.ResourcePluginStatus
	// Reached is the target that it last called Successful, if it still stands by that.
	Reached *Target
	// Failure is why it has failed the release, if it has just done so.
	Failure string
	// Awaited says what its last answer leaves to be done, if anything.
	Awaited string
	// Stuck is true if that is not likely to come by itself.
	Stuck bool
	// Podless is true if the counts of Progress only repeat what it has reached.
	Podless bool
}
