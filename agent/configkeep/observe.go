package configkeep

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/agent/configref"
	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	"github.com/fleetroll/fleetroll/agent/workload/resource"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// observation is a workload, or a plugin's resource, as one pass saw it.
type observation struct {
	usage
	subject subject
	// known has the references of the templates that the pass has needed, and before those of the pass before.
	known, before map[string]references
}

// stableRevision spares a held workload's pods a second reader for most of a release.
type stableRevision struct {
	// of names the hold that it was read under. It is empty while pods of a third revision are left.
	of   string
	hash string
	refs references
}

// observe returns nil if all must stay as it is.
func (k *keeper) observe(ctx context.Context) (*observation, error) {
	seen := &observation{subject: k.record.subject, known: map[string]references{}, before: k.memory.refs}
	if k.rollout != nil {
		seen.subject = subjectOf(k.rollout)
	}
	read := k.observeWorkload
	if seen.subject.Plugin != "" {
		read = k.observeResource
	}
	switch found, err := read(ctx, seen); {
	case err != nil:
		return nil, err
	case !found && k.isManaged():
		return nil, nil
	case !found:
		seen.isOver = true
		return seen, nil
	}

	if err := k.observeHistory(ctx, seen); err != nil {
		return nil, err
	}
	k.memory.refs = seen.known
	seen.isOver = !k.isManaged() && !seen.hasOtherPods && len(seen.earlier) == 0
	return seen, nil
}

func (k *keeper) observeHistory(ctx context.Context, seen *observation) error {
	if k.history == nil {
		return nil
	}
	history, err := k.history(ctx, k.access, k.name)
	if err != nil {
		return err
	}
	for digest, read := range history {
		refs, err := seen.refsOf(digest, read)
		if err != nil {
			return err
		}
		seen.earlier = append(seen.earlier, refs)
	}
	// Whoever grants the steps has a history. One that someone has deleted is about to come back.
	seen.hasOtherPods = seen.hasOtherPods || len(history) == 0 && k.rollout != nil && k.rollout.Spec.Grant != nil
	return nil
}

func (o *observation) refsOf(digest string, read func() (workload.Template, error)) (references, error) {
	refs, isKnown := o.before[digest]
	if !isKnown {
		template, err := read()
		if err != nil {
			return nil, err
		}
		refs = configref.All(template)
	}
	o.known[digest] = refs
	return refs, nil
}

func (k *keeper) observeWorkload(ctx context.Context, seen *observation) (found bool, err error) {
	spec := &rollouts.RolloutSpec{WorkloadRef: seen.subject.Workload}
	if k.rollout != nil {
		spec = &k.rollout.Spec
	}
	object, err := catalog.Open(ctx, k.access, k.name.Namespace, spec)
	if !k.record.exists() && err != nil {
		return false, nil //nolint:nilerr // The engine reports it, and that brings the next pass.
	} else if object == nil || object.GetDeletionTimestamp() != nil {
		return false, ignoreNoMatch(err)
	}
	seen.subject.owners = []metav1.OwnerReference{{APIVersion: object.GetAPIVersion(), Kind: object.GetKind(), Name: object.GetName(), UID: object.GetUID()}}
	state := object.State()
	seen.isLatestOwners = hold.Deferred(object.Unstructured) == ""
	if seen.latest, err = seen.refsOf(state.Template, func() (workload.Template, error) { return hold.TemplateOf(object.Unstructured), nil }); err != nil {
		return false, err
	}
	if state.Hold == nil {
		k.memory.stable = stableRevision{}
		seen.hasOtherPods = !state.Observed || !state.AllUpdated || k.isInRelease()
		return true, nil
	}
	stable := k.readStable(ctx, object, state)
	seen.earlier, seen.hasOtherPods = append(seen.earlier, stable.refs), stable.of == ""
	return true, nil
}

func ignoreNoMatch(err error) error {
	if meta.IsNoMatchError(err) {
		return nil
	}
	return err
}

func (k *keeper) isInRelease() bool {
	return k.isManaged() && k.rollout.Status.Condition(rollouts.ConditionProgressing).Status == corev1.ConditionTrue
}

// readStable leaves an error to the engine, which has it too. Nothing is dropped meanwhile, and what has a copy is still restored.
func (k *keeper) readStable(ctx context.Context, object *adapter.Object, state workload.State) stableRevision {
	of := fmt.Sprint(state.Hold.From, state.Template, object.GetLabels()[rollouts.StableRevisionLabel])
	last := &k.memory.stable
	if last.of == of {
		return *last
	}
	if !state.Observed {
		// The workload's status still names the old revision as that of the new template.
		return stableRevision{}
	}
	driver, err := object.Adapter.Inspect(ctx, object)
	if err != nil {
		return stableRevision{}
	}
	pods := driver.Progress()
	if last.refs == nil || last.hash != pods.StableHash {
		template, err := driver.StableTemplate(ctx)
		if err != nil || template == nil || template.Digest() == state.Template && state.Hold.From != "" && !pods.Reverted {
			return stableRevision{}
		}
		last.hash, last.refs = pods.StableHash, configref.All(template)
	}
	last.of = ""
	// Until the engine has fixed the stable revision, it is only a guess.
	if pods.Abandoned == 0 && object.GetLabels()[rollouts.StableRevisionLabel] != "" {
		last.of = of
	}
	return *last
}

func (k *keeper) observeResource(ctx context.Context, seen *observation) (found bool, err error) {
	rollout := k.rollout
	if rollout == nil {
		rollout = &rollouts.Rollout{ObjectMeta: metav1.ObjectMeta{Namespace: k.name.Namespace, Name: k.name.Name}}
		rollout.Spec.ResourcePlugin = &rollouts.ResourcePlugin{Name: seen.subject.Plugin}
	}
	opened, err := resource.Open(ctx, k.access, rollout)
	if err != nil || opened.Stable() == nil && !k.isManaged() {
		return false, err
	}
	latest := opened.Template()
	if k.rollout == nil {
		latest = opened.Stable()
	}
	// Under a grant the template comes from the hub, at another time than the tool applies the objects that it names.
	seen.isLatestOwners = k.rollout != nil && k.rollout.Spec.Grant == nil
	seen.hasOtherPods = k.rollout == nil || !opened.State().AllUpdated
	if seen.latest, err = seen.refsOf(latest.Digest(), func() (workload.Template, error) { return latest, nil }); err != nil {
		return false, err
	}
	stable, err := seen.refsOf(opened.Stable().Digest(), func() (workload.Template, error) { return opened.Stable(), nil })
	seen.earlier = append(seen.earlier, stable)
	return true, err
}
