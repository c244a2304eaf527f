package custom

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	jsonpatch "github.com/evanphx/json-patch/v5"
	apivalidation "k8s.io/apimachinery/pkg/api/validation"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	utiljson "k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	// originalAnnotation holds the content as its owner last wrote it.
	originalAnnotation = rollouts.KeyPrefix + "original-spec-configuration"
	// RewriteAnnotation is on an object for as long as it has a split. It holds a rewriteState.
	RewriteAnnotation = "fleetroll.io/rewrite"
)

// rewriteState says what the agent made of the original, and for whom.
type rewriteState struct {
	// Shares is keyed by stable Service. One object may route to several that are in release.
	Shares map[string]share `json:"shares"`
	// Patch is a JSON merge patch from the original to what was written.
	Patch json.RawMessage `json:"patch"`
	// ScriptDigest stands for a script's result, before the API server filled in its defaults.
	ScriptDigest string `json:"scriptDigest,omitempty"`
}

// share is the split of one Service.
type share struct {
	Owner         string                 `json:"owner"`
	CanaryService string                 `json:"canaryService"`
	Split         *rollouts.TrafficSplit `json:"split"`
	// AddedAt and UnusedSince are when a DestinationRule got its canary subset, and when the last route let go of that.
	AddedAt     *metav1.MicroTime `json:"addedAt,omitempty"`
	UnusedSince *metav1.MicroTime `json:"unusedSince,omitempty"`
}

// with returns a new rewriteState that has a Service's share, or lacks it if its split is nil.
func (r rewriteState) with(service string, own share) rewriteState {
	shares := map[string]share{}
	maps.Copy(shares, r.Shares)
	shares[service] = own
	if own.Split == nil {
		delete(shares, service)
	}
	return rewriteState{Shares: shares}
}

// services returns the stable Services, in the order in which their splits apply.
func (r rewriteState) services() []string {
	return slices.Sorted(maps.Keys(r.Shares))
}

// history is the agent's last write to an object.
type history struct {
	rewriteState
	// original is nil if there is no trace of a write.
	original *content
	written  content
	// isDamaged is true if there was a write, and its original cannot be read.
	isDamaged bool
}

func historyOf(object *unstructured.Unstructured) (history, error) {
	annotations := object.GetAnnotations()
	saved := []byte(annotations[originalAnnotation])
	if len(saved) == 0 {
		return history{}, nil
	}
	last := history{original: &content{}}
	if err := utiljson.Unmarshal(saved, last.original); err != nil {
		return history{isDamaged: true}, fmt.Errorf("fix or remove its annotation %s: %w", originalAnnotation, err)
	}
	if err := last.readRewrite(saved, annotations[RewriteAnnotation]); err != nil {
		// Kruise Rollouts writes only the first annotation. Then every difference counts as the release's.
		last.rewriteState, last.written = rewriteState{}, contentOf(object)
	}
	return last, nil
}

func (h *history) readRewrite(original []byte, encoded string) error {
	if err := json.Unmarshal([]byte(encoded), &h.rewriteState); err != nil {
		return err
	}
	maps.DeleteFunc(h.Shares, func(_ string, s share) bool { return s.Split == nil })
	written, err := jsonpatch.MergePatch(original, h.Patch)
	if err != nil {
		return err
	}
	return utiljson.Unmarshal(written, &h.written)
}

func (h history) writeTo(object *unstructured.Unstructured) error {
	original, err := json.Marshal(h.original)
	if err != nil {
		return err
	}
	written, err := json.Marshal(h.written)
	if err != nil {
		return err
	}
	if h.Patch, err = jsonpatch.CreateMergePatch(original, written); err != nil {
		return err
	}
	encoded, err := json.Marshal(h.rewriteState)
	if err != nil {
		return err
	}
	kube.SetAnnotation(object, originalAnnotation, string(original))
	kube.SetAnnotation(object, RewriteAnnotation, string(encoded))
	if err := apivalidation.ValidateAnnotationsSize(object.GetAnnotations()); err != nil {
		return fmt.Errorf("it is too large to hold a copy of itself: %w", err)
	}
	return nil
}
