package analysis

import (
	"math"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"sigs.k8s.io/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var (
	good   = values(0.5)
	bad    = values(2)
	empty  = values()
	broken = &Result{Error: "it is down"}
)

func values(numbers ...float64) *Result {
	answer := &Result{}
	for _, number := range numbers {
		answer.Series = append(answer.Series, Series{Value: number})
	}
	return answer
}

// bench judges one gate, and keeps its status only as the API would.
type bench struct {
	*WithT
	in      Input
	verdict Verdict
}

func gateOf(g *WithT, fields string) rollouts.Analysis {
	gate := rollouts.Analysis{Query: "up"}
	g.Expect(yaml.UnmarshalStrict([]byte("{name: errors, "+fields+"}"), &gate)).To(Succeed())
	return gate
}

func newBench(t *testing.T, fields string) *bench {
	t.Helper()
	b := &bench{WithT: NewWithT(t)}
	b.in = Input{Gates: []Gate{{Spec: gateOf(b.WithT, fields).MetricGate}}, Step: 1, DeadlineSeconds: new(int32(40)), Now: time.Unix(1e9, 0)}
	b.judge(0, nil)
	return b
}

// judge lets time pass, and offers an answer.
func (b *bench) judge(after time.Duration, answer *Result) {
	b.in.Now = b.in.Now.Add(after)
	b.in.Gates[0].Measure = func(time.Time) *Result { return answer }
	b.verdict = Judge(b.in)
	stored, err := yaml.Marshal(b.verdict.Statuses)
	b.Expect(err).NotTo(HaveOccurred())
	b.in.Stored = nil
	b.Expect(yaml.Unmarshal(stored, &b.in.Stored)).To(Succeed())
}

// feed offers each answer when the verdict asks to be looked at again.
func (b *bench) feed(answers ...*Result) {
	for _, answer := range answers {
		b.judge(b.verdict.Wait, answer)
	}
}

func (b *bench) says() string {
	if b.verdict.SourceDown != nil {
		return "the source is down"
	}
	for _, failure := range []*rollouts.Failure{b.verdict.Failure, b.verdict.Overdue} {
		if failure != nil {
			return failure.Reason + ": " + failure.Message
		}
	}
	return b.verdict.Waiting
}

func TestJudge(t *testing.T) {
	const (
		passed       = ""
		usual        = `max: "1"`
		failed       = "AnalysisFailed: analysis errors failed at step 1: "
		inconclusive = "analysis errors is inconclusive: "
	)
	for name, tc := range map[string]struct {
		gate    string
		answers []*Result
		want    string
	}{
		"two good ones are not enough":      {usual, []*Result{good, good}, "analysis errors has 2 of 3 good measurements"},
		"three are":                         {usual, []*Result{good, good, good}, passed},
		"a bound is itself good":            {`min: "1", max: "1", successes: 1`, []*Result{values(1)}, passed},
		"one bad one fails":                 {usual, []*Result{good, bad}, failed + "2 is above the max of 1"},
		"also after a pass":                 {usual, []*Result{good, good, good, bad}, failed + "2 is above the max of 1"},
		"and for good":                      {usual, []*Result{bad, good, good, good}, failed + "2 is above the max of 1"},
		"too low fails":                     {`min: "0.99"`, []*Result{good}, failed + "0.5 is below the min of 0.99"},
		"a tolerated one is no success":     {usual + ", failureLimit: 1", []*Result{good, bad, good}, "analysis errors has 2 of 3 good measurements"},
		"nor does it undo any":              {usual + ", failureLimit: 1", []*Result{good, bad, good, good}, passed},
		"but it holds while it is the last": {usual + ", failureLimit: 1, successes: 1", []*Result{good, bad}, "analysis errors has had 1 bad measurement, and tolerates 1: 2 is above the max of 1"},
		"three errors and two bad ones neither pass nor fail": {
			usual + ", failureLimit: 2", []*Result{broken, bad, broken, bad, broken}, inconclusive + "it is down",
		},
		"an empty vector holds":         {usual, []*Result{empty}, inconclusive + "no data: the query matches no series"},
		"even after a pass":             {usual, []*Result{good, good, good, empty}, inconclusive + "no data: the query matches no series"},
		"NaN holds":                     {usual, []*Result{values(math.NaN())}, inconclusive + "no data: the value is NaN"},
		"infinity passes no open bound": {usual, []*Result{values(math.Inf(-1))}, inconclusive + "no data: the value is -Inf"},
		"one NaN among good series":     {usual, []*Result{values(0, math.NaN())}, inconclusive + "no data: the value is NaN"},
		"the worst series is named": {
			usual, []*Result{{Series: []Series{{"a", math.NaN()}, {"b", 2}, {"c", 3}, {"d", 0}}}}, failed + "3 is above the max of 1 (c)",
		},
		"no data and errors share the deadline": {
			usual, []*Result{empty, broken, broken, nil}, "ProgressDeadlineExceeded: analysis errors was inconclusive for 40s at step 1: it is down",
		},
		"errors alone are an outage":    {usual, []*Result{good, broken, broken, broken, nil}, "the source is down"},
		"a value starts it anew":        {usual, []*Result{empty, empty, good, empty, empty, empty}, inconclusive + "no data: the query matches no series"},
		"good ones use none of it":      {usual + ", interval: 1h", []*Result{good, good, good}, passed},
		"nor does a long interval":      {usual + ", interval: 1h, successes: 1", []*Result{broken, good}, passed},
		"a spec that was never checked": {`max: "1%"`, []*Result{good}, inconclusive + `max: Invalid value: "1%": must be a number with no unit, such as "0.01" for 1%`},
	} {
		t.Run(name, func(t *testing.T) {
			b := newBench(t, tc.gate)
			b.feed(tc.answers...)
			if diff := cmp.Diff(tc.want, b.says()); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestNothingIsMeasuredBeforeItIsDue(t *testing.T) {
	b := newBench(t, `max: "1", initialDelay: 2m, interval: 10s`)
	b.judge(119*time.Second, bad)
	b.Expect(b.verdict).To(And(HaveField("Failure", BeNil()), HaveField("Wait", time.Second)))
	b.judge(time.Second, good)
	b.judge(9*time.Second, good)
	b.Expect(b.says()).To(Equal("analysis errors has 1 of 3 good measurements"))
}

func TestOldNewsNeitherPassesNorFails(t *testing.T) {
	b := newBench(t, `max: "1", successes: 1`)
	b.feed(good)
	b.judge(time.Hour, nil)
	b.Expect(b.says()).To(Equal("analysis errors needs a fresh measurement"))

	b.feed(broken)
	b.judge(time.Hour, nil)
	b.Expect(b.verdict.Failure).To(BeNil(), "the source gets another chance after the server was down")
	b.feed(good)
	b.Expect(b.says()).To(BeEmpty())
}

func TestAnAnswerThatLayUnsavedCanOnlyFail(t *testing.T) {
	b := newBench(t, `max: "1", successes: 1`)
	b.judge(time.Hour, &Result{Series: good.Series, Time: b.in.Now})
	b.Expect(b.says()).To(HaveSuffix("is too old to count"))
	b.judge(30*time.Second, &Result{Series: good.Series, Time: b.in.Now})
	b.Expect(b.says()).To(BeEmpty())
	b.judge(time.Hour, &Result{Series: bad.Series, Time: b.in.Now})
	b.Expect(b.says()).To(HavePrefix(rollouts.ReasonAnalysisFailed))
}

func TestAnEditStartsTheCountsAnew(t *testing.T) {
	b := newBench(t, `max: "1"`)
	b.feed(good, good, good)
	b.in.Gates[0].Spec.Max = "0.9"
	b.feed(good)
	b.Expect(b.says()).To(Equal("analysis errors has 1 of 3 good measurements"))
}

func TestOnlyRecentMeasurementsAreKept(t *testing.T) {
	b := newBench(t, `max: "1"`)
	b.feed(append(slices.Repeat([]*Result{good}, 30), values(0.25, 0.75))...)
	b.Expect(b.verdict.Statuses[0].Measurements).To(HaveLen(20))
	b.Expect(b.verdict.Statuses[0].Measurements[19].Value).To(Equal("0.75"))
}

func TestTheGateInTroubleIsNamed(t *testing.T) {
	b := newBench(t, `max: "1"`)
	b.in.Gates = append(b.in.Gates, Gate{Spec: rollouts.MetricGate{Name: "latency", Max: "1"}, Measure: func(time.Time) *Result { return broken }})
	b.feed(good)
	b.Expect(b.says()).To(Equal("analysis latency is inconclusive: it is down"))
}

func TestValidate(t *testing.T) {
	for fields, want := range map[string]string{
		`successes: 1`:                     "analysis[0].max: Required value: set min, max or both",
		`max: "NaN"`:                       `analysis[0].max: Invalid value: "NaN"`,
		`min: "200ms"`:                     "must be a number with no unit",
		`min: "2", max: "1"`:               "must not be above max",
		`max: "1", interval: 10ms`:         "must be a time from 1s to 24h",
		`max: "1", interval: "30 s"`:       "analysis[0].interval",
		`max: "1", initialDelay: -1s`:      "analysis[0].initialDelay",
		`max: "1", query: "{{.Cluster}}"`:  "analysis[0].query: Invalid value: {{.Cluster}} is none of the variables Name, Namespace,",
		`max: "1", query: "{{.Namespace}"`: "is not a variable",
	} {
		t.Run(fields, func(t *testing.T) {
			g := NewWithT(t)
			errs := Validate([]rollouts.Analysis{gateOf(g, fields)}, field.NewPath("analysis"))
			g.Expect(errs).To(ConsistOf(MatchError(ContainSubstring(want))))
		})
	}
}
