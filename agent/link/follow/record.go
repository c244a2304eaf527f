package follow

import (
	"fmt"
	"slices"

	"github.com/fleetroll/fleetroll/agent/workload"
)

// Record is what a member remembers of a FleetRollout. It is stored on the local
// Rollout, so that a hub that has lost its memory cannot change it. Templates
// are named by their digests.
type Record struct {
	// Serial is the highest Gate serial that the member has acted on.
	Serial int64 `json:"serial,omitempty"`
	// TurnedBack is the last attempt that it has seen the fleet go back from.
	TurnedBack string `json:"turnedBack,omitempty"`
	// Baseline is the template to go back to, and Previous the baseline before it.
	Baseline string `json:"baseline,omitempty"`
	Previous string `json:"previous,omitempty"`
	// BaselineAttempt is the attempt that put Baseline in the place of Previous.
	BaselineAttempt string `json:"baselineAttempt,omitempty"`
	// BaselineWriter is who wrote its template. Records of an earlier version lack it.
	BaselineWriter writer `json:"baselineWriter,omitempty"`
	// BaselineID is the baseline's rollout id.
	BaselineID string `json:"baselineID,omitempty"`
	// Kept is the last attempt that the member need not catch up with.
	Kept string `json:"kept,omitempty"`
	// KeptImages is the digest of the images that Kept left it with.
	KeptImages string `json:"keptImages,omitempty"`

	// Attempt is the last attempt that began here.
	Attempt string `json:"attempt,omitempty"`
	// Round counts the times that it has begun again.
	Round int32 `json:"round,omitempty"`
	// Taken is set if it releases another tool's template.
	Taken bool `json:"taken,omitempty"`
	// ID is the rollout id that the workload has in it.
	ID string `json:"id,omitempty"`
	// Revision is its template, until the fleet keeps it or the member is back.
	Revision string `json:"revision,omitempty"`
	// Before is the template that ran when it began.
	Before string `json:"before,omitempty"`
	// Abandoned is an unfinished earlier attempt's template, if this one began over it.
	Abandoned string `json:"abandoned,omitempty"`
	// Displaced is another writer's held template, to be put back after going back.
	Displaced string `json:"displaced,omitempty"`

	// Written is set once the workload has had the template. It is never written twice.
	Written  bool   `json:"written,omitempty"`
	Finished bool   `json:"finished,omitempty"`
	Failure  string `json:"failure,omitempty"`
	// OverStrays is set if it began before the pods of an earlier attempt had gone, which its abort would leave.
	OverStrays bool `json:"overStrays,omitempty"`
	// Dropped is set once the member has begun to leave the attempt. It leaves all
	// the way, even if the hub changes its mind.
	Dropped bool `json:"dropped,omitempty"`
	// Restoring is the template that it is returning to, and KeepUntil the Unix time
	// until which the webhook keeps that. Restored is set once the workload has had it.
	Restoring string `json:"restoring,omitempty"`
	KeepUntil int64  `json:"keepUntil,omitempty"`
	Restored  bool   `json:"restored,omitempty"`

	// Claimed is the held template that attempt ClaimedBy has taken for its own. It starts no other by itself.
	Claimed   string `json:"claimed,omitempty"`
	ClaimedBy string `json:"claimedBy,omitempty"`

	// Glass is the last revision for which the operator broke the glass. The member is on
	// its own until the hub has been told, and for the rest of GlassIn, the attempt in which it was.
	Glass       string `json:"glass,omitempty"`
	GlassUntold bool   `json:"glassUntold,omitempty"`
	GlassIn     string `json:"glassIn,omitempty"`
}

type writer string

const (
	byLink writer = "link"
	byTool writer = "tool"
)

// Templates returns the digests of the templates that must be kept.
func (r Record) Templates() []string {
	digests := []string{r.Baseline, r.Previous, r.Revision, r.Before, r.Displaced}
	slices.Sort(digests)
	return slices.DeleteFunc(slices.Compact(digests), func(digest string) bool { return digest == "" })
}

// Fallback returns the template that a new attempt starts from, and is dropped to.
func (r Record) Fallback() string {
	switch {
	case r.IsClean():
		return r.Baseline
	case r.Restored:
		return r.Restoring
	case r.Finished:
		return r.Revision
	default:
		return r.Before
	}
}

// IsClean reports whether no attempt has taken the member off its baseline.
func (r Record) IsClean() bool {
	return r.Revision == ""
}

// IsFinishedButDown reports whether a release that the fleet may still go back from has too few available pods.
func (r Record) IsFinishedButDown(w workload.State) bool {
	return r.Finished && !r.IsClean() && !w.Serving
}

// IsHeldAfterReturn reports whether a hold is over the template that the member has gone back to.
func (r Record) IsHeldAfterReturn(hold *workload.Hold) bool {
	return hold != nil && r.Restoring != "" && hold.From == r.Restoring
}

// clean forgets the templates of the recorded attempt.
func (r *Record) clean() {
	r.Revision, r.Before, r.Abandoned, r.Displaced, r.ID = "", "", "", "", ""
	r.OverStrays = false
	r.forgetRestoring()
}

func (r *Record) forgetProgress() {
	r.Written, r.Finished, r.Dropped, r.Failure = false, false, false, ""
}

func (r *Record) forgetRestoring() {
	r.Restoring, r.KeepUntil, r.Restored = "", 0, false
}

// grantedAttempt returns the attempt as the engine knows it. Under the old name, it would not start an aborted release again.
func (r Record) grantedAttempt() string {
	if r.Round == 0 {
		return r.Attempt
	}
	return fmt.Sprintf("%s.%d", r.Attempt, r.Round)
}

// released reports whether the link wrote a template as a release that is still on record.
func (r Record) released(template string) bool {
	return template == r.Revision || template == r.Abandoned && !r.Written
}
