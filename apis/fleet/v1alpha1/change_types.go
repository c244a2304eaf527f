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
}

// Runs reports whether a member that reports these parts of names runs the release of a name.
func Runs(parts []string, name string) bool {
	isMissing := func(part string) bool { return !slices.Contains(parts, part) }
	return !isMissing(name) || !slices.ContainsFunc(strings.Split(name, NameSeparator), isMissing)
}
