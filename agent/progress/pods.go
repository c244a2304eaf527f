package progress

import (
	"cmp"

	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/workload"
)

// count turns a step's size into new pods, at the workload's present size.
func (m *machine) count(size intstr.IntOrString) int32 {
	return m.exempt() + m.share(size, m.Workload.Replicas-m.exempt())
}

// exempt returns the number of pods that a rollback in batches need not change.
func (m *machine) exempt() int32 {
	if m.release.ExemptReplicas == nil {
		return 0
	}
	return min(*m.release.ExemptReplicas, m.Workload.Replicas)
}

func (m *machine) share(size intstr.IntOrString, total int32) int32 {
	count := workload.Resolve(size, total, true)
	if m.Workload.KeepsOneOldPod && total > 1 && size.Type == intstr.String && workload.Resolve(size, 100, true) < 100 {
		return min(count, total-1)
	}
	return count
}

// wanted returns the number of new pods that there should be now.
func (m *machine) wanted() int32 {
	return m.count(m.widestStep())
}

// podsReady reports whether the new pods are available, and have replaced as many old ones.
func (m *machine) podsReady() bool {
	w, wanted := m.Workload, m.wanted()
	if wanted == 0 {
		return (!m.drains() || m.podsAreStable()) && m.pluginAgrees()
	}
	replaced := w.KeepsOld && !m.isPromoting() || w.Outdated <= w.Replicas-min(wanted, w.UpdatedAvailable)
	return m.newPodsReady() && replaced
}

func (m *machine) newPodsReady() bool {
	w, wanted := m.Workload, m.wanted()
	return w.Updated >= wanted && w.UpdatedAvailable >= max(1, wanted-m.tolerated()) && m.pluginAgrees()
}

// tolerated returns the number of new pods that failureThreshold allows to be unavailable.
func (m *machine) tolerated() int32 {
	if threshold := m.spec.Strategy.Progression().FailureThreshold; threshold != nil {
		return workload.Resolve(*threshold, m.Workload.Updated, true)
	}
	return 0
}

// drains reports whether stable pods replace those of abandoned revisions, which
// have no grant, and get no requests from routes.
func (m *machine) drains() bool {
	return m.spec.Grant != nil || m.Rollout.RoutesTraffic()
}

// podsAreStable reports whether only the stable revision has pods.
func (m *machine) podsAreStable() bool {
	w := m.Workload
	return w.Abandoned == 0 && (w.Updated == 0 || w.UpdatedHash == w.StableHash) && m.pluginIsBack()
}

// blocker names what keeps the pods, or else the network, from being as they are wanted.
func (m *machine) blocker() string {
	if m.awaitsConfig {
		return m.lack()
	}
	if m.isUnroutable() {
		return m.Network.Unusable
	}
	if m.waitsForNetwork() {
		return cmp.Or(m.Fault, m.unrouted)
	}
	return cmp.Or(m.Fault, m.Workload.Blocker)
}
