package link

import (
	"context"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// retryInterval is the longest wait after a renewal has failed.
const retryInterval = 5 * time.Second

// beat renews the member's Lease at a third of the duration that the hub has put in it.
func (h *Hub) beat(ctx context.Context) {
	interval := retryInterval
	for {
		wait := min(interval, retryInterval)
		lease, err := h.renew(ctx)
		h.connected.Store(new(err == nil))
		if err != nil {
			ctrl.LoggerFrom(ctx).Error(err, "Cannot renew the Lease on the hub", "namespace", h.namespace)
		} else if seconds := lease.Spec.LeaseDurationSeconds; seconds != nil {
			interval = time.Duration(*seconds) * time.Second / 3
			wait = interval
		}
		next := time.After(wait)
		if err == nil {
			if err := h.listOrphans(ctx, lease); err != nil {
				ctrl.LoggerFrom(ctx).Error(err, "Cannot tell the hub of Rollouts that have no Assignment")
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-next:
		}
	}
}

func (h *Hub) renew(ctx context.Context) (*coordinationv1.Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, hubTimeout)
	defer cancel()
	unchanged := &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: h.namespace, Name: fleet.AgentName}}
	lease := unchanged.DeepCopy()
	lease.Spec.RenewTime, lease.ManagedFields = new(metav1.NowMicro()), reconciling.Untracked()
	return lease, h.direct.Patch(ctx, lease, client.MergeFrom(unchanged))
}
