// Package wait tells a pipeline how one release ended, and never how another did.
package wait

import (
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/text"
)

// Code is an exit code. 1 is any other error, and 2 is left to shells and crashes.
type Code int

// The ways in which a wait ends.
const (
	Done       Code = 0
	Partial    Code = 3
	RolledBack Code = 4
	Failed     Code = 5
	Superseded Code = 6
	TimedOut   Code = 7
)

// Unanswered ends a command whose request is stored, but which the hub or the agent has yet to take.
const Unanswered Code = 8

var (
	codes = map[fleet.Outcome]Code{
		fleet.OutcomeCompleted: Done, fleet.OutcomePartial: Partial, fleet.OutcomeRolledBack: RolledBack,
		fleet.OutcomeFailed: Failed, fleet.OutcomeSuperseded: Superseded,
	}
	phrases = map[Code]string{
		Done: "is done", Partial: "is done, but not in every cluster", RolledBack: "was rolled back",
		Failed: "failed, and its rollback could not finish", Superseded: "was superseded", TimedOut: "has not ended in time",
	}
)

// Result is how a release ended.
type Result struct {
	Release string
	Code    Code
}

func (e *Result) String() string {
	if e.Release == "" {
		return "the release " + phrases[e.Code]
	}
	return "release " + text.Line(e.Release, fleet.MaxReportLength) + " " + phrases[e.Code]
}

// Tracker follows one release. Its methods return nil until that has ended.
type Tracker struct {
	// Release is its id. Unset, it becomes the expected one, or else the first that a current status shows.
	Release string
	// seen is true once status has shown it.
	seen bool
	// fullID is what status showed for an expected release, whose name may be only a part of that.
	fullID string
	// attempt is the last of its attempts that status showed.
	attempt string
	// hasLooked is true once a result can no longer be from before the wait, unless the hub has yet to end a refresh.
	hasLooked, isRefreshing bool
}

// End returns a result of the awaited release.
func (w *Tracker) End(code Code) *Result {
	return &Result{w.Release, code}
}
