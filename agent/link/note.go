package link

import (
	"context"
	"errors"
	"fmt"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/link/follow"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// note is what one pass over an Assignment tells the next.
type note struct {
	// fault is the error of its local write.
	fault string
	// unanswered is true from a failed write of a template, which may yet have
	// been stored, until the cache is known to be current.
	unanswered bool
	// outlines saves reading the saved templates on every pass.
	outlines map[string]outline
	// report times deadlines while the hub cannot be told.
	report *fleet.AssignmentStatus
	// unreportedSince is when the hub's copy of the report began to lack mere progress.
	unreportedSince time.Time
}

// distrustsCache reports whether the Rollout must be read from the server. The word that the member has
// let go, or is back, must not rest on a cache that lacks the Rollout, or a grant whose answer was lost.
func (n *note) distrustsCache(spec *fleet.AssignmentSpec, gate *fleet.GateSpec) bool {
	return spec.Withdrawn || n.fault != "" && gate.TurnsBack(spec.Attempt)
}

// observeAfter is observe, but it conflicts while the cache may lack the link's own
// write. Otherwise the link could take the old template for being back, and then
// its own for another writer's.
func (m *member) observeAfter(ctx context.Context, last *note) (follow.Input, error) {
	m.lastOutlines, m.outlines = last.outlines, map[string]outline{}
	last.outlines = m.outlines
	in, err := m.observe(ctx)
	if r := m.record; err == nil && in.Running != "" {
		in.ShortageOf = m.shortagesOf(ctx, r.Baseline, r.Before, r.Previous)
	}
	if err != nil || m.object == nil || !last.unanswered {
		return in, err
	}
	stored := kube.Stub(m.object.GroupVersionKind(), m.object.GetNamespace(), m.object.GetName())
	if err := m.access.Client.Get(ctx, client.ObjectKeyFromObject(stored), stored); err != nil {
		err = fmt.Errorf("reading %s: %w", kube.Describe(stored), err)
		in.Workload.Problem = err.Error()
		return in, err
	}
	if stored.GetGeneration() != m.object.GetGeneration() {
		return in, apierrors.NewConflict(schema.GroupResource{}, stored.GetName(), errors.New("the cache is behind"))
	}
	last.unanswered = false
	return in, nil
}
