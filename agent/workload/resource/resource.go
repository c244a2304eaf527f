// Package resource makes the resource of a plugin look like one more workload.
//
// The template is the Rollout's own, and needs no webhook to be held: nothing acts
// on it until the plugin is asked to. No pass waits for a plugin. It reads the
// last answer, leaves the next question, and is woken by the answer to that.
package resource

import (
	"context"
	"fmt"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Resource is a plugin's resource as its Rollout and its record tell of it.
type Resource struct {
	// Object is not stored. It has the Rollout's template, and selects the plugin's pods.
	*adapter.Object
	rollout *rollouts.Rollout
	record  record
	// stored is oldest first, and empty until the plugin has been asked to make anything.
	stored []storedRecord
}

// Open reads what is known of a Rollout's resource without its plugin.
func Open(ctx context.Context, access kube.Access, rollout *rollouts.Rollout) (*Resource, error) {
	template, err := TemplateOf(&rollout.Spec)
	if err != nil {
		return nil, err
	}
	object := kube.Stub(rollouts.GroupVersion.WithKind("Rollout"), rollout.Namespace, rollout.Name)
	object.Object["spec"] = map[string]any{
		"template": map[string]any(template),
		"selector": map[string]any{"matchLabels": map[string]any{rollouts.PluginRolloutLabel: rollout.Name}},
	}
	r := &Resource{Object: &adapter.Object{Unstructured: object, Access: access}, rollout: rollout}
	return r, r.readRecords(ctx)
}

// TemplateOf returns the template of a spec, in the form of which a revision is the digest.
func TemplateOf(spec *rollouts.RolloutSpec) (workload.Template, error) {
	var template map[string]any
	if spec.Template != nil {
		if err := json.Unmarshal(spec.Template.Raw, &template); err != nil {
			return nil, fmt.Errorf("reading spec.template: %w", err)
		}
	}
	return workload.TemplateInForce(&unstructured.Unstructured{Object: map[string]any{"spec": map[string]any{"template": template}}}), nil
}

// Exists reports whether the resource has been created.
func (r *Resource) Exists() bool {
	return r.record.Created
}

// Template returns the Rollout's template.
func (r *Resource) Template() workload.Template {
	return hold.TemplateOf(r.Unstructured)
}

// Stable returns the last template that had the whole resource, or nil if there is no resource.
func (r *Resource) Stable() workload.Template {
	return r.record.Stable
}

// State returns what the Rollout and the record alone tell a planner.
func (r *Resource) State() workload.State {
	revision := r.Template().Digest()
	last := lastOf(r.rollout.Status.Release().ResourcePluginStatus)
	settled := r.isSettled(last)
	state := workload.State{
		Found:      true,
		Generation: r.rollout.Generation,
		Template:   revision,
		RolloutID:  hold.RolloutID(r.rollout),
		Summary: workload.Summary{
			Replicas: r.record.Replicas, Revision: revision, Observed: true,
			AllUpdated: settled, Complete: settled, Serving: last.Phase == rollouts.PluginSuccessful,
		},
	}
	if !r.record.Created {
		state.NotIntercepting = "it has yet to be created"
	}
	if r.isHeld() {
		state.Hold = &workload.Hold{Rollout: r.rollout.Name, Style: r.rollout.Spec.Style(), From: r.Stable().Digest()}
	}
	return state
}

func (r *Resource) isHeld() bool {
	return r.record.Created && (r.record.Held || r.Template().Digest() != r.Stable().Digest())
}

// isSettled reports whether the plugin's last answer is that the whole resource is as the spec says.
// Until a release has ended, that answer may be from before it began.
func (r *Resource) isSettled(last rollouts.ResourcePluginStatus) bool {
	if r.isHeld() || r.inRelease() || r.rollout.Status.Release().ObservedWorkloadGeneration != r.rollout.Generation {
		return false
	}
	return last.Revision == r.Template().Digest() && last.Index == 0 && last.Operation != rollouts.PluginRollback && last.Phase == rollouts.PluginSuccessful
}
