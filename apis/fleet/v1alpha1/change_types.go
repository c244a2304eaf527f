package v1alpha1

import (
	"slices"
	"strings"
)

const (
	// MaxNameLength is the longest id of a release, and the longest name of a change.
	MaxNameLength = 128
	// NameSeparator stands between the images in a name.
	NameSeparator = "+"
	// MaxChangedFields is how many of a change's fields a member reports.
	MaxChangedFields = 64
	// FieldKeyLength is how much of a field's digest stands for its path. The rest stands for its value.
	FieldKeyLength = 5
	// MaxListedFields is how many of a template's fields it lists.
	MaxListedFields = 800
)

// Change says which of the changes that members hold an attempt releases.
type Change struct {
	// names are the names of the changes: the workload's rollout id, or else the images that
	// differ from the baseline, without their registries. One of configuration alone has an empty name.
	// +required
	// +listType=atomic
	Names []string `json:"names"`
	// unnamed is true if the name is not new, and so cannot tell who else will get
	// the change. The attempt then needs an approval, and waits for no cluster to get it.
	// +optional
	Unnamed bool `json:"unnamed,omitempty"`
	// retry is true if the attempt also takes a change that an earlier attempt gave up.
	// +optional
	Retry bool `json:"retry,omitempty"`
}

// HeldChange is another tool's change that a member holds, and that no attempt has taken.
type HeldChange struct {
	// name is the change's name.
	// +optional
	// +kubebuilder:validation:MaxLength=128
	// +kubebuilder:validation:Pattern=`^[A-Za-z0-9][-A-Za-z0-9_.+:/@]*$`
	Name string `json:"name,omitempty"`
	// amends is true if it has taken the place of the change that the latest attempt releases.
	// +optional
	Amends bool `json:"amends,omitempty"`
	// rolling is true if it came before anything could hold it. It then starts no attempt, as its pods may take over at any moment.
	// +optional
	Rolling bool `json:"rolling,omitempty"`
}

// ReportedFields lets the hub compare the pod templates of two members without seeing them.
// Each field has a digest of ten characters: five of its path, and five of its value.
type ReportedFields struct {
	// stable lists the digests of the last template that ran on all pods, with spaces between.
	// +optional
	// +kubebuilder:validation:MaxLength=8800
	Stable string `json:"stable,omitempty"`
	// previous lists those of the baseline before that.
	// +optional
	// +kubebuilder:validation:MaxLength=8800
	Previous string `json:"previous,omitempty"`
	// held lists those of another tool's change, while that awaits the comparison.
	// +optional
	// +kubebuilder:validation:MaxLength=8800
	Held string `json:"held,omitempty"`
	// changed are the fields that the held change sets or removes.
	// +optional
	// +listType=atomic
	// +kubebuilder:validation:MaxItems=64
	Changed []ChangedField `json:"changed,omitempty"`
	// truncated is true if it changes more fields than those.
	// +optional
	Truncated bool `json:"truncated,omitempty"`
}

// ChangedField is a field in which a held change differs from the baseline.
type ChangedField struct {
	// path names the field, as in spec.containers[app].env[REGION].
	// +required
	// +kubebuilder:validation:MaxLength=128
	Path string `json:"path"`
	// from is its digest in the baseline. It is unset for a new field.
	// +optional
	// +kubebuilder:validation:MaxLength=10
	From string `json:"from,omitempty"`
	// to is its digest in the change. It is unset for a field that is removed.
	// +optional
	// +kubebuilder:validation:MaxLength=10
	To string `json:"to,omitempty"`
	// image is true if the change sets a container's image.
	// +optional
	Image bool `json:"image,omitempty"`
}

// Runs reports whether a member that reports these parts of names runs the release of a name.
func Runs(parts []string, name string) bool {
	isMissing := func(part string) bool { return !slices.Contains(parts, part) }
	return !isMissing(name) || !slices.ContainsFunc(strings.Split(name, NameSeparator), isMissing)
}
