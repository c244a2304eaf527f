// Package observe reads the objects behind a FleetRollout, for the hub and for the kubectl plugin alike.
package observe

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

// RefreshAnnotation on a FleetRollout has the hub ask every member to report again, once for each new value.
// The hub removes it when status reflects the answers of all that are reachable.
const RefreshAnnotation = "fleetroll.io/refresh"

// Read returns the stored part of the planner's input but for the Decisions, and the Gate if there is one.
// A cache needs an index on the names of Gates and Assignments, and shares its objects with the result.
func Read(ctx context.Context, reader client.Reader, rollout *fleet.FleetRollout, isLive func(*fleet.FleetCluster) bool, options ...client.ListOption) (snapshot.Input, *fleet.Gate, error) {
	var (
		shared      = append([]client.ListOption{client.UnsafeDisableDeepCopy}, options...)
		named       = append([]client.ListOption{client.MatchingFields{metav1.ObjectNameField: string(rollout.UID)}}, shared...)
		gates       fleet.GateList
		clusters    fleet.FleetClusterList
		assignments fleet.AssignmentList
	)
	err := errors.Join(reader.List(ctx, &gates, named...), reader.List(ctx, &clusters, shared...))
	plans, plansErr := Plans(ctx, reader, rollout)
	err = errors.Join(err, plansErr, reader.List(ctx, &assignments, named...))

	in := snapshot.Input{FleetRollout: rollout, Plans: plans, Clusters: Clusters(clusters.Items, isLive), Assignments: make(map[string]*fleet.Assignment, len(assignments.Items))}
	for i := range assignments.Items {
		// The namespace says whose word a report is. Nothing that the agent writes does.
		if cluster, isMember := strings.CutPrefix(assignments.Items[i].Namespace, fleet.ClusterNamespacePrefix); isMember {
			in.Assignments[cluster] = &assignments.Items[i]
		}
	}
	if len(gates.Items) == 0 {
		return in, nil, err
	}
	in.Gate = &gates.Items[0].Spec
	return in, &gates.Items[0], err
}

// Plans returns a FleetRollout's Plans, oldest first.
func Plans(ctx context.Context, reader client.Reader, rollout *fleet.FleetRollout) ([]fleet.Plan, error) {
	var list fleet.PlanList
	err := reader.List(ctx, &list, client.UnsafeDisableDeepCopy, client.InNamespace(rollout.Namespace), client.MatchingLabels{fleet.FleetRolloutLabel: string(rollout.UID)})
	plans := slices.DeleteFunc(list.Items, func(plan fleet.Plan) bool { return !metav1.IsControlledBy(&plan, rollout) })
	slices.SortFunc(plans, func(a, b fleet.Plan) int { return cmp.Compare(a.Spec.Sequence, b.Spec.Sequence) })
	return plans, err
}

// Clusters returns the members that are not being deleted.
func Clusters(members []fleet.FleetCluster, isLive func(*fleet.FleetCluster) bool) map[string]snapshot.Cluster {
	clusters := make(map[string]snapshot.Cluster, len(members))
	for i := range members {
		if member := &members[i]; member.DeletionTimestamp.IsZero() {
			clusters[member.Name] = snapshot.Cluster{Labels: member.Labels, Live: isLive(member), Suspended: member.Spec.Suspended}
		}
	}
	return clusters
}
