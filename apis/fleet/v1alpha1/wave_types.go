package v1alpha1

import (
	"k8s.io/apimachinery/pkg/util/intstr"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// The rules on steps and budgets, here and in FleetRolloutSpec, are worded for Kubernetes 1.31 to 1.33. Those
// ignore the maxLength of an int-or-string, price a rule as if the value had 3 MB, and refuse the CRD.
// They price the forms on the right by the number of values alone, and maxLength still bounds the real work.
//
//	x.matches(pattern)    matches(x, pattern)
//	a <= b                [a, b].isSorted()
//	type(self) == int     type(self) in [int]
//
// Before 1.33 a rule cannot use all(index, item, ...), so the indexes below rollouts.MaxSteps are written out.

// Wave is a set of clusters that is done before the next one is touched.
//
// +kubebuilder:validation:XValidation:rule="!has(self.splitOrder) || has(self.splitBy)",message="splitOrder needs splitBy",fieldPath=".splitOrder"
type Wave struct {
	// name names the wave in status and in approvals.
	// +required
	// +kubebuilder:validation:MaxLength=63
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9]([-A-Za-z0-9_.]*[A-Za-z0-9])?$`
	Name string `json:"name"`
	// clusterSelector selects the wave's clusters. Unset, it takes all the rest.
	// +optional
	ClusterSelector *ClusterSelector `json:"clusterSelector,omitempty"`
	// splitBy makes one wave for each value of this label, named NAME-VALUE, with
	// this wave's settings, and budgets and a pause of its own. Clusters without the
	// label come last, in a wave named NAME. If none has it, the spec is invalid.
	// +optional
	// +kubebuilder:validation:MaxLength=317
	// +kubebuilder:validation:Pattern=`^([a-z0-9]([-a-z0-9.]*[a-z0-9])?/)?[A-Za-z0-9]([-A-Za-z0-9_.]{0,61}[A-Za-z0-9])?$`
	SplitBy string `json:"splitBy,omitempty"`
	// splitOrder lists the values that go first. The others follow by name.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=100
	SplitOrder []LabelValue `json:"splitOrder,omitempty"`
	// maxConcurrent cuts the wave into groups of this size, which go one after another by
	// cluster name, each in lockstep. A step's approval holds for the later groups too.
	// A percentage of the wave's clusters rounds up. The default is one group.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:XValidation:rule="type(self) in [int] ? self > 0 : matches(self, '^(100|[1-9][0-9]?)%$')",message="must be an unquoted number from 1, or a percentage from 1% to 100%"
	// +kubebuilder:validation:XValidation:rule="!(type(self) in [int]) || self <= 2147483647",message="must be at most 2147483647"
	MaxConcurrent *intstr.IntOrString `json:"maxConcurrent,omitempty"`
	// maxFailed is how many of the wave's clusters may fail before the release
	// does. A percentage rounds down. The default is 0.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:XValidation:rule="type(self) in [int] ? self >= 0 : matches(self, '^(100|[1-9]?[0-9])%$')",message="must be an unquoted number from 0, or a percentage from 0% to 100%"
	// +kubebuilder:validation:XValidation:rule="!(type(self) in [int]) || self <= 2147483647",message="must be at most 2147483647"
	MaxFailed *intstr.IntOrString `json:"maxFailed,omitempty"`
	// maxUnreachable is how many of the wave's clusters may be left behind, to catch
	// up or roll back when they return. A percentage rounds down. The default is 0.
	// +optional
	// +kubebuilder:validation:XIntOrString
	// +kubebuilder:validation:MaxLength=4
	// +kubebuilder:validation:XValidation:rule="type(self) in [int] ? self >= 0 : matches(self, '^(100|[1-9]?[0-9])%$')",message="must be an unquoted number from 0, or a percentage from 0% to 100%"
	// +kubebuilder:validation:XValidation:rule="!(type(self) in [int]) || self <= 2147483647",message="must be at most 2147483647"
	MaxUnreachable *intstr.IntOrString `json:"maxUnreachable,omitempty"`
	// windows are the times at which the wave's steps may open. The default is
	// always. They never delay a rollback.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=20
	Windows []Window `json:"windows,omitempty"`
	// steps replace those of spec.rollout for this wave.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MinItems=1
	// +kubebuilder:validation:MaxItems=50
	// +kubebuilder:validation:XValidation:rule="self.all(s, has(s.replicas) ? (type(s.replicas) == int ? s.replicas > 0 : matches(s.replicas, '^(100|[1-9][0-9]?)%$')) : has(s.traffic) && s.traffic.matches('^(100|[1-9][0-9]?)%$'))",message="each step needs replicas: an unquoted number from 1, or a percentage from 1% to 100%"
	// +kubebuilder:validation:XValidation:rule="[1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31,32,33,34,35,36,37,38,39,40,41,42,43,44,45,46,47,48,49].map(i, i < size(self) && has(self[i-1].replicas) && has(self[i].replicas), [self[i-1].replicas, self[i].replicas]).all(pair, (type(pair[0]) in [int]) != (type(pair[1]) in [int]) || (type(pair[0]) in [int] || size(pair[0]) == size(pair[1]) ? pair.isSorted() : size(pair[0]) < size(pair[1])))",message="replicas must not decrease from one step to the next: it is the total of new pods"
	// +kubebuilder:validation:XValidation:rule="self.all(s, !has(s.replicas) || type(s.replicas) != int || s.replicas <= 2147483647)",message="replicas must be at most 2147483647"
	Steps []rollouts.Step `json:"steps,omitempty"`
	// pause is a rest after the wave. {} waits for approval. The default is none.
	// +optional
	Pause *rollouts.Pause `json:"pause,omitempty"`
}

// Window is a time of the week, by the wall clock of a time zone.
//
// +kubebuilder:validation:XValidation:rule="self.from != self.to && '0' + self.from != self.to && self.from != '0' + self.to",message="must differ from from: a whole day is 00:00 to 24:00",fieldPath=".to"
type Window struct {
	// days are those on which the window opens. The default is every day.
	// +optional
	// +listType=set
	// +kubebuilder:validation:MaxItems=7
	Days []Day `json:"days,omitempty"`
	// from is when it opens, such as 9:00 or 17:30.
	// +required
	// +kubebuilder:validation:MaxLength=5
	// +kubebuilder:validation:Pattern=`^([01]?[0-9]|2[0-3]):[0-5][0-9]$`
	From string `json:"from"`
	// to is when it closes, up to 24:00. A time before from is on the next day.
	// +required
	// +kubebuilder:validation:MaxLength=5
	// +kubebuilder:validation:Pattern=`^(([01]?[0-9]|2[0-3]):[0-5][0-9]|24:00)$`
	To string `json:"to"`
	// timeZone is a name from the IANA database, such as Europe/Berlin. The default is UTC.
	// +optional
	// +kubebuilder:validation:MaxLength=64
	TimeZone string `json:"timeZone,omitempty"`
}

// Day is a day of the week.
//
// +kubebuilder:validation:Enum=Mon;Tue;Wed;Thu;Fri;Sat;Sun
type Day string
