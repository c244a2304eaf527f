package link

import (
	"context"
	"fmt"
	"slices"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/json"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// readState returns the target's state. One in format 1 is migrated once the workload can be read, as part of it is there.
func (m *member) readState(ctx context.Context, canReadWorkload bool) (state.Target, error) {
	if m.rollout != nil && m.rollout.Annotations[state.RecordAnnotation] != "" {
		if !canReadWorkload {
			return state.Migrate(m.targetName(), m.rollout, "")
		}
		if err := m.migrate(ctx); err != nil {
			return state.Target{}, err
		}
	}
	return m.store.spec().Target(m.targetName()), nil
}

// migrate moves format 1, which is in annotations of the Rollout and the workload, to the ReleaseState.
// Each write is safe to repeat, and the Rollout loses its annotation last.
func (m *member) migrate(ctx context.Context) error {
	var setAside string
	if template := m.setAside(); template != nil {
		setAside = m.store.add(template)
	}
	target, err := state.Migrate(m.targetName(), m.rollout, setAside)
	if err != nil {
		return err
	}
	templates := state.Spec{}.With(target).Templates()
	if len(m.store.spec().Targets) == 0 {
		for _, digest := range without(slices.Clone(templates), []string{setAside}) {
			if _, err := m.store.readTemplate(ctx, string(m.rollout.UID), digest); client.IgnoreNotFound(err) != nil {
				return err
			}
		}
		if err := m.store.save(ctx, target); err != nil {
			return err
		}
	}
	if err := m.migrateDeferred(ctx); err != nil {
		return err
	}
	if err := m.store.deleteTemplates(ctx, string(m.rollout.UID), templates); err != nil {
		return err
	}
	delete(m.rollout.Annotations, state.RecordAnnotation)
	delete(m.rollout.Annotations, state.EarlierConfigAnnotation)
	if err := m.rollouts.Update(ctx, m.rollout); err != nil {
		return fmt.Errorf("updating the Rollout: %w", err)
	}
	ctrl.LoggerFrom(ctx).Info("Migrated the state", "format", state.Format, "phase", target.Phase, "attempt", target.Attempt.ID)
	return nil
}

// setAside returns the template that format 1 kept out of the workload during a rollback, or nil.
func (m *member) setAside() workload.Template {
	var template map[string]any
	if object := m.target.object(); object == nil || json.Unmarshal([]byte(object.GetAnnotations()[rollouts.SetAsideAnnotation]), &template) != nil {
		return nil
	}
	return template
}

// migrateDeferred marks the workload with the template that a rollback keeps out of it.
func (m *member) migrateDeferred(ctx context.Context) error {
	target, object := m.store.spec().Target(m.targetName()), m.target.object()
	if object == nil || target.Deferred == "" {
		return nil
	}
	if hold.TemplateOf(object.Unstructured).Digest() == target.RollbackTarget().Template {
		deferred, err := m.store.template(ctx, target.Deferred)
		if err != nil {
			return client.IgnoreNotFound(err)
		}
		if err := m.target.mark(ctx, deferred); err != nil {
			return err
		}
	}
	return object.Edit(ctx, func(changed *unstructured.Unstructured) { kube.SetAnnotation(changed, rollouts.SetAsideAnnotation, "") })
}
