package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/api/meta"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/link/follow"
	"github.com/fleetroll/fleetroll/agent/takeover"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

var errChangedByAdmission = errors.New("admission would store another template")

// workloadTarget is the workload that an Assignment refers to.
type workloadTarget struct {
	*member
	last     *reconcileState
	workload *adapter.Object
}

func (t *workloadTarget) open(ctx context.Context) (problem string, err error) {
	object, err := catalog.Open(ctx, t.access, t.assignment.Spec.Namespace, &t.assignment.Spec.Rollout)
	if meta.IsNoMatchError(err) && t.assignment.Spec.Withdrawn {
		// The workload has gone with its kind, so there is nothing to roll back.
		return "", nil
	}
	if object == nil {
		return "", err
	}
	if problem, err = takeover.Obstacle(ctx, t.access.Pass, object.Unstructured); problem != "" || err != nil {
		return problem, err
	}
	t.workload = object
	return "", nil
}

func (t *workloadTarget) object() *adapter.Object {
	return t.workload
}

// observe looks at the pods only where the engine's status does not tell enough.
func (t *workloadTarget) observe(ctx context.Context, in *follow.Input) error {
	in.Workload, in.Deferred = t.workload.State(), hold.Deferred(t.workload.Unstructured)
	in.Running = t.store.add(hold.TemplateOf(t.workload.Unstructured))
	held := in.Workload.Hold
	if held != nil && held.From != "" {
		in.Running = in.State.Baseline(0).Template
	}
	needsRunning, needsHash := follow.NeedsRunningTemplate(in), follow.NeedsRunningHash(in)
	if !needsRunning && !needsHash {
		return nil
	}
	driver, err := t.workload.Adapter.Inspect(ctx, t.workload)
	if err != nil {
		return err
	}
	if pods := driver.Progress(); held == nil {
		in.RunningHash = cmp.Or(pods.UpdatedHash, pods.StableHash)
	} else {
		in.RunningHash = pods.StableHash
	}
	if !needsRunning {
		return nil
	}
	running, err := driver.RunningTemplate(ctx, in.State.Baseline(0).Template)
	in.Running = cmp.Or(in.Running, in.Workload.Template)
	if running != nil {
		in.Running = t.store.add(running)
	}
	return err
}

// render makes a dry run, which shows what the cluster's admission makes of the template.
func (t *workloadTarget) render(ctx context.Context, digest string) (workload.Template, error) {
	template, err := t.store.template(ctx, digest)
	if err != nil {
		return nil, err
	}
	return t.dryRun(ctx, t.withRelease(template))
}

func (t *workloadTarget) dryRun(ctx context.Context, template workload.Template) (workload.Template, error) {
	trial, err := hold.WithTemplate(t.workload.Adapter, t.workload.Unstructured, template, nil, t.claim(&follow.Write{}))
	if err != nil {
		return nil, err
	}
	admitted, err := t.workload.DryRun(ctx, trial)
	if err != nil {
		return nil, fmt.Errorf("%s would refuse the release: %w", kube.Describe(trial), err)
	}
	return hold.TemplateOf(admitted), nil
}

// tryWrite lets the state name a template as admission will store it before it is written, so that no crash can make it look like another tool's.
// A refusal is left to the write itself, which comes after the grant: a rollback must abort even if it cannot revert.
func (t *workloadTarget) tryWrite(ctx context.Context, digest string) error {
	if template, err := t.store.template(ctx, digest); err == nil {
		if admitted, err := t.dryRun(ctx, template); err == nil && t.noteAdmission(digest, admitted) {
			return errChangedByAdmission
		}
	}
	return nil
}

// noteAdmission reports whether admission has changed a template.
func (t *workloadTarget) noteAdmission(sent string, admitted workload.Template) bool {
	if admitted.Digest() == sent {
		return false
	}
	t.last.Sent, t.last.Admitted, t.last.admitted = sent, admitted.Digest(), admitted
	return true
}

func (t *workloadTarget) claim(write *follow.Write) workload.Hold {
	spec := &t.assignment.Spec
	return workload.Hold{Rollout: spec.Name, Style: spec.Rollout.Style(), Attempt: write.Attempt, FromIsStable: write.FromIsStable || hold.FollowsRollback(t.rollout, t.workload.Unstructured)}
}

func (t *workloadTarget) mark(ctx context.Context, deferred workload.Template) error {
	return t.workload.SetTemplate(ctx, hold.TemplateOf(t.workload.Unstructured), deferred, t.claim(&follow.Write{}))
}

// apply saves the grant before the template, so that no template is ever held without the grant that it was written for.
func (t *workloadTarget) apply(ctx context.Context, rollout *rollouts.Rollout, plan *follow.Plan) error {
	if err := t.saveRollout(ctx, rollout, plan); err != nil || plan.Write == nil {
		return err
	}
	if err := t.write(ctx, plan.Write); err != nil {
		return err
	}
	t.noteAdmission(plan.Write.Template, hold.TemplateOf(t.workload.Unstructured))
	return nil
}

func (t *workloadTarget) write(ctx context.Context, write *follow.Write) error {
	template, err := t.store.template(ctx, write.Template)
	if err != nil {
		return err
	}
	deferred, err := t.store.template(ctx, write.Deferred)
	if client.IgnoreNotFound(err) != nil {
		return err
	}
	if write.Attempt == "" || deferred != nil {
		return t.workload.SetTemplate(ctx, template, deferred, t.claim(write))
	}
	// The link owns the images of spec.release, so that a server-side apply of others conflicts.
	held, err := hold.WithTemplate(t.workload.Adapter, t.workload.Unstructured, template, nil, t.claim(write))
	if err != nil {
		return err
	}
	return t.workload.Replace(ctx, held)
}
