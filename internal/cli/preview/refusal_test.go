package preview

import (
	"cmp"
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/board/boardtest"
)

func TestWhatAMemberWouldRefuse(t *testing.T) {
	const (
		most  = "steps: [{replicas: 60%, traffic: 60%}]"
		inUS  = "clusterSelector: {matchLabels: {region: us}}"
		extra = "rollout: {strategy: {canary: {enableExtraWorkloadForCanary: true, " + most + "}}}"
	)
	for name, test := range map[string]struct {
		edit, want string
		limit      int
	}{
		"a good spec":                           {},
		"most pods, with traffic":               {edit: "rollout: {strategy: {canary: {" + most + "}}}", want: `canary-1 .*steps\[0\].replicas.*--partition-percent-limit`},
		"under a higher limit":                  {edit: "rollout: {strategy: {canary: {" + most + "}}}", limit: 60},
		"in one wave's own steps":               {edit: "waves: [{name: a, clusterSelector: {matchLabels: {tier: canary}}}, {name: b, splitBy: '', " + most + "}]", want: `eu-1 of wave b `},
		"in an extra Deployment":                {edit: extra},
		"which one cluster cannot have":         {edit: extra + "\noverrides: [{" + inUS + ", workloadRef: {apiVersion: apps/v1, kind: StatefulSet, name: a}}]", want: `us-1 `},
		"a kind that is no workload":            {edit: "rollout: {workloadRef: {apiVersion: batch/v1, kind: Job}}", want: `spec.rollout.workloadRef.kind`},
		"a wave's path that no HTTPRoute takes": {edit: "waves: [{name: a, steps: [{replicas: 1, matches: [{path: {value: a}}]}]}]", want: `matches\[0\].path.value`},
		"an unbalanced query":                   {edit: `analysis: [{name: a, max: 1, query: "sum(rate(up[1m])"}]`, want: `spec.analysis\[0\].query`},
	} {
		t.Run(name, func(t *testing.T) {
			g, rollout := NewWithT(t), boardtest.Rollout()
			g.Expect(yaml.UnmarshalStrict([]byte(test.edit), &rollout.Spec)).To(Succeed())
			plan, err := Of(&rollout.Spec, boardtest.Clusters(3), boardtest.Now)
			err = cmp.Or(err, plan.Refusal(rollout, cmp.Or(test.limit, rollouts.DefaultPartitionLimit)))
			if test.want == "" {
				g.Expect(err).NotTo(HaveOccurred())
			} else {
				g.Expect(err).To(MatchError(MatchRegexp(test.want)))
			}
		})
	}
}

func TestParseQueries(t *testing.T) {
	const passes, warns, fails = "passes", "warns", "fails"
	for query, want := range map[rollouts.Query]string{
		`sum by (le) (rate(a{b="{{.Name}}",c=~"{{ .Clusters }}"}[2m] offset -1h)) / on () group_left b:c > bool 0 # (`: passes,
		`max_over_time(rate({{.Name}}_total[5m])[1h:1m] @ end()) atan2 1e-3`:                                           passes,
		`{"http.requests", "a.b"="c"} or vector(0)`:                                                                    passes,
		`rate(a) default 0`:            passes,
		`histogram_count(rate(a[1m]))`: warns,
		`rat(a[1m])`:                   warns,
		`sum(a) /`:                     fails,
		`a{b=c}`:                       fails,
		`a{b=“c”}`:                     fails,
		`sum(a) sum(b)`:                fails,
		`rate(a[5 m])`:                 fails,
	} {
		for _, spec := range []fleet.FleetRolloutSpec{
			{Rollout: rollouts.RolloutSpec{Analysis: []rollouts.Analysis{{Query: query}}}},
			{Analysis: []fleet.Analysis{{Query: query}}},
			{Analysis: []fleet.Analysis{{Ratio: &fleet.PooledRatio{Bad: query, Total: "up"}}}},
			{Analysis: []fleet.Analysis{{Ratio: &fleet.PooledRatio{Bad: "up", Total: query}}}},
		} {
			got := passes
			if warnings, err := ParseQueries(&spec); err != nil {
				got = fails
			} else if len(warnings) > 0 {
				got = warns
			}
			if got != want {
				t.Errorf("%s: it %s, want that it %s", query, got, want)
			}
		}
	}
}
