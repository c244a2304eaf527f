package release

import (
	"strings"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/debounce"
)

const (
	// delayPerCluster makes news wait in proportion to what a pass costs, so that passes
	// take the same small share of a core in a fleet of any size.
	delayPerCluster = time.Millisecond
	// promptBurst is how many passes may skip that wait in a row.
	promptBurst = 5
)

// pacer keeps a report from costing a pass over the whole fleet. News waits for other news
// to share its pass, unless it is a failure or the last report that the cursor waits for.
// Nothing rests on that guess: every event is followed by a pass, which reads everything.
type pacer struct {
	clock clock.PassiveClock

	mu    sync.Mutex
	paces map[ctrl.Request]*pace
}

// pace is that of one FleetRollout.
type pace struct {
	delay  time.Duration
	prompt *rate.Limiter
	// awaited are the clusters that the last pass waited for, and that have not reported since it began.
	awaited sets.Set[string]
	// heard are those that have reported since the last pass began.
	heard sets.Set[string]
}

func newPacer(clock clock.PassiveClock) *pacer {
	return &pacer{clock: clock, paces: map[ctrl.Request]*pace{}}
}

// begin must come before a pass reads anything.
func (p *pacer) begin(request ctrl.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.paces[request] == nil {
		p.paces[request] = &pace{prompt: rate.NewLimiter(rate.Inf, promptBurst)}
	}
	p.paces[request].awaited, p.paces[request].heard = nil, sets.New[string]()
}

// await takes the clusters that a decision waits for, and reports whether all have reported since its pass began.
func (p *pacer) await(request ctrl.Request, fleetSize int, awaited []string) (isDue bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	pace, now := p.paces[request], p.clock.Now()
	pace.delay = time.Duration(fleetSize) * delayPerCluster
	pace.prompt.SetLimitAt(now, rate.Every(pace.delay))
	pace.awaited = sets.New(awaited...).Difference(pace.heard)
	return len(awaited) > 0 && len(pace.awaited) == 0 && pace.prompt.AllowN(now, 1)
}

func (p *pacer) forget(request ctrl.Request) {
	p.mu.Lock()
	defer p.mu.Unlock()
	delete(p.paces, request)
}

// delay returns how long news of a FleetRollout may wait.
func (p *pacer) delay(request ctrl.Request) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	if pace := p.paces[request]; pace != nil {
		return pace.delay
	}
	return 0
}

// hear takes a cluster's report, and returns how long that may wait.
func (p *pacer) hear(request ctrl.Request, cluster string, before, after *fleet.AssignmentStatus) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	pace := p.paces[request]
	if pace == nil {
		return 0
	}
	isUrgent := after.Failure != "" && before.Failure == ""
	if after.State != fleet.MemberProgressing && after.State != fleet.MemberReturning {
		isUrgent = isUrgent || len(pace.awaited) == 1 && pace.awaited.Has(cluster)
		pace.awaited.Delete(cluster)
		pace.heard.Insert(cluster)
	}
	if isUrgent && pace.prompt.AllowN(p.clock.Now(), 1) {
		return 0
	}
	return pace.delay
}

// onAssignment asks for a pass over the FleetRollout of an Assignment that has changed.
func (p *pacer) onAssignment(before, after *fleet.Assignment, enqueue debounce.Enqueue) {
	request := ctrl.Request{NamespacedName: client.ObjectKey{Namespace: after.Spec.Namespace, Name: after.Spec.Name}}
	cluster, isMember := strings.CutPrefix(after.Namespace, fleet.ClusterNamespacePrefix)
	if isMember && before != nil && before.Generation == after.Generation {
		enqueue(request, p.hear(request, cluster, &before.Status, &after.Status))
	} else if isMember {
		enqueue(request, p.delay(request))
	}
}

// onFleetRollout paces the changes that leave the spec alone, which are mostly the hub's own writes of status.
func (p *pacer) onFleetRollout(before, after client.Object, enqueue debounce.Enqueue) {
	if request := (ctrl.Request{NamespacedName: client.ObjectKeyFromObject(after)}); before != nil {
		enqueue(request, p.delay(request))
	}
}

// onCluster asks for a pass over every FleetRollout. One that has no pace has its first pass ahead of it.
func (p *pacer) onCluster(_, _ client.Object, enqueue debounce.Enqueue) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for request, pace := range p.paces {
		enqueue(request, pace.delay)
	}
}
