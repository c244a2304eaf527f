// Package crds installs the CRDs of the projects that Fleetroll works with. They are
// read from their projects' Go modules, so tests meet the real schemas.
package crds

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/apimachinery/pkg/util/yaml"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// Set is some CRDs.
type Set struct {
	// module is empty for files that are in none.
	module, files string
	// kinds is empty for all.
	kinds []string
}

var (
	// GatewayAPI is the standard channel of Gateway API.
	GatewayAPI = Set{module: "sigs.k8s.io/gateway-api@v1.6.3", files: "config/crd/standard/*.yaml"}
	// ClusterAPI is the Cluster of Cluster API.
	ClusterAPI = Set{module: "sigs.k8s.io/cluster-api@v1.14.2", files: "core/config/crd/bases/cluster.x-k8s.io_clusters.yaml"}
	// Istio is Istio's VirtualService and DestinationRule.
	Istio = Set{module: "istio.io/api@v1.32.2", files: "kubernetes/customresourcedefinitions.gen.yaml", kinds: []string{"VirtualService", "DestinationRule"}}
)

// Files returns the CRDs in the files that match a pattern, for a program whose path the user gives.
func Files(pattern string) Set {
	return Set{files: pattern}
}

// Install creates the CRDs that a cluster lacks, and returns once all are served.
func Install(ctx context.Context, config *rest.Config, sets ...Set) error {
	c, err := client.New(config, client.Options{})
	if err != nil {
		return err
	}
	var all []*unstructured.Unstructured
	for _, set := range sets {
		definitions, err := set.read(ctx)
		if err != nil {
			return fmt.Errorf("reading the CRDs in %s: %w", filepath.Join(set.module, set.files), err)
		}
		all = append(all, definitions...)
	}
	for _, definition := range all {
		if err := c.Create(ctx, definition.DeepCopy()); client.IgnoreAlreadyExists(err) != nil {
			return fmt.Errorf("creating %s: %w", definition.GetName(), err)
		}
	}
	for _, definition := range all {
		err := wait.PollUntilContextTimeout(ctx, 100*time.Millisecond, time.Minute, true, func(context.Context) (bool, error) {
			_, err := c.RESTMapper().RESTMapping(kindOf(definition))
			if meta.IsNoMatchError(err) {
				return false, nil
			}
			return err == nil, err
		})
		if err != nil {
			return fmt.Errorf("waiting for %s: %w", definition.GetName(), err)
		}
	}
	return nil
}

// Download fills the module cache, so that Install needs no network.
func (s Set) Download(ctx context.Context) error {
	_, err := download(ctx, s.module)
	return err
}

func (s Set) read(ctx context.Context) (definitions []*unstructured.Unstructured, err error) {
	var dir string
	if s.module != "" {
		if dir, err = download(ctx, s.module); err != nil {
			return nil, err
		}
	}
	files, err := filepath.Glob(filepath.Join(dir, s.files))
	if err != nil {
		return nil, err
	}
	for _, file := range files {
		objects, err := decode(file)
		if err != nil {
			return nil, err
		}
		definitions = append(definitions, slices.DeleteFunc(objects, func(object *unstructured.Unstructured) bool {
			return object.GetKind() != "CustomResourceDefinition" || len(s.kinds) > 0 && !slices.Contains(s.kinds, kindOf(object).Kind)
		})...)
	}
	if len(definitions) == 0 {
		return nil, fmt.Errorf("%s holds none", s.files)
	}
	return definitions, nil
}

// download returns a module's folder in the module cache. Only its files are
// used, so it stays out of go.mod, where it would raise other versions.
func download(ctx context.Context, module string) (string, error) {
	command := exec.CommandContext(ctx, "go", "mod", "download", "-json", module)
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command, err, output)
	}
	var downloaded struct{ Dir string }
	err = json.Unmarshal(output, &downloaded)
	return downloaded.Dir, err
}

func decode(file string) ([]*unstructured.Unstructured, error) {
	content, err := os.Open(file)
	if err != nil {
		return nil, err
	}
	defer content.Close()
	var objects []*unstructured.Unstructured
	for decoder := yaml.NewYAMLToJSONDecoder(content); ; {
		object := &unstructured.Unstructured{}
		if err := decoder.Decode(&object.Object); errors.Is(err, io.EOF) {
			return objects, nil
		} else if err != nil {
			return nil, fmt.Errorf("%s: %w", file, err)
		}
		objects = append(objects, object)
	}
}

func kindOf(definition *unstructured.Unstructured) schema.GroupKind {
	group, _, _ := unstructured.NestedString(definition.Object, "spec", "group")
	kind, _, _ := unstructured.NestedString(definition.Object, "spec", "names", "kind")
	return schema.GroupKind{Group: group, Kind: kind}
}
