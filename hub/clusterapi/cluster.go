package clusterapi

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/enrolment"
)

// On a Cluster.
const (
	installLabel   = "fleetroll.io/install-agent"
	nameAnnotation = "fleetroll.io/member-name"
	// pausedAnnotation is Cluster API's own, and counts whatever its value.
	pausedAnnotation = "cluster.x-k8s.io/paused"
)

// On a FleetCluster.
const (
	// copiedAnnotation lists the labels that came from the Cluster, so that an operator's own stay.
	copiedAnnotation = "fleetroll.io/copied-labels"
	// installedAnnotation holds the UID of the Cluster whose agent needs no installing.
	installedAnnotation = "fleetroll.io/agent-installed"
)

// cluster is a Cluster. So few fields are read that its Go types are not worth their dependencies.
type cluster struct {
	*unstructured.Unstructured
}

func newCluster() cluster {
	object := &unstructured.Unstructured{}
	object.SetGroupVersionKind(enrolment.ClusterKind)
	return cluster{object}
}

func (c cluster) isPaused() bool {
	_, annotated := c.GetAnnotations()[pausedAnnotation]
	return annotated || c.isTrue("spec", "paused")
}

func (c cluster) hasControlPlane() bool {
	return c.isTrue("status", "initialization", "controlPlaneInitialized")
}

func (c cluster) isTrue(path ...string) bool {
	value, _, _ := unstructured.NestedBool(c.Object, path...)
	return value
}

func (c cluster) source() string {
	return c.GetNamespace() + "/" + c.GetName()
}

// newMember returns the FleetCluster to make for the Cluster.
func (c cluster) newMember() *fleet.FleetCluster {
	member := &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{
		Name:        cmp.Or(c.GetAnnotations()[nameAnnotation], c.GetName()),
		Annotations: map[string]string{fleet.ClusterAPIAnnotation: c.source()},
	}}
	c.copyLabels(member)
	return member
}

// copyLabels gives a member the Cluster's labels, and takes away those that the Cluster has lost.
func (c cluster) copyLabels(member *fleet.FleetCluster) {
	for key := range strings.SplitSeq(member.Annotations[copiedAnnotation], ",") {
		delete(member.Labels, key)
	}
	copied := c.GetLabels()
	maps.DeleteFunc(copied, func(key, _ string) bool { return slices.Contains(trackingLabels, key) })
	member.Labels = labels.Merge(member.Labels, copied)
	member.Annotations[copiedAnnotation] = strings.Join(slices.Sorted(maps.Keys(copied)), ",")
}

// trackingLabels would make a GitOps tool take the FleetCluster for its own, and prune it.
var trackingLabels = []string{"app.kubernetes.io/instance", "argocd.argoproj.io/instance", "applyset.kubernetes.io/part-of"}
