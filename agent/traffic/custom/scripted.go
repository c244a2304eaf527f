package custom

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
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

// scripted rewrites an object by the user's script for its kind.
type scripted struct {
	access kube.Access
	live   *unstructured.Unstructured
	last   history
}

func (scripted) revert(live content, last history) content {
	return undoChanges(live, last)
}

func (s scripted) rewrite(ctx context.Context, data content, next *rewriteState) (content, error) {
	key := script.KindKey(s.live.GetKind(), s.live.GroupVersionKind().Group)
	found, err := script.Find(ctx, s.access.Pass, key)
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
	if live := contentOf(s.live); live.equal(data) || next.ScriptDigest == s.last.ScriptDigest && live.equal(s.last.written) {
		return live, nil
	}
	stored, err := s.asStored(ctx, data)
	if err != nil {
		return content{}, fmt.Errorf("trying the result of %s: %w", found, err)
	}
	return stored, nil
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

// asStored returns content as the API server would store it. Its defaults and
// pruning would otherwise look like an owner's edits, and the split never be set.
func (s scripted) asStored(ctx context.Context, wanted content) (content, error) {
	trial := wanted.in(s.live)
	if err := s.access.Client.Patch(ctx, trial, client.MergeFrom(s.live), client.DryRunAll); err != nil {
		return content{}, err
	}
	return contentOf(trial), nil
}
