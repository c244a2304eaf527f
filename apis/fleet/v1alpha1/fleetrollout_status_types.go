package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// FleetRolloutStatus says where a release is. It is derived from the Plan, the
// Gate and the members' reports, and its size does not grow with the fleet.
type FleetRolloutStatus struct {
	// observedGeneration is the last generation that was handled.
	// +optional
	ObservedGeneration int64 `json:"observedGeneration,omitempty"`
	// phase sums the release up in a word. Paused means that a person is needed, and
	// Failed that a rollback could not finish.
	// +optional
	Phase Phase `json:"phase,omitempty"`
	// reason is the cause of the phase in a word.
	// +optional
	Reason string `json:"reason,omitempty"`
	// message says in a sentence what is awaited.
	// +optional
	Message string `json:"message,omitempty"`
	// release is the id of the latest release.
	// +optional
	Release string `json:"release,omitempty"`
	// attempt is the id of the latest try at that release.
	// +optional
	Attempt string `json:"attempt,omitempty"`
	// running has the rollout id and the images that every reachable cluster runs, while none holds
	// a change and no release is in flight. It shows that a commit which changes no pod has arrived.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	Running []string `json:"running,omitempty"`
	// wave is the wave in flight.
	// +optional
	Wave string `json:"wave,omitempty"`
	// step is the step that is open in the wave in flight, from 1. One more than the
	// number of steps is the promotion, and the pause after the wave.
	// +optional
	Step int32 `json:"step,omitempty"`
	// promotion is true if step is that one after the last.
	// +optional
	Promotion bool `json:"promotion,omitempty"`
	// clusters counts the clusters of the release.
	// +optional
	Clusters ClusterCounts `json:"clusters"`
	// containers names those that the workload has in any cluster. It is unset until one has reported, or if there are too many.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=32
	// +kubebuilder:validation:items:MaxLength=63
	Containers []string `json:"containers,omitempty"`
	// waves counts the clusters of each wave. Of very many waves, it has those around the one in flight.
	// +optional
	// +listType=atomic
	Waves []WaveStatus `json:"waves,omitempty"`
	// blockers are the first few clusters that hold things up or have failed.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Blockers []Blocker `json:"blockers,omitempty"`
	// lastDecision is the last Decision that was taken or refused. Plans have them all.
	// +optional
	LastDecision *TakenDecision `json:"lastDecision,omitempty"`
	// analysis says where the gates of spec.analysis stand, and has their recent values.
	// +optional
	// +listType=atomic
	Analysis []rollouts.AnalysisStatus `json:"analysis,omitempty"`
	// conditions are Ready, Reconciling and Stalled, as kstatus reads them, Armed and ConfigMissing.
	// +optional
	// +listType=map
	// +listMapKey=type
	// +kubebuilder:validation:MaxItems=16
	Conditions []metav1.Condition `json:"conditions,omitempty"`
}

// ClusterCounts counts clusters.
type ClusterCounts struct {
	// total is the number of clusters.
	// +optional
	Total int32 `json:"total"`
	// updated is the number that run the release on every pod, and have not diverged. Before the first release, it is the number that are adopted, and hold no change.
	// +optional
	Updated int32 `json:"updated"`
	// failed is the number that failed in this attempt.
	// +optional
	Failed int32 `json:"failed"`
	// unreachable is the number whose agent has stopped renewing its Lease.
	// +optional
	Unreachable int32 `json:"unreachable"`
	// skipped is the number that are skipped or suspended, or lack the workload under onMissingWorkload: Skip.
	// +optional
	Skipped int32 `json:"skipped,omitempty"`
	// diverged is the number that hold or run something else than the fleet's release.
	// +optional
	Diverged int32 `json:"diverged,omitempty"`
}

// WaveStatus counts the clusters of one wave.
type WaveStatus struct {
	// name is the wave's name.
	// +required
	Name string `json:"name"`
	// started is true once a step has opened to one of its clusters.
	// +optional
	Started bool `json:"started,omitempty"`

	ClusterCounts `json:",inline"`
}

// Blocker is a cluster that holds things up or has failed.
type Blocker struct {
	// cluster is the member's name.
	// +required
	Cluster string `json:"cluster"`
	// message says what is the matter.
	// +required
	Message string `json:"message"`
}

// Phase sums a release up in a word.
//
// +kubebuilder:validation:Enum=Pending;Progressing;Paused;Healthy;RollingBack;RolledBack;Failed
type Phase string

const (
	// PhasePending means that nothing can start yet.
	PhasePending Phase = "Pending"
	// PhaseProgressing means that a release moves by itself.
	PhaseProgressing Phase = "Progressing"
	// PhasePaused means that a person is needed.
	PhasePaused Phase = "Paused"
	// PhaseHealthy means that no release is in flight, and the last one ended well.
	PhaseHealthy Phase = "Healthy"
	// PhaseRollingBack means that clusters are returning to their baselines.
	PhaseRollingBack Phase = "RollingBack"
	// PhaseRolledBack means that they have returned.
	PhaseRolledBack Phase = "RolledBack"
	// PhaseFailed means that a rollback could not finish.
	PhaseFailed Phase = "Failed"
)

// The conditions of a FleetRollout. A FleetCluster has Ready too.
const (
	ConditionReady       = "Ready"
	ConditionReconciling = "Reconciling"
	ConditionStalled     = "Stalled"
	// ConditionArmed is true when every reachable member holds changes to the workload.
	ConditionArmed = "Armed"
	// ConditionConfigMissing is true if a member's rollback needs a ConfigMap or a Secret
	// that does not exist, unknown if that cannot be told, and otherwise absent.
	ConditionConfigMissing = "ConfigMissing"
	// ConditionConfigEdited is true if another tool's change seems to have edited a ConfigMap or a Secret
	// in place, which a rollback does not restore. It is otherwise absent.
	ConditionConfigEdited = "ConfigEdited"
)

// The reasons of a FleetRollout's phase and conditions.
const (
	ReasonInvalidSpec      = "InvalidSpec"
	ReasonNoClusters       = "NoClusters"
	ReasonClusterBlocked   = "ClusterBlocked"
	ReasonAwaitingClusters = "AwaitingClusters"
	ReasonAwaitingApproval = "AwaitingApproval"
	ReasonAwaitingWindow   = "AwaitingWindow"
	ReasonAwaitingChange   = "AwaitingChange"
	ReasonPausedByDecision = "PausedByDecision"
	ReasonWaveUnproven     = "WaveUnproven"
	ReasonAborted          = "Aborted"
	ReasonUndone           = "Undone"
	ReasonChangeWithdrawn  = "ChangeWithdrawn"
	ReasonSoaking          = "Soaking"
	ReasonPausedBySpec     = "PausedBySpec"
	ReasonClusterFailed    = "ClusterFailed"
	ReasonClusterAhead     = "ClusterAhead"
	ReasonPlanDeleted      = "PlanDeleted"
	ReasonArmed            = "Armed"
	ReasonCompleted        = "Completed"
	ReasonPartial          = "Partial"
	ReasonDiverged         = "Diverged"
	ReasonScaledToZero     = "ScaledToZero"
	ReasonRollbackStuck    = "RollbackStuck"
	ReasonConfigMissing    = "ConfigMissing"
	ReasonChecksumChanged  = "ChecksumChanged"
	ReasonUnchecked        = "Unchecked"
	ReasonReconcileFailed  = "ReconcileFailed"
)

// The reasons that the fleet's metric gates give.
const (
	ReasonAwaitingAnalysis     = "AwaitingAnalysis"
	ReasonAnalysisInconclusive = "AnalysisInconclusive"
	ReasonAnalysisFailed       = rollouts.ReasonAnalysisFailed
)
