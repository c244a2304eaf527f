package script_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	jsonpatch "github.com/evanphx/json-patch/v5"
	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/script"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/fuzzing"
	"github.com/fleetroll/fleetroll/test/scopetest"
)

// mergingServer answers a dry run with what a merge patch makes of an object, which has no nulls.
type mergingServer struct {
	client.Client
	live []byte
}

func (s mergingServer) Patch(_ context.Context, object client.Object, patch client.Patch, _ ...client.PatchOption) error {
	data, dataErr := patch.Data(object)
	merged, err := jsonpatch.MergePatch(s.live, data)
	return errors.Join(dataErr, err, object.(*unstructured.Unstructured).UnmarshalJSON(merged))
}

// FuzzRewrite has a script put values of any type into a network object. That fails by
// the script's name, or the object can be given back as it was.
func FuzzRewrite(f *testing.F) {
	fuzzing.Run(f, 12, func(t *testing.T, in *fuzzing.Input) {
		source := "data, spec = obj.data, obj.data.spec\n"
		for range 1 + in.Below(2) {
			target := fuzzing.Pick(in, "spec.to", "spec.backends", "spec.backends[1]", "spec.backends[2]", "spec.open", "data.spec", "data.labels", "data.annotations", "data.metadata")
			value := in.JSON(3, "service", "weight", "team", "fleetroll.io/rewrite", rollouts.KeyPrefix+"original-spec-configuration")
			source += fmt.Sprintf("%s = json.decode([========[ %s ]========])\n", target, fuzzing.Encode(t, value))
		}
		key := script.KindKey("Split", "example.com")
		plan := func(live *unstructured.Unstructured, split *rollouts.TrafficSplit) (traffic.Change, error) {
			scope, _ := scopetest.New(t, live, scopetest.Scripts("fleetroll-system", string(key), source+"return data"))
			scope.Access.Client = mergingServer{live: fuzzing.Encode(t, live)}
			return splitRouter(scope).Plan(t.Context(), split)
		}
		g, original := NewWithT(t), parse(t, `{apiVersion: example.com/v1, kind: Split, metadata: {name: front, namespace: shop, labels: {team: a}},
			spec: {to: web, open: {}, backends: [{service: web, weight: 100}]}}`)

		split, err := plan(original, byWeight)
		if err != nil {
			g.Expect(err).To(MatchError(ContainSubstring("script "+string(key))), source)
			return
		}
		g.Expect(split.Writes).To(HaveLen(1), source)
		g.Expect(plan(split.Writes[0].After, byWeight)).To(HaveField("Writes", BeEmpty()), "it must come to rest: %s", source)
		restore, err := plan(split.Writes[0].After, nil)
		g.Expect(restore.Writes, err).To(ConsistOf(HaveField("After", BeComparableTo(original))), source)
	})
}
