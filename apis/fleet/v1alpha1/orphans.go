package v1alpha1

import (
	"regexp"
	"slices"
	"strings"
)

const (
	// OrphansAnnotation is on a member's Lease. It lists the UIDs of the FleetRollouts for which
	// the member has a Rollout and no Assignment. Commas separate them.
	OrphansAnnotation = "fleetroll.io/orphans"
	// MaxOrphans is the most that a member lists, and is answered, at a time.
	MaxOrphans = 32
)

var uidPattern = regexp.MustCompile(`^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)

// FormatOrphans returns the value of OrphansAnnotation.
func FormatOrphans(uids []string) string {
	return strings.Join(boundOrphans(uids), ",")
}

// ParseOrphans returns the UIDs in a value of OrphansAnnotation, and leaves out all else.
func ParseOrphans(value string) []string {
	return boundOrphans(strings.SplitN(value, ",", MaxOrphans+1))
}

func boundOrphans(uids []string) []string {
	uids = slices.Compact(slices.Sorted(slices.Values(uids)))
	uids = slices.DeleteFunc(uids, func(uid string) bool { return !uidPattern.MatchString(uid) })
	return uids[:min(len(uids), MaxOrphans)]
}

// WithdrawsOrphan reports whether the spec is a withdrawal that names no Rollout, as the hub
// does not know which one the member has. The member finds it by FleetRolloutLabel.
func (s *AssignmentSpec) WithdrawsOrphan() bool {
	return s.Withdrawn && s.Name == ""
}
