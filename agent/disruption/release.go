package disruption

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/utils/ptr"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	"github.com/fleetroll/fleetroll/agent/workload/resource"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// extraCanaryLabel is on the pods of an extra canary.
const extraCanaryLabel = rollouts.KeyPrefix + "fleetroll-canary"

// release is a Rollout that may have pods on two sides.
type release struct {
	*rollouts.Rollout
	// selector and replicas are those of its workload.
	selector labels.Selector
	replicas int32
}

// mayBeSplit spares most evictions any read. New pods that replace old ones behind one Service are all that a budget expects.
func mayBeSplit(rollout *rollouts.Rollout) bool {
	if rollout.Status.Traffic != nil {
		return true
	}
	// A custom kind that is like a Deployment has an extra canary in any style.
	kind, _ := catalog.Lookup(rollout.Spec.WorkloadRef.GroupVersionKind().GroupKind())
	mayKeepOld := rollout.Spec.Style() != rollouts.StylePartition || rollout.Spec.ResourcePlugin == nil && kind.IsCustom()
	return mayKeepOld && rollout.Status.Condition(rollouts.ConditionProgressing).Status == corev1.ConditionTrue
}

// openRelease reads a Rollout's workload. It returns nil if that has gone.
func openRelease(ctx context.Context, reader client.Client, rollout *rollouts.Rollout) (*release, error) {
	if rollout.Spec.ResourcePlugin != nil {
		replicas, err := resource.Replicas(ctx, reader, rollout)
		return &release{Rollout: rollout, replicas: replicas, selector: labels.Set{rollouts.PluginRolloutLabel: rollout.Name}.AsSelector()}, err
	}
	ref := rollout.Spec.WorkloadRef
	object := kube.Stub(catalog.ToWrite(reader.RESTMapper(), ref.GroupVersionKind()), rollout.Namespace, ref.Name)
	if err := reader.Get(ctx, client.ObjectKeyFromObject(object), object); err != nil {
		return nil, client.IgnoreNotFound(err)
	}
	chosen, adapterErr := catalog.AdapterFor(object, rollout.Spec.Style())
	spec, decodeErr := kube.Decode[metav1.LabelSelector](object, "spec.selector")
	selector, err := metav1.LabelSelectorAsSelector(&spec)
	if err := cmp.Or(adapterErr, decodeErr, err); err != nil {
		return nil, fmt.Errorf("reading %s: %w", ref, err)
	}
	state := (&adapter.Object{Unstructured: object, Adapter: chosen}).State()
	return &release{Rollout: rollout, replicas: state.Replicas, selector: selector}, nil
}

func hasRevision(pod *corev1.Pod, revision string) bool {
	keys := []string{rollouts.PluginRevisionLabel, appsv1.ControllerRevisionHashLabelKey, appsv1.DefaultDeploymentUniqueLabelKey}
	return revision != "" && slices.ContainsFunc(keys, func(key string) bool {
		return pod.Labels[key] == revision || strings.HasSuffix(pod.Labels[key], "-"+revision)
	})
}

// isExtraCanary knows that patchPodTemplateMetadata may take a canary's pods out of the workload's selector.
func (r *release) isExtraCanary(pod *corev1.Pod) bool {
	return pod.Labels[extraCanaryLabel] != "" && (r.selector.Matches(labels.Set(pod.Labels)) || hasRevision(pod, r.Status.Release().PodTemplateHash))
}

// sideOf puts the pods of a superseded revision on the new side.
func (r *release) sideOf(pod *corev1.Pod, hasExtraCanary bool) side {
	switch {
	case r.isExtraCanary(pod):
		return updatedSide
	case !r.selector.Matches(labels.Set(pod.Labels)):
		return noSide
	case hasExtraCanary || hasRevision(pod, r.Status.Release().StableRevision):
		return stableSide
	default:
		return updatedSide
	}
}

// split guards the stable pods while an abort would fall back on them alone or a Service is narrowed to them, and the new pods while routes name them.
func (r *release) split(hasExtraCanary bool) split {
	status, traffic := r.Status.Release(), ptr.Deref(r.Status.Traffic, rollouts.TrafficStatus{})
	keepsOld, isPastSteps := hasExtraCanary || r.Status.BlueGreenStatus != nil, status.FinalisingStep != ""
	stable, updated := r.replicas, int32(0)
	if status.ReleasedReplicas != nil {
		updated = workload.Resolve(*status.ReleasedReplicas, r.replicas, true)
	}
	if status.Failure != nil {
		// A failed step stays at the pods that it has.
		updated = min(updated, status.Replicas)
	}
	switch {
	case !keepsOld:
		// A step that rounds up to every pod leaves one old, or it is not routed.
		updated = min(updated, r.replicas-1)
		stable -= updated
	case isPastSteps && !hasExtraCanary:
		updated = r.replicas
	}
	sizes := map[side]int{}
	if traffic.Pin != "" || keepsOld && !isPastSteps || !keepsOld && traffic.Split != nil {
		sizes[stableSide] = int(stable)
	}
	if traffic.Split != nil {
		sizes[updatedSide] = int(updated)
	}
	return split{replicas: int(r.replicas), sizes: sizes}
}

// check is split.check for the pods of a budget. Those that are going count as unhealthy.
func (r *release) check(budget policyv1.PodDisruptionBudgetSpec, evicted *corev1.Pod, pods []corev1.Pod, going sets.Set[types.UID]) (bool, *shortfall) {
	hasExtraCanary := slices.ContainsFunc(pods, func(pod corev1.Pod) bool { return r.isExtraCanary(&pod) })
	var rest []member
	for i := range pods {
		if pod := &pods[i]; pod.UID != evicted.UID {
			rest = append(rest, member{side: r.sideOf(pod, hasExtraCanary), live: isLive(pod), healthy: isHealthy(pod) && !going.Has(pod.UID)})
		}
	}
	return r.split(hasExtraCanary).check(budget, r.sideOf(evicted, hasExtraCanary), rest)
}

func isLive(pod *corev1.Pod) bool {
	return pod.DeletionTimestamp == nil && pod.Status.Phase != corev1.PodFailed && pod.Status.Phase != corev1.PodSucceeded
}

func isHealthy(pod *corev1.Pod) bool {
	return isLive(pod) && slices.ContainsFunc(pod.Status.Conditions, func(condition corev1.PodCondition) bool {
		return condition.Type == corev1.PodReady && condition.Status == corev1.ConditionTrue
	})
}
