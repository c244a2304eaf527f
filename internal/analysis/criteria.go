package analysis

import (
	"cmp"
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/util/validation/field"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/text"
)

const (
	defaultInterval  = 30 * time.Second
	defaultSuccesses = 3
	longestInterval  = 24 * time.Hour
	maxDetailLength  = 120
)

// criteria is a gate's spec, parsed and with its defaults. A bound that is not set is infinite.
type criteria struct {
	source                  string
	min, max                float64
	interval, initialDelay  time.Duration
	successes, failureLimit int32
}

// LeastDuration is how long a gate holds a step if every measurement is good.
func LeastDuration(spec rollouts.MetricGate) time.Duration {
	c, _ := parse(spec, nil)
	return c.initialDelay + time.Duration(c.successes-1)*c.interval
}

// parse returns criteria whose times are usable even if there are errors, as for a spec that was stored without admission.
func parse(spec rollouts.MetricGate, path *field.Path) (criteria, field.ErrorList) {
	var errs field.ErrorList
	number := func(name, written string, unset float64) float64 {
		value, err := strconv.ParseFloat(strings.TrimSpace(written), 64)
		if err == nil && isFinite(value) {
			return value
		}
		if written != "" {
			errs = append(errs, field.Invalid(path.Child(name), written, `must be a number with no unit, such as "0.01" for 1%`))
		}
		return unset
	}
	duration := func(name, written string, least, unset time.Duration) time.Duration {
		value, err := time.ParseDuration(written)
		if err == nil && value >= least && value <= longestInterval {
			return value
		}
		if written != "" {
			errs = append(errs, field.Invalid(path.Child(name), written, fmt.Sprintf("must be a time from %s to 24h, such as 30s or 5m", least)))
		}
		return unset
	}
	c := criteria{
		source:       cmp.Or(spec.Source, DefaultSource),
		min:          number("min", spec.Min, math.Inf(-1)),
		max:          number("max", spec.Max, math.Inf(1)),
		interval:     duration("interval", spec.Interval, time.Second, defaultInterval),
		initialDelay: duration("initialDelay", spec.InitialDelay, 0, 0),
		successes:    cmp.Or(spec.Successes, defaultSuccesses),
		failureLimit: spec.FailureLimit,
	}
	switch {
	case spec.Min == "" && spec.Max == "":
		errs = append(errs, field.Required(path.Child("max"), "set min, max or both"))
	case c.min > c.max:
		errs = append(errs, field.Invalid(path.Child("min"), spec.Min, "must not be above max"))
	}
	return c, errs
}

// reading is a judged answer.
type reading struct {
	outcome        rollouts.MeasurementOutcome
	value, message string
}

// judge passes an answer only if it is whole, and every series is finite and within
// bounds. One series that is out of bounds is bad, whatever the others are.
func (c criteria) judge(answer Result) reading {
	if answer.Error != "" {
		return reading{outcome: rollouts.MeasurementError, message: answer.Error}
	}
	var worst, unusable *Series
	for i := range answer.Series {
		series := &answer.Series[i]
		if !isFinite(series.Value) {
			unusable = cmp.Or(unusable, series)
		} else if worst == nil || c.margin(series.Value) < c.margin(worst.Value) {
			worst = series
		}
	}
	switch {
	case worst != nil && worst.Value > c.max:
		return reading{rollouts.MeasurementBad, Format(worst.Value), fmt.Sprintf("%s is above the max of %s%s", Format(worst.Value), Format(c.max), worst.detail())}
	case worst != nil && worst.Value < c.min:
		return reading{rollouts.MeasurementBad, Format(worst.Value), fmt.Sprintf("%s is below the min of %s%s", Format(worst.Value), Format(c.min), worst.detail())}
	case unusable != nil:
		return reading{outcome: rollouts.MeasurementNoData, message: fmt.Sprintf("no data: the value is %s%s", Format(unusable.Value), unusable.detail())}
	case worst == nil:
		return reading{outcome: rollouts.MeasurementNoData, message: "no data: " + cmp.Or(answer.Missing, "the query matches no series")}
	default:
		return reading{outcome: rollouts.MeasurementGood, value: Format(worst.Value)}
	}
}

// margin is the distance to the nearer bound, and negative beyond it.
func (c criteria) margin(value float64) float64 {
	return min(value-c.min, c.max-value)
}

func (s *Series) detail() string {
	return text.InBrackets(text.Line(s.Detail, maxDetailLength))
}

// Format writes a value for people to read.
func Format(value float64) string {
	return strconv.FormatFloat(value, 'g', 8, 64)
}

func isFinite(value float64) bool {
	return !math.IsNaN(value) && !math.IsInf(value, 0)
}
