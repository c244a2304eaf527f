// Package scopetest gives a router's unit tests a scope that exists only in memory.
package scopetest

import (
	"context"
	"errors"
	"testing"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilyaml "k8s.io/apimachinery/pkg/util/yaml"
	dynamicfake "k8s.io/client-go/dynamic/fake"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/watch"
)

// Namespace is the namespace of every scope.
const Namespace = "shop"

var configMapKind = schema.GroupVersionKind{Version: "v1", Kind: "ConfigMap"}

// New returns a scope of the Service web that holds the objects, and the client
// behind it. It serves ConfigMaps and the objects' kinds, and takes no writes but dry runs.
func New(t *testing.T, objects ...*unstructured.Unstructured) (traffic.Scope, *dynamicfake.FakeDynamicClient) {
	t.Helper()
	mapper := meta.NewDefaultRESTMapper(nil)
	listKinds := map[schema.GroupVersionResource]string{}
	serve := func(kind schema.GroupVersionKind) {
		mapper.Add(kind, meta.RESTScopeNamespace)
		resource, _ := meta.UnsafeGuessKindToResource(kind)
		listKinds[resource] = kind.Kind + "List"
	}
	serve(configMapKind)
	var stored []runtime.Object
	for _, object := range objects {
		serve(object.GroupVersionKind())
		stored = append(stored, object.DeepCopy())
	}
	server := dynamicfake.NewSimpleDynamicClientWithCustomListKinds(runtime.NewScheme(), listKinds, stored...)

	watcher := watch.NewPool(server, mapper).NewWatcher()
	queue := workqueue.NewTypedRateLimitingQueue(workqueue.DefaultTypedControllerRateLimiter[reconcile.Request]())
	if err := watcher.Start(t.Context(), queue); err != nil {
		t.Fatal(err)
	}
	pass := watcher.Begin(reconcile.Request{})
	t.Cleanup(func() {
		pass.End()
		// A pass that reads nothing stops the watches.
		watcher.Begin(reconcile.Request{}).End()
		queue.ShutDown()
	})
	return traffic.Scope{
		Access:        kube.Access{Pass: pass, Client: &DryRunner{}},
		Namespace:     Namespace,
		Owner:         metav1.OwnerReference{APIVersion: "rollouts.kruise.io/v1beta1", Kind: "Rollout", Name: "web", UID: "rollout-uid"},
		StableService: "web",
		CanaryService: "web-canary",
	}, server
}

// DryRunner stands for an API server that accepts every dry run of a patch.
type DryRunner struct {
	client.Client
	// Defaults are filled in.
	Defaults kube.Fields
	Calls    int
}

// Patch implements client.Client.
func (d *DryRunner) Patch(_ context.Context, object client.Object, _ client.Patch, options ...client.PatchOption) error {
	if len(new(client.PatchOptions).ApplyOptions(options).DryRun) == 0 {
		return errors.New("a router must not write")
	}
	d.Calls++
	d.Defaults.ApplyTo(object.(*unstructured.Unstructured))
	return nil
}

// Parse returns the value of a YAML document.
func Parse[T any](t *testing.T, document string) T {
	t.Helper()
	var value T
	if err := utilyaml.Unmarshal([]byte(document), &value); err != nil {
		t.Fatalf("parsing %s: %v", document, err)
	}
	return value
}

// Scripts returns a ConfigMap that holds one script.
func Scripts(namespace, key, source string) *unstructured.Unstructured {
	configMap := kube.Stub(configMapKind, namespace, "kruise-rollout-configuration")
	configMap.Object["data"] = map[string]any{key: source}
	return configMap
}
