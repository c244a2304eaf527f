package v1alpha1

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/yaml"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestAPauseIsReadInSeconds(t *testing.T) {
	g := NewWithT(t)
	for written, want := range map[string]*int32{
		"600": new(int32(600)), `"600"`: new(int32(600)), "10m": new(int32(600)), "1h30m": new(int32(5400)), "1.5h": new(int32(5400)),
		"0.1s": new(int32(1)), "0s": new(int32(0)), "null": nil,
		// Kruise Rollouts may have stored this.
		"-1": new(int32(-1)),
	} {
		var wave Wave
		g.Expect(yaml.Unmarshal([]byte("pause: {duration: "+written+"}"), &wave)).To(Succeed())
		g.Expect(wave.Pause.Duration).To(Equal(want), written)
	}
	for _, written := range []string{"ten", `""`, "-5m", "1d", "600000h"} {
		g.Expect(yaml.Unmarshal([]byte("pause: {duration: "+written+"}"), &Wave{})).To(MatchError(ContainSubstring("10m")), written)
	}
}

func TestAGateIsReadAsText(t *testing.T) {
	g := NewWithT(t)
	for written, want := range map[string]rollouts.MetricGate{
		`min: -1, max: 0.01`:                 {Min: "-1", Max: "0.01"},
		`min: 0, max: "0.010"`:               {Min: "0", Max: "0.010"},
		`interval: 30, initialDelay: 1m`:     {Interval: "30s", InitialDelay: "1m"},
		`min: null, max: true, successes: 2`: {Max: "true", Successes: 2},
	} {
		list := "[{query: up, " + written + "}]"
		var spec FleetRolloutSpec
		g.Expect(yaml.Unmarshal([]byte("{analysis: "+list+", rollout: {analysis: "+list+"}}"), &spec)).To(Succeed())
		g.Expect(spec.Analysis).To(ConsistOf(Analysis{MetricGate: want, Query: "up"}))
		g.Expect(spec.Rollout.Analysis).To(ConsistOf(rollouts.Analysis{MetricGate: want, Query: "up"}))
	}
}
