package waves

import (
	"cmp"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/intstr"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/history"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/hub/window"
	"github.com/fleetroll/fleetroll/internal/timing"
)

// Reason is what an attempt waits for.
type Reason string

// The reasons. Each comes from the rule of its name.
const (
	Adoption           Reason = "Adoption"
	RestoreAnswer      Reason = "RestoreAnswer"
	NextAttempt        Reason = "NextAttempt"
	AnalysisFailed     Reason = "AnalysisFailed"
	ClusterFailed      Reason = "ClusterFailed"
	Resume             Reason = "Resume"
	Unblocked          Reason = "Unblocked"
	Startup            Reason = "Startup"
	Concurrency        Reason = "Concurrency"
	ChangeApproval     Reason = "ChangeApproval"
	Change             Reason = "Change"
	DifferenceApproval Reason = "DifferenceApproval"
	Window             Reason = "Window"
	Step               Reason = "Step"
	Verification       Reason = "Verification"
	EarlierGroups      Reason = "EarlierGroups"
	Analysis           Reason = "Analysis"
	Data               Reason = "Data"
	MeasurablePods     Reason = "MeasurablePods"
	Approval           Reason = "Approval"
	Pause              Reason = "Pause"
	RestartedPauses    Reason = "RestartedPauses"
	Rollback           Reason = "Rollback"
	Answers            Reason = "Answers"
)

// Wait says why the cursor stays where it is.
type Wait struct {
	Reason Reason
	// Members are those that it is about.
	Members snapshot.Members
	// Until is when it ends by itself, if it does.
	Until time.Time
	// Detail is what package analysis says of the metric gates.
	Detail string
}

// rule returns nil if it has nothing against going on.
type rule func(Attempt) *Wait

// The rules, in the order in which they are asked. A rollback asks none of them.
var (
	// failureRules roll the attempt back, or pause it under onFailure: Pause.
	failureRules = []rule{checkAnalysisFailure, checkClusterFailures}
	// stopRules open no step, and admit no cluster.
	stopRules = []rule{awaitResume}
	// openingRules come before a group's first step.
	openingRules = []rule{awaitUnblocked, awaitStartup, awaitConcurrency, awaitChangeApproval, awaitChange, awaitDifferenceApproval, awaitWindow}
	// readyRules come before a step's pause and analysis begin.
	readyRules = []rule{awaitDifferenceApproval, awaitData, awaitStep, awaitVerification, awaitEarlierGroups}
	// leavingRules come before the next step. The pause runs beside the analysis.
	leavingRules = []rule{awaitAnalysis, awaitApproval, awaitPause, awaitWindow}
)

// startupWait is how long the first step waits to hear from every live member. One that stays silent longer holds only its own group.
const startupWait = 10 * time.Second

func first(a Attempt, rules []rule) *Wait {
	for _, rule := range rules {
		if wait := rule(a); wait != nil {
			return wait
		}
	}
	return nil
}

// waitFor returns nil if there is no member to wait for.
func waitFor(reason Reason, awaited members) *Wait {
	if len(awaited) == 0 {
		return nil
	}
	return &Wait{Reason: reason, Members: awaited}
}

// awaitAdoption waits, before the first release, until every reachable cluster holds changes, and at least one does.
func awaitAdoption(s *snapshot.Snapshot) *Wait {
	present := s.Selected("").Where(func(m *member) bool { return m.Exempt == "" })
	unarmed := present.Where(func(m *member) bool { return !m.Report.Armed })
	if len(unarmed) < len(present) && !unarmed.Any(isLive) {
		unarmed = nil
	}
	return cmp.Or(waitFor(Unblocked, present.Where(snapshot.In(fleet.MemberBlocked))), waitFor(Adoption, unarmed))
}

// awaitRestoreAnswer leaves the Gate alone after a restore: each write raises the serial, which would in the end let old orders through.
// A rollback goes on for the other members, as it releases nothing.
func awaitRestoreAnswer(a Attempt, h history.History) *Wait {
	s := a.hub
	ahead := s.Ahead(h.Attempt())
	if len(ahead) > 0 && history.IsNextAttemptDue(s, h) && !h.RestoreDetected(s.Gate) {
		// The Decision came with the backup, and must not pass for a person's answer.
		return &Wait{Reason: NextAttempt}
	}
	if a.Stage() == RollingBack || a.Stage() == Progressing && a.isAborted() {
		return nil
	}
	return waitFor(RestoreAnswer, ahead)
}

func checkAnalysisFailure(a Attempt) *Wait {
	if failure := a.Analysis().Failure; failure != "" {
		return &Wait{Reason: AnalysisFailed, Detail: failure}
	}
	return nil
}

// checkClusterFailures finds the first wave that is past its maxFailed, or that is unfinished and has failed everywhere.
func checkClusterFailures(a Attempt) *Wait {
	for _, w := range a.Waves {
		failed := w.Members.Where(func(m *member) bool { return m.Failed && countsTowardBudget(m) })
		survives := a.Gate.Group > w.lastGroup || w.Members.Any(func(m *member) bool { return !m.Failed && a.isRequired(m) })
		if len(failed) > 0 && (length(failed) > w.MaxFailed || !survives) {
			return waitFor(ClusterFailed, failed)
		}
	}
	return nil
}

func awaitResume(a Attempt) *Wait {
	if a.Gate.Paused {
		return &Wait{Reason: Resume}
	}
	return nil
}

// awaitUnblocked looks at the whole Plan before the first group, so that a misspelt container changes nothing anywhere.
func awaitUnblocked(a Attempt) *Wait {
	if a.Gate.Group == 0 {
		return waitFor(Unblocked, a.Members.Where(a.IsBlocked))
	}
	return waitFor(Unblocked, a.Group().Where(a.IsBlocked))
}

func awaitStartup(a Attempt) *Wait {
	until := a.created.Add(startupWait)
	if a.Gate.Group > 0 || !a.hub.Now.Before(until) {
		return nil
	}
	if silent := a.Members.Where(func(m *member) bool { return m.Live && !m.Report.Armed && a.Includes(m) }); len(silent) > 0 {
		return &Wait{Reason: Startup, Members: silent, Until: until}
	}
	return nil
}

func awaitConcurrency(a Attempt) *Wait {
	starting := a.Group().Count(func(m *member) bool { return a.Includes(m) && !m.IsDone() })
	if starting > 0 && starting > a.room(a.Wave()) {
		return &Wait{Reason: Concurrency, Members: a.Wave().Members.Where(a.isInFlight)}
	}
	return nil
}

// awaitChangeApproval asks a person about a change with no new name, as nothing tells which clusters will get it.
func awaitChangeApproval(a Attempt) *Wait {
	if a.IsUnnamed() && !a.Spec.Change.Retry && !history.IsApproved(a.Status, "", 0) {
		return &Wait{Reason: ChangeApproval}
	}
	return nil
}

func awaitChange(a Attempt) *Wait {
	return waitFor(Change, a.Wave().Members.Where(func(m *member) bool { return !a.IsUnnamed() && a.LacksChange(m) && !a.isOpenTo(m) }))
}

// awaitWindow keeps a step closed outside the wave's windows, if it would change a pod.
func awaitWindow(a Attempt) *Wait {
	w := a.Wave()
	steps := w.Rollout.Strategy.Progression().Steps
	isFull := a.Gate.Step == length(steps) && w.Rollout.Style() == rollouts.StylePartition && steps[len(steps)-1].Size() == intstr.FromString("100%")
	hasWork := a.Group().Any(func(m *member) bool { return a.Includes(m) && m.Report.State != fleet.MemberDone })
	if isFull || !hasWork || a.isAtPromotion() {
		return nil
	}
	return a.closedWindow(w)
}

// closedWindow returns nil while steps of a wave may open. The Wait has no end if the windows cannot be read.
func (a Attempt) closedWindow(w *Wave) *Wait {
	if opens := window.NextOpen(w.Windows, a.hub.Now); !a.Gate.Expedited && !opens.Equal(a.hub.Now) {
		return &Wait{Reason: Window, Until: opens}
	}
	return nil
}

// awaitData asks for a person once a member's own metric gate has had no data for a whole deadline.
func awaitData(a Attempt) *Wait {
	return waitFor(Data, a.Members.Where(func(m *member) bool { return m.Report.Reason == fleet.MemberAnalysisInconclusive && a.isInFlight(m) }))
}

// awaitStep waits for every live member of the group, and for the unreachable ones that the wave cannot do without.
func awaitStep(a Attempt) *Wait {
	late := a.NotReady()
	if late.Any(isLive) {
		return waitFor(Step, late)
	}
	if !late.Any(countsTowardBudget) || a.HasVerifyingCluster() && a.isWithinMaxUnreachable(a.Wave()) {
		return nil
	}
	return waitFor(Step, late)
}

func awaitVerification(a Attempt) *Wait {
	if a.HasVerifyingCluster() {
		return nil
	}
	return waitFor(Verification, a.Wave().Members.Where(a.isRequired))
}

// awaitEarlierGroups waits while a finished cluster is degraded. The very last step also waits for
// those that catch up, because their failure can roll the attempt back only until it ends.
func awaitEarlierGroups(a Attempt) *Wait {
	isLastStep := a.Gate.Group == length(a.groups)-1 && a.isAtPromotion()
	return waitFor(EarlierGroups, a.Members.Where(func(m *member) bool {
		if m.Position.Group >= a.Gate.Group || !a.Includes(m) {
			return false
		}
		isDegraded := m.Exempt == "" && m.Report.State == fleet.MemberProgressing && !a.LacksChange(m)
		isCatchingUp := isLastStep && m.Live && !m.IsDone()
		return isDegraded || isCatchingUp
	}))
}

// awaitAnalysis is lifted by no Decision.
func awaitAnalysis(a Attempt) *Wait {
	switch {
	case !a.needsAnalysis():
		return nil
	case !a.reached().Any(hasPods):
		return &Wait{Reason: MeasurablePods, Members: a.NotReady()}
	case a.measured == nil:
		// The Gate has changed since this pass measured. Its write causes the pass that measures anew.
		return &Wait{Reason: Analysis, Members: a.NotReady()}
	case a.measured.overdue != nil:
		return &Wait{Reason: Data, Detail: a.measured.overdue.Message}
	case a.measured.waiting != "":
		return &Wait{Reason: Analysis, Members: a.NotReady(), Detail: a.measured.waiting}
	default:
		return nil
	}
}

func awaitApproval(a Attempt) *Wait {
	if pause := a.pause(); pause != nil && pause.Duration == nil && !a.isApproved() {
		return &Wait{Reason: Approval, Members: a.NotReady()}
	}
	return nil
}

func awaitPause(a Attempt) *Wait {
	duration := a.timedPause()
	if duration < 0 {
		return nil
	}
	return a.awaitPauseOf(a.Group(), duration)
}

func (a Attempt) awaitPauseOf(group members, duration time.Duration) *Wait {
	if end := a.pauseStart().Add(duration); a.hub.Now.Before(end) {
		return &Wait{Reason: Pause, Members: group.Where(a.isShortOfStep), Until: end}
	}
	return waitFor(RestartedPauses, group.Where(a.hasRestartedPause))
}

// pause returns the pause at the cursor, if there is one.
func (a Attempt) pause() *rollouts.Pause {
	w := a.Wave()
	if !a.isAtPromotion() {
		// With no new pods on their way, there is nothing to watch.
		if !a.Group().Any(func(m *member) bool { return a.Includes(m) && hasPods(m) && m.Report.State != fleet.MemberDone }) {
			return nil
		}
		return new(w.Rollout.Strategy.PauseAfter(a.Gate.Step))
	}
	if a.Gate.Group < w.lastGroup {
		return nil
	}
	// With nothing to watch, a timed pause is dropped. An approval also guards the waves that follow.
	if a.HasVerifyingCluster() || w.Pause != nil && w.Pause.Duration == nil {
		return w.Pause
	}
	if w == a.Waves[0] {
		// The first wave verified nothing, so a person must say that the release may go on, or become the baseline.
		return &rollouts.Pause{}
	}
	return nil
}

// timedPause returns the length of the pause at the cursor, or -1 if there is no timed one or a person has lifted it.
func (a Attempt) timedPause() time.Duration {
	pause := a.pause()
	if pause == nil || pause.Duration == nil || a.Gate.Expedited || a.isApproved() {
		return -1
	}
	return time.Duration(*pause.Duration) * time.Second
}

func (a Attempt) pauseStart() *metav1.MicroTime {
	return cmp.Or(a.Gate.PauseStartTime, timing.MicroStamp(a.hub.Now))
}

func (a Attempt) isApproved() bool {
	return history.IsApproved(a.Status, a.Wave().Name, a.Gate.Step)
}
