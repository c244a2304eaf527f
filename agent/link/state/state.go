// Package state is what the link stores in a member cluster, and the one migration from its earlier format.
//
// +kubebuilder:object:generate=true
// +kubebuilder:validation:Optional
// +groupName=agent.fleetroll.io
// +versionName=v1alpha1
package state

import (
	"slices"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	// Format is the version of the stored format. Format 1 was an annotation on the local Rollout.
	Format = 2
	// MaxBaselines is how many completed releases a target remembers.
	MaxBaselines = 10
)

// Kind is the group, version and kind of a ReleaseState.
var Kind = schema.GroupVersionKind{Group: "agent.fleetroll.io", Version: "v1alpha1", Kind: "ReleaseState"}

// AddToScheme adds ReleaseState to a scheme.
func AddToScheme(scheme *runtime.Scheme) error {
	scheme.AddKnownTypes(Kind.GroupVersion(), &ReleaseState{}, &ReleaseStateList{})
	metav1.AddToGroupVersion(scheme, Kind.GroupVersion())
	return nil
}

// ReleaseState is what a member remembers of one FleetRollout, whose namespace and name it has.
// Only the agent writes it. It outlives the local Rollout, and a restored hub cannot change it.
// Templates are named by their digests, and saved in ControllerRevisions that it owns.
//
// +kubebuilder:object:root=true
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=".spec.targets[0].phase"
// +kubebuilder:printcolumn:name="Attempt",type=string,JSONPath=".spec.targets[0].attempt.id"
// +kubebuilder:printcolumn:name="Baseline",type=string,JSONPath=".spec.targets[0].baselines[0].template"
// +kubebuilder:printcolumn:name="Deferred",type=string,JSONPath=".spec.targets[0].deferred"
type ReleaseState struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// +required
	Spec Spec `json:"spec"`
}

// ReleaseStateList is a list of ReleaseStates.
//
// +kubebuilder:object:root=true
type ReleaseStateList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []ReleaseState `json:"items"`
}

// Spec is the content of a ReleaseState.
type Spec struct {
	// format is the version of the format. An agent leaves a later one than its own alone.
	// +required
	Format int32 `json:"format"`
	// assignment is the Assignment's name, which is the FleetRollout's UID.
	// +required
	Assignment string `json:"assignment"`
	// targets has an entry for each workload, or plugin's resource.
	// +listType=map
	// +listMapKey=name
	Targets []Target `json:"targets,omitempty"`
}

// Target is the state of one workload, or of a plugin's resource.
type Target struct {
	// name is the workload's kind and name, or the plugin's name.
	// +required
	Name string `json:"name"`
	// phase is where the target stands in the attempt.
	// +required
	Phase Phase `json:"phase"`
	// attempt is the last one that began here.
	Attempt Attempt `json:"attempt,omitzero"`
	// rollback says how far the phases Aborting and Reverting roll back.
	Rollback Scope `json:"rollback,omitempty"`

	// baselines are the releases that the fleet has completed here, newest first.
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=10
	Baselines []Baseline `json:"baselines,omitempty"`
	// interim is a revision that ran on all pods after the baseline, and that the fleet has not completed.
	Interim Revision `json:"interim,omitzero"`

	// deferred is the latest template of another tool, while the link keeps it out of the workload.
	Deferred string `json:"deferred,omitempty"`
	// claim ties a template of another tool to the attempt that releases it.
	Claim Claim `json:"claim,omitzero"`

	// breakGlass is the last release that the member's operator has freed from the fleet.
	BreakGlass BreakGlass `json:"breakGlass,omitzero"`
	// hub is what the target has seen of the hub.
	Hub Hub `json:"hub,omitzero"`
}

// Phase is where a target stands. docs/architecture.md has the diagram.
//
// +kubebuilder:validation:Enum=Idle;Granted;Applied;Failed;Finished;Completed;Aborting;Reverting;BreakGlass
type Phase string

const (
	// Idle means that no attempt is in force.
	Idle Phase = "Idle"
	// Granted means that the attempt has begun, and the workload has yet to get its template.
	Granted Phase = "Granted"
	// Applied means that the workload has had the template. It is never written twice.
	Applied Phase = "Applied"
	// Failed means that the attempt is aborted here, and the hub has yet to decide what follows.
	Failed Phase = "Failed"
	// Finished means that all pods run the template, and the fleet may still roll it back.
	Finished Phase = "Finished"
	// Completed means that the fleet has completed the attempt, whose template is now the baseline.
	Completed Phase = "Completed"
	// Aborting means that a rollback has revoked the grant, and leaves the template as it is.
	Aborting Phase = "Aborting"
	// Reverting means that a rollback writes the earlier template, and waits for its pods.
	Reverting Phase = "Reverting"
	// BrokeGlass means that the member's operator releases without the fleet.
	BrokeGlass Phase = "BreakGlass"
)

// IsInFlight reports whether an attempt has begun, and has neither finished nor begun to roll back.
func (p Phase) IsInFlight() bool {
	return p == Granted || p == Applied || p == Failed
}

// IsRollingBack reports whether a rollback is under way. It runs to its end, even if the hub changes its mind.
func (p Phase) IsRollingBack() bool {
	return p == Aborting || p == Reverting
}

// IsAtRest reports whether the link moves no pod.
func (p Phase) IsAtRest() bool {
	return !p.IsInFlight() && !p.IsRollingBack()
}

// Scope is how far a rollback goes.
//
// +kubebuilder:validation:Enum=Attempt;Fleet
type Scope string

const (
	// ScopeAttempt rolls back to what ran before the attempt, which the fleet goes on without.
	ScopeAttempt Scope = "Attempt"
	// ScopeFleet rolls back to the baseline, past any interim revision, because the fleet has rolled back or a tool has.
	ScopeFleet Scope = "Fleet"
)

// Source is where a template comes from.
//
// +kubebuilder:validation:Enum=Hub;External
type Source string

const (
	// SourceHub means that the link has written it, from spec.release.
	SourceHub Source = "Hub"
	// SourceExternal means that another tool has written it, such as Argo CD.
	SourceExternal Source = "External"
)

// Revision is something that a target can run.
type Revision struct {
	// template is the digest of the pod template.
	Template string `json:"template,omitempty"`
	// rolloutID is the rollout id that the workload had with it.
	RolloutID string `json:"rolloutID,omitempty"`
	// source is unset for a template that ran before the first release.
	Source Source `json:"source,omitempty"`
	// pluginConfig is the JSON of the plugin's config.
	PluginConfig string `json:"pluginConfig,omitempty"`
}

// Baseline is a revision that the fleet has completed, or that ran before the first release.
type Baseline struct {
	Revision `json:",inline"`
	// attempt is the one that made it the baseline.
	Attempt string `json:"attempt,omitempty"`
	// images is the digest of the images that the last release gave it.
	Images string `json:"images,omitempty"`
	// releaseSerial is that release's. No release with a lower one is begun.
	ReleaseSerial int64 `json:"releaseSerial,omitempty"`
}

// Attempt is a target's part in one of the fleet's attempts.
type Attempt struct {
	// id is the hub's name for the attempt.
	ID string `json:"id,omitempty"`
	// try counts the times that it has begun again here, as after a suspension.
	Try int32 `json:"try,omitempty"`
	// failure says why it has failed here.
	Failure string `json:"failure,omitempty"`

	// The revision, and the fields after it, are dropped once no rollback needs them.
	Revision `json:",inline"`
	// external is the latest template of another tool when it began, which a rollback defers.
	External string `json:"external,omitempty"`
	// deferred is what stands for external while a release from the hub runs: the same change, with that release's images.
	Deferred string `json:"deferred,omitempty"`
	// releaseSerial is the Assignment's.
	ReleaseSerial int64 `json:"releaseSerial,omitempty"`
	// available is how many pods were available when it finished.
	Available int32 `json:"available,omitempty"`
	// replaces is the workload's template when it began, until its own is written.
	Replaces string `json:"replaces,omitempty"`
	// rollbackInterrupted is true if it began before an earlier rollback had replaced all pods.
	RollbackInterrupted bool `json:"rollbackInterrupted,omitempty"`
}

// Claim ties another tool's template to an attempt. A claimed template starts no other attempt by itself.
type Claim struct {
	Template string `json:"template,omitempty"`
	// withoutRestart is the digest by which a restart of the template is known, as the template itself is not saved.
	WithoutRestart string `json:"withoutRestart,omitempty"`
	Attempt        string `json:"attempt,omitempty"`
	// rolledBack is true once the fleet has rolled the template back.
	RolledBack bool `json:"rolledBack,omitempty"`
}

// BreakGlass is a release that the member's operator has freed from the fleet.
type BreakGlass struct {
	// revision and template are the two names that the annotation may give it.
	Revision string `json:"revision,omitempty"`
	Template string `json:"template,omitempty"`
	// reported is true once the hub has been told.
	Reported bool `json:"reported,omitempty"`
	// attempt is the fleet's attempt at the time. The target stays out of it.
	Attempt string `json:"attempt,omitempty"`
}

// Hub is what a target has seen of the hub. By it the link detects a hub that is restored from a backup.
type Hub struct {
	// serial is the highest Gate serial that the target has acted on.
	Serial int64 `json:"serial,omitempty"`
	// rolledBack are the last attempts that the fleet was seen to roll back, newest first.
	//
	// +listType=atomic
	RolledBack []string `json:"rolledBack,omitempty"`
	// upToDateWith is the last attempt that the target need not catch up with.
	UpToDateWith string `json:"upToDateWith,omitempty"`
	// baseline is the one in the hub's copy of the report, if the target has no other use for it.
	// A state that is deleted comes back from that copy, so its template stays saved.
	Baseline string `json:"baseline,omitempty"`
	// restored is true from when a restore is detected until the hub has overtaken the target.
	Restored bool `json:"restored,omitempty"`
}

// Target returns the entry of a name, or a new one.
func (s Spec) Target(name string) Target {
	if i := s.index(name); i >= 0 {
		return s.Targets[i]
	}
	return Target{Name: name, Phase: Idle}
}

// With returns a copy in which a target takes the place of the entry of its name.
func (s Spec) With(target Target) Spec {
	s.Targets = slices.Clone(s.Targets)
	if i := s.index(target.Name); i >= 0 {
		s.Targets[i] = target
	} else {
		s.Targets = append(s.Targets, target)
	}
	return s
}

func (s Spec) index(name string) int {
	return slices.IndexFunc(s.Targets, func(target Target) bool { return target.Name == name })
}

// Templates returns the digests of the templates that must stay saved.
func (s Spec) Templates() []string {
	var digests []string
	for _, target := range s.Targets {
		for _, digest := range target.saved() {
			digests = append(digests, *digest)
		}
	}
	slices.Sort(digests)
	return slices.DeleteFunc(slices.Compact(digests), func(digest string) bool { return digest == "" })
}

func (t *Target) saved() []*string {
	digests := []*string{&t.Attempt.Template, &t.Attempt.External, &t.Attempt.Deferred, &t.Interim.Template, &t.Deferred, &t.Hub.Baseline}
	for i := range t.Baselines {
		digests = append(digests, &t.Baselines[i].Template)
	}
	return digests
}

// Saves reports whether a template must stay saved.
func (t Target) Saves(template string) bool {
	return slices.ContainsFunc(t.saved(), func(digest *string) bool { return *digest == template })
}

// Renamed returns a copy in which one digest takes the place of another, but for those that name the workload's mark.
func (t Target) Renamed(from, to string) Target {
	t.Baselines = slices.Clone(t.Baselines)
	for _, digest := range append(t.saved(), &t.Claim.Template) {
		if *digest == from && digest != &t.Deferred && digest != &t.Attempt.Deferred {
			*digest = to
		}
	}
	return t
}

// Baseline returns the newest baseline, or with age 1 the one before it, and so on. It is empty if there is none.
func (t Target) Baseline(age int) Baseline {
	if age < len(t.Baselines) {
		return t.Baselines[age]
	}
	return Baseline{}
}

// WithBaseline returns a copy with another newest baseline.
func (t Target) WithBaseline(baseline Baseline) Target {
	if baseline != t.Baseline(0) {
		t.Baselines = append([]Baseline{baseline}, t.Baselines[min(1, len(t.Baselines)):]...)
	}
	return t
}

// IsOnBaseline reports whether a rollback would have nothing to do.
func (t Target) IsOnBaseline() bool {
	return t.Phase != "" && t.Attempt.Template == "" && t.Interim.Template == "" && !t.Phase.IsRollingBack()
}

// Stable returns the last revision that ran on all pods.
func (t Target) Stable() Revision {
	if t.Phase == Finished {
		return t.Attempt.Revision
	}
	return t.BeforeAttempt()
}

// BeforeAttempt returns the revision that the attempt began from.
func (t Target) BeforeAttempt() Revision {
	if t.Interim.Template != "" {
		return t.Interim
	}
	return t.Baseline(0).Revision
}

// RollbackTarget returns the revision that the rollback leads to.
func (t Target) RollbackTarget() Revision {
	if t.Rollback == ScopeFleet {
		return t.Baseline(0).Revision
	}
	return t.BeforeAttempt()
}

// PluginConfig returns a Rollout's plugin config as a Revision has it.
func PluginConfig(spec *rollouts.RolloutSpec) string {
	if spec.ResourcePlugin == nil || spec.ResourcePlugin.Config == nil {
		return ""
	}
	return string(spec.ResourcePlugin.Config.Raw)
}
