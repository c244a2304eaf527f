package v1alpha1

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Plan is one attempt at one release, frozen when it starts. The hub writes it,
// and old Plans are a FleetRollout's history.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=fleetroll
// +kubebuilder:subresource:status
// +kubebuilder:printcolumn:name="Release",type=string,JSONPath=".spec.release.id"
// +kubebuilder:printcolumn:name="Attempt",type=string,JSONPath=".spec.attempt"
// +kubebuilder:printcolumn:name="Outcome",type=string,JSONPath=".status.outcome"
// +kubebuilder:printcolumn:name="Ended",type=date,JSONPath=".status.endTime"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
type Plan struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec is the attempt. It never changes.
	// +required
	// +kubebuilder:validation:XValidation:rule="self == oldSelf",message="a Plan is frozen"
	Spec PlanSpec `json:"spec"`
	// status says what was decided, who joined, and how the attempt ended.
	// +optional
	Status PlanStatus `json:"status,omitzero"`
}

// PlanList is a list of Plans.
//
// +kubebuilder:object:root=true
type PlanList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []Plan `json:"items"`
}

// PlanSpec is one attempt at one release.
type PlanSpec struct {
	// sequence orders the Plans of one FleetRollout, from 1.
	// +required
	Sequence int64 `json:"sequence"`
	// attempt is the random id of this try.
	// +required
	Attempt string `json:"attempt"`
	// release is what is released, with its id filled in.
	// +required
	Release Release `json:"release"`
	// releaseSerial orders releases by when they were asked for, also across a restore of the hub. It is the
	// Gate's serial at the first attempt, and a retry or an undo keeps it. No member goes from a release to one with a lower number.
	// It is -1 for the release with which a FleetRollout was restored under a new UID.
	// +optional
	ReleaseSerial int64 `json:"releaseSerial,omitempty"`
	// rollout is the FleetRollout's spec.rollout, with the progress deadline.
	// +required
	Rollout rollouts.RolloutSpec `json:"rollout"`
	// waves are the waves, in order. One that matches no cluster has one empty group.
	// +required
	// +listType=atomic
	Waves []PlannedWave `json:"waves"`
	// analysis is the FleetRollout's spec.analysis.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=5
	Analysis []Analysis `json:"analysis,omitempty"`
	// overrides are the differences of the clusters that have any.
	// +optional
	// +listType=atomic
	Overrides []PlannedOverride `json:"overrides,omitempty"`
	// change is set if what is released is another tool's change, which the members hold.
	// +optional
	Change *Change `json:"change,omitempty"`
	// undoes is set if the attempt only rolls back. It lists the attempts at the release that is undone.
	// +optional
	// +listType=atomic
	Undoes []string `json:"undoes,omitempty"`
	// answers is the last spec.release that was observed and started, if that is not what this attempt releases.
	// +optional
	Answers *Release `json:"answers,omitempty"`
	// earlierChanges maps clusters to the revision of a change that they held
	// before the attempt began. Such a change starts nothing by itself.
	// +optional
	EarlierChanges map[string]string `json:"earlierChanges,omitempty"`
}

// IsUndo reports whether the attempt only rolls back a completed release.
func (s *PlanSpec) IsUndo() bool {
	return len(s.Undoes) > 0
}

// PlannedOverride is what the overrides add up to, for some clusters.
type PlannedOverride struct {
	// members are the clusters' names.
	// +required
	// +listType=atomic
	Members []string `json:"members"`

	Differences `json:",inline"`
}

// PlannedWave is a wave with its clusters.
type PlannedWave struct {
	// name is the wave's name.
	// +required
	Name string `json:"name"`
	// steps replace those of rollout.
	// +optional
	// +listType=atomic
	Steps []rollouts.Step `json:"steps,omitempty"`
	// pause is the rest after the wave.
	// +optional
	Pause *rollouts.Pause `json:"pause,omitempty"`
	// maxConcurrent is the most clusters that may be in flight, or 0 for all.
	// +optional
	MaxConcurrent int32 `json:"maxConcurrent,omitempty"`
	// maxFailed is the number of clusters that may fail.
	// +optional
	MaxFailed int32 `json:"maxFailed,omitempty"`
	// maxUnreachable is the number of clusters that may be left behind.
	// +optional
	MaxUnreachable int32 `json:"maxUnreachable,omitempty"`
	// windows are the times at which steps may open.
	// +optional
	// +listType=atomic
	Windows []Window `json:"windows,omitempty"`
	// groups are released one after another. Groups and members are numbered from
	// 0 through all waves, and the Gate knows them by those numbers.
	// +required
	// +listType=atomic
	Groups []Group `json:"groups"`
}

// Clusters returns the clusters of all its groups.
func (w *PlannedWave) Clusters() (members []string) {
	for _, group := range w.Groups {
		members = append(members, group.Members...)
	}
	return members
}

// Group is a set of clusters that move in lockstep.
type Group struct {
	// members are the clusters' names.
	// +required
	// +listType=atomic
	Members []string `json:"members"`
}

// PlanStatus says what has happened to an attempt since it was frozen.
type PlanStatus struct {
	// outcome is unset while the attempt runs. Partial means that it ended without some clusters,
	// Failed that some cluster could not roll back, and Superseded that a newer attempt took over.
	// +optional
	Outcome Outcome `json:"outcome,omitempty"`
	// endTime is when the attempt ended.
	// +optional
	EndTime *metav1.Time `json:"endTime,omitempty"`
	// opened is, in an attempt that was rolled back or superseded, the number of groups that had a step opened.
	// +optional
	Opened int32 `json:"opened,omitempty"`
	// cause is the failure that rolled the attempt back.
	// +optional
	Cause *Blocker `json:"cause,omitempty"`
	// decisions are those on this attempt, in the order in which they were taken.
	// +optional
	// +listType=atomic
	Decisions []TakenDecision `json:"decisions,omitempty"`
	// skipped are the clusters that Decisions have left out.
	// +optional
	// +listType=atomic
	Skipped []string `json:"skipped,omitempty"`
	// failed are the clusters that failed in an attempt that succeeded.
	// +optional
	// +listType=atomic
	Failed []string `json:"failed,omitempty"`
	// latecomers are the late joiners: clusters that were selected after the attempt began. They
	// are numbered on from the members of the groups.
	// +optional
	// +listType=atomic
	Latecomers []Latecomer `json:"latecomers,omitempty"`
	// lateWaves are the late joiners' waves that the spec lacks. They have no groups.
	// +optional
	// +listType=atomic
	LateWaves []PlannedWave `json:"lateWaves,omitempty"`
	// lateOverrides are the differences of late joiners.
	// +optional
	// +listType=atomic
	LateOverrides []PlannedOverride `json:"lateOverrides,omitempty"`
	// analysis is where the fleet's gates stand.
	// +optional
	Analysis *AnalysisRecord `json:"analysis,omitempty"`
	// aheadSerial is, while the FleetRollout has the reason ClusterAhead, the highest serial that a member has seen. An attempt
	// that starts then is a person's answer to the restore. It counts on from here, so members follow it.
	// +optional
	AheadSerial int64 `json:"aheadSerial,omitempty"`
	// entries are the attempt's transitions and Decisions, in order. They are only ever appended.
	// Past about 300, or fewer long ones, those of the types WaveCompleted, ApprovalNeeded and Blocked are left out.
	// +optional
	// +listType=atomic
	Entries []Entry `json:"entries,omitempty"`
}

// Entry is one transition or Decision of an attempt. The attempt and the number identify it.
type Entry struct {
	// number counts from 1, with no gap.
	// +required
	Number int32 `json:"number"`
	// time is when the hub recorded it, or for Started when the Plan was created.
	// +required
	Time metav1.Time `json:"time"`
	// type is Started, WaveCompleted, ApprovalNeeded, Blocked, Decided, RollbackStarted, or an outcome.
	// An undo adds RolledBack after Completed or Partial.
	// +required
	Type EntryType `json:"type"`
	// wave is the wave that completed, or that waits.
	// +optional
	Wave string `json:"wave,omitempty"`
	// step is the step that waits, as the FleetRollout's status shows it.
	// +optional
	Step int32 `json:"step,omitempty"`
	// reason is the FleetRollout's reason, for Blocked and RollbackStarted.
	// +optional
	Reason string `json:"reason,omitempty"`
	// cause is the first cluster that is to blame for those two, if one is.
	// +optional
	Cause *Blocker `json:"cause,omitempty"`
	// decision is, for Decided, the Decision's place in decisions, from 1.
	// +optional
	Decision int64 `json:"decision,omitempty"`
}

// EntryType says what an Entry tells of. Each Outcome is one too.
type EntryType string

// The types of entries, besides the outcomes.
const (
	EntryStarted         EntryType = "Started"
	EntryWaveCompleted   EntryType = "WaveCompleted"
	EntryApprovalNeeded  EntryType = "ApprovalNeeded"
	EntryBlocked         EntryType = "Blocked"
	EntryDecided         EntryType = "Decided"
	EntryRollbackStarted EntryType = "RollbackStarted"
)

// Latecomer is a late joiner: a cluster that was selected after its attempt began.
type Latecomer struct {
	// cluster is the member's name.
	// +required
	Cluster string `json:"cluster"`
	// wave is the name of its wave.
	// +required
	Wave string `json:"wave"`
}

// Outcome is the way in which an attempt ended.
//
// +kubebuilder:validation:Enum=Completed;Partial;RolledBack;Failed;Superseded
type Outcome string

const (
	// OutcomeCompleted means that every cluster runs the release.
	OutcomeCompleted Outcome = "Completed"
	// OutcomePartial means that the release ended without some clusters.
	OutcomePartial Outcome = "Partial"
	// OutcomeRolledBack means that the fleet returned to its baselines.
	OutcomeRolledBack Outcome = "RolledBack"
	// OutcomeFailed means that some cluster could not return.
	OutcomeFailed Outcome = "Failed"
	// OutcomeSuperseded means that a newer attempt took over.
	OutcomeSuperseded Outcome = "Superseded"
)

// Kept reports whether the release succeeded, and so became the baseline of the members that finished it.
func (o Outcome) Kept() bool {
	return o == OutcomeCompleted || o == OutcomePartial
}

// TurnedBack reports whether the release was rolled back, in every cluster or not.
func (o Outcome) TurnedBack() bool {
	return o == OutcomeRolledBack || o == OutcomeFailed
}

// GroupOf returns the number of a cluster's group. A late joiner is in the last group of its wave, or else in the last of all.
func (p *Plan) GroupOf(cluster string) (group int32, isMember bool) {
	late := slices.IndexFunc(p.Status.Latecomers, func(late Latecomer) bool { return late.Cluster == cluster })
	group = -1
	for _, wave := range p.Spec.Waves {
		for _, planned := range wave.Groups {
			if group++; slices.Contains(planned.Members, cluster) {
				return group, true
			}
		}
		if late >= 0 && wave.Name == p.Status.Latecomers[late].Wave {
			break
		}
	}
	return group, late >= 0
}
