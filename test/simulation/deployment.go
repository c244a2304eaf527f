package simulation

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
)

// deployment is a Deployment with its ReplicaSets, or the pods of a plugin. Its methods return changed copies.
type deployment struct {
	// manifest is the stored object, with no status. It is nil under a plugin.
	manifest *unstructured.Unstructured
	// These three repeat the manifest's spec. A plugin's resource is paused while it has a new template.
	template template
	replicas int32
	paused   bool
	// deferred is the template that the manifest's annotation names, if any.
	deferred template
	// limits are the owner's.
	limits limits
	// observed is the last generation that the stock controller has seen.
	observed int64
	// forbidden is true while the agent may not read it, and missing while it does not exist.
	forbidden, missing bool
	// incarnation stands for its UID.
	incarnation int
	// sets are oldest first, and include those of extra canaries.
	sets []replicaSet
}

// limits are maxSurge and maxUnavailable.
type limits struct {
	surge, unavailable string
}

type replicaSet struct {
	template template
	// hash is the revision label of its pods.
	hash            string
	pods, available int32
	// started has an entry for each pod that has ever been ready. The ready ones come first.
	started *[]podTimes
	// created orders the ReplicaSets by age. revision and desired are the stock controller's annotations.
	created, revision int
	desired           string
	// canary is the extra Deployment that owns it, if any.
	canary *unstructured.Unstructured
}

// podTimes are by the cluster's clock.
type podTimes struct {
	created, readySince, exited time.Time
	exits                       int32
}

// times returns those of the pods that are still there.
func (rs replicaSet) times() []podTimes {
	if rs.started == nil {
		return nil
	}
	return (*rs.started)[:min(len(*rs.started), int(rs.pods))]
}

// newDeployment returns one as its owner creates it, with no pods yet.
func newDeployment(t template, replicas int32, bounds limits) *deployment {
	manifest := kube.Stub(appsv1.SchemeGroupVersion.WithKind("Deployment"), name, name)
	manifest.SetUID(name)
	manifest.SetGeneration(1)
	kube.Fields{
		"spec.replicas":             int64(replicas),
		"spec.revisionHistoryLimit": int64(10),
		"spec.selector.matchLabels": map[string]any{"app": name},
		"spec.strategy":             bounds.strategy(),
	}.ApplyTo(manifest)
	digestOf(t)
	podTemplateOf(t).ApplyTo(manifest)
	return &deployment{manifest: manifest, template: t, replicas: replicas, limits: bounds}
}

func (l limits) strategy() map[string]any {
	value := func(count string) any {
		if parsed := intstr.Parse(count); parsed.Type == intstr.Int {
			return int64(parsed.IntVal)
		}
		return count
	}
	return map[string]any{"type": "RollingUpdate", "rollingUpdate": map[string]any{"maxSurge": value(l.surge), "maxUnavailable": value(l.unavailable)}}
}

// resolve returns the limits in pods, as Kubernetes documents them.
func (l limits) resolve(replicas int32) (surge, unavailable int32) {
	up, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(l.surge)), int(replicas), true)
	down, _ := intstr.GetScaledValueFromIntOrPercent(new(intstr.Parse(l.unavailable)), int(replicas), false)
	if up == 0 && down == 0 {
		down = 1
	}
	return int32(up), min(int32(down), replicas)
}

// floor is the least number of ready pods that the owner allows.
func (d *deployment) floor() int32 {
	_, unavailable := d.limits.resolve(d.replicas)
	return d.replicas - unavailable
}

// withManifest is what the API server makes of a write. It returns d itself if nothing changes.
func (d *deployment) withManifest(written *unstructured.Unstructured) *deployment {
	manifest := written.DeepCopy()
	delete(manifest.Object, "status")
	manifest.SetResourceVersion("")
	if reflect.DeepEqual(manifest.Object, d.manifest.Object) {
		return d
	}
	if !reflect.DeepEqual(manifest.Object["spec"], d.manifest.Object["spec"]) || !reflect.DeepEqual(manifest.GetAnnotations(), d.manifest.GetAnnotations()) {
		manifest.SetGeneration(d.manifest.GetGeneration() + 1)
	}
	next := *d
	next.manifest, next.template = manifest, templateOf(workload.TemplateInForce(manifest).Digest())
	next.deferred = templateOf(hold.Deferred(manifest))
	next.replicas, next.paused = adapter.Replicas(manifest), kube.Field(manifest, "spec.paused") == true
	return &next
}

func (d *deployment) String() string {
	parts := []any{d.template, fmt.Sprint("x", d.replicas), field("forbidden", d.forbidden), field("missing", d.missing)}
	if d.paused {
		parts = append(parts, "held")
	}
	parts = append(parts, field("deferred", d.deferred))
	for _, rs := range d.sets {
		if rs.canary != nil {
			parts = append(parts, "canary")
		}
		if rs.pods > 0 {
			parts = append(parts, fmt.Sprintf("[%s %d/%d]", rs.template, rs.available, rs.pods))
		}
	}
	return words(parts...)
}

// set returns the Deployment's own ReplicaSet of a template, which has no hash unless it exists.
func (d *deployment) set(t template) replicaSet {
	if i := slices.IndexFunc(d.sets, func(rs replicaSet) bool { return rs.template == t && rs.canary == nil }); i >= 0 {
		return d.sets[i]
	}
	return replicaSet{template: t}
}

// labelled returns the ReplicaSet whose pods have a revision label, or an empty one.
func (d *deployment) labelled(hash string) replicaSet {
	if i := slices.IndexFunc(d.sets, func(rs replicaSet) bool { return rs.hash == hash }); i >= 0 {
		return d.sets[i]
	}
	return replicaSet{}
}

// own returns the ReplicaSets that are not an extra canary's.
func (d *deployment) own() []replicaSet {
	return slices.DeleteFunc(slices.Clone(d.sets), func(rs replicaSet) bool { return rs.canary != nil })
}

func (d *deployment) isRollingUpdate() bool {
	return kube.Field(d.manifest, "spec.strategy.type") == "RollingUpdate"
}

func (d *deployment) hasCanary() bool {
	return slices.ContainsFunc(d.sets, func(rs replicaSet) bool { return rs.canary != nil })
}

// count adds up the pods whose template meets a condition, an extra canary's too.
func (d *deployment) count(meets func(template) bool) (pods, available int32) {
	for _, rs := range d.sets {
		if meets(rs.template) {
			pods, available = pods+rs.pods, available+rs.available
		}
	}
	return pods, available
}

func (d *deployment) countAll() (pods, available int32) {
	return total(d.sets)
}

func total(sets []replicaSet) (pods, available int32) {
	for _, rs := range sets {
		pods, available = pods+rs.pods, available+rs.available
	}
	return pods, available
}

// running returns the templates that have pods.
func (d *deployment) running() (templates []template) {
	for _, rs := range d.sets {
		if rs.pods > 0 {
			templates = append(templates, rs.template)
		}
	}
	return templates
}

// isComplete reports whether it is not held, and has just its pods, all of its template and available.
func (d *deployment) isComplete() bool {
	pods, _ := d.countAll()
	return !d.paused && !d.missing && pods == d.replicas && d.set(d.template).available == pods
}

// with adds or replaces a ReplicaSet. One that shrinks loses its unready pods first.
func (d *deployment) with(changed replicaSet) *deployment {
	next := *d
	next.sets = slices.Clone(d.sets)
	changed.available = min(changed.available, changed.pods)
	if changed.started != nil && len(*changed.started) > int(changed.pods) {
		changed.started = new(changed.times())
	}
	if i := slices.IndexFunc(d.sets, func(rs replicaSet) bool { return rs.hash == changed.hash }); i >= 0 {
		next.sets[i] = changed
		return &next
	}
	for _, rs := range d.sets {
		changed.created = max(changed.created, rs.created+1)
	}
	next.sets = append(next.sets, changed)
	return &next
}

// ready returns the ReplicaSet with all its pods ready.
func (rs replicaSet) ready(now time.Time) replicaSet {
	times := slices.Clone(rs.times())
	for i := int(rs.available); i < int(rs.pods); i++ {
		if i == len(times) {
			times = append(times, podTimes{created: now})
		}
		times[i].readySince = now
	}
	rs.available, rs.started = rs.pods, &times
	return rs
}

func (d *deployment) without(hash string) *deployment {
	next := *d
	next.sets = slices.DeleteFunc(slices.Clone(d.sets), func(rs replicaSet) bool { return rs.hash == hash })
	return &next
}
