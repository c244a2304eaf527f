package metrics

import (
	"strconv"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/clock"
)

// Release is what metrics show of a FleetRollout or a Rollout.
type Release struct {
	Phase, Reason string
	// Step is the zero value unless one is under way.
	Step    Step
	Stalled bool
	// RolledBack is true from the start of a rollback until the next release.
	RolledBack bool
	// Attempt is set if the kind has attempts, each of which rolls back at most once.
	Attempt string
}

// Step tells one step of one release from any other.
type Step struct {
	Attempt, Wave string
	Number        int32
}

// Releases is a collector of the releases of one kind.
type Releases struct {
	clock           clock.PassiveClock
	status, stalled *prometheus.Desc
	rollbacks       *prometheus.CounterVec
	steps           *prometheus.HistogramVec

	mu   sync.Mutex
	seen map[types.NamespacedName]sighting
}

type sighting struct {
	Release
	// stepBegan is zero for a step that was under way when this process first saw it.
	stepBegan time.Time
	// counted is the last attempt that was seen to be rolled back.
	counted string
}

// isNewRollback reports whether a release has begun a rollback since the sighting.
// An undo may follow a rollback at once, and an error in the spec may hide one for a while.
func (s sighting) isNewRollback(release Release) bool {
	if release.Attempt != "" {
		return release.RolledBack && release.Attempt != s.counted
	}
	return release.RolledBack && !s.RolledBack
}

// NewReleases returns a collector whose series have a kind as a label.
func NewReleases(kind string, clock clock.PassiveClock) *Releases {
	ofKind, object := prometheus.Labels{"kind": kind}, []string{"namespace", "name"}
	return &Releases{
		clock: clock,
		seen:  map[types.NamespacedName]sighting{},
		status: prometheus.NewDesc(Namespace+"_release_status", "Always 1. The labels say where a release is.",
			[]string{"namespace", "name", "phase", "reason", "wave", "step"}, ofKind),
		stalled: prometheus.NewDesc(Namespace+"_release_stalled", "1 while a release cannot go on by itself.", object, ofKind),
		rollbacks: prometheus.NewCounterVec(prometheus.CounterOpts{
			Namespace: Namespace, Name: "release_rollbacks_total", Help: "Rollbacks that have begun.", ConstLabels: ofKind,
		}, object),
		steps: prometheus.NewHistogramVec(prometheus.HistogramOpts{
			Namespace: Namespace, Name: "release_step_duration_seconds", Help: "How long steps took, with their pauses.", ConstLabels: ofKind,
			Buckets: []float64{5, 15, 30, 60, 120, 300, 600, 1800, 3600, 4 * 3600, 24 * 3600},
		}, object),
	}
}

// Observe takes in a release's state, and counts the transition from its last.
func (r *Releases) Observe(name types.NamespacedName, release Release) {
	r.mu.Lock()
	defer r.mu.Unlock()

	// The series start at zero, or Prometheus would not see their first increase.
	rollbacks, steps := r.rollbacks.WithLabelValues(name.Namespace, name.Name), r.steps.WithLabelValues(name.Namespace, name.Name)
	last, known := r.seen[name]
	next := sighting{Release: release, stepBegan: last.stepBegan, counted: last.counted}
	if release.RolledBack {
		next.counted = release.Attempt
	}
	if known && last.isNewRollback(release) {
		rollbacks.Inc()
	}
	if known && release.Step != last.Step {
		next.stepBegan = r.clock.Now()
		if last.Step != (Step{}) && !last.stepBegan.IsZero() {
			steps.Observe(next.stepBegan.Sub(last.stepBegan).Seconds())
		}
	}
	r.seen[name] = next
}

// Forget drops every series of a release.
func (r *Releases) Forget(name types.NamespacedName) {
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.seen, name)
	r.rollbacks.DeleteLabelValues(name.Namespace, name.Name)
	r.steps.DeleteLabelValues(name.Namespace, name.Name)
}

// Describe implements prometheus.Collector.
func (r *Releases) Describe(out chan<- *prometheus.Desc) {
	out <- r.status
	out <- r.stalled
	r.rollbacks.Describe(out)
	r.steps.Describe(out)
}

// Collect implements prometheus.Collector. No scrape finds a release between two
// states, which would start an alert's wait anew.
func (r *Releases) Collect(out chan<- prometheus.Metric) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for name, release := range r.seen {
		out <- prometheus.MustNewConstMetric(r.status, prometheus.GaugeValue, 1,
			name.Namespace, name.Name, release.Phase, release.Reason, release.Step.Wave, strconv.Itoa(int(release.Step.Number)))
		out <- prometheus.MustNewConstMetric(r.stalled, prometheus.GaugeValue, Bool(release.Stalled), name.Namespace, name.Name)
	}
	r.rollbacks.Collect(out)
	r.steps.Collect(out)
}
