package v1alpha1

import (
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// FleetRollout releases one workload across clusters, wave by wave and step by
// step. It acts in the namespace of the same name in each member.
//
// +kubebuilder:object:root=true
// +kubebuilder:resource:categories=fleetroll
// +kubebuilder:subresource:status
// +kubebuilder:validation:XValidation:rule="size(self.metadata.name) <= 200",message="metadata.name must have at most 200 characters"
// +kubebuilder:validation:XValidation:rule="!has(self.spec.rollout.workloadRef) || !has(oldSelf.spec.rollout.workloadRef) || self.spec.rollout.workloadRef == oldSelf.spec.rollout.workloadRef || !oldSelf.?status.?attempt.hasValue() || has(oldSelf.status.phase) && oldSelf.status.phase == 'Pending' && has(oldSelf.status.reason) && oldSelf.status.reason == 'ClusterBlocked'",message="the workload cannot change once a release has begun: create another FleetRollout",fieldPath=".spec.rollout.workloadRef",reason=FieldValueForbidden
// +kubebuilder:printcolumn:name="Phase",type=string,JSONPath=".status.phase"
// +kubebuilder:printcolumn:name="Release",type=string,JSONPath=".status.release"
// +kubebuilder:printcolumn:name="Wave",type=string,JSONPath=".status.wave"
// +kubebuilder:printcolumn:name="Step",type=integer,JSONPath=".status.step"
// +kubebuilder:printcolumn:name="Updated",type=integer,JSONPath=".status.clusters.updated"
// +kubebuilder:printcolumn:name="Clusters",type=integer,JSONPath=".status.clusters.total"
// +kubebuilder:printcolumn:name="Age",type=date,JSONPath=".metadata.creationTimestamp"
// +kubebuilder:printcolumn:name="Message",type=string,JSONPath=".status.message"
type FleetRollout struct {
	metav1.TypeMeta   `json:",inline"`
	metav1.ObjectMeta `json:"metadata,omitempty"`

	// spec says what to release, where and how. A release freezes all of it but paused,
	// onFailure, onMissingWorkload and expectedRelease: other edits apply from the next release or retry.
	// +required
	Spec FleetRolloutSpec `json:"spec"`
	// status says where the release is.
	// +optional
	// +kubebuilder:default={"observedGeneration":-1}
	Status FleetRolloutStatus `json:"status,omitzero"`
}

// FleetRolloutList is a list of FleetRollouts.
//
// +kubebuilder:object:root=true
type FleetRolloutList struct {
	metav1.TypeMeta `json:",inline"`
	metav1.ListMeta `json:"metadata,omitempty"`

	Items []FleetRollout `json:"items"`
}

// FleetRolloutSpec says what to release, where and how.
//
// +kubebuilder:validation:XValidation:rule="!has(self.release) || has(self.release.images) || has(self.rollout.resourcePlugin)",message="name the images to release",fieldPath=".release.images",reason=FieldValueRequired
type FleetRolloutSpec struct {
	// clusterSelector selects the members, by the labels of their FleetClusters. {} selects every cluster.
	// +required
	ClusterSelector ClusterSelector `json:"clusterSelector"`
	// rollout is the spec of the Rollout that each member runs: its strategy and analysis, and either
	// workloadRef or resourcePlugin and template. The plugin cannot change. The workload can be corrected before
	// the first release, or while a blocked cluster keeps a release from beginning, which then needs a retry.
	// +required
	// +kubebuilder:validation:XValidation:rule="has(self.workloadRef) || has(self.resourcePlugin)",message="name the workload to release",fieldPath=".workloadRef",reason=FieldValueRequired
	// +kubebuilder:validation:XValidation:rule="has(self.resourcePlugin) == has(self.template) && !(has(self.resourcePlugin) && has(self.workloadRef))",message="set resourcePlugin and template together, in place of workloadRef",fieldPath=".resourcePlugin"
	// +kubebuilder:validation:XValidation:rule="has(self.resourcePlugin) == has(oldSelf.resourcePlugin) && (!has(self.resourcePlugin) || self.resourcePlugin.name == oldSelf.resourcePlugin.name)",message="the plugin cannot change: create another FleetRollout",fieldPath=".resourcePlugin.name",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!has(self.workloadRef) || (self.workloadRef.apiVersion.startsWith('apps/') ? self.workloadRef.kind in ['Deployment', 'StatefulSet', 'DaemonSet'] : self.workloadRef.apiVersion.matches('[.].*/') && !self.workloadRef.apiVersion.contains('.k8s.io/')) || oldSelf.hasValue() && has(oldSelf.value().workloadRef) && oldSelf.value().workloadRef == self.workloadRef",optionalOldSelf=true,message="write kind Deployment, StatefulSet or DaemonSet with apiVersion apps/v1, or a custom kind",fieldPath=".workloadRef.kind"
	// +kubebuilder:validation:XValidation:rule="has(self.strategy.canary) != has(self.strategy.blueGreen)",message="set exactly one of canary and blueGreen",fieldPath=".strategy"
	// +kubebuilder:validation:XValidation:rule="!has(self.strategy.canary) || has(self.strategy.canary.steps) && size(self.strategy.canary.steps) > 0",message="a release needs at least one step",fieldPath=".strategy.canary.steps"
	// +kubebuilder:validation:XValidation:rule="!self.strategy.?canary.steps.hasValue() || self.strategy.canary.steps.all(s, has(s.replicas) ? (type(s.replicas) == int ? s.replicas > 0 : matches(s.replicas, '^(100|[1-9][0-9]?)%$')) : has(s.traffic) && s.traffic.matches('^(100|[1-9][0-9]?)%$'))",message="each step needs replicas: an unquoted number from 1, or a percentage from 1% to 100%",fieldPath=".strategy.canary.steps"
	// +kubebuilder:validation:XValidation:rule="!self.strategy.?canary.steps.hasValue() || [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49].map(i, i < size(self.strategy.canary.steps) && has(self.strategy.canary.steps[i-1].replicas) && has(self.strategy.canary.steps[i].replicas), [self.strategy.canary.steps[i-1].replicas, self.strategy.canary.steps[i].replicas]).all(pair, (type(pair[0]) in [int]) != (type(pair[1]) in [int]) || (type(pair[0]) in [int] || size(pair[0]) == size(pair[1]) ? pair.isSorted() : size(pair[0]) < size(pair[1])))",message="replicas must not decrease from one step to the next: it is the total of new pods",fieldPath=".strategy.canary.steps"
	// +kubebuilder:validation:XValidation:rule="!has(self.strategy.blueGreen) || has(self.strategy.blueGreen.steps) && size(self.strategy.blueGreen.steps) > 0",message="a release needs at least one step",fieldPath=".strategy.blueGreen.steps"
	// +kubebuilder:validation:XValidation:rule="!self.strategy.?blueGreen.steps.hasValue() || self.strategy.blueGreen.steps.all(s, has(s.replicas) ? (type(s.replicas) == int ? s.replicas > 0 : matches(s.replicas, '^(100|[1-9][0-9]?)%$')) : has(s.traffic) && s.traffic.matches('^(100|[1-9][0-9]?)%$'))",message="each step needs replicas: an unquoted number from 1, or a percentage from 1% to 100%",fieldPath=".strategy.blueGreen.steps"
	// +kubebuilder:validation:XValidation:rule="!self.strategy.?blueGreen.steps.hasValue() || [1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49].map(i, i < size(self.strategy.blueGreen.steps) && has(self.strategy.blueGreen.steps[i-1].replicas) && has(self.strategy.blueGreen.steps[i].replicas), [self.strategy.blueGreen.steps[i-1].replicas, self.strategy.blueGreen.steps[i].replicas]).all(pair, (type(pair[0]) in [int]) != (type(pair[1]) in [int]) || (type(pair[0]) in [int] || size(pair[0]) == size(pair[1]) ? pair.isSorted() : size(pair[0]) < size(pair[1])))",message="replicas must not decrease from one step to the next: it is the total of new pods",fieldPath=".strategy.blueGreen.steps"
	// +kubebuilder:validation:XValidation:rule="!has(self.onFailure)",message="set spec.onFailure instead",fieldPath=".onFailure",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!has(self.progressDeadlineSeconds)",message="set spec.progressDeadlineSeconds instead",fieldPath=".progressDeadlineSeconds",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!has(self.onDelete)",message="deleting a FleetRollout always takes back what is in flight",fieldPath=".onDelete",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!has(self.grant)",message="the hub grants the steps",fieldPath=".grant",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!has(self.disabled)",message="a FleetRollout cannot be disabled: pause or delete it",fieldPath=".disabled",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!has(self.strategy.paused)",message="set spec.paused instead",fieldPath=".strategy.paused",reason=FieldValueForbidden
	// +kubebuilder:validation:XValidation:rule="!self.strategy.?canary.steps.hasValue() || self.strategy.canary.steps.all(s, !has(s.replicas) || type(s.replicas) != int || s.replicas <= 2147483647)",message="replicas must be at most 2147483647",fieldPath=".strategy.canary.steps"
	// +kubebuilder:validation:XValidation:rule="!self.strategy.?blueGreen.steps.hasValue() || self.strategy.blueGreen.steps.all(s, !has(s.replicas) || type(s.replicas) != int || s.replicas <= 2147483647)",message="replicas must be at most 2147483647",fieldPath=".strategy.blueGreen.steps"
	// +kubebuilder:validation:XValidation:rule="!self.strategy.?canary.failureThreshold.hasValue() || type(self.strategy.canary.failureThreshold) != int || self.strategy.canary.failureThreshold >= 0 && self.strategy.canary.failureThreshold <= 2147483647",message="must be from 0 to 2147483647",fieldPath=".strategy.canary.failureThreshold"
	// +kubebuilder:validation:XValidation:rule="!self.strategy.?blueGreen.failureThreshold.hasValue() || type(self.strategy.blueGreen.failureThreshold) != int || self.strategy.blueGreen.failureThreshold >= 0 && self.strategy.blueGreen.failureThreshold <= 2147483647",message="must be from 0 to 2147483647",fieldPath=".strategy.blueGreen.failureThreshold"
	Rollout rollouts.RolloutSpec `json:"rollout"`
	// release names the images to run. Setting or changing it starts a release.
	// Without it, other tools' changes to the workloads do.
	// +optional
	// +kubebuilder:validation:XValidation:rule="has(self.images) || has(self.id)",message="name the images to release",fieldPath=".images",reason=FieldValueRequired
	// +kubebuilder:validation:XValidation:rule="!has(self.images) || !has(self.id) || !has(oldSelf.id) || self.id != oldSelf.id || has(oldSelf.images) && self.images == oldSelf.images",message="new images need a new id",fieldPath=".id"
	// +kubebuilder:validation:XValidation:rule="!has(self.images) || self.images.all(name, size(name) <= 63)",message="a container's name has at most 63 characters",fieldPath=".images"
	Release *Release `json:"release,omitempty"`
	// expectedRelease names the release that another tool is about to apply. The
	// FleetRollout is not Ready until the clusters run it, so that a pipeline never
	// takes an earlier release's end for its own. It starts and stops nothing.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-A-Za-z0-9_.+:/@]*$`
	ExpectedRelease string `json:"expectedRelease,omitempty"`
	// waves are released one after another. A cluster joins the first that
	// matches it. The default is one wave of all clusters, named all.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=50
	Waves []Wave `json:"waves,omitempty"`
	// overrides are lasting differences between clusters. Later entries win, field by field.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=50
	Overrides []Override `json:"overrides,omitempty"`
	// analysis lists metric gates over a whole wave. They run at every step, and
	// during the wave's pause. Those that each cluster judges alone go in rollout.
	// +optional
	// +listType=map
	// +listMapKey=name
	// +kubebuilder:validation:MaxItems=5
	Analysis []Analysis `json:"analysis,omitempty"`
	// progressDeadlineSeconds is how long a cluster may take to turn ready at a
	// step before it has failed.
	// +optional
	// +kubebuilder:default=600
	// +kubebuilder:validation:Minimum=1
	// +kubebuilder:validation:Maximum=2147483647
	ProgressDeadlineSeconds int32 `json:"progressDeadlineSeconds,omitempty"`
	// onFailure says what follows more failures than a wave allows, or a failed gate of
	// analysis. Rollback rolls the fleet back, and Pause stops and waits for a person.
	// +optional
	// +kubebuilder:default=Rollback
	OnFailure rollouts.FailurePolicy `json:"onFailure,omitempty"`
	// onMissingWorkload says what a cluster without the workload does to its wave.
	// Hold, the default, keeps the wave waiting. Skip goes on without the cluster,
	// which catches up once it has the workload.
	// +optional
	OnMissingWorkload MissingWorkloadPolicy `json:"onMissingWorkload,omitempty"`
	// paused opens no further step. It does not stop a rollback.
	// +optional
	Paused bool `json:"paused,omitempty"`
}

// MissingWorkloadPolicy says what a cluster without the workload does to its wave.
//
// +kubebuilder:validation:Enum=Hold;Skip
type MissingWorkloadPolicy string

const (
	// MissingWorkloadHold keeps the wave waiting until the workload exists.
	MissingWorkloadHold MissingWorkloadPolicy = "Hold"
	// MissingWorkloadSkip goes on without the cluster, which catches up once it has the workload.
	MissingWorkloadSkip MissingWorkloadPolicy = "Skip"
)

// Release is a set of images.
type Release struct {
	// id names the release. The default is made of the images' tags. New images need
	// a new id. A new id, or naming an earlier release again, is a new release.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-A-Za-z0-9_.+:/@]*$`
	ID string `json:"id,omitempty"`
	// images maps the names of containers and init containers to their images.
	// A FleetRollout must give them, unless it has a resourcePlugin. The release of another tool's change has none.
	// +optional
	// +kubebuilder:validation:MinProperties=1
	// +kubebuilder:validation:MaxProperties=64
	Images map[string]Image `json:"images,omitempty"`
}

// Image is a reference to a container image.
//
// +kubebuilder:validation:MaxLength=512
// +kubebuilder:validation:Pattern=`^[!-~]+$`
type Image string
