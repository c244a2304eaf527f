// Package script finds and runs the Lua scripts that users write for Ingress
// classes and network objects that are not built in. docs/scripts.md is the contract.
package script

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	utiljson "k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/watch"
)

// The namespaces are not known, or may not exist, when the role is installed.
// +kubebuilder:rbac:groups="",resources=configmaps,resourceNames=kruise-rollout-configuration,verbs=list;watch

const (
	configMapName    = "kruise-rollout-configuration"
	keyPrefix        = "lua.traffic.routing."
	defaultNamespace = "fleetroll-system"
	kruiseNamespace  = "kruise-rollout"
)

// Key is a script's key in the ConfigMap.
type Key string

// IngressKey returns the key of the script for an Ingress class.
func IngressKey(class string) Key {
	return Key(keyPrefix + "ingress." + class)
}

// KindKey returns the key of the script for a kind of network object.
func KindKey(kind, group string) Key {
	return Key(keyPrefix + kind + "." + group)
}

// Missing returns the error for a script that is needed, and that Find did not find.
func (k Key) Missing() error {
	return fmt.Errorf("no script %s in ConfigMap %s of namespace %s", k, configMapName, strings.Join(namespaces(), " or "))
}

func namespaces() []string {
	return slices.Compact([]string{cmp.Or(os.Getenv("POD_NAMESPACE"), defaultNamespace), kruiseNamespace})
}

// Script is a user's script.
type Script struct {
	key       Key
	configMap types.NamespacedName
	source    string
}

// Source returns the data of a ConfigMap, or nil if that does not exist.
type Source func(context.Context, types.NamespacedName) (map[string]string, error)

// Watched returns the source for a pass. An edit of a script wakes the pass's reader.
func Watched(pass *watch.Pass) Source {
	return func(ctx context.Context, name types.NamespacedName) (map[string]string, error) {
		query := watch.Query{Kind: corev1.SchemeGroupVersion.WithKind("ConfigMap"), Namespace: name.Namespace, Name: name.Name}
		data, _, err := watch.Get(ctx, pass, query, dataOf, name)
		return data, err
	}
}

// Direct returns a source that asks the API server each time.
func Direct(reader client.Reader) Source {
	return func(ctx context.Context, name types.NamespacedName) (map[string]string, error) {
		// The agent may list it by name, and not get it.
		list := &corev1.ConfigMapList{}
		if err := reader.List(ctx, list, client.InNamespace(name.Namespace), client.MatchingFields{metav1.ObjectNameField: name.Name}); err != nil || len(list.Items) == 0 {
			return nil, err
		}
		return list.Items[0].Data, nil
	}
}

// Find returns a script from a pass's source, or nil if there is none.
func Find(ctx context.Context, pass *watch.Pass, key Key) (*Script, error) {
	return Watched(pass).Find(ctx, key)
}

// Find returns a script, or nil if there is none.
func (read Source) Find(ctx context.Context, key Key) (*Script, error) {
	for _, namespace := range namespaces() {
		name := types.NamespacedName{Namespace: namespace, Name: configMapName}
		sources, err := read(ctx, name)
		if err != nil {
			return nil, fmt.Errorf("reading ConfigMap %s: %w", name, err)
		}
		if source := sources[string(key)]; strings.TrimSpace(source) != "" {
			return &Script{key: key, configMap: name, source: source}, nil
		}
	}
	return nil, nil
}

func dataOf(configMap *unstructured.Unstructured) (map[string]string, error) {
	data, _, err := unstructured.NestedStringMap(configMap.Object, "data")
	return data, err
}

// String names the script, as messages show it.
func (s *Script) String() string {
	return fmt.Sprintf("script %s in ConfigMap %s", s.key, s.configMap)
}

// Run runs the script with the JSON form of input as its global obj, and decodes
// the table that it returns into result.
func (s *Script) Run(ctx context.Context, input, result any) error {
	encoded, err := json.Marshal(input)
	if err != nil {
		return err
	}
	outcome, err := shared.run(ctx, s.source, encoded)
	if err != nil {
		return fmt.Errorf("%s: %w", s, err)
	}
	if outcome.Failure != "" {
		return fmt.Errorf("%s: %s", s, outcome.Failure)
	}
	if err := utiljson.Unmarshal(outcome.Result, result); err != nil {
		return fmt.Errorf("%s: its result has the wrong shape: %w", s, err)
	}
	return nil
}
