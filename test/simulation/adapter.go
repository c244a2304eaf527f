package simulation

import (
	"context"
	"fmt"
	"maps"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetroll/fleetroll/agent/admission"
	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	adapters "github.com/fleetroll/fleetroll/agent/workload/deployment"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// This file shows the model to the real webhook and the real adapters, as API objects. client.go takes their writes.

const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	desiredAnnotation  = "deployment.kubernetes.io/desired-replicas"
)

// view is what the adapter makes of one version of a Deployment. It is kept, as that is most of a history's cost.
type view struct {
	cluster *cluster
	seen    *deployment
	object  *adapter.Object
	state   workload.State
	// style is that of the hold, or else the Rollout's.
	style rollouts.Style
	// deferred is the digest of the template that it is marked with, if any.
	deferred string
	driver   adapter.Driver
	client   *engineClient
	// reached holds the targets and endings for which the driver has nothing to write.
	reached map[any]bool
}

type viewKey struct {
	seen  *deployment
	style rollouts.Style
}

func (c *cluster) view(seen *deployment, style rollouts.Style) *view {
	key := viewKey{seen, style}
	if v := c.views[key]; v != nil {
		return v
	}
	v := &view{cluster: c, seen: seen, style: style, reached: map[any]bool{}}
	switch {
	case seen.forbidden:
		v.state.Problem = "reading the Deployment is forbidden"
	case !seen.missing:
		object := seen.object()
		v.object = &adapter.Object{Unstructured: object, Adapter: must(catalog.AdapterFor(object, style))}
		v.state = v.object.State()
		v.deferred = hold.Deferred(object)
	}
	if v.state.Hold != nil {
		v.style = v.state.Hold.Style
	}
	c.views[key] = v
	return v
}

func (v *view) inspect() adapter.Driver {
	if v.driver == nil {
		// The driver replaces its Object's content as it writes.
		object := *v.object
		v.client = &engineClient{cluster: v.cluster, known: v.seen}
		object.Access = kube.Access{Pass: v.cluster.world.idlePass, Client: v.client}
		v.driver = must(adapters.Adapters(v)[v.style].Inspect(context.Background(), &object))
	}
	return v.driver
}

// runningRevision returns the digest of the adapter's RunningTemplate, if it has one.
func (v *view) runningRevision(preferred string) string {
	if running := must(v.inspect().RunningTemplate(context.Background(), preferred)); running != nil {
		return running.Digest()
	}
	return ""
}

// drive has the adapter make its writes toward a goal.
func (v *view) drive(goal any, write func(context.Context, adapter.Driver) error) error {
	if v.reached[goal] {
		return nil
	}
	driver := v.inspect()
	client := v.client
	// The link may look while a write waits its turn, and a driver that has written is spent.
	v.driver = nil
	err := write(context.Background(), driver)
	if !client.hasWritten {
		v.driver, v.reached[goal] = driver, err == nil
	}
	return err
}

// ReplicaSets implements deployment.Reader.
func (v *view) ReplicaSets(_ context.Context, owner *adapter.Object) (sets []*adapters.ReplicaSet, _ error) {
	digests := v.cluster.digests
	for _, rs := range v.seen.sets {
		if rs.ownerUID() != owner.GetUID() {
			continue
		}
		if digests[rs] == nil {
			digests[rs] = must(adapters.DigestReplicaSet(rs.object()))
		}
		sets = append(sets, digests[rs])
	}
	return sets, nil
}

// Pods implements deployment.Reader.
func (v *view) Pods(_ context.Context, owner *adapter.Object) (pods []workload.Pod, _ error) {
	for _, rs := range v.seen.sets {
		// The Deployment's selector selects the pods of its canaries too.
		if owner.GetUID() == name || owner.GetUID() == rs.ownerUID() {
			pods = append(pods, rs.listPods()...)
		}
	}
	return pods, nil
}

// Canaries implements deployment.Reader.
func (v *view) Canaries(context.Context, *adapter.Object, string) (canaries []*unstructured.Unstructured, _ error) {
	for _, rs := range v.seen.sets {
		if rs.canary != nil {
			canaries = append(canaries, withStatus(rs.canary, rs.canary.GetGeneration(), rs.pods, rs.pods, rs.available))
		}
	}
	return canaries, nil
}

// object returns the Deployment as the API serves it. Only its status is a copy.
func (d *deployment) object() *unstructured.Unstructured {
	pods, available := total(d.own())
	return withStatus(d.manifest, d.observed, pods, d.set(d.template).pods, available)
}

func withStatus(manifest *unstructured.Unstructured, observed int64, pods, updated, available int32) *unstructured.Unstructured {
	object := maps.Clone(manifest.Object)
	object["status"] = map[string]any{
		"observedGeneration": observed, "replicas": int64(pods), "updatedReplicas": int64(updated), "readyReplicas": int64(available), "availableReplicas": int64(available),
	}
	return &unstructured.Unstructured{Object: object}
}

func (rs replicaSet) name() string {
	if rs.canary != nil {
		return rs.canary.GetName()
	}
	return name + "-" + rs.hash
}

func (rs replicaSet) uid() types.UID {
	return types.UID(rs.hash + "/" + strconv.Itoa(rs.created))
}

func (rs replicaSet) ownerUID() types.UID {
	if rs.canary != nil {
		return rs.canary.GetUID()
	}
	return name
}

func (rs replicaSet) object() *unstructured.Unstructured {
	object := kube.Stub(appsv1.SchemeGroupVersion.WithKind("ReplicaSet"), name, rs.name())
	object.SetUID(rs.uid())
	object.SetCreationTimestamp(metav1.NewTime(epoch.Add(time.Duration(rs.created) * time.Second)))
	object.SetOwnerReferences([]metav1.OwnerReference{{UID: rs.ownerUID(), Controller: new(true)}})
	kube.SetLabel(object, appsv1.DefaultDeploymentUniqueLabelKey, rs.hash)
	kube.SetAnnotation(object, revisionAnnotation, strconv.Itoa(rs.revision))
	kube.SetAnnotation(object, desiredAnnotation, rs.desired)
	podTemplate := map[string]any(podTemplateOf(rs.template))
	if rs.canary != nil {
		podTemplate = workload.TemplateInForce(rs.canary)
	}
	object.Object["spec"] = map[string]any{"replicas": int64(rs.pods), "template": podTemplate}
	return withStatus(object, 0, rs.pods, rs.pods, rs.available)
}

func (rs replicaSet) listPods() []workload.Pod {
	pods, owner := make([]workload.Pod, rs.pods), rs.uid()
	for i := range pods {
		pods[i] = workload.Pod{Name: rs.template + "-" + strconv.Itoa(i), Owner: owner, Revision: rs.hash, Ready: i < int(rs.available)}
	}
	for i, times := range rs.times() {
		pods[i].Created, pods[i].ReadySince = times.created, times.readySince
		if pods[i].Exits = exitsOf(times, pods[i].Ready); times.exits > 0 {
			pods[i].UID = types.UID(pods[i].Name + times.created.String())
		}
	}
	return pods
}

// admitted returns what is stored when someone other than the agent writes a template.
func (c *cluster) admitted(t template) *deployment {
	d := c.deployment.latest()
	stored := d.object()
	incoming := stored.DeepCopy()
	digestOf(t)
	podTemplateOf(t).ApplyTo(incoming)
	if t == d.template || !isRestartOf(t, d.template) {
		// The mark is in the merge base of an apply, and not of a restart.
		hold.Defer(incoming, nil)
	}
	var active *rollouts.Rollout
	if rollout := c.rollout.latest(); rollout != nil && admission.Intercepts(&rollout.Rollout) {
		active = &rollout.Rollout
	}
	admitted, _, err := admission.Admit(active, hold.Write{Stored: stored, Incoming: incoming})
	return d.withManifest(must(admitted, err))
}

// must ends a history in which the product refuses what the model gives it.
func must[T any](value T, err error) T {
	if err != nil {
		panic(fmt.Errorf("a valid object is refused: %w", err))
	}
	return value
}
