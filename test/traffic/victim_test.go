package traffic

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/test/cluster"
	programs "github.com/fleetroll/fleetroll/test/fleet"
)

const (
	leaderElect = "--leader-elect"
	// longestCut is above the bench's heartbeat timeout, so that some cuts make a member unreachable.
	longestCut = 8 * time.Second
	// quietTimeout is how long a fault waits for its moment while the releases stand still.
	quietTimeout = time.Second
)

// victim is the hub or a member, to which one fault after another happens.
type victim struct {
	*site
	t      *testing.T
	random *rand.Rand
	// changes counts the writes to pods and routes so far.
	changes func() int
	// standby is a second replica of the server, from a failover until the next crash.
	standby *programs.Server
	backup  cluster.Snapshot
}

// fault happens to a victim, and returns once what it took away is back.
type fault struct {
	name   string
	strike func(*victim, context.Context) error
}

var (
	crash         = fault{"killing the server", (*victim).crash}
	failover      = fault{"failing over", (*victim).failOver}
	apiRestart    = fault{"restarting the API server", (*victim).restartAPIServer}
	cut           = fault{"cutting the link", (*victim).cut}
	backup        = fault{"backing up", (*victim).backUp}
	restoreBackup = fault{"restoring the backup", (*victim).restore}
)

// suffer has each of some faults happen, at its moment.
func (v *victim) suffer(ctx context.Context, faults []fault) error {
	for _, f := range faults {
		v.awaitMoment(ctx, 12, quietTimeout)
		if err := v.undergo(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

// sufferUntil has some faults happen again and again, but only after progress, so that the releases can end.
func (v *victim) sufferUntil(ctx, ended context.Context, faults []fault) error {
	for v.awaitMoment(ended, 60, loadLimit); ended.Err() == nil; v.awaitMoment(ended, 60, loadLimit) {
		if err := v.undergo(ctx, faults[v.random.IntN(len(faults))]); err != nil {
			return err
		}
	}
	return nil
}

func (v *victim) undergo(ctx context.Context, f fault) error {
	v.note(f.name)
	if err := errors.Join(v.died(), f.strike(v, ctx)); err != nil {
		return fmt.Errorf("%s: %s: %w", v.Name, f.name, err)
	}
	v.note("done " + f.name)
	return nil
}

func (v *victim) note(what string) {
	v.t.Log(time.Now().Format(timeFormat), v.Name+":", what)
}

// awaitMoment waits for up to some more changes, and then a little, so that faults fall where the work is.
func (v *victim) awaitMoment(ctx context.Context, changes int, timeout time.Duration) {
	moment := v.changes() + 1 + v.random.IntN(changes)
	_ = wait.PollUntilContextTimeout(ctx, 5*time.Millisecond, timeout, true, func(context.Context) (bool, error) { return v.changes() >= moment, nil })
	v.linger(ctx, time.Second)
}

// linger lets a random time pass, more often a short one.
func (v *victim) linger(ctx context.Context, longest time.Duration) {
	share := v.random.Float64()
	select {
	case <-time.After(time.Duration(share * share * float64(longest))):
	case <-ctx.Done():
	}
}

// died reports a server that has ended by itself.
func (v *victim) died() error {
	if v.standby != nil {
		return v.standby.Err()
	}
	return v.server.Err()
}

func (v *victim) killReplicas() {
	if v.server.Kill(); v.standby != nil {
		v.standby.Kill()
	}
	v.standby = nil
}

// crash leaves one replica with no election, which need not wait for a Lease to run out.
func (v *victim) crash(ctx context.Context) error {
	v.killReplicas()
	v.linger(ctx, time.Second)
	return v.server.Start(ctx)
}

// endElection is needed before an API server goes, since a leader that cannot renew its Lease exits.
func (v *victim) endElection(ctx context.Context) error {
	if v.standby == nil {
		return nil
	}
	return v.crash(ctx)
}

// failOver runs two replicas, kills the leader, and leaves the other in charge.
func (v *victim) failOver(ctx context.Context) (err error) {
	v.killReplicas()
	lease := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: programs.Namespace, Name: v.server.Program()}}
	if err := v.Delete(ctx, lease); client.IgnoreNotFound(err) != nil {
		return err
	}
	alone := v.server.Options.Flags
	defer func() { v.server.Options.Flags = alone }()
	v.server.Options.Flags = append(slices.Clip(alone), leaderElect)
	if err := v.server.Start(ctx); err != nil {
		return err
	}
	if err := v.awaitNewLeader(ctx, lease); err != nil {
		return err
	}
	start := theBench.fleetroll.StartAgent
	if v.site == theBench.hub {
		start = theBench.fleetroll.StartHub
	}
	if v.standby, err = start(ctx, v.Name+"-standby", v.server.Options); err != nil {
		return err
	}

	v.awaitMoment(ctx, 12, quietTimeout)
	v.note("killing the leader")
	v.server.Kill()
	// The dead leader's Lease would last 15 seconds, in which nothing happens.
	if err := v.Patch(ctx, lease.DeepCopy(), mergePatch(`{"spec": {"leaseDurationSeconds": 1}}`)); err != nil {
		return err
	}
	return v.awaitNewLeader(ctx, lease)
}

// awaitNewLeader reads a Lease until it has another holder than it had.
func (v *victim) awaitNewLeader(ctx context.Context, lease *coordinationv1.Lease) error {
	holder := func() string { return ptr.Deref(lease.Spec.HolderIdentity, "") }
	before := holder()
	return wait.PollUntilContextTimeout(ctx, 50*time.Millisecond, time.Minute, true, func(ctx context.Context) (bool, error) {
		err := v.Get(ctx, client.ObjectKeyFromObject(lease), lease)
		return holder() != before && holder() != "", client.IgnoreNotFound(err)
	})
}

func (v *victim) restartAPIServer(ctx context.Context) error {
	return errors.Join(v.endElection(ctx), v.RestartAPIServer(ctx))
}

func (v *victim) cut(ctx context.Context) error {
	v.link.Cut()
	defer v.link.Reconnect()
	v.linger(ctx, longestCut)
	return nil
}

func (v *victim) backUp(ctx context.Context) (err error) {
	v.backup, err = v.Snapshot(ctx)
	return err
}

func (v *victim) restore(ctx context.Context) error {
	return errors.Join(v.endElection(ctx), v.Restore(ctx, v.backup))
}
