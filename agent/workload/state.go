package workload

import rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"

// State is all that the step planner sees of a workload.
type State struct {
	// Found is false if the workload does not exist or cannot be read.
	Found bool
	// Problem says why the workload cannot be read or driven.
	Problem string
	// NotIntercepting says why changes to it are not yet held.
	NotIntercepting string

	Generation int64
	// Template is the digest of the pod template.
	Template string
	// Deferred is the digest of the template that a write may not bring back, if any.
	Deferred string
	// RolloutID is the owner's name for the release, if any.
	RolloutID string
	// Hold is nil while the workload is in its owner's hands.
	Hold *Hold
	// Unheld is true from `kubectl fleetroll unhold` until the engine has taken that in.
	Unheld bool
	// Plugin is set if the workload is a plugin's resource.
	Plugin *PluginState
	// MissingRefs are those of the template that a held workload would roll back to.
	MissingRefs MissingRefs

	Summary
	// Progress is filled only if progress.NeedsProgress says so.
	Progress
}

// Hold says for whom a workload is held, and since which template. It is part of hold.Record.
type Hold struct {
	// Rollout is the name of the Rollout that holds the workload.
	Rollout string `json:"rollout"`
	// Style is fixed for as long as the hold lasts.
	Style rollouts.Style `json:"style"`
	// From is the digest of the template before the first held change. It is
	// empty while the template has not changed.
	From string `json:"from,omitempty"`
	// FromIsStable is true if that template had all the pods available, or the change met zero replicas or came after a rollback.
	// Pods of another revision then say nothing: it is one that a scale-up has woken, or that the rollback has left.
	FromIsStable bool `json:"fromIsStable,omitempty"`
	// Attempt is the last attempt that wrote the template during this hold.
	Attempt string `json:"attempt,omitempty"`
	// AsWritten is true until another write changes that template. Admission may have given it any digest.
	AsWritten bool `json:"asWritten,omitempty"`
	// Applied is true if the template came by an apply. Its writer has a merge base, by which a revert shows even if it changes no field.
	Applied bool `json:"applied,omitempty"`
}

// MissingRefs tells whether the ConfigMaps and Secrets that a template refers to exist.
type MissingRefs struct {
	// Missing names those that do not.
	Missing string
	// Unchecked says why that is not known of some other. It never blocks a rollback.
	Unchecked string
}

// Summary is what a workload's own object tells.
type Summary struct {
	// Replicas is the number of pods that it wants, and Available counts those of any revision that are.
	Replicas, Available int32
	// Revision identifies its pod template, as canaryRevision shows it.
	Revision string
	// Observed is true once its controller has seen the latest generation.
	Observed bool
	// UpdatedByOwner is true if the owner replaces pods by hand, so that no change of the template is held.
	UpdatedByOwner bool
	// AllUpdated is true if it has all its pods, and all are of its template.
	AllUpdated bool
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
	// Unsteppable says why a step that leaves any old pod would break the workload's own strategy, and which setting to choose.
	Unsteppable string

	Updated, UpdatedReady, UpdatedAvailable int32
	// Outdated counts all other pods, and Abandoned those of them that are not stable.
	Outdated, Abandoned int32
	// Unreachable counts those of Summary.Replicas that are on dead nodes, and that no step can change.
	Unreachable int32
	// StableReady counts the ready pods of the stable revision.
	StableReady int32
	// StableMayGo is true while a scale-down would have the workload's own controller remove all the stable pods.
	StableMayGo bool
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
	// KeepsOneOldPod keeps one old pod at any percentage below 100.
	KeepsOneOldPod bool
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

// Network is what the step planner sees of the Services and routes, for the setting that status holds.
type Network struct {
	// Services and Routes say why these are not yet as set, if they are not.
	Services, Routes string
	// CanaryIdle names a canary Service that has no ready endpoint.
	CanaryIdle string
	// Unusable says why some step could not be routed.
	Unusable string
}
