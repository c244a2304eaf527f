package link

import (
	"cmp"
	"context"

	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/podhealth"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// The engine watches a workload's pods. The link looks at them only where its status does not tell enough.

// observeRunning finds out what the stable pods run, if the workload's own template is held.
func (m *member) observeRunning(ctx context.Context, in *follow.Input) error {
	hold := in.Workload.Hold
	switch {
	case m.record.IsHeldAfterReturn(hold):
	case hold == nil || hold.From == "" || !m.record.IsClean():
		return nil
	case hold.From == m.record.Baseline:
		in.Running = hold.From
		return nil
	}
	// The hold is older than the record, or may have begun while pods were being replaced.
	driver, err := m.object.Adapter.Inspect(ctx, m.object)
	if err != nil {
		return err
	}
	stable, err := driver.StableTemplate(ctx)
	if stable != nil {
		in.Running = m.keep(stable)
	}
	in.HasStrays = m.record.IsHeldAfterReturn(hold) && hasStrays(driver.Progress(), stable, hold.From)
	return err
}

// hasStrays reports whether an abort would leave pods of another template than the one before the hold.
// A stable template that cannot be read, as a custom kind's, is taken for that one.
func hasStrays(pods workload.Progress, stable workload.Template, before string) bool {
	return pods.OtherRevisionPods > 0 || pods.StableHash == "" || stable != nil && stable.Digest() != before
}

// observeCrashes looks for crashes in a workload that the engine has handed back, once that is short of pods.
func (m *member) observeCrashes(ctx context.Context, in *follow.Input) error {
	object := m.object
	if m.resource != nil {
		object = m.resource.Object
	}
	if object == nil || !m.record.IsFinishedButDown(in.Workload) {
		return nil
	}
	pods, err := object.Pods(ctx)
	in.Crashes = podhealth.AfterRelease(m.rollout, pods)
	return err
}

// observeHash finds the revision label of the pods that a member keeps once it is done, while the hub asks for
// samples. By then the Rollout's status may name an extra canary's pods, those of a change that waits, or none.
func (m *member) observeHash(ctx context.Context, in *follow.Input) error {
	if seat := m.assignment.Spec.Seat; seat == nil || !in.Gate.Asks(seat.Group) || m.object == nil {
		return nil
	}
	isHeld := in.Workload.Hold != nil
	if isHeld && !m.record.Finished && !m.record.IsClean() {
		// The release is in flight, and the status has its hash.
		return nil
	}
	driver, err := m.object.Adapter.Inspect(ctx, m.object)
	if err != nil {
		return err
	}
	pods := driver.Progress()
	if in.RunningHash = pods.StableHash; !isHeld {
		in.RunningHash = cmp.Or(pods.UpdatedHash, pods.StableHash)
	}
	return nil
}
