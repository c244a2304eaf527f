package resource

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetroll/fleetroll/agent/pluginhost"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	// nominalReplicas is the size of a resource that has none, so that a step's percentage has a meaning.
	nominalReplicas = 100
	// lastingErrors in a row are no longer taken for a passing fault.
	lastingErrors = 3
)

// Driver is a resource as one pass of the engine saw it.
type Driver struct {
	*Resource
	host    *pluginhost.Host
	session *Session
	// last and open are the session's at the start of the pass. Either may be nil.
	last    *answer
	open    *question
	answers []rollouts.ResourcePluginStatus
	// pods are those that are not leaving. They are read only while something is to change.
	pods []workload.Pod
	// podsDigest is a digest of all pods.
	podsDigest string
}

var _ adapter.Driver = (*Driver)(nil)

// Inspect takes the plugin's last answer in, and reads the pods.
func (r *Resource) Inspect(ctx context.Context, host *pluginhost.Host, session *Session) (*Driver, error) {
	d := &Driver{Resource: r, host: host, session: session, answers: r.rollout.Status.Release().ResourcePluginStatus}
	d.last, d.open = session.state()
	if d.last != nil && d.last.rollout == r.rollout.UID {
		shown := *d.last
		if shown.config != d.subject().config && shown.Phase == plugin.Successful {
			// Whoever reads the status must not take it for the answer on the new config.
			shown.Phase = plugin.Running
		}
		d.answers = withAnswer(d.answers, &shown)
	}
	if !r.isRecorded() && d.inRelease() && r.rollout.IsActive() {
		return nil, errors.New("the ControllerRevision with the stable template was deleted: set spec.disabled to roll on to spec.template")
	}
	if r.record.Pods && (!r.record.Created || r.isHeld() || d.inRelease() || r.isBeingDeleted()) {
		pods, err := r.Pods(ctx)
		if err != nil {
			return nil, err
		}
		d.podsDigest, d.pods = workload.Digest(pods), slices.DeleteFunc(pods, func(pod workload.Pod) bool { return pod.Gone })
	}
	if next := d.nextRecord(); r.rollout.DeletionTimestamp.IsZero() && !reflect.DeepEqual(next, r.record) {
		return d, r.save(ctx, next)
	}
	return d, nil
}

// nextRecord brings the record up to date with the template and the last answer.
func (d *Driver) nextRecord() record {
	next, template, current := d.record, d.Template(), d.current()
	accepted := current != nil && (current.Phase == plugin.Running || current.Phase == plugin.Successful)
	if !d.isRecorded() && !accepted {
		return next
	}
	if accepted {
		next.Config = cmp.Or(current.calledWith, next.Config)
		next.Pods, next.Replicas = current.hasPods, current.Replicas
		if !next.Pods {
			next.Replicas = cmp.Or(next.Replicas, nominalReplicas)
		}
	}
	changed := template.Digest() != next.Stable.Digest()
	isMade := accepted && current.operation == rollouts.PluginCreate && current.Phase == plugin.Successful
	// Under a grant, even pods that never turn ready, or that the cache has yet to show, are replaced only step by step.
	isGranted := d.rollout.Spec.Grant != nil && d.rollout.Spec.Grant.Revision == template.Digest()
	isOldAndReady := func(pod workload.Pod) bool { return pod.Ready && pod.Revision != template.Digest() }
	hasPodsToKeep := changed && (isGranted && d.isRecorded() || slices.ContainsFunc(d.pods, isOldAndReady))
	next.Created = next.Created || isMade || hasPodsToKeep
	if changed && next.Created {
		next.Held = true
	} else if changed {
		next.Stable = template
	}
	return next
}

func (d *Driver) subject() subject {
	spec := &d.rollout.Spec
	return subject{
		rollout: d.rollout.UID, plugin: spec.ResourcePlugin.Name, style: spec.Style(),
		stable: d.Stable().Digest(), updated: d.Template().Digest(), config: workload.Digest(spec.ResourcePlugin.Config),
	}
}

// current returns the last answer, unless it is outdated.
func (d *Driver) current() *answer {
	if d.last == nil || d.last.subject != d.subject() {
		return nil
	}
	return d.last
}

// reached returns the answer by which the plugin is at a target, unless it has since been given another.
func (d *Driver) reached() *answer {
	current := d.current()
	if current == nil || current.Phase != plugin.Successful || (d.open != nil && d.open.target != current.target) {
		return nil
	}
	return current
}

func (r *Resource) progressing() rollouts.Condition {
	return r.rollout.Status.Condition(rollouts.ConditionProgressing)
}

func (r *Resource) inRelease() bool {
	return r.progressing().Status == corev1.ConditionTrue
}

// isReverting reports whether a rollback has yet to be finished, after the hold has ended.
func (d *Driver) isReverting() bool {
	return d.inRelease() && d.rollout.IsActive() && d.progressing().Reason != rollouts.ReasonFinalising && !d.isHeld()
}

func (r *Resource) isBeingDeleted() bool {
	return !r.rollout.DeletionTimestamp.IsZero() && r.rollout.Spec.OnDelete == rollouts.DeletePolicyRelease
}

// State returns all that the step planner sees of the resource.
func (d *Driver) State() workload.State {
	state := d.Resource.State()
	state.Progress = d.Progress()
	state.AllUpdated = state.Outdated == 0
	state.Observed = d.isHeld() || d.last != nil && d.last.generation == d.rollout.Generation
	if d.isBeingDeleted() {
		// Nothing is released to a resource that is about to go.
		state.Hold = nil
	}
	state.Plugin = &workload.PluginState{Answers: d.answers, Awaited: d.awaited(), Podless: !d.record.Pods}
	if reached := d.reached(); reached != nil {
		state.Plugin.Reached = &reached.target
	}
	if current := d.current(); current != nil {
		state.Plugin.Stuck = current.Phase == plugin.Failed || current.errors >= lastingErrors
		if current.Phase == plugin.Failed && current.operation == rollouts.PluginUpdate && !current.afterFailure && !d.hasFailed() {
			state.Plugin.Failure = d.awaited()
		}
	}
	return state
}

func (d *Driver) hasFailed() bool {
	return d.inRelease() && d.rollout.Status.Release().Failure != nil
}

// awaited gives the plugin's own words for what is missing.
func (d *Driver) awaited() string {
	switch current := d.current(); {
	case current == nil || current.Phase == plugin.Successful:
		return ""
	case current.Phase == plugin.Running && current.Message != "":
		// The agent knows why a pod is not ready, so that no plugin has to.
		troubled := workload.Where(d.pods, func(pod workload.Pod) bool { return pod.Trouble != "" && pod.Revision == current.updated })
		return cmp.Or(workload.BlockingPod(troubled), current.Message)
	default:
		return fmt.Sprintf("plugin %s: %s", current.plugin, cmp.Or(current.Message, string(current.Phase)))
	}
}

// leftover names what keeps a deletion, or a revert, from being over.
func (d *Driver) leftover() string {
	last, reached := lastOf(d.answers), d.reached()
	// A namespace that is deleted may lose the record first.
	isDeleted := last.Operation == rollouts.PluginDelete && last.Phase == plugin.Successful
	mayExist := d.isRecorded() || (last.Operation != "" && !isDeleted)
	switch {
	case d.isBeingDeleted() && mayExist:
		return "the plugin to delete it"
	case d.isReverting() && (reached == nil || reached.operation != rollouts.PluginRollback):
		return "the plugin to roll it back"
	default:
		return ""
	}
}
