// Package clusterapi makes members of the Clusters of Cluster API that opt in, and
// installs the agent in those that ask for that too. A member is removed only on
// its Cluster's word: a Cluster that is merely absent changes nothing.
package clusterapi

import (
	"context"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/tools/events"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/enrolment"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// +kubebuilder:rbac:groups=cluster.x-k8s.io,resources=clusters,verbs=list;watch
// +kubebuilder:rbac:groups=fleetroll.io,resources=fleetclusters,verbs=create;update;patch;delete

// sourceIndex finds FleetClusters by the Cluster that they came from.
const sourceIndex = "clusterAPI"

// Reconciler follows Clusters.
type Reconciler struct {
	// client is cached and reads its own writes. It does not cache unstructured objects, so Clusters are read from clusters.
	client    client.Client
	clusters  client.Reader
	installer *installer
	recorder  events.EventRecorder
}

// Setup adds the controller to a manager, if the options turn it on. Direct must not be cached.
func Setup(ctx context.Context, manager ctrl.Manager, direct client.Client, options Options) error {
	if !options.Enabled {
		return nil
	}
	if _, err := manager.GetRESTMapper().RESTMapping(enrolment.ClusterKind.GroupKind(), enrolment.ClusterKind.Version); meta.IsNoMatchError(err) {
		return fmt.Errorf("--cluster-api: the cluster does not serve Clusters of %s, which came with Cluster API 1.11", enrolment.ClusterKind.GroupVersion())
	} else if err != nil {
		return err
	}
	err := manager.GetFieldIndexer().IndexField(ctx, &fleet.FleetCluster{}, sourceIndex, func(member client.Object) []string {
		return []string{member.GetAnnotations()[fleet.ClusterAPIAnnotation]}
	})
	if err != nil {
		return fmt.Errorf("indexing the cache: %w", err)
	}
	return ctrl.NewControllerManagedBy(manager).
		Named("clusterapi").
		For(newCluster().Unstructured).
		Watches(&fleet.FleetCluster{}, handler.EnqueueRequestsFromMapFunc(toSource)).
		WithOptions(reconciling.Options(4)).
		Complete(&Reconciler{
			client:    manager.GetClient(),
			clusters:  manager.GetCache(),
			installer: &installer{hub: direct, image: options.AgentImage, hubConfig: options.Hub.Config(manager.GetConfig())},
			recorder:  manager.GetEventRecorder("fleetroll-hub"),
		})
}

func toSource(_ context.Context, member client.Object) []ctrl.Request {
	source, found := enrolment.SourceOf(member)
	if !found {
		return nil
	}
	return []ctrl.Request{{NamespacedName: source}}
}

// Reconcile makes one pass over a Cluster. What goes wrong is told in an Event on it.
func (r *Reconciler) Reconcile(ctx context.Context, request ctrl.Request) (ctrl.Result, error) {
	c := newCluster()
	if err := r.clusters.Get(ctx, request.NamespacedName, c.Unstructured); err != nil || c.isPaused() {
		return ctrl.Result{}, client.IgnoreNotFound(err)
	}
	err := r.follow(ctx, c)
	if err != nil && !apierrors.IsConflict(err) {
		r.announce(c, corev1.EventTypeWarning, "CannotJoinFleet", err.Error())
	}
	return reconciling.Retry(err)
}

func (r *Reconciler) follow(ctx context.Context, c cluster) error {
	members := &fleet.FleetClusterList{}
	if err := r.client.List(ctx, members, client.MatchingFields{sourceIndex: c.source()}); err != nil {
		return err
	}
	isDeleting := !c.GetDeletionTimestamp().IsZero()
	joins, err := enrolment.OptsIn(c, enrolment.JoinLabel)
	switch {
	case err != nil && !isDeleting:
		return err
	case isDeleting || !joins:
		return r.remove(ctx, members.Items, isDeleting)
	case len(members.Items) == 0:
		return r.add(ctx, c)
	case len(members.Items) > 1:
		return fmt.Errorf("the FleetClusters %s and %s both name this Cluster in the annotation %s: take it off one",
			members.Items[0].Name, members.Items[1].Name, fleet.ClusterAPIAnnotation)
	}

	member := &members.Items[0]
	before := member.DeepCopy()
	c.copyLabels(member)
	if !equality.Semantic.DeepEqual(member, before) {
		return r.client.Update(ctx, member)
	}
	return r.installOnce(ctx, c, member)
}

// add never takes over a FleetCluster, or whoever can make a Cluster could speak for any member.
func (r *Reconciler) add(ctx context.Context, c cluster) error {
	member := c.newMember()
	if err := r.checkNameIsFree(ctx, member.Name); err != nil {
		return err
	}
	switch err := r.client.Create(ctx, member); {
	case apierrors.IsAlreadyExists(err):
		return fmt.Errorf("the FleetCluster %s is another cluster's: choose a name with the annotation %s", member.Name, nameAnnotation)
	case apierrors.IsInvalid(err):
		return fmt.Errorf("%w: choose a name with the annotation %s", err, nameAnnotation)
	case err != nil:
		return fmt.Errorf("creating the FleetCluster %s: %w", member.Name, err)
	}
	r.announce(c, corev1.EventTypeNormal, "JoinedFleet", "it is the FleetCluster "+member.Name)
	return nil
}

// checkNameIsFree refuses the name of a member that has left but still has its credential. That
// agent would speak for the new member, and the new cluster would seem to need no agent.
func (r *Reconciler) checkNameIsFree(ctx context.Context, name string) error {
	if err := r.client.Get(ctx, client.ObjectKey{Name: name}, &fleet.FleetCluster{}); !apierrors.IsNotFound(err) {
		// The name of a present member is refused when the FleetCluster is created.
		return err
	}
	namespace := &corev1.Namespace{}
	if err := r.client.Get(ctx, client.ObjectKey{Name: fleet.ClusterNamespace(name)}, namespace); err != nil || !namespace.DeletionTimestamp.IsZero() {
		return client.IgnoreNotFound(err)
	}
	return fmt.Errorf("the agent of an earlier member named %[1]s still has its credential: wait until it has let go of its workloads, "+
		"run `kubectl fleetroll leave %[1]s`, or choose a name with the annotation %[2]s", name, nameAnnotation)
}

// remove deletes members. An agent keeps its credential until it has let go of its workloads,
// unless revoke is set: that of a cluster which is being destroyed may never say that it has.
func (r *Reconciler) remove(ctx context.Context, members []fleet.FleetCluster, revoke bool) error {
	for i := range members {
		member := &members[i]
		if revoke {
			namespace := &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: fleet.ClusterNamespace(member.Name)}}
			if err := r.client.Delete(ctx, namespace); client.IgnoreNotFound(err) != nil {
				return fmt.Errorf("revoking the credential of %s: %w", member.Name, err)
			}
		}
		if err := r.client.Delete(ctx, member, client.Preconditions{UID: &member.UID}); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting the FleetCluster %s: %w", member.Name, err)
		}
	}
	return nil
}

// installOnce installs the agent, if the Cluster asks for it, and records that it has.
// Until then, it can be repeated from the start.
func (r *Reconciler) installOnce(ctx context.Context, c cluster, member *fleet.FleetCluster) error {
	if asks, err := enrolment.OptsIn(c, installLabel); !asks || member.Annotations[installedAnnotation] == string(c.GetUID()) {
		return err
	}
	ready := meta.FindStatusCondition(member.Status.Conditions, fleet.ConditionReady)
	if ready == nil || ready.Reason == fleet.ReasonNotProvisioned {
		// The FleetCluster says what it waits for, and its next status causes a pass.
		return nil
	}
	if hasAgent := ready.Status == metav1.ConditionTrue; !hasAgent {
		if !c.hasControlPlane() {
			r.announce(c, corev1.EventTypeNormal, "AwaitingControlPlane", "Fleetroll's agent is installed once the control plane is initialized")
			return nil
		}
		done, err := r.installer.install(ctx, c, member.Name)
		if err != nil {
			return fmt.Errorf("installing the agent: %w", err)
		}
		r.announce(c, corev1.EventTypeNormal, "AgentInstalled", done)
	}
	// An update would conflict with the status that the new agent causes, and install it again.
	before := member.DeepCopy()
	member.Annotations[installedAnnotation] = string(c.GetUID())
	return r.client.Patch(ctx, member, client.MergeFrom(before))
}
