package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/bench/measure"
)

const abortRounds = 3

// arrivals records how long after a beginning something reached each member.
type arrivals struct {
	mu     sync.Mutex
	start  time.Time
	delays []time.Duration
}

func (a *arrivals) begin() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.start, a.delays = time.Now(), nil
}

func (a *arrivals) note() {
	now := time.Now()
	a.mu.Lock()
	defer a.mu.Unlock()
	a.delays = append(a.delays, now.Sub(a.start))
}

// p99 fails unless it has reached so many members.
func (a *arrivals) p99(members int) (time.Duration, error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.delays) != members {
		return 0, fmt.Errorf("it reached %d of %d members", len(a.delays), members)
	}
	return measure.Percentile(a.delays, 99), nil
}

func (b *bench) measureAborts(ctx context.Context) error {
	var aborts, decisions, linkCPU, floors, silentFloors []time.Duration
	for round := range abortRounds {
		if err := errors.Join(b.release(ctx, b.heldSpec(), awaitsApproval), b.awaitQuiet(ctx)); err != nil {
			return err
		}
		if round == 0 {
			if err := b.copyAssignments(ctx); err != nil {
				return err
			}
		}
		silentFloor, silentErr := b.timeBareFanOut(ctx, false)
		floor, floorErr := b.timeBareFanOut(ctx, true)
		abort, err := b.timeAbort(ctx, b.members[round])
		if err := errors.Join(silentErr, floorErr, err); err != nil {
			return err
		}
		aborts, decisions, linkCPU = append(aborts, abort.p99), append(decisions, abort.decision), append(linkCPU, abort.linkCPU)
		floors, silentFloors = append(floors, floor), append(silentFloors, silentFloor)
	}
	abort, floor, silentFloor := measure.Median(aborts), measure.Median(floors), measure.Median(silentFloors)
	b.report.AddWithGoal("abortP99VsFloor", ratio(abort, floor), 2, "%s (%s to %s) against %s (%s to %s), where each watcher answers with a status",
		rounded(abort), rounded(slices.Min(aborts)), rounded(slices.Max(aborts)), rounded(floor), rounded(slices.Min(floors)), rounded(slices.Max(floors)))
	b.report.Add("abortP99VsSilentFloor", ratio(abort, silentFloor), "against %s, where none does", rounded(silentFloor))
	decision, cpu := measure.Median(decisions), measure.Median(linkCPU)
	b.report.Add("abortDecisionVsFloor", ratio(decision, floor), "%s from the API server receiving the report until it receives the Gate", rounded(decision))
	b.report.Add("abortLinkCPUVsFloor", ratio(cpu/time.Duration(runtime.NumCPU()), floor), "%s for all links until they have rolled back, over %d cores", rounded(cpu), runtime.NumCPU())
	return nil
}

// abortTimes are those of one abort.
type abortTimes struct {
	// p99 runs from one engine's failure until 99% of the links have told their engines to abort.
	p99 time.Duration
	// decision is the hub's part of that.
	decision time.Duration
	linkCPU  time.Duration
}

func (b *bench) timeAbort(ctx context.Context, failing *site) (times abortTimes, err error) {
	quietErr := b.awaitQuiet(ctx)
	mark, markErr := b.control.MarkAudit()
	before, err := b.cpu()
	if err := errors.Join(quietErr, markErr, err); err != nil {
		return times, err
	}
	b.aborts.begin()
	if err := errors.Join(failing.Fail(mainNamespace, "pod shop-x7 is unschedulable"), b.awaitStatus(ctx, mainNamespace, isRolledBack)); err != nil {
		return times, err
	}
	after, cpuErr := b.cpu()
	quietErr = b.awaitQuiet(ctx)
	writes, err := b.writes(mark)
	if err := errors.Join(cpuErr, quietErr, err); err != nil {
		return times, err
	}
	turned := gateWrites(writes)
	if len(turned) == 0 || !writes[0].IsBy(fleet.AgentName) {
		return times, errors.New("the audit log lacks the report or the Gate")
	}
	times.decision, times.linkCPU = turned[0].Sub(writes[0].Received), after.clients-before.clients
	times.p99, err = b.aborts.p99(len(b.members))
	return times, err
}

// measureStatus has every member fail with the longest message that it may send.
func (b *bench) measureStatus(ctx context.Context) error {
	spec := b.heldSpec()
	spec.OnFailure = rollouts.FailurePolicyPause
	if err := b.release(ctx, spec, awaitsApproval); err != nil {
		return err
	}
	for _, s := range b.members {
		if err := s.Fail(mainNamespace, s.name+strings.Repeat(" has failed", fleet.MaxReportLength)); err != nil {
			return err
		}
	}
	var size int
	err := b.awaitStatus(ctx, mainNamespace, func(status *fleet.FleetRolloutStatus) bool {
		encoded, err := json.Marshal(status)
		size = len(encoded)
		return err == nil && int(status.Clusters.Failed) == len(b.members)
	})
	b.report.AddWithGoal("statusKiB", float64(size)/1024, 16, "every member has failed, with a message of %d characters", fleet.MaxReportLength)
	return err
}
