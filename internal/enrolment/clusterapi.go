package enrolment

import (
	"fmt"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/client-go/tools/cache"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// JoinLabel on a Cluster of Cluster API asks the hub to make it a member.
const JoinLabel = "fleetroll.io/join"

// ClusterKind is Cluster API's Cluster.
var ClusterKind = schema.GroupVersionKind{Group: "cluster.x-k8s.io", Version: "v1beta2", Kind: "Cluster"}

// OptsIn reads a label of consent. A value that says neither yes nor no is an
// error, so that a slip of the keyboard takes no member out.
func OptsIn(cluster metav1.Object, label string) (bool, error) {
	switch value, isSet := cluster.GetLabels()[label]; {
	case strings.EqualFold(value, "true"):
		return true, nil
	case !isSet || strings.EqualFold(value, "false"):
		return false, nil
	default:
		return false, fmt.Errorf("the label %s is %q: make it true or false", label, value)
	}
}

// SourceOf returns the Cluster that a FleetCluster was made from, if there is one.
func SourceOf(member metav1.Object) (types.NamespacedName, bool) {
	source, err := cache.ParseObjectName(member.GetAnnotations()[fleet.ClusterAPIAnnotation])
	return source.AsNamespacedName(), err == nil && source.Name != ""
}
