// Package plugin is the SDK for resource plugins: programs that make the
// resource of a Rollout with spec.resourcePlugin, and move it through the steps.
//
// A plugin implements Resource and calls Serve from main. The agent decides what
// the target is, and remembers the stable template, so a plugin needs no memory.
package plugin

import (
	"context"
	"encoding/json"
	"time"

	"k8s.io/apimachinery/pkg/util/intstr"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Resource is what a plugin implements. A call makes the next move and returns:
// it is repeated for as long as its target stands, also after it was Successful.
// One Rollout gets one call at a time, but several Rollouts are served at once.
// An error is the phase Error.
type Resource interface {
	// Init is the first call that a process gets.
	Init(ctx context.Context, request InitRequest) (Capabilities, error)
	// Create makes the whole resource from the first template.
	Create(ctx context.Context, request Request) (Response, error)
	// Update moves the resource toward the target. Outside a release both
	// revisions are the same, and it keeps the resource as the config says.
	Update(ctx context.Context, request Request) (Response, error)
	// Rollback returns all of the resource to the stable revision.
	Rollback(ctx context.Context, request Request) (Response, error)
	// Delete removes the resource. It must succeed whatever the config is.
	Delete(ctx context.Context, request Request) (Response, error)
}

// InitRequest tells a new process of its surroundings.
type InitRequest struct {
	// Kubeconfig is the agent's --kubeconfig. If it is empty, the agent uses
	// kubectl's default, or else the pod's credential.
	Kubeconfig string `json:"kubeconfig,omitempty"`
}

// Capabilities are what a plugin declares.
type Capabilities struct {
	// BlueGreen is true if it can run the new revision beside all of the old one.
	BlueGreen bool `json:"blueGreen,omitempty"`
	// Pods is true if its replicas are pods in the Rollout's namespace that carry
	// Revision.Labels. The agent then counts them, routes by them, and calls again
	// whenever one changes.
	Pods bool `json:"pods,omitempty"`
}

// Request is a call for one Rollout.
type Request struct {
	Rollout *rollouts.Rollout `json:"rollout"`
	// Config is spec.resourcePlugin.config, and {} if that is unset.
	Config json.RawMessage `json:"config"`
	// Status is the last one that the plugin returned for this Rollout, if any.
	Status json.RawMessage `json:"status,omitempty"`
	// Stable is the last revision that had the whole resource, and Updated that of spec.template.
	Stable  Revision `json:"stable"`
	Updated Revision `json:"updated"`
	Target  Target   `json:"target"`
}

// Revision is one value of spec.template.
type Revision struct {
	// Name is a digest of the template, fit for names and labels.
	Name     string          `json:"name"`
	Template json.RawMessage `json:"template"`
	// Labels belong on each pod that is made from the template.
	Labels map[string]string `json:"labels"`
}

// Target is what the resource should become.
type Target struct {
	// Step counts from 1. The promotion is one past the last, and 0 is outside the steps.
	Step int32 `json:"step"`
	// Replicas is how much of the resource should be of the updated revision, as
	// a number or a percentage.
	Replicas intstr.IntOrString `json:"replicas"`
	// Drain asks to replace what is of neither revision by the stable one. Otherwise
	// it may stay until the updated one replaces it.
	Drain bool `json:"drain,omitempty"`
	// Promote lets the stable side of a blue-green release go, once the other is whole.
	Promote bool `json:"promote,omitempty"`
}

// Count returns the target's replicas out of a total. A percentage rounds up.
func (t Target) Count(total int) int {
	// Admission has checked the form.
	count, _ := intstr.GetScaledValueFromIntOrPercent(&t.Replicas, total, true)
	return max(0, min(count, total))
}

// The phases of a Response.
const (
	Running    = rollouts.PluginRunning
	Successful = rollouts.PluginSuccessful
	Failed     = rollouts.PluginFailed
	Error      = rollouts.PluginError
)

// MaxStatusBytes is the largest Response.Status.
const MaxStatusBytes = 4 << 10

// Response says how far the resource is from the target.
type Response struct {
	Phase rollouts.PluginPhase `json:"phase"`
	// Message names what is awaited, or what went wrong.
	Message string `json:"message,omitempty"`
	// Refusal is the API server's reason, if it refuses the pods of the updated revision.
	// The agent fails the step if that will not pass by itself.
	Refusal string `json:"refusal,omitempty"`
	// RequeueAfter is when to call again at the latest. Zero leaves it to the agent.
	RequeueAfter time.Duration `json:"requeueAfterNanoseconds,omitempty"`
	// Status is a JSON object that is kept in the Rollout's status. Nil keeps the last one.
	Status json.RawMessage `json:"status,omitempty"`
	// Replicas is the size of the whole resource, of which a percentage is taken.
	// A plugin without pods may leave it at zero, which stands for 100.
	Replicas int32 `json:"replicas,omitempty"`
}
