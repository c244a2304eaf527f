package traffic

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

const (
	witnessSuffix = "-witness"
	// releaseTimeout is how long releases may take under faults, and recoveryTimeout after the last restore.
	releaseTimeout, recoveryTimeout = 4 * time.Minute, time.Minute
	// attentionSpan is how often their operators look.
	attentionSpan = 250 * time.Millisecond
)

var (
	rounds    = flag.Uint64("rounds", 1, "The number of rounds of TestFaults.")
	firstSeed = flag.Uint64("seed", 0, "The seed of the first round of TestFaults, or 0 for a random one. Each round takes the next.")
)

// This test runs alone, because all share the hub and a member.
func TestFaults(t *testing.T) {
	nightly(t)
	skipWithoutBench(t)
	members, witnesses := startWitnessedFleet(t)
	seed := *firstSeed
	if seed == 0 {
		// The first round has both releases in lockstep, which is the quickest.
		seed = 4 * (1 + rand.Uint64N(1e5))
	}
	for end := seed + *rounds; seed < end; seed++ {
		if !t.Run(fmt.Sprintf("seed=%d", seed), func(t *testing.T) { playRound(t, seed, members, witnesses) }) {
			t.Fatalf("To play that round again: make faults ROUNDS=1 SEED=%d", seed)
		}
	}
}

// startWitnessedFleet adds a second member, and returns both. It also returns each as it is seen through a
// second API server, which no fault touches, so that the gateways and the watchers miss nothing.
func startWitnessedFleet(t *testing.T) (members, witnesses []*site) {
	t.Helper()
	ctx := t.Context()
	members, witnesses = []*site{theBench.member, nil}, make([]*site, 2)
	witness := func(i int) error {
		c, stop, err := members[i].AddAPIServer(ctx, members[i].Name+witnessSuffix)
		if err != nil {
			return err
		}
		t.Cleanup(stop)
		witnesses[i], err = theBench.serve(ctx, c)
		return err
	}
	var starts errgroup.Group
	starts.Go(func() error { return witness(0) })
	starts.Go(func() (err error) {
		if members[1], err = theBench.startMember(ctx, "us-1"); err != nil {
			return err
		}
		starts.Go(func() error { return witness(1) })
		return theBench.join(ctx, members[1])
	})
	NewWithT(t).Expect(starts.Wait()).To(Succeed())
	t.Cleanup(members[1].server.Kill)
	return members, witnesses
}

// round is a good release and a bad one, side by side under the same faults.
type round struct {
	*WithT
	t         *testing.T
	random    *rand.Rand
	good, bad *operator
	hub       *victim
	members   []*victim
}

func playRound(t *testing.T, seed uint64, members, witnesses []*site) {
	t.Helper()
	r := &round{WithT: NewWithT(t), t: t, random: rand.New(rand.NewPCG(seed, 0))}
	// Any four seeds in a row have every pair of layouts.
	r.good = newOperator(t, witnesses, r.random, layout{isGood: true, hasTwoWaves: seed&1 != 0})
	r.bad = newOperator(t, witnesses, r.random, layout{hasTwoWaves: seed&2 != 0})
	r.good.open()
	r.bad.open()
	r.hub = r.newVictim(theBench.hub)
	for _, i := range r.random.Perm(len(members)) {
		r.members = append(r.members, r.newVictim(members[i]))
	}
	beforeRelease, err := r.hub.Snapshot(t.Context())
	r.Expect(err).NotTo(HaveOccurred())

	r.releaseUnderFaults()

	for _, o := range []*operator{r.good, r.bad} {
		o.watcher.noteDeed("the release has ended", func(l *ledger) { l.hasEnded = true })
	}
	if r.random.IntN(2) == 0 {
		r.hub.note("taking the backup from before the release")
		r.hub.backup = beforeRelease
	}
	r.Expect(r.hub.undergo(t.Context(), restoreBackup)).To(Succeed())
	r.Eventually(r.good.reports).Should(HaveExactElements(fleet.MemberAhead, fleet.MemberAhead))
	r.awaitEnd(recoveryTimeout, func() (bool, error) { return true, nil })

	for o, version := range map[*operator]string{r.good: "v2", r.bad: "v1"} {
		for _, s := range o.watcher.shops {
			s.awaitPods(version, watchedReplicas)
			s.expectOnly(version)
		}
	}
}

func (r *round) newVictim(s *site) *victim {
	v := &victim{site: s, t: r.t, random: rand.New(rand.NewPCG(r.random.Uint64(), 0))}
	v.changes = func() int { return r.good.watcher.changes() + r.bad.watcher.changes() }
	r.t.Cleanup(func() {
		r.Expect(v.died()).To(Succeed())
		r.Expect(v.endElection(context.Background())).To(Succeed())
	})
	return v
}

// releaseUnderFaults has every kind of fault happen before the good release may finish, and quick ones from then on.
func (r *round) releaseUnderFaults() {
	r.t.Helper()
	onHub := r.shuffled(crash, failover, apiRestart, restoreBackup)
	// The backup is at least one fault older than its restoring.
	onHub = slices.Insert(onHub, r.random.IntN(max(1, slices.IndexFunc(onHub, func(f fault) bool { return f.name == restoreBackup.name }))), backup)
	lots := []struct {
		*victim
		once, again []fault
	}{
		{r.hub, onHub, []fault{crash}},
		{r.members[0], r.shuffled(crash, cut, failover), []fault{crash, cut}},
		{r.members[1], r.shuffled(crash, cut, apiRestart), []fault{crash, cut}},
	}
	r.Expect(r.good.setRelease()).To(Succeed())
	r.Expect(r.bad.setRelease()).To(Succeed())

	faults, ctx := errgroup.WithContext(r.t.Context())
	ended, end := context.WithCancel(ctx)
	defer func() { end(); r.Expect(faults.Wait()).To(Succeed()) }()
	var through atomic.Int32
	for _, lot := range lots {
		faults.Go(func() error {
			if err := lot.suffer(ctx, lot.once); err != nil {
				return err
			}
			through.Add(1)
			return lot.sufferUntil(ctx, ended, lot.again)
		})
	}
	r.awaitEnd(releaseTimeout, func() (bool, error) { return int(through.Load()) == len(lots), context.Cause(ctx) })
}

func (r *round) shuffled(faults ...fault) []fault {
	r.random.Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
	return faults
}

// awaitEnd has the operators attend to both releases until these have ended.
func (r *round) awaitEnd(timeout time.Duration, mayFinish func() (bool, error)) {
	r.t.Helper()
	r.Eventually(func() (string, error) {
		may, err := mayFinish()
		if err != nil {
			return "", StopTrying("a fault could not be played").Wrap(err)
		}
		return strings.TrimSpace(r.good.attend(may) + "\n" + r.bad.attend(may)), nil
	}, timeout, attentionSpan).Should(BeEmpty())
}
