package v1alpha1

import "strings"

const (
	// IdentityAnnotation is the hub's record on a FleetRollout of its NAMESPACE/NAME/UID.
	// A backup keeps it, and a restore object by object gives the FleetRollout another UID.
	IdentityAnnotation = "fleetroll.io/identity"

	// RestoredReleaseSerial is the releaseSerial of a release that has come from such a backup.
	// Its age is unknown, so it is older than whatever a member runs.
	RestoredReleaseSerial = -1
)

// Identity returns the value of IdentityAnnotation.
func (r *FleetRollout) Identity() string {
	return r.Namespace + "/" + r.Name + "/" + string(r.UID)
}

// IsRestored reports whether the FleetRollout is a copy of an earlier one of its name.
func (r *FleetRollout) IsRestored() bool {
	uid, hasItsName := strings.CutPrefix(r.Annotations[IdentityAnnotation], r.Namespace+"/"+r.Name+"/")
	return hasItsName && uid != string(r.UID)
}
