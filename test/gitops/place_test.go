package gitops

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/yaml"
	"sigs.k8s.io/controller-runtime/pkg/client"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/cluster"
)

// place is one test's namespace in one cluster.
type place struct {
	*WithT
	*site
	t         *testing.T
	namespace string
}

func newPlace(t *testing.T, in *site, namespace string) *place {
	t.Helper()
	p := &place{WithT: NewWithT(t), t: t, site: in, namespace: namespace}
	p.Expect(in.Create(t.Context(), &corev1.Namespace{ObjectMeta: metav1.ObjectMeta{Name: namespace}})).To(Succeed())
	t.Cleanup(p.keepIfFailed)
	return p
}

func (p *place) key() client.ObjectKey {
	return client.ObjectKey{Namespace: p.namespace, Name: shopName}
}

// create makes objects that are deleted once the test has passed, so that no tool goes on working for them.
func (p *place) create(in *site, namespace, manifests string) {
	p.t.Helper()
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(manifests)); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(object)
		if errors.Is(err, io.EOF) {
			return
		}
		p.Expect(err).NotTo(HaveOccurred())
		object.SetNamespace(namespace)
		p.Expect(in.Create(p.t.Context(), object)).To(Succeed())
		p.t.Cleanup(func() {
			if p.t.Failed() {
				p.keep(in, namespace, object.GetKind()+"/"+object.GetName())
				return
			}
			p.Expect(in.Delete(context.Background(), object)).To(Succeed())
		})
	}
}

func (p *place) read(in *site, object *unstructured.Unstructured) *unstructured.Unstructured {
	p.t.Helper()
	p.Expect(in.Get(p.t.Context(), client.ObjectKeyFromObject(object), object)).To(Succeed())
	return object
}

func (p *place) annotate(in *site, object client.Object, key, value string) {
	p.t.Helper()
	patch := fmt.Appendf(nil, `{"metadata": {"annotations": {%q: %q}}}`, key, value)
	p.Expect(in.Patch(p.t.Context(), object, client.RawPatch(types.MergePatchType, patch))).To(Succeed())
}

// census counts pods by version. Those that are starting or ending count apart.
type census = map[string]int

func (p *place) podList() []corev1.Pod {
	p.t.Helper()
	list := &corev1.PodList{}
	p.Expect(p.List(p.t.Context(), list, client.InNamespace(p.namespace))).To(Succeed())
	return list.Items
}

func (p *place) pods() census {
	p.t.Helper()
	counts := census{}
	for _, pod := range p.podList() {
		state := versionOf(&pod)
		if pod.Status.Phase != corev1.PodRunning || pod.DeletionTimestamp != nil {
			state += " unready"
		}
		counts[state]++
	}
	return counts
}

func versionOf(pod *corev1.Pod) string {
	_, tag, _ := strings.Cut(pod.Spec.Containers[0].Image, ":")
	return tag
}

func (p *place) deployment() *appsv1.Deployment {
	p.t.Helper()
	deployment := &appsv1.Deployment{}
	p.Expect(p.Get(p.t.Context(), p.key(), deployment)).To(Succeed())
	return deployment
}

// rolloutStatus returns an empty status while that answers an older spec.
func (p *place) rolloutStatus() (rollouts.RolloutStatus, error) {
	rollout := &rollouts.Rollout{}
	if err := p.Get(p.t.Context(), p.key(), rollout); err != nil || rollout.Status.ObservedGeneration != rollout.Generation {
		return rollouts.RolloutStatus{}, err
	}
	return rollout.Status, nil
}

func (p *place) configMap(name string) (map[string]string, error) {
	configMap := &corev1.ConfigMap{}
	err := p.Get(p.t.Context(), client.ObjectKey{Namespace: p.namespace, Name: name}, configMap)
	return configMap.Data, err
}

// record keeps each state of a kind's objects until the test ends, so that a short one is not missed.
func record[T client.Object](p *place, list client.ObjectList, options ...client.ListOption) (sofar func() []T) {
	p.t.Helper()
	watcher, err := p.Watch(p.t.Context(), list, append(options, client.InNamespace(p.namespace))...)
	p.Expect(err).NotTo(HaveOccurred())
	states, ended := cluster.Record[T](watcher)
	return func() []T {
		p.t.Helper()
		p.Expect(ended).NotTo(BeClosed())
		return states()
	}
}

func (p *place) keepIfFailed() {
	if p.t.Failed() && p.site != theBench.hub {
		p.keep(p.site, p.namespace, "rollouts,deployments,pods,configmaps,services,httproutes,events")
	}
}

// keep adds objects to a file beside the logs, which is named after the test's namespace and the cluster.
func (p *place) keep(in *site, namespace, objects string) {
	// The test's own context has ended by now.
	manifests, _ := in.Kubectl(context.Background(), "", "get", "--namespace", namespace, objects, "--output=yaml")
	file, err := os.OpenFile(filepath.Join(theBench.dir, p.namespace+"-"+p.Name+".yaml"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	p.Expect(err).NotTo(HaveOccurred())
	defer file.Close()
	p.Expect(file.WriteString("---\n" + manifests)).Error().NotTo(HaveOccurred())
}

func reference(apiVersion, kind, namespace, name string) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{"apiVersion": apiVersion, "kind": kind}}
	object.SetNamespace(namespace)
	object.SetName(name)
	return object
}

func text(object *unstructured.Unstructured, path string) string {
	value, _, _ := unstructured.NestedString(object.Object, strings.Split(path, ".")...)
	return value
}
