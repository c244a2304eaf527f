package custom

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/traffic/script"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// scriptInput is a script's global obj.
type scriptInput struct {
	Data                  content                  `json:"data"`
	CanaryWeight          int32                    `json:"canaryWeight"`
	StableWeight          int32                    `json:"stableWeight"`
	CanaryService         string                   `json:"canaryService"`
	StableService         string                   `json:"stableService"`
	Matches               []rollouts.RequestMatch  `json:"matches,omitempty"`
	RequestHeaderModifier *rollouts.HeaderModifier `json:"requestHeaderModifier,omitempty"`
}

// rewriteByScript returns what the user's script for an object's kind makes of the owner's content.
func (r router) rewriteByScript(ctx context.Context, live *unstructured.Unstructured, data content, last history, next *rewriteState) (content, error) {
	key := script.KindKey(live.GetKind(), live.GroupVersionKind().Group)
	found, err := r.scripts.Find(ctx, key)
	if err != nil {
		return content{}, err
	}
	if found == nil {
		return content{}, key.Missing()
	}
	for _, service := range next.services() {
		if data, err = runScript(ctx, found, data, service, next.Shares[service]); err != nil {
			return content{}, err
		}
	}

	next.ScriptDigest = workload.Digest(data)
	if current := contentOf(live); current.equal(data) || next.ScriptDigest == last.ScriptDigest && current.equal(last.written) {
		return current, nil
	}
	// The API server's defaults and pruning would otherwise look like an owner's edits, and the split never be set.
	stored := data.in(live)
	if err := r.scope.Access.Client.Patch(ctx, stored, client.MergeFrom(live), client.DryRunAll); err != nil {
		return content{}, fmt.Errorf("trying the result of %s: %w", found, err)
	}
	return contentOf(stored), nil
}

func runScript(ctx context.Context, source *script.Script, data content, service string, share share) (content, error) {
	weight := ptr.Deref(share.Split.Weight, -1)
	var result content
	if err := source.Run(ctx, scriptInput{
		Data:         data,
		CanaryWeight: weight, StableWeight: 100 - weight,
		CanaryService: share.CanaryService, StableService: service,
		Matches: share.Split.Matches, RequestHeaderModifier: share.Split.RequestHeaderModifier,
	}, &result); err != nil {
		return content{}, err
	}
	if result.Spec == nil && data.Spec != nil {
		return content{}, fmt.Errorf("%s: returned no spec", source)
	}
	return result, nil
}
