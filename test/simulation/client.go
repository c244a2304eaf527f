package simulation

import (
	"context"
	"errors"
	"slices"
	"strconv"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// canaryMark tells the revision label of an extra canary's pods from that of the Deployment's own.
const canaryMark = "-canary"

var (
	errExists   = errors.New("the object already exists")
	errNotFound = errors.New("the object does not exist")
)

// engineClient takes the adapter's calls to the API server. Any other method panics.
type engineClient struct {
	client.Client
	cluster *cluster
	// known stands for the resource versions that the adapter has.
	known      *deployment
	hasWritten bool
}

func (e *engineClient) write(change func(stored *deployment) (*deployment, error)) error {
	e.hasWritten = true
	return patch(e.cluster.engine, e.cluster.deployment, func(stored *deployment) (*deployment, error) {
		if stored.incarnation != e.known.incarnation {
			return nil, errNotFound
		}
		next, err := change(stored)
		if err == nil && stored == e.known {
			e.known = next
		}
		return next, err
	})
}

func named(d *deployment, object client.Object) (rs replicaSet, exists bool) {
	if i := slices.IndexFunc(d.sets, func(rs replicaSet) bool { return rs.name() == object.GetName() }); i >= 0 {
		return d.sets[i], true
	}
	return rs, false
}

// Get reads a ReplicaSet.
func (e *engineClient) Get(_ context.Context, _ client.ObjectKey, object client.Object, _ ...client.GetOption) error {
	rs, exists := named(e.known, object)
	if !exists {
		return errNotFound
	}
	object.(*unstructured.Unstructured).Object = rs.object().Object
	return nil
}

// Create makes a ReplicaSet, or an extra canary together with its ReplicaSet.
func (e *engineClient) Create(_ context.Context, object client.Object, _ ...client.CreateOption) error {
	created := object.(*unstructured.Unstructured).DeepCopy()
	rs := replicaSet{pods: adapter.Replicas(created), desired: created.GetAnnotations()[desiredAnnotation]}
	rs.revision, _ = strconv.Atoi(created.GetAnnotations()[revisionAnnotation])
	podTemplate := workload.TemplateInForce(created)
	// A canary's template has a label more.
	kube.Fields{"metadata.labels": map[string]any{"app": name}}.ApplyTo(&unstructured.Unstructured{Object: podTemplate})
	rs.template, rs.hash = templateOf(podTemplate.Digest()), created.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey]
	if created.GetLabels()[rollouts.CanaryDeploymentLabel] != "" {
		created.SetUID(types.UID(e.cluster.world.fresh("canary")))
		rs.hash, rs.canary = rs.template+canaryMark, created
	}
	return e.write(func(stored *deployment) (*deployment, error) {
		if _, exists := named(stored, created); exists {
			return nil, errExists
		}
		return stored.with(rs), nil
	})
}

// Patch writes the Deployment, or the size of a ReplicaSet or a canary, unless that has changed since it was read.
func (e *engineClient) Patch(_ context.Context, object client.Object, _ client.Patch, _ ...client.PatchOption) error {
	after := object.(*unstructured.Unstructured)
	return e.write(func(stored *deployment) (*deployment, error) {
		if after.GetName() == name {
			if stored != e.known {
				return nil, errConflict
			}
			next := stored.withManifest(after)
			after.SetGeneration(next.manifest.GetGeneration())
			return next, nil
		}
		rs, exists := named(stored, after)
		if known, _ := named(e.known, after); !exists || rs != known {
			return nil, errConflict
		}
		if rs.pods, rs.desired = adapter.Replicas(after), after.GetAnnotations()[desiredAnnotation]; rs.canary != nil {
			rs.canary = after.DeepCopy()
		}
		return stored.with(rs), nil
	})
}

// Delete removes a ReplicaSet or a canary, and its pods at once.
func (e *engineClient) Delete(_ context.Context, object client.Object, options ...client.DeleteOption) error {
	uid := *(&client.DeleteOptions{}).ApplyOptions(options).Preconditions.UID
	return e.write(func(stored *deployment) (*deployment, error) {
		switch rs, exists := named(stored, object); {
		case !exists:
			return stored, nil
		case uid != rs.uid() && uid != rs.ownerUID():
			return nil, errConflict
		default:
			return stored.without(rs.hash), nil
		}
	})
}
