package disruption

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/sets"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/workload"
)

// +kubebuilder:rbac:groups="",resources=configmaps,verbs=get;create;patch

// admittedFor is how long the API server may take to delete a pod whose eviction was admitted. It retries its own count for 10 seconds.
const admittedFor = 15 * time.Second

// ledger lists the evictions that were admitted under a budget, as their pods look healthy for a moment longer.
// A drain asks for all at once, and each replica of the agent gets some, so each is admitted by compare-and-swap.
// Those pods own the ledger, which goes with the last of them.
type ledger struct {
	// stored has no UID if there is none. Its data has the time of each admission, by the pod's UID.
	stored *corev1.ConfigMap
}

func readLedger(ctx context.Context, reader client.Reader, budget *policyv1.PodDisruptionBudget) (ledger, error) {
	stored := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Namespace: budget.Namespace, Name: "fleetroll-evictions-" + workload.Digest(budget.Name)}}
	return ledger{stored}, client.IgnoreNotFound(reader.Get(ctx, client.ObjectKeyFromObject(stored), stored))
}

func (l ledger) isNew() bool {
	return l.stored.UID == ""
}

// going returns the pods that may be about to be deleted.
func (l ledger) going(now time.Time) sets.Set[types.UID] {
	going := sets.New[types.UID]()
	for uid, text := range l.stored.Data {
		if admitted, err := time.Parse(time.RFC3339Nano, text); err == nil && now.Sub(admitted).Abs() < admittedFor {
			going.Insert(types.UID(uid))
		}
	}
	return going
}

// admit fails if the ledger has changed since it was read.
func (l ledger) admit(ctx context.Context, writer client.Writer, pod *corev1.Pod, now time.Time) error {
	next, others := l.stored.DeepCopy(), l.going(now).Delete(pod.UID)
	next.Data = map[string]string{string(pod.UID): now.UTC().Format(time.RFC3339Nano)}
	for uid := range others {
		next.Data[string(uid)] = l.stored.Data[string(uid)]
	}
	next.OwnerReferences = slices.DeleteFunc(next.OwnerReferences, func(owner metav1.OwnerReference) bool { return !others.Has(owner.UID) })
	next.OwnerReferences = append(next.OwnerReferences, metav1.OwnerReference{APIVersion: "v1", Kind: "Pod", Name: pod.Name, UID: pod.UID})
	if l.isNew() {
		return writer.Create(ctx, next)
	}
	return writer.Patch(ctx, next, client.MergeFromWithOptions(l.stored, client.MergeFromWithOptimisticLock{}))
}
