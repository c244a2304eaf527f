// Package trigger decides whether an attempt starts, and freezes its Plan.
package trigger

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"

	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/waves"
	"github.com/fleetroll/fleetroll/internal/imageref"
)

// Reason is why an attempt starts, or why none does.
type Reason string

// The reasons to start an attempt.
const (
	Undo       Reason = "Undo"
	NewRelease Reason = "NewRelease"
	Retry      Reason = "Retry"
	HeldChange Reason = "HeldChange"
)

// The reasons why one cannot start.
const (
	PlanDeleted   Reason = "PlanDeleted"
	InvalidSpec   Reason = "InvalidSpec"
	NoClusters    Reason = "NoClusters"
	NoWaves       Reason = "NoWaves"
	ChangeMissing Reason = "ChangeMissing"
)

// Result is an attempt to start, or what one waits for. The zero value is neither.
type Result struct {
	Reason Reason
	Start  *fleet.PlanSpec
	// Release is the id of the release that waits, and Members are those that lack its change.
	Release string
	Members snapshot.Members
}

// rules are asked in order, and the first that has a Result decides.
var rules = []func(*snapshot.Snapshot, history.History) *Result{afterPlanDeleted, checkSpec, undo, newRelease, retry, heldChange}

// Next says whether an attempt starts now.
func Next(s *snapshot.Snapshot, h history.History) Result {
	for _, rule := range rules {
		if result := rule(s, h); result != nil {
			return *result
		}
	}
	return Result{}
}

// afterPlanDeleted waits for a person once the Gate's Plan is gone, as its release would look new however it had ended.
func afterPlanDeleted(s *snapshot.Snapshot, h history.History) *Result {
	isRunning := len(h) > 0 && h.Latest().Status.Outcome == ""
	if s.Gate == nil || h.Of(s.Gate) != nil || isRunning {
		return nil
	}
	// The Gate names no release, since every agent reads it. The Assignments do, and are not written until an attempt starts.
	var lost string
	for _, assignment := range s.Assignments {
		if spec := &assignment.Spec; spec.Attempt == s.Gate.Attempt && spec.Release != nil {
			lost = spec.Release.ID
		}
	}
	isRetried := slices.ContainsFunc(s.Decisions, func(decision fleet.Decision) bool {
		return decision.Spec.Action == fleet.ActionRetry && decision.Spec.Attempt == s.Gate.Attempt
	})
	asked := askedRelease(s, h)
	hasNewID := asked != nil && lost != "" && asked.ID != lost
	switch {
	case s.CanStart() && hasNewID:
		return start(s, h, NewRelease, fleet.PlanSpec{Release: *asked})
	case s.CanStart() && isRetried && s.Spec.Release != nil:
		return start(s, h, Retry, fleet.PlanSpec{Release: *specRelease(s)})
	case s.CanStart() && isRetried:
		// Nothing says any more whether every cluster was to get the change.
		release := fleet.Release{ID: cmp.Or(lost, "config-"+s.Gate.Attempt)}
		return start(s, h, Retry, fleet.PlanSpec{Release: release, Change: &fleet.Change{Names: []string{"", release.ID}, Unnamed: true, Retry: true}})
	default:
		return &Result{Reason: PlanDeleted, Release: lost}
	}
}

func checkSpec(s *snapshot.Snapshot, h history.History) *Result {
	switch isAsked := askedRelease(s, h) != nil; {
	case s.CanStart():
		return nil
	case s.Invalid != nil:
		return &Result{Reason: InvalidSpec}
	case len(s.Placed.Selected) == 0 && (isAsked || len(h) == 0):
		return &Result{Reason: NoClusters}
	case isAsked:
		return &Result{Reason: NoWaves}
	default:
		return &Result{}
	}
}

// undo also undoes the earlier attempts that took the same release to some of the clusters.
func undo(s *snapshot.Snapshot, h history.History) *Result {
	last := h.LastSucceeded()
	if last == nil || !isDecided(h, fleet.ActionUndo) {
		return nil
	}
	if !isDecided(s.Plans, fleet.ActionUndo) {
		return &Result{}
	}
	// It asks for no release, so a retry of it is no newer than the last that was asked for.
	spec := fleet.PlanSpec{Release: last.Spec.Release, Change: last.Spec.Change, ReleaseSerial: h.Latest().Spec.ReleaseSerial}
	for _, plan := range slices.Backward(h) {
		if !plan.Status.Outcome.Kept() {
			continue
		}
		if !isSameRelease(plan.Spec.Release, spec.Release) {
			break
		}
		spec.Undoes = append(spec.Undoes, plan.Spec.Attempt)
		if change := plan.Spec.Change; change != nil && change.Unnamed && !change.Retry {
			// An earlier attempt of this name released another change.
			break
		}
	}
	return start(s, h, Undo, spec)
}

func newRelease(s *snapshot.Snapshot, h history.History) *Result {
	if asked := askedRelease(s, h); asked != nil {
		return start(s, h, NewRelease, fleet.PlanSpec{Release: *asked})
	}
	return nil
}

func retry(s *snapshot.Snapshot, h history.History) *Result {
	if !isDecided(h, fleet.ActionRetry) {
		return nil
	}
	if !isDecided(s.Plans, fleet.ActionRetry) {
		return &Result{}
	}
	spec := fleet.PlanSpec{Release: h.Latest().Spec.Release, Change: h.Latest().Spec.Change.DeepCopy()}
	if spec.Change != nil {
		spec.Change.Retry = true
	} else {
		// A restored hub's spec.release may be older than what the members run, and a retry does not make it new.
		spec.ReleaseSerial = h.Latest().Spec.ReleaseSerial
	}
	return start(s, h, Retry, spec)
}

// isDecided reports whether the latest Plan has taken an action. A Decision starts an attempt
// only once the stored Plans have it, one pass later, so that a crash leaves none unrecorded.
func isDecided(h history.History, action fleet.Action) bool {
	return len(h) > 0 && history.Taken(h.Latest().Status, action) != nil
}

// start freezes a Plan, with the spec as it is now.
func start(s *snapshot.Snapshot, h history.History, reason Reason, spec fleet.PlanSpec) *Result {
	spec.Sequence, spec.Attempt = 1, s.FreshAttempt
	spec.Rollout, spec.Waves, spec.Overrides = s.MemberRollout(), s.Placed.Waves, s.Placed.Overrides
	spec.Analysis, spec.EarlierChanges = s.Spec.Analysis, earlierChanges(s, spec.Change)
	if len(h) == 0 {
		spec.ReleaseSerial = waves.FirstSerial(s, h, spec) + 1
		if reason == NewRelease && s.FleetRollout.IsRestored() {
			spec.ReleaseSerial = fleet.RestoredReleaseSerial
		}
		return &Result{Reason: reason, Start: &spec}
	}
	spec.Sequence = h.Latest().Spec.Sequence + 1
	spec.ReleaseSerial = cmp.Or(spec.ReleaseSerial, waves.FirstSerial(s, h, spec)+1)
	// With spec.release at v2, a tool's change v3 starts an attempt. Its Plan must remember v2, or v2 would look new and start again.
	observed, asked := observedRelease(h.Latest()), askedRelease(s, h)
	isAsked := asked != nil && isSameRelease(*asked, spec.Release) && !spec.IsUndo()
	usesSpecRelease := s.Spec.Release != nil || len(observed.Images)+len(spec.Release.Images) > 0
	if usesSpecRelease && !isAsked && !isSameRelease(observed, spec.Release) {
		spec.Answers = &observed
	}
	return &Result{Reason: reason, Start: &spec}
}

// askedRelease returns spec.release if no Plan has started it yet.
func askedRelease(s *snapshot.Snapshot, h history.History) *fleet.Release {
	release := specRelease(s)
	if release != nil && len(h) > 0 && isSameRelease(observedRelease(h.Latest()), *release) {
		return nil
	}
	return release
}

// specRelease returns spec.release, or nil. Its id defaults to the images' tags.
func specRelease(s *snapshot.Snapshot) *fleet.Release {
	release := s.Spec.Release.DeepCopy()
	if release == nil || release.ID != "" {
		return release
	}
	tags := sets.New[string]()
	for _, image := range release.Images {
		tags.Insert(imageref.Version(string(image)))
	}
	id := strings.TrimLeft(unfitForID.ReplaceAllString(strings.Join(sets.List(tags), fleet.NameSeparator), ""), "-_.+")
	release.ID = cmp.Or(id[:min(len(id), fleet.MaxNameLength)], "untagged")
	return release
}

var unfitForID = regexp.MustCompile(`[^-_.+0-9a-zA-Z]`)

// observedRelease returns the last spec.release that was started, as of a Plan.
func observedRelease(plan *fleet.Plan) fleet.Release {
	return *cmp.Or(plan.Spec.Answers, &plan.Spec.Release)
}

func isSameRelease(a, b fleet.Release) bool {
	return a.ID == b.ID && maps.Equal(a.Images, b.Images)
}
