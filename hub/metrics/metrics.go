// Package metrics shows FleetRollouts and FleetClusters to Prometheus.
package metrics

import (
	"errors"

	"github.com/prometheus/client_golang/prometheus"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	hubstatus "github.com/fleetroll/fleetroll/hub/status"
	"github.com/fleetroll/fleetroll/internal/metrics"
)

// Setup adds the hub's metrics to a manager.
func Setup(manager ctrl.Manager) error {
	return errors.Join(followReleases(manager), followClusters(manager))
}

func followReleases(manager ctrl.Manager) error {
	releases := metrics.NewReleases("FleetRollout", clock.RealClock{})
	clusters := gauge("release_clusters", "The clusters of a release: all of them, and those in each state.", "namespace", "name", "state")
	observe := func(rollout *fleet.FleetRollout) {
		releases.Observe(client.ObjectKeyFromObject(rollout), releaseOf(&rollout.Status))
		counts := rollout.Status.Clusters
		for state, count := range map[string]int32{
			"total": counts.Total, "updated": counts.Updated, "failed": counts.Failed,
			"unreachable": counts.Unreachable, "skipped": counts.Skipped, "diverged": counts.Diverged,
		} {
			clusters.WithLabelValues(rollout.Namespace, rollout.Name, state).Set(float64(count))
		}
	}
	forget := func(name client.ObjectKey) {
		releases.Forget(name)
		clusters.DeletePartialMatch(prometheus.Labels{"namespace": name.Namespace, "name": name.Name})
	}
	return metrics.Follow(manager, &fleet.FleetRollout{}, observe, forget, releases, clusters)
}

func releaseOf(status *fleet.FleetRolloutStatus) metrics.Release {
	release := metrics.Release{
		Phase:      string(status.Phase),
		Reason:     status.Reason,
		Attempt:    status.Attempt,
		Stalled:    hubstatus.IsStalled(*status),
		RolledBack: status.Phase == fleet.PhaseRollingBack || status.Phase == fleet.PhaseRolledBack || status.Phase == fleet.PhaseFailed,
	}
	if status.Step > 0 && !release.RolledBack {
		release.Step = metrics.Step{Attempt: status.Attempt, Wave: status.Wave, Number: status.Step}
	}
	return release
}

// followClusters names its label member, as many Prometheus set-ups give cluster to the one that they scrape.
func followClusters(manager ctrl.Manager) error {
	unreachable := gauge("member_unreachable", "1 while a member's agent is not renewing its Lease.", "member")
	suspended := gauge("member_suspended", "1 while a member is suspended.", "member")
	observe := func(cluster *fleet.FleetCluster) {
		suspended.WithLabelValues(cluster.Name).Set(metrics.Bool(cluster.Spec.Suspended))
		unreachable.WithLabelValues(cluster.Name).Set(metrics.Bool(!meta.IsStatusConditionTrue(cluster.Status.Conditions, fleet.ConditionReady)))
	}
	forget := func(name client.ObjectKey) {
		unreachable.DeleteLabelValues(name.Name)
		suspended.DeleteLabelValues(name.Name)
	}
	return metrics.Follow(manager, &fleet.FleetCluster{}, observe, forget, unreachable, suspended)
}

func gauge(name, help string, labels ...string) *prometheus.GaugeVec {
	return prometheus.NewGaugeVec(prometheus.GaugeOpts{Namespace: metrics.Namespace, Name: name, Help: help}, labels)
}
