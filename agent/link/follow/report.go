package follow

import (
	"cmp"
	"maps"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/progress"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/text"
)

// report returns what the hub is told.
func report(f facts) fleet.AssignmentStatus {
	s, r := f.State, summary(f)
	if f.mode() == following {
		reason, message := f.changeReason()
		r.Reason, r.Message = cmp.Or(reason, r.Reason), cmp.Or(r.Message, message)
		r.Running, r.Behind, r.Change = f.stableNames(), f.isBehind(), f.unclaimedChange()
		r.Fields, r.EditedConfig = f.reportedFields(), f.editedConfig()
	}
	if f.LastError != "" && (f.mode() == following || f.mode() == withdrawing || f.mode() == noRollout) {
		r.Message = f.LastError
		if r.State == fleet.MemberIdle {
			r.State = fleet.MemberBlocked
		}
	}
	if s.Phase == state.BrokeGlass {
		r.Reason = fleet.MemberBrokeGlass
	}
	if s.Attempt.ID == f.spec.Attempt {
		r.Failure = s.Attempt.Failure
	}
	if timer := f.timer(); timer.wait != noWait {
		r.NotReadySince = new(metav1.NewTime(timer.since))
	}
	r.ObservedGeneration, r.Attempt, r.Message = f.Assignment.Generation, f.spec.Attempt, text.Ends(r.Message, fleet.MaxReportLength)
	r.Replicas, r.OnBaseline, r.HeldRevision, r.AttemptRevision = f.Workload.Replicas, s.IsOnBaseline(), f.externalChange(), s.Attempt.Template
	if stable := s.Stable().Template; stable != s.Baseline(0).Template {
		r.InterimRevision = stable
	}
	if last := &f.Assignment.Status; len(s.Baselines) == 0 && len(last.Baselines) > 0 {
		// The state is deleted, and comes back from these once the workload can be read.
		r.OnBaseline, r.InterimRevision, r.AttemptRevision, r.ExternalRevision = last.OnBaseline, last.InterimRevision, last.AttemptRevision, last.ExternalRevision
		if last.Reason == fleet.MemberBrokeGlass {
			r.Reason = last.Reason
		}
	}
	if s.Attempt.Source == state.SourceExternal {
		r.ExternalRevision = s.Attempt.Template
	} else if s.Attempt.Deferred != "" {
		r.ExternalRevision = s.Attempt.External
	}
	r.Containers, r.Baselines = f.containers(), f.reportedBaselines()
	r.Armed = f.isIntercepting() && len(r.Baselines) > 0
	r.MissingConfig, r.UncheckedConfig = f.missingConfig(), f.uncheckedConfig()
	return r
}

// containers leaves a list out that the hub's schema would refuse. A custom kind may have any names.
func (f facts) containers() []string {
	names := slices.Sorted(maps.Keys(f.Templates[f.Workload.Template].Images))
	if len(names) > fleet.MaxContainers || slices.ContainsFunc(names, func(name string) bool { return len(name) > validation.DNS1123LabelMaxLength }) {
		return nil
	}
	return names
}

func status(state fleet.MemberState, message string) fleet.AssignmentStatus {
	return fleet.AssignmentStatus{State: state, Message: message}
}

// summary returns the report's state, step, counts and message.
func summary(f facts) fleet.AssignmentStatus {
	switch mode := f.mode(); {
	case f.isWithdrawn():
		return status(fleet.MemberWithdrawn, "")
	case f.mayLetGo():
		return status(fleet.MemberReturning, f.withdrawalMessage())
	case f.spec.Withdrawn:
		return rollbackWaitSummary(f, f.withdrawalMessage())
	case mode == hubRestored:
		return fleet.AssignmentStatus{State: fleet.MemberAhead, Serial: f.State.Hub.Serial, Message: "it has acted on a newer Gate than the hub shows"}
	case mode != following:
		return absenceSummary(f)
	case f.State.Phase == state.BrokeGlass:
		return status(fleet.MemberIdle, f.breakGlassMessage())
	case f.isFleetRollingBack():
		return rollbackSummary(f)
	case f.isInAttempt():
		return attemptSummary(f)
	default:
		return idleSummary(f)
	}
}

// absenceSummary is of a member that lacks its workload or its Rollout.
func absenceSummary(f facts) fleet.AssignmentStatus {
	w := f.Workload
	switch {
	case f.isFleetRollingBack() && f.isRollbackOutOfReach():
		return rollbackWaitSummary(f, cmp.Or(w.Problem, "its Rollout is being created again"))
	case f.mode() == noRollout && f.wouldCreateRolledBackResource():
		return fleet.AssignmentStatus{State: fleet.MemberReturned, Behind: true, Message: "waiting for the template of the last completed release"}
	case f.isFleetRollingBack() && w.Hold == nil, f.isFleetRollingBack() && w.Problem != "":
		// Nothing was released here, and the waves before must not wait for it.
		return status(fleet.MemberReturned, "")
	case w.Problem != "":
		return status(fleet.MemberBlocked, w.Problem)
	case !w.Found:
		return fleet.AssignmentStatus{State: fleet.MemberBlocked, Reason: fleet.MemberWorkloadMissing, Message: f.missingWorkloadMessage()}
	default:
		return status(fleet.MemberIdle, "")
	}
}

func rollbackSummary(f facts) fleet.AssignmentStatus {
	switch {
	case !f.State.Phase.IsRollingBack():
		return status(fleet.MemberReturned, "")
	case f.isWavesTurn():
		return rollbackWaitSummary(f, f.rollbackMessage())
	default:
		return status(fleet.MemberReturning, "")
	}
}

func rollbackWaitSummary(f facts, message string) fleet.AssignmentStatus {
	if f.hasTimedOut() {
		return status(fleet.MemberStuck, "not rolled back within "+f.deadline().String()+": "+message)
	}
	return status(fleet.MemberReturning, message)
}

// idleSummary is of a member that is not in the Assignment's attempt.
func idleSummary(f facts) fleet.AssignmentStatus {
	switch {
	case f.obstacle() != noObstacle:
		return status(fleet.MemberBlocked, f.obstacleMessage())
	case f.mayBegin() && f.State.Phase.IsRollingBack() && !f.lacksChange():
		return status(fleet.MemberProgressing, "rolling back an earlier release first: "+f.rollbackMessage())
	case f.mayBegin() && !f.isEngineReady():
		return status(fleet.MemberProgressing, f.Rollout.Status.Message)
	case !f.isIntercepting():
		return status(fleet.MemberIdle, f.Rollout.Status.Message)
	default:
		return status(fleet.MemberIdle, "")
	}
}

func attemptSummary(f facts) fleet.AssignmentStatus {
	switch phase := f.State.Phase; {
	case f.hasFailed():
		return status(fleet.MemberFailed, f.State.Attempt.Failure)
	case phase == state.Granted:
		return fleet.AssignmentStatus{State: fleet.MemberProgressing, Step: 1}
	case phase == state.Applied:
		return stepSummary(f)
	case !f.isDegraded():
		return fleet.AssignmentStatus{State: fleet.MemberDone, Step: f.promotionStep()}
	}
	r := fleet.AssignmentStatus{State: fleet.MemberProgressing, Step: f.promotionStep(), Message: f.spec.Rollout.Subject() + " has too few available pods"}
	if f.Crashes.Any {
		r.Reason = fleet.MemberPauseRestarted
	}
	return r
}

// stepSummary tells only what the engine's status has confirmed.
func stepSummary(f facts) fleet.AssignmentStatus {
	r := fleet.AssignmentStatus{State: fleet.MemberProgressing, Step: 1}
	if f.LastReport.Attempt == f.spec.Attempt {
		r.Step = max(1, f.LastReport.Step)
	}
	release, isCurrent := f.engineRelease()
	switch {
	case f.lacksChange():
		return r
	case f.Workload.Hold == nil:
		r.Step, r.Message = f.promotionStep(), "not all pods are updated and available"
		return r
	case !isCurrent || release.Attempt != grantName(f.State.Attempt):
		return r
	}
	r.Step, r.UpdatedReplicas, r.UpdatedReadyReplicas, r.Message = release.CurrentStepIndex, release.Replicas, release.ReadyReplicas, release.Message
	switch {
	case release.FinalisingStep != "":
		r.Step = f.promotionStep()
	case f.isStepReady(release):
		r.State, r.Message = fleet.MemberReady, ""
		if f.restartedPauseLeft() > 0 {
			r.Reason = fleet.MemberPauseRestarted
		}
	case release.CurrentStepState == rollouts.StepBeforeUpgrade && r.Step > f.openStep() && release.NotReadySince == nil:
		// It has left a step that a restored hub is at again.
		r.State, r.Step, r.Message = fleet.MemberReady, r.Step-1, ""
	case slices.ContainsFunc(release.Analysis, f.isOverdue):
		r.Reason = fleet.MemberAnalysisInconclusive
	}
	return r
}

// isStepReady reports whether a step has its pods, and has passed the member's own analysis.
// With no replicas there is nothing to measure, and the hub takes the member for no evidence.
func (f facts) isStepReady(release rollouts.CanaryStatus) bool {
	isResting := release.CurrentStepState == rollouts.StepPaused || release.CurrentStepState == rollouts.StepReady
	passed := slices.DeleteFunc(slices.Clone(release.Analysis), func(gate rollouts.AnalysisStatus) bool { return gate.Phase != rollouts.AnalysisPassed })
	return isResting && release.NotReadySince == nil && (len(passed) >= len(f.spec.Rollout.Analysis) || f.Workload.Replicas == 0)
}

func (f facts) isOverdue(gate rollouts.AnalysisStatus) bool {
	return analysis.IsOverdue(gate, f.spec.Rollout.ProgressDeadlineSeconds, f.Now)
}

// restartedPauseLeft returns what is left of a timed pause that began anew after an interruption.
// The hub times the pause for all, but may never hear of a pod that was down for a moment.
func (f facts) restartedPauseLeft() time.Duration {
	if f.mode() != following || f.State.Phase != state.Applied || f.Rollout.Status.Release().InterruptedSince == nil {
		return 0
	}
	return max(0, progress.PauseEnd(f.Rollout).Sub(f.Now))
}

// changeReason tells what other tools have done to the workload, if that sets the member apart.
func (f facts) changeReason() (fleet.MemberReason, string) {
	s, external := f.State, f.externalChange()
	switch {
	case s.Phase == state.BrokeGlass:
		return "", ""
	case f.lacksChange():
		return fleet.MemberAwaitingChange, f.awaitingChangeMessage()
	case f.awaitsComparison():
		return fleet.MemberAwaitingComparison, ""
	case s.Phase.IsAtRest() && f.hasUnfinishedBreakGlass():
		return fleet.MemberDiverged, "a release by break-glass has pods, and lost its annotation before it ended"
	case f.hasLostChange():
		return fleet.MemberDiverged, "it had the change, which was reverted before its turn"
	case external != "" && f.reservedImage(external) != "" && f.hasAttemptEnded() && !f.isRejected(external):
		return fleet.MemberDiverged, f.reservedImageMessage()
	case s.Phase == state.Completed && f.isInAttempt() && f.hasRollingChange():
		return fleet.MemberDiverged, "a change that came while nothing held it is replacing the pods of " + f.spec.Rollout.Subject()
	case s.IsOnBaseline() && f.hasOtherImages():
		return fleet.MemberDiverged, f.spec.Rollout.Subject() + " was created or changed with other images than its last release gave it"
	default:
		return "", ""
	}
}
