package podhealth

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	month       = 30 * 24 * time.Hour
	crashing    = rollouts.ReasonPodCrashing
	cannotStart = rollouts.ReasonPodCannotStart
)

var start = time.Date(2030, time.January, 1, 12, 0, 0, 0, time.UTC)

// step is a step with its kubelets. It is judged after each thing that they do, until it fails.
type step struct {
	Input
	result Result
	made   int
	// started is when each pod's container last started.
	started map[types.UID]time.Time
}

// newStep has 4 old pods, made a month ago.
func newStep() *step {
	s := &step{Input: Input{Now: start.Add(-month), Replicas: 4}, started: map[types.UID]time.Time{}}
	for range s.Replicas {
		s.Old = append(s.Old, s.pod())
	}
	return s
}

func (s *step) pod() workload.Pod {
	s.made++
	name := fmt.Sprint("pod-", s.made)
	s.started[types.UID(name)] = s.Now
	return workload.Pod{Name: name, UID: types.UID(name), Created: s.Now, Ready: true}
}

// begin starts the release, and makes its pods.
func (s *step) begin(pods int) {
	s.Now = start
	s.result = Judge(s.Input)
	s.Stored = s.result.Status
	for range pods {
		s.New = append(s.New, s.pod())
	}
}

func (s *step) wait(duration time.Duration) {
	if s.Now = s.Now.Add(duration); s.Stored != nil && s.result.Failure == nil {
		s.result = Judge(s.Input)
		s.Stored = s.result.Status
	}
}

func (s *step) exit(pod *workload.Pod, reason string) {
	exits := workload.Exits{Container: "app"}
	if len(pod.Exits) > 0 {
		exits = pod.Exits[0]
	}
	exits.Down, exits.Last = true, workload.Exit{Code: 7, Reason: reason, Started: s.started[pod.UID], Finished: s.Now}
	pod.Exits = []workload.Exits{exits}
}

func (s *step) restart(pod *workload.Pod) {
	pod.Exits[0].Down, s.started[pod.UID] = false, s.Now
	pod.Exits[0].Restarts++
}

// crash has the pods of each group run for 5 seconds, end, and start again.
func (s *step) crash(times int, reason string, groups ...[]workload.Pod) {
	for range times {
		s.wait(5 * time.Second)
		for _, act := range []func(*workload.Pod){func(pod *workload.Pod) { s.exit(pod, reason) }, s.restart} {
			for _, pods := range groups {
				for i := range pods {
					act(&pods[i])
				}
			}
			s.wait(time.Second)
		}
	}
}

// updateInPlace makes a new pod of an old one, at the cost of a restart.
func (s *step) updateInPlace() {
	s.New, s.Old = append(s.New, s.Old[0]), s.Old[1:]
	s.crash(1, "Completed", s.New[len(s.New)-1:])
}

func (s *step) stuck(outlook workload.Outlook) {
	s.New[0].Trouble, s.New[0].Outlook = "is stuck", outlook
	s.wait(0)
}

func (s *step) retry() {
	s.Stored, s.result = Reset(s.Input), Result{}
	s.wait(0)
}

func (s *step) reason() string {
	if s.result.Failure == nil {
		return ""
	}
	return s.result.Failure.Reason
}

// cases pass all of before, and then end with the reason, if there is one.
type cases map[string]struct {
	before, last func(*step)
	reason       string
}

func (c cases) run(t *testing.T) {
	t.Helper()
	for name, test := range c {
		t.Run(name, func(t *testing.T) {
			s := newStep()
			if test.before(s); s.reason() != "" {
				t.Fatalf("it failed too soon: %+v", s.result.Failure)
			}
			if test.last(s); s.reason() != test.reason {
				t.Errorf("got %+v, want the reason %q", s.result.Failure, test.reason)
			}
		})
	}
}

func crashes(times int) func(*step) {
	return func(s *step) { s.crash(times, "Error", s.New[:1]) }
}

func oomKill(s *step) { s.crash(1, "OOMKilled", s.New[:1]) }

func TestCrashes(t *testing.T) {
	cases{
		"the second restart fails": {func(s *step) { s.begin(1); crashes(1)(s) }, crashes(1), crashing},
		"so does one pod of many":  {func(s *step) { s.begin(50); crashes(1)(s) }, crashes(1), crashing},
		"one restart of each pod does not": {
			func(s *step) { s.begin(4) }, func(s *step) { s.crash(1, "Error", s.New) }, "",
		},
		"one kill for memory fails": {func(s *step) { s.begin(1) }, oomKill, crashing},
		"maxRestarts changes the number": {
			func(s *step) { s.Spec = &rollouts.PodHealth{MaxRestarts: new(int32(5))}; s.begin(1); crashes(4)(s) }, crashes(1), crashing,
		},
		"a node's restart does not fail it": {
			func(s *step) { s.begin(1); crashes(1)(s) }, func(s *step) { s.crash(1, "Unknown", s.New) }, "",
		},
		"and does not count": {
			func(s *step) { s.begin(1); s.crash(1, "Unknown", s.New); crashes(1)(s) }, crashes(1), crashing,
		},
		"a fix in place is not failed for what the pod ran before": {
			func(s *step) {
				s.begin(0)
				s.crash(1, "OOMKilled", s.Old[:1])
				s.Old[0].UpdatedInPlace = s.Now
				s.updateInPlace()
			},
			oomKill, crashing,
		},
		"a retry counts anew":                             {func(s *step) { s.begin(1); crashes(2)(s); s.retry(); crashes(1)(s) }, crashes(1), crashing},
		"and forgets a kill for memory, but not the next": {func(s *step) { s.begin(1); oomKill(s); s.retry() }, oomKill, crashing},
		"updates in place are no crashes": {
			func(s *step) {
				for range 3 {
					s.wait(24 * time.Hour)
					s.crash(1, "Completed", s.Old)
				}
				s.begin(0)
				s.updateInPlace()
				crashes(1)(s)
			},
			crashes(1), crashing,
		},
		"a pod that comes back under its name starts at zero": {
			func(s *step) {
				s.begin(1)
				crashes(2)(s)
				s.retry()
				s.New[0] = workload.Pod{Name: s.New[0].Name, UID: "another", Created: s.Now}
				crashes(1)(s)
			},
			crashes(1), crashing,
		},
	}.run(t)
}

func TestOldPodsThatCrashToo(t *testing.T) {
	cases{
		"an outage that hits both is excused while it lasts": {
			func(s *step) { s.begin(1); s.crash(10, "Error", s.Old, s.New); s.wait(time.Second); crashes(1)(s) }, crashes(3), crashing,
		},
		"and stays so once the old pods are gone": {
			func(s *step) { s.begin(1); s.crash(4, "Error", s.Old, s.New) }, func(s *step) { s.Old = nil; s.wait(time.Minute) }, "",
		},
		"three old pods of four are enough": {
			func(s *step) { s.begin(1) }, func(s *step) { s.crash(4, "Error", s.Old[:3], s.New) }, "",
		},
		"one on a bad node is not": {
			func(s *step) { s.begin(1) }, func(s *step) { s.crash(2, "Error", s.Old[:1], s.New) }, crashing,
		},
		"but it excuses one new pod of as many": {
			func(s *step) { s.begin(4) }, func(s *step) { s.crash(4, "Error", s.Old[:1], s.New[:1]) }, "",
		},
		"a node that never ran the old pod is spared, within failureThreshold": {
			func(s *step) {
				s.Tolerated, s.Old[0].Outlook = 1, workload.NeedsFix
				s.begin(2)
				s.Old = s.Old[2:]
				s.stuck(workload.NeedsFix)
				s.wait(time.Hour)
			},
			func(s *step) { s.crash(2, "Error", s.New[1:]) }, crashing,
		},
		"failureThreshold alone spares none": {func(s *step) { s.Tolerated = 1; s.begin(2) }, crashes(2), crashing},
		"a last old pod that was broken before is no excuse": {
			func(s *step) { s.exit(&s.Old[0], "Error"); s.begin(3); s.Old = s.Old[:1] },
			func(s *step) { s.crash(2, "Error", s.Old, s.New) }, crashing,
		},
		"one that was well is": {
			func(s *step) { s.begin(3); s.Old = s.Old[:1] }, func(s *step) { s.crash(4, "Error", s.Old, s.New) }, "",
		},
		"half as often is no excuse": {
			func(s *step) { s.begin(1); s.crash(1, "Error", s.Old, s.New) }, crashes(1), crashing,
		},
		"nor are many restarts over a month": {
			func(s *step) {
				for range 50 {
					s.wait(12 * time.Hour)
					s.crash(1, "Error", s.Old)
				}
				s.begin(1)
			},
			crashes(2), crashing,
		},
		"crashes at each start are a habit, also with no old pod left": {
			func(s *step) { s.crash(3, "Error", s.Old); s.begin(1); s.Old = nil; crashes(3)(s) }, crashes(1), crashing,
		},
		"the last old pod sets no habit": {
			func(s *step) { s.crash(9, "Error", s.Old[:1]); s.begin(4); s.Old = s.Old[:1]; s.wait(0); s.Old = nil }, crashes(2), crashing,
		},
		"kills for memory on both sides are excused": {
			func(s *step) { s.begin(1) }, func(s *step) { s.crash(3, "OOMKilled", s.Old, s.New) }, "",
		},
		"also as a habit": {func(s *step) { s.crash(1, "OOMKilled", s.Old); s.begin(1); s.Old = nil }, oomKill, ""},
		"other crashes do not excuse one": {
			func(s *step) { s.begin(1); s.crash(1, "Error", s.Old) }, oomKill, crashing,
		},
	}.run(t)
}

func TestPodsThatCannotStart(t *testing.T) {
	const almost = fixGrace - time.Second
	waits := func(duration time.Duration) func(*step) { return func(s *step) { s.wait(duration) } }
	cases{
		"an invalid image name fails at once": {func(s *step) { s.begin(1) }, func(s *step) { s.stuck(workload.NeverStarts) }, cannotStart},
		"but may be old news after an update in place": {
			func(s *step) { s.begin(0); s.updateInPlace(); s.stuck(workload.NeverStarts) }, waits(fixGrace), cannotStart,
		},
		"a missing image has its grace": {
			func(s *step) { s.begin(1); s.stuck(workload.NeedsFix); s.wait(almost) }, func(s *step) { s.wait(s.result.Wait) }, cannotStart,
		},
		"which a back-off does not restart": {
			func(s *step) {
				s.begin(1)
				s.stuck(workload.NeedsFix)
				s.stuck(workload.CauseHidden)
				s.wait(time.Minute)
			},
			func(s *step) { s.stuck(workload.NeedsFix) }, cannotStart,
		},
		"but a start does": {
			func(s *step) {
				s.begin(1)
				s.stuck(workload.NeedsFix)
				s.wait(almost)
				s.stuck(workload.MayPass)
				s.stuck(workload.NeedsFix)
			},
			waits(almost), "",
		},
		"and so does a retry": {
			func(s *step) { s.begin(1); s.stuck(workload.NeedsFix); s.wait(fixGrace); s.retry(); s.wait(almost) }, waits(time.Second), cannotStart,
		},
		"a registry that is down is left to the deadline": {func(s *step) { s.begin(1); s.stuck(workload.MayPass) }, waits(time.Hour), ""},
		"a pod that admission refuses fails": {
			func(s *step) { s.begin(0); s.Refusal = `serviceaccount "web" not found`; s.wait(0) }, waits(fixGrace), cannotStart,
		},
		"a quota does not": {func(s *step) { s.begin(0); s.Refusal = "exceeded quota"; s.wait(0) }, waits(time.Hour), ""},
	}.run(t)
}

func TestAFailureNamesItsCause(t *testing.T) {
	s := newStep()
	s.begin(1)
	oomKill(s)
	for _, fact := range []string{s.New[0].Name, "app", "7", "OOMKilled"} {
		if !strings.Contains(s.result.Failure.Message, fact) {
			t.Errorf("%q lacks %q", s.result.Failure.Message, fact)
		}
	}
}

func TestAfterRelease(t *testing.T) {
	for name, test := range map[string]struct {
		exits           workload.Exits
		crashed, isLoop bool
	}{
		"a container that keeps crashing":      {workload.Exits{Restarts: 2, Down: true, BackingOff: true}, true, true},
		"one that has restarted once":          {workload.Exits{Restarts: 1, Down: true, BackingOff: true}, true, false},
		"one crash after updates in place":     {workload.Exits{Restarts: 4, Down: true}, true, false},
		"one that runs again":                  {workload.Exits{Restarts: 4}, false, false},
		"one that has gone down with its node": {workload.Exits{Down: true, Last: workload.Exit{Reason: "Unknown"}}, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			got := AfterRelease(&rollouts.Rollout{}, []workload.Pod{{Exits: []workload.Exits{test.exits}}})
			if got.Any != test.crashed || (got.Loop != "") != test.isLoop {
				t.Errorf("got %+v, want a crash %t and a loop %t", got, test.crashed, test.isLoop)
			}
		})
	}
}

// With old pods that are well, the step fails exactly when a new one has crashed as often as the limit since
// the last retry, however the pods were made and whatever they went through before.
func TestOnlyTheReleasesOwnRestartsCount(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 0))
		s, limit := newStep(), 1+random.IntN(4)
		s.Spec = &rollouts.PodHealth{MaxRestarts: new(int32(limit))}
		for i := range s.Old {
			s.wait(24 * time.Hour)
			s.crash(random.IntN(6), "Error", s.Old[i:i+1])
		}
		s.begin(1)
		restarts := map[int]int{}
		for range 20 {
			switch move, pod := random.IntN(6), random.IntN(len(s.New)); {
			case move == 0 && len(s.Old) > 0:
				s.updateInPlace()
			case move == 1:
				s.New = append(s.New, s.pod())
			default:
				s.crash(1, "Error", s.New[pod:pod+1])
				restarts[pod]++
				if failed := s.reason() != ""; failed != (restarts[pod] == limit) {
					t.Fatalf("seed %d: after %d restarts of %d, got %+v", seed, restarts[pod], limit, s.result.Failure)
				}
				if s.reason() != "" {
					s.retry()
					clear(restarts)
				}
			}
			if s.reason() != "" {
				t.Fatalf("seed %d: with no crash, got %+v", seed, s.result.Failure)
			}
		}
	}
}
