package analysis

import (
	"cmp"
	"time"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/analysis/query"
)

// DefaultSource is the source of a gate that names none.
const DefaultSource = "default"

// Query asks a source for an expression's present value, once.
type Query struct {
	Source, Expr string
	// Namespace is that of the object that asks. It decides which sources and series the query may read.
	Namespace string
	// Round tells one measurement from the next, so that a result is counted only once.
	Round int64
}

// Result is what came of a Query.
type Result struct {
	Series []Series
	// Error says why the source gave no answer, or only part of one.
	Error string
	// Missing says why there are no series, where more is known than that.
	Missing string
	// Time is when it came, or zero if it has only now been worked out.
	Time time.Time
}

// Series is one value of a result.
type Series struct {
	// Detail tells it from the others, in messages.
	Detail string
	Value  float64
}

// Results are the observations of one pass.
type Results map[Query]Result

// QueryCache hands a planner the results that have come, and lists what it asks for.
type QueryCache struct {
	Results Results
	// Requested are the Queries that have to run, or go on running.
	Requested []Query
}

// Get returns the result of a query, or nil if that has yet to come. It asks for the namespace that values has.
func (c *QueryCache) Get(source string, template rollouts.Query, values query.Variables, round int64) *Result {
	rendered, err := query.Render(string(template), values)
	if err != nil {
		return &Result{Error: err.Error()}
	}
	namespace, _ := values["Namespace"].(string)
	wanted := Query{Source: cmp.Or(source, DefaultSource), Expr: rendered, Namespace: namespace, Round: round}
	c.Requested = append(c.Requested, wanted)
	if result, found := c.Results[wanted]; found {
		return &result
	}
	return nil
}

// Gate returns a gate that is measured by one query.
func (c *QueryCache) Gate(spec rollouts.MetricGate, template rollouts.Query, values query.Variables) Gate {
	// Get reports the error, as the outcome of each measurement.
	rendered, _ := query.Render(string(template), values)
	return Gate{Spec: spec, Query: rendered, Measure: func(due time.Time) *Result {
		return c.Get(spec.Source, template, values, due.UnixMicro())
	}}
}

// RolloutVariables returns what a query in a member may name.
func RolloutVariables(rollout *rollouts.Rollout, release rollouts.CanaryStatus) query.Variables {
	return query.Variables{
		"Namespace":       rollout.Namespace,
		"Name":            rollout.Name,
		"Workload":        cmp.Or(rollout.Spec.WorkloadRef.Name, rollout.Name),
		"RolloutID":       release.ObservedRolloutID,
		"PodTemplateHash": release.PodTemplateHash,
		"StableHash":      release.StableRevision,
	}
}
