package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/sets"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/enrolment"
	"github.com/fleetroll/fleetroll/internal/text"
)

func newLeaveCommand(flags *genericclioptions.ConfigFlags) *cobra.Command {
	var timeout time.Duration
	command := &cobra.Command{
		Use:   "leave NAME",
		Short: "Take a cluster out of the fleet, and revoke its agent's credential",
		Long: `Take a cluster out of the fleet, and revoke its agent's credential.

Run it against the hub. An agent that is connected first gets some time to roll back what is
in flight and let go of its workloads. The credential is revoked whether or not it has.`,
		Example: `  kubectl fleetroll leave eu-1
  kubectl fleetroll leave eu-1 --timeout 0   # the credential was stolen`,
		Args: oneName,
		RunE: func(command *cobra.Command, args []string) error {
			if timeout < 0 {
				return fmt.Errorf("--timeout: %s is negative", timeout)
			}
			hub, err := connect(flags)
			if err != nil {
				return err
			}
			return hub.leave(command.Context(), command.OutOrStdout(), args[0], timeout)
		},
	}
	command.Flags().DurationVar(&timeout, "timeout", 30*time.Second, "How long to wait for the agent to let go of its workloads.")
	return command
}

func (c *cluster) leave(ctx context.Context, out io.Writer, name string, timeout time.Duration) error {
	member := &fleet.FleetCluster{}
	switch err := c.Get(ctx, client.ObjectKey{Name: name}, member); {
	case apierrors.IsNotFound(err):
		// The credential outlives a FleetCluster that was deleted while its agent was away.
		if err := c.Get(ctx, client.ObjectKey{Name: fleet.ClusterNamespace(name)}, &corev1.Namespace{}); apierrors.IsNotFound(err) {
			return fmt.Errorf("the fleet has no cluster named %q", name)
		} else if err != nil {
			return err
		}
	case err != nil:
		return c.hubError(err)
	default:
		// Nothing may stand in the way of revoking a stolen credential.
		if timeout > 0 {
			if err := c.checkCanLeave(ctx, member); err != nil {
				return err
			}
		}
		if err := c.Delete(ctx, member); client.IgnoreNotFound(err) != nil {
			return err
		}
		if !meta.IsStatusConditionTrue(member.Status.Conditions, fleet.ConditionReady) {
			timeout = 0
		}
	}

	held, waitErr := c.awaitWithdrawal(ctx, name, timeout)
	if err := c.revoke(ctx, name); err != nil {
		return fmt.Errorf("cluster %s has left, but its credential is not revoked: run leave again: %w", name, err)
	}
	fmt.Fprintf(out, "Cluster %s has left, and its credential is revoked.\n", name)
	if source := member.Annotations[fleet.ClusterAPIAnnotation]; source != "" {
		fmt.Fprintf(out, "It came from the Cluster %s, and joins anew if that still has the label %s.\n", text.Line(source, fleet.MaxReportLength), enrolment.JoinLabel)
	}
	if held > 0 {
		fmt.Fprintf(out, "Its agent has not let go of %s. Restart it without --hub-kubeconfig, and run in that cluster:\n", text.Count(held, "workload"))
		fmt.Fprintf(out, "  kubectl delete rollouts.rollouts.kruise.io --all-namespaces -l %s\n", fleet.FleetRolloutLabel)
	}
	return waitErr
}

// checkCanLeave refuses a member whose Cluster of Cluster API still opts in. The hub would
// make it again, with no credential, and releases would wait for it.
func (c *cluster) checkCanLeave(ctx context.Context, member *fleet.FleetCluster) error {
	key, found := enrolment.SourceOf(member)
	if !found {
		return nil
	}
	source := &unstructured.Unstructured{}
	source.SetGroupVersionKind(enrolment.ClusterKind)
	if err := c.Get(ctx, key, source); apierrors.IsNotFound(err) || meta.IsNoMatchError(err) {
		return nil
	} else if err != nil {
		return fmt.Errorf("reading the Cluster that %s came from: %w", member.Name, err)
	}
	if joins, _ := enrolment.OptsIn(source, enrolment.JoinLabel); joins && source.GetDeletionTimestamp().IsZero() {
		return fmt.Errorf("%s would join again at once: first run `kubectl label cluster %s -n %s %s-`", member.Name, key.Name, key.Namespace, enrolment.JoinLabel)
	}
	return nil
}

// awaitWithdrawal counts the workloads that a member still holds once the wait is over.
func (c *cluster) awaitWithdrawal(ctx context.Context, name string, timeout time.Duration) (held int, err error) {
	// The reads run under the command's context, so that they are made even with a timeout of 0.
	err = wait.PollUntilContextTimeout(ctx, pollInterval, timeout, true, func(context.Context) (isDone bool, err error) {
		held, err = c.countHeld(ctx, fleet.ClusterNamespace(name))
		return held == 0, err
	})
	if err != nil && !wait.Interrupted(err) {
		return 0, fmt.Errorf("checking that the agent has let go: %w", err)
	}
	return held, nil
}

// countHeld counts a member's Assignments, and the orphans that have none.
func (c *cluster) countHeld(ctx context.Context, namespace string) (int, error) {
	assignments, lease := &fleet.AssignmentList{}, &coordinationv1.Lease{}
	err := errors.Join(
		c.List(ctx, assignments, client.InNamespace(namespace)),
		client.IgnoreNotFound(c.Get(ctx, client.ObjectKey{Namespace: namespace, Name: fleet.AgentName}, lease)),
	)
	uids := sets.New(fleet.ParseOrphans(lease.Annotations[fleet.OrphansAnnotation])...)
	for _, assignment := range assignments.Items {
		uids.Insert(assignment.Name)
	}
	return uids.Len(), err
}

// revoke deletes the member's namespace first, which keeps the hub from making its rights
// again. It then deletes those rights itself, since a namespace may take long to go.
func (c *cluster) revoke(ctx context.Context, name string) error {
	namespace := fleet.ClusterNamespace(name)
	if err := c.Delete(ctx, &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}}); client.IgnoreNotFound(err) != nil {
		return err
	}
	return errors.Join(
		c.DeleteAllOf(ctx, &rbacv1.RoleBinding{}, client.InNamespace(namespace)),
		client.IgnoreNotFound(c.Delete(ctx, &rbacv1.ClusterRoleBinding{ObjectMeta: metav1.ObjectMeta{Name: namespace}})),
		c.DeleteAllOf(ctx, &corev1.ServiceAccount{}, client.InNamespace(namespace)),
	)
}
