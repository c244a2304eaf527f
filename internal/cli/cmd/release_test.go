package cmd

import (
	"testing"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/yaml"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestNextRelease(t *testing.T) {
	type images = map[string]fleet.Image
	const (
		typo   = "spec: {release: {images: {ap: v2, proxy: v7}}}\n"
		plugin = "spec: {rollout: {resourcePlugin: {name: a}, template: {spec: {containers: [{name: main}]}}}}\n"
	)
	for name, test := range map[string]struct {
		rollout, container string
		// A refusal wants no images.
		want images
	}{
		"a container that no cluster has":   {rollout: "status: {containers: [app]}", container: "ap"},
		"or that a plugin's template lacks": {rollout: plugin + "status: {containers: [app]}", container: "app"},
		"one that is new in that template":  {plugin + "status: {containers: [app]}", "main", images{"main": "v3"}},
		"an earlier typo is dropped":        {typo + "status: {containers: [app, proxy]}", "app", images{"app": "v3", "proxy": "v7"}},
		"also after an abort":               {typo + "status: {phase: RolledBack, containers: [proxy]}", "proxy", images{"proxy": "v3"}},
		"nothing is judged before a report": {typo, "app", images{"ap": "v2", "app": "v3", "proxy": "v7"}},
	} {
		t.Run(name, func(t *testing.T) {
			g, rollout := NewWithT(t), &fleet.FleetRollout{}
			g.Expect(yaml.UnmarshalStrict([]byte(test.rollout), rollout)).To(Succeed())
			next, err := nextRelease(rollout, fleet.Release{Images: images{test.container: "v3"}})
			if test.want == nil {
				g.Expect(err).To(MatchError(ContainSubstring(" " + test.container + ",")))
			} else {
				g.Expect(next, err).To(HaveField("Images", test.want))
			}
		})
	}
}
