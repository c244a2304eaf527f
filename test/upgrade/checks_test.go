package upgrade

import (
	"fmt"
	"maps"
	"reflect"
	"strings"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// position is what a user sees of where a release is, but for its pods.
type position struct {
	Phase, Reason, Attempt, Wave string
	Step                         int32
	Plans                        int
	// Network has what sends requests to pods, by cluster, kind and name.
	Network map[string]any
}

func (r *release) position() position {
	r.t.Helper()
	if !r.isFleet {
		status := r.status()
		release := status.Release()
		return position{Phase: string(status.Phase), Reason: string(release.CurrentStepState), Step: release.CurrentStepIndex, Network: r.network()}
	}
	status := r.fleetStatus()
	return position{
		Phase: string(status.Phase), Reason: status.Reason, Attempt: status.Attempt, Wave: status.Wave, Step: status.Step,
		Plans: len(r.inNamespace(hubName, fleet.GroupVersion.String(), "Plan")), Network: r.network(),
	}
}

func (r *release) network() map[string]any {
	r.t.Helper()
	objects := map[string]any{}
	for _, manifest := range r.written {
		written := r.parse(manifest)
		if written.GroupVersionKind().Group == "apps" {
			continue
		}
		for _, member := range r.members() {
			for _, object := range r.inNamespace(member, written.GetAPIVersion(), written.GetKind()) {
				weight := object.GetAnnotations()["nginx.ingress.kubernetes.io/canary-weight"]
				objects[member+" "+object.GetKind()+" "+object.GetName()] = []any{object.Object["spec"], weight}
			}
		}
	}
	return objects
}

// expectAtRest checks that an upgrade has moved nothing. A pod that it replaces only later fails the next expectPods.
func (r *release) expectAtRest() {
	r.t.Helper()
	r.Eventually(r.position).Should(BeComparableTo(r.rest))
	r.Consistently(r.expectNoPodMoved, "1s").Should(Succeed())
}

// save reads our objects in clusters whose server is stopped.
func (r *release) save(clusters ...string) {
	r.saved = map[string][]unstructured.Unstructured{}
	for _, name := range clusters {
		if name != hubName {
			r.saved[name] = r.inNamespace(name, rollouts.GroupVersion.String(), "Rollout")
		} else if r.isFleet {
			r.saved[name] = r.onHub()
		}
	}
}

func (r *release) onHub() []unstructured.Unstructured {
	version := fleet.GroupVersion.String()
	objects := r.list(hubName, version, "FleetCluster")
	for _, kind := range []string{"FleetRollout", "Plan", "Decision"} {
		objects = append(objects, r.inNamespace(hubName, version, kind)...)
	}
	for _, kind := range []string{"Gate", "Assignment"} {
		objects = append(objects, r.list(hubName, version, kind, client.MatchingFields{metav1.ObjectNameField: string(r.fleetRollout().UID)})...)
	}
	return objects
}

// expectNothingLost checks that today's schemas and Go types keep all of the saved objects.
func (r *release) expectNothingLost() {
	for name, objects := range r.saved {
		s := r.world.sites[name]
		for _, saved := range objects {
			kind := saved.GroupVersionKind()
			typed, err := s.Scheme().New(kind)
			r.Expect(err).NotTo(HaveOccurred())
			r.Expect(s.Get(r.t.Context(), client.ObjectKeyFromObject(&saved), typed.(client.Object))).To(Succeed())
			typed.GetObjectKind().SetGroupVersionKind(kind)
			opened, err := runtime.DefaultUnstructuredConverter.ToUnstructured(typed)
			r.Expect(err).NotTo(HaveOccurred())
			wanted := saved.DeepCopy()
			delete(wanted.Object, "metadata")
			// The agents still run, and a report that changes is no loss.
			if kind.Kind == "Assignment" && typed.(client.Object).GetResourceVersion() != saved.GetResourceVersion() {
				delete(wanted.Object, "status")
			}
			r.Expect(lost(kind.Kind, wanted.Object, opened)).To(BeEmpty())
		}
	}
}

// expectStillValid checks that today's rules would take the saved objects anew. Only what has passed them finds that it exists.
func (r *release) expectStillValid() {
	for name, objects := range r.saved {
		for _, saved := range objects {
			again := saved.DeepCopy()
			again.SetResourceVersion("")
			r.Expect(r.world.sites[name].Create(r.t.Context(), again, client.DryRunAll)).To(MatchError(apierrors.IsAlreadyExists, "IsAlreadyExists"))
		}
	}
}

// lost returns the paths of saved values that are missing or changed. A field may be added, and a zero omitted.
func lost(path string, saved, opened any) (paths []string) {
	switch saved := saved.(type) {
	case map[string]any:
		fields, _ := opened.(map[string]any)
		for key, value := range saved {
			paths = append(paths, lost(path+"."+key, value, fields[key])...)
		}
	case []any:
		items, _ := opened.([]any)
		if len(items) != len(saved) {
			return []string{path}
		}
		for i, item := range saved {
			paths = append(paths, lost(fmt.Sprintf("%s[%d]", path, i), item, items[i])...)
		}
	default:
		if saved != opened && (opened != nil || !reflect.ValueOf(saved).IsZero()) {
			return []string{path}
		}
	}
	return paths
}

// expectHandedBack checks that the owner's objects are as they were written, but for a version, with no others of their kinds beside them.
func (r *release) expectHandedBack(version string) {
	r.t.Helper()
	for _, member := range r.members() {
		for _, manifest := range r.written {
			// A dry run fills in the defaults.
			wanted := r.parse(strings.ReplaceAll(manifest, "shop/app:v1", "shop/app:"+version))
			wanted.SetNamespace(metav1.NamespaceDefault)
			r.Expect(r.world.sites[member].Create(r.t.Context(), wanted, client.DryRunAll)).To(Succeed())
			r.Eventually(func() (parts []map[string]any) {
				for _, object := range r.inNamespace(member, wanted.GetAPIVersion(), wanted.GetKind()) {
					parts = append(parts, ownersPart(&object))
				}
				return parts
			}).Should(BeComparableTo([]map[string]any{ownersPart(wanted)}))
		}
	}
}

func ownersPart(object *unstructured.Unstructured) map[string]any {
	labels, annotations := map[string]string{}, map[string]string{}
	maps.Copy(labels, object.GetLabels())
	maps.Copy(annotations, object.GetAnnotations())
	// The label stays for as long as there is a Rollout, and the others are Kubernetes' own.
	delete(labels, rollouts.WorkloadTypeLabel)
	delete(annotations, "deployment.kubernetes.io/revision")
	unstructured.RemoveNestedField(object.Object, "spec", "clusterIP")
	unstructured.RemoveNestedField(object.Object, "spec", "clusterIPs")
	return map[string]any{"name": object.GetName(), "labels": labels, "annotations": annotations, "spec": object.Object["spec"]}
}
