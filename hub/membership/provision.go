package membership

import (
	"context"
	"fmt"
	"math"
	"slices"

	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// +kubebuilder:rbac:groups="",resources=namespaces,verbs=get;list;watch;create;delete
// +kubebuilder:rbac:groups="",resources=serviceaccounts,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=rolebindings;clusterrolebindings,verbs=get;list;watch;create
// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=fleetroll-member;fleetroll-gate-reader,verbs=bind
// +kubebuilder:rbac:groups=coordination.k8s.io,resources=leases,verbs=get;list;watch;create;patch

// The ClusterRoles that an agent gets, in its own namespace and everywhere.
const (
	memberRole     = "fleetroll-member"
	gateReaderRole = "fleetroll-gate-reader"
)

// namespaceTerminatingError names a member's namespace that is being deleted, and its credential with it.
type namespaceTerminatingError string

func (name namespaceTerminatingError) Error() string {
	return fmt.Sprintf("waiting until the earlier namespace %s is gone", string(name))
}

// provision creates whatever of a member's objects is missing.
func (r *Reconciler) provision(ctx context.Context, cluster string) error {
	name := fleet.ClusterNamespace(cluster)
	clusterWide := metav1.ObjectMeta{Name: name, Labels: map[string]string{fleet.ClusterLabel: cluster}}
	namespace := &corev1.Namespace{ObjectMeta: *clusterWide.DeepCopy()}
	if err := r.ensure(ctx, namespace); err != nil {
		return err
	}
	if !namespace.DeletionTimestamp.IsZero() {
		return namespaceTerminatingError(name)
	}

	member := roleBinding(cluster, fleet.AgentName, memberRole, fleet.AgentName)
	gateReader := &rbacv1.ClusterRoleBinding{ObjectMeta: clusterWide, Subjects: slices.Clone(member.Subjects), RoleRef: clusterRole(gateReaderRole)}
	gateReader.OwnerReferences = []metav1.OwnerReference{{APIVersion: "v1", Kind: "Namespace", Name: name, UID: namespace.UID}}
	seconds := int32(math.Ceil(r.heartbeats.timeout.Seconds()))
	lease := &coordinationv1.Lease{ObjectMeta: ofMember(cluster, fleet.AgentName), Spec: coordinationv1.LeaseSpec{LeaseDurationSeconds: new(seconds)}}
	for _, object := range []client.Object{member, gateReader, lease} {
		if err := r.ensure(ctx, object); err != nil {
			return err
		}
	}
	if err := r.setDuration(ctx, lease, seconds); err != nil {
		return err
	}
	return r.admit(ctx, cluster)
}

// setDuration tells the agent of the heartbeat timeout.
func (r *Reconciler) setDuration(ctx context.Context, lease *coordinationv1.Lease, seconds int32) error {
	if stored := lease.Spec.LeaseDurationSeconds; stored != nil && *stored == seconds {
		return nil
	}
	before := lease.DeepCopy()
	lease.Spec.LeaseDurationSeconds = &seconds
	if err := r.client.Patch(ctx, lease, client.MergeFrom(before)); err != nil {
		return fmt.Errorf("setting the Lease's duration: %w", err)
	}
	return nil
}

// ensure leaves the stored form of an object in it, creating it if need be.
func (r *Reconciler) ensure(ctx context.Context, object client.Object) error {
	err := r.client.Get(ctx, client.ObjectKeyFromObject(object), object)
	if apierrors.IsNotFound(err) {
		err = r.client.Create(ctx, object)
	}
	return err
}

// deprovision deletes a former member's namespace, and with it the agent's identity.
func (r *Reconciler) deprovision(ctx context.Context, cluster string) error {
	namespace := &corev1.Namespace{}
	if err := r.client.Get(ctx, types.NamespacedName{Name: fleet.ClusterNamespace(cluster)}, namespace); err != nil || !namespace.DeletionTimestamp.IsZero() {
		return client.IgnoreNotFound(err)
	}
	return client.IgnoreNotFound(r.client.Delete(ctx, namespace))
}

// ofMember returns the metadata of an object in a member's namespace.
func ofMember(cluster, name string) metav1.ObjectMeta {
	return metav1.ObjectMeta{Namespace: fleet.ClusterNamespace(cluster), Name: name, Labels: map[string]string{fleet.ClusterLabel: cluster}}
}

// roleBinding gives a ClusterRole to some of a member's ServiceAccounts, in its namespace.
func roleBinding(cluster, name, role string, accounts ...string) *rbacv1.RoleBinding {
	binding := &rbacv1.RoleBinding{ObjectMeta: ofMember(cluster, name), RoleRef: clusterRole(role)}
	for _, account := range accounts {
		binding.Subjects = append(binding.Subjects, rbacv1.Subject{Kind: rbacv1.ServiceAccountKind, Namespace: binding.Namespace, Name: account})
	}
	return binding
}

func clusterRole(name string) rbacv1.RoleRef {
	return rbacv1.RoleRef{APIGroup: rbacv1.GroupName, Kind: "ClusterRole", Name: name}
}
