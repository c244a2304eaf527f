// Package adapter is the contract behind which each kind of workload is driven, and what the kinds share.
//
// Workloads stay unstructured, so that fields newer than this program's types
// reach the new pods and survive every write.
package adapter

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/workload"
)

// Adapter drives one kind of workload in one style.
type Adapter interface {
	hold.Overrider
	// Summarize reads what the object alone tells.
	Summarize(object *unstructured.Unstructured) workload.Summary
	// Inspect reads the pods. They stay watched as long as each pass inspects them.
	Inspect(ctx context.Context, object *Object) (Driver, error)
}

// Driver is a workload as one pass saw it. Its writes are safe to repeat.
type Driver interface {
	// Progress counts the pods by revision.
	Progress() workload.Progress
	// Ensure makes the next move toward a target, within the owner's limits.
	Ensure(ctx context.Context, target workload.Target) error
	// HandBack returns the workload to its own controller, and removes what the
	// release has left. It is called until the hold and Progress.Leftover are gone.
	HandBack(ctx context.Context, ending workload.Ending) error
	// StableTemplate returns the pod template of the old pods, or nil if it is gone.
	StableTemplate(ctx context.Context) (workload.Template, error)
	// RunningTemplate returns the template that the workload's own has yet to take over from, held or not, or else the stable one.
	// Of several, it is the one whose digest is given, or else the one with the most ready pods.
	RunningTemplate(ctx context.Context, preferred string) (workload.Template, error)
}

// Delegator is a Driver whose workload's own controller does not scale it under the hold, unless it is let.
type Delegator interface {
	// Delegate lets that controller scale a waiting step whenever the agent is away. It lasts until Ensure next moves a pod.
	Delegate(ctx context.Context) error
	// Reclaim ends that once the size has changed. A controller that was refused a write has given up by then, and observes no generation.
	Reclaim(ctx context.Context) error
}
