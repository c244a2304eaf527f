package simulation

import (
	"maps"
	"slices"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/sets"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis"
)

// Each query is a metric, and in quotes what it is about.
const (
	errorRateQuery = `error_rate{hash="{{.PodTemplateHash}}"}`
	errorsQuery    = `errors{hash="{{.PodTemplateHash}}"}`
	requestsQuery  = `requests{hash="{{.PodTemplateHash}}"}`
	fleetRateQuery = `error_rate{release="{{.Release}}"}`

	requestsPerSample = 100
)

func localGate(gate rollouts.MetricGate) []rollouts.Analysis {
	gate.Name = "local"
	return []rollouts.Analysis{{MetricGate: gate, Query: errorRateQuery}}
}

func pooledGate(gate rollouts.MetricGate) []fleet.Analysis {
	gate.Name = "pooled"
	return []fleet.Analysis{{MetricGate: gate, Ratio: &fleet.PooledRatio{Bad: errorsQuery, Total: requestsQuery, MinTotal: requestsPerSample}}}
}

func hubGate(gate rollouts.MetricGate) []fleet.Analysis {
	gate.Name = "global"
	return []fleet.Analysis{{MetricGate: gate, Query: fleetRateQuery}}
}

// outage is why a source tells nothing.
type outage string

const (
	sourceDown  outage = "is down"
	sourceEmpty outage = "has no data"
)

// source is a Prometheus.
type source struct {
	name string
	// log is that of the machine which asks it.
	log    *incidents
	outage outage
	// erring are the images that run, but answer with errors as far as this source sees.
	erring sets.Set[string]
}

func newSource(name string, log *incidents) *source {
	return &source{name: name + "/metrics", log: log, erring: sets.New[string]()}
}

// measure answers a query about an image, and reports whether that speaks for the image.
func (w *world) measure(s *source, query, image string) (answer analysis.Result, isGood bool) {
	var value float64
	switch metric, _, _ := strings.Cut(query, "{"); {
	case s.outage == sourceDown:
		w.reach("a metric source is down")
		s.log.note(sourceError)
		return analysis.Result{Error: "connection refused"}, false
	case s.outage == sourceEmpty:
		w.reach("a metric has no data")
		return analysis.Result{}, false
	case metric == "requests":
		return analysis.Result{Series: []analysis.Series{{Value: requestsPerSample}}}, true
	case !s.erring.Has(image) && !w.chance(w.faults.spike):
	case metric == "errors":
		value = requestsPerSample / 2
	default:
		value = 0.5
	}
	if value > 0 {
		s.log.note(badMeasurement)
	}
	return analysis.Result{Series: []analysis.Series{{Value: value}}}, value == 0
}

// subjectOf returns the image of the revision that a query has in quotes.
func subjectOf(query string) string {
	_, quoted, _ := strings.Cut(query, `"`)
	return imageOf(templateOf(strings.TrimSuffix(quoted, `"}`)))
}

// runner mirrors internal/analysis/source. It is part of a process's memory.
type runner struct {
	asked   []analysis.Query
	answers analysis.Results
}

// ask starts the probes that are new, and forgets those that the process no longer has.
func (p *process) ask(probes []analysis.Query, run func(analysis.Query) analysis.Result) {
	w, earlier := p.world, p.asked
	if p.crashed || len(probes)+len(earlier) == 0 {
		return
	}
	p.asked = probes
	maps.DeleteFunc(p.answers, func(probe analysis.Query, _ analysis.Result) bool { return !slices.Contains(probes, probe) })
	for i, probe := range probes {
		if slices.Contains(earlier, probe) || slices.Contains(probes[:i], probe) {
			continue
		}
		var delay time.Duration
		if w.chance(w.faults.delay) {
			delay = 9 * time.Second
		}
		w.after(delay, func() {
			if _, isAnswered := p.answers[probe]; isAnswered || !slices.Contains(p.asked, probe) {
				return
			}
			answer := run(probe)
			if answer.Time = p.clock.now(); p.answers == nil {
				p.answers = analysis.Results{}
			}
			p.answers[probe], p.retry = answer, true
		})
	}
}

// toggleSource takes a member's metrics away, or the hub's, or brings them back.
func toggleSource(w *world, c *cluster) {
	s := pick(w, c.source, c.source, w.hub.source)
	if s.outage != "" {
		s.outage = ""
		w.tell(s.name, "is back")
		return
	}
	s.outage = pick(w, sourceDown, sourceEmpty)
	w.tell(s.name, "%s", s.outage)
}

// makeErr has an image answer with errors in some clusters. The hub's source sees them all.
func (w *world) makeErr(image string, clusters ...*cluster) {
	w.hub.source.erring.Insert(image)
	for _, c := range clusters {
		c.source.erring.Insert(image)
		w.tell(c.name, "will see errors from %s", image)
	}
}
