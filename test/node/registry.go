package node

import (
	"archive/tar"
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"runtime"
	"strings"
	"testing/fstest"

	"k8s.io/client-go/rest"

	"github.com/fleetroll/fleetroll/test/checkout"
)

// Registry is the address of the cluster's registry, which also stands in for docker.io.
const Registry = "127.0.0.1:5000"

const (
	ociPrefix    = "application/vnd.oci.image."
	manifestType = ociPrefix + "manifest.v1+json"
	indexType    = ociPrefix + "index.v1+json"
)

// Image is busybox, for /bin/cp and /bin/sleep, with more programs. It names no user, so its own is root.
type Image struct {
	// Programs maps paths in the image, with no leading slash, to files here.
	Programs   map[string]string
	Entrypoint []string
}

// Push writes an image to the registry, under a reference such as shop/app:v1.
func (c *Cluster) Push(ctx context.Context, reference string, image Image) error {
	layer, err := image.layer()
	if err != nil {
		return err
	}
	repository, tag, _ := strings.Cut(reference, ":")
	config, err := json.Marshal(map[string]any{
		"os": "linux", "architecture": runtime.GOARCH,
		"config": map[string]any{"Entrypoint": image.Entrypoint, "Env": []string{"PATH=/bin"}},
		"rootfs": map[string]any{"type": "layers", "diff_ids": []string{digest(layer)}},
	})
	if err != nil {
		return err
	}
	for _, blob := range [][]byte{config, layer} {
		if err := c.upload(ctx, repository, blob); err != nil {
			return err
		}
	}
	manifest := fmt.Appendf(nil, `{"schemaVersion": 2, "config": %s, "layers": [%s]}`, describe("config.v1+json", config), describe("layer.v1.tar", layer))
	_, _, err = c.request(ctx, http.MethodPut, registryURL(repository, "manifests/"+tag), manifestType, manifest)
	return err
}

// Retag gives an image index one more tag.
func (c *Cluster) Retag(ctx context.Context, repository, from, to string) error {
	_, index, err := c.request(ctx, http.MethodGet, registryURL(repository, "manifests/"+from), indexType, nil)
	if err == nil {
		_, _, err = c.request(ctx, http.MethodPut, registryURL(repository, "manifests/"+to), indexType, index)
	}
	return err
}

// layer is not compressed, which saves time at both ends.
func (i Image) layer() ([]byte, error) {
	path, err := checkout.Program("node/bin/busybox", "test-pods")
	if err != nil {
		// After Debian 12, it is here.
		path, err = checkout.Program("node/usr/bin/busybox", "test-pods")
	}
	if err != nil {
		return nil, err
	}
	busybox, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	files := fstest.MapFS{
		"bin/cp":    {Mode: 0o755, Data: busybox},
		"bin/sleep": {Mode: fs.ModeSymlink | 0o777, Data: []byte("cp")},
	}
	for name, path := range i.Programs {
		program, err := os.ReadFile(path)
		if err != nil {
			return nil, err
		}
		files[name] = &fstest.MapFile{Mode: 0o755, Data: program}
	}
	var layer bytes.Buffer
	archive := tar.NewWriter(&layer)
	if err := archive.AddFS(files); err != nil {
		return nil, err
	}
	err = archive.Close()
	return layer.Bytes(), err
}

func (c *Cluster) upload(ctx context.Context, repository string, blob []byte) error {
	_, _, err := c.request(ctx, http.MethodHead, registryURL(repository, "blobs/"+digest(blob)), "", nil)
	if err == nil {
		return nil
	}
	header, _, err := c.request(ctx, http.MethodPost, registryURL(repository, "blobs/uploads/"), "", nil)
	if err != nil {
		return err
	}
	_, _, err = c.request(ctx, http.MethodPut, header.Get("Location")+"&digest="+digest(blob), "application/octet-stream", blob)
	return err
}

func (c *Cluster) request(ctx context.Context, method, address, mediaType string, body []byte) (http.Header, []byte, error) {
	// The registry has the API server's certificate.
	client, err := rest.HTTPClientFor(rest.AnonymousClientConfig(c.Config))
	if err != nil {
		return nil, nil, err
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return nil, nil, err
	}
	request.Header, request.Close = http.Header{"Content-Type": {mediaType}, "Accept": {mediaType}}, true
	response, err := client.Do(request)
	if err != nil {
		return nil, nil, err
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s %s: %s: %s", method, address, response.Status, answer)
	}
	return response.Header, answer, err
}

func registryURL(repository, path string) string {
	return "https://" + Registry + "/v2/" + repository + "/" + path
}

func describe(mediaType string, blob []byte) string {
	return fmt.Sprintf(`{"mediaType": %q, "digest": %q, "size": %d}`, ociPrefix+mediaType, digest(blob), len(blob))
}

func digest(blob []byte) string {
	return fmt.Sprintf("sha256:%x", sha256.Sum256(blob))
}

// noProxy keeps a proxy in the environment from being asked for the cluster's addresses.
func noProxy(*http.Request) (*url.URL, error) {
	return nil, nil
}
