package main

import (
	"bytes"
	"cmp"
	"context"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/google/go-containerregistry/pkg/authn"
	"github.com/google/go-containerregistry/pkg/name"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/empty"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/types"
	"golang.org/x/crypto/x509roots/fallback/bundle"
)

const (
	programFolder = "usr/local/bin"
	// pluginFolder is the --plugin-dir of the agent's chart.
	pluginFolder = "usr/local/libexec/fleetroll"
	// id is that of the user and the group. With a name, the kubelet could not tell that it is not root.
	id = "65532"
)

// servers have an image each, with the programs of some patterns of packages in a folder for each.
var servers = []struct {
	name    string
	folders map[string]string
}{
	{"fleetroll-hub", map[string]string{"./cmd/fleetroll-hub": programFolder}},
	{"fleetroll-agent", map[string]string{"./cmd/fleetroll-agent": programFolder, "./plugins/...": pluginFolder}},
}

// images reports the reference of each server's index, pushed or not.
func (r release) images(ctx context.Context) error {
	platforms, err := r.targets()
	if err != nil {
		return err
	}
	for _, server := range servers {
		tag, err := name.NewTag(r.registry+"/"+server.name+":"+r.version, name.StrictValidation)
		if err != nil {
			return fmt.Errorf("--registry or --version: %w", err)
		}
		index := mutate.IndexMediaType(empty.Index, types.OCIImageIndex)
		for _, platform := range platforms {
			image, err := r.image(ctx, server.name, server.folders, platform)
			if err == nil && !r.push {
				err = r.save(fmt.Sprintf("%s-%s.tar", server.name, platform.Architecture), tag, image)
			}
			if err != nil {
				return err
			}
			index = mutate.AppendManifests(index, mutate.IndexAddendum{Add: image, Descriptor: v1.Descriptor{Platform: &platform}})
		}
		digest, err := index.Digest()
		if err == nil && r.push {
			err = remote.WriteIndex(tag, index, remote.WithContext(ctx), remote.WithAuthFromKeychain(authn.DefaultKeychain))
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(r.report, "%s@%s\n", tag, digest)
	}
	return nil
}

func (r release) image(ctx context.Context, program string, folders map[string]string, platform v1.Platform) (v1.Image, error) {
	programs, err := r.programs(ctx, platform, folders)
	if err != nil {
		return nil, err
	}
	image, configErr := mutate.ConfigFile(empty.Image, &v1.ConfigFile{
		OS: platform.OS, Architecture: platform.Architecture, Created: v1.Time{Time: epoch}, RootFS: v1.RootFS{Type: "layers"},
		Config: v1.Config{
			Entrypoint: []string{"/" + programFolder + "/" + program},
			Env:        []string{"PATH=/" + programFolder},
			User:       id + ":" + id,
			Labels: map[string]string{
				"org.opencontainers.image.source":   "https://github.com/fleetroll/fleetroll",
				"org.opencontainers.image.licenses": "Apache-2.0",
				"org.opencontainers.image.version":  r.version,
			},
		},
	})
	base, baseErr := layerOf(system())
	top, topErr := layerOf(programs)
	if err := cmp.Or(configErr, baseErr, topErr); err != nil {
		return nil, err
	}
	return mutate.AppendLayers(mutate.ConfigMediaType(mutate.MediaType(image, types.OCIManifestSchema1), types.OCIConfigJSON), base, top)
}

// system is all that the programs need around them: public certificate authorities, their user, and a place for sockets.
func system() map[string]file {
	var authorities []byte
	for root := range bundle.Roots() {
		// A file cannot say that an authority is trusted only in part.
		if root.Constraint == nil {
			authorities = append(authorities, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: root.Certificate})...)
		}
	}
	return map[string]file{
		"etc/ssl/certs/ca-certificates.crt": {mode: 0o644, content: authorities},
		// The kubelet passes on the image's user without its group, and a user that is not listed here gets group 0.
		"etc/passwd": {mode: 0o644, content: []byte("fleetroll:x:" + id + ":" + id + "::/:/sbin/nologin\n")},
		"etc/group":  {mode: 0o644, content: []byte("fleetroll:x:" + id + ":\n")},
		// Every container can write there, with no emptyDir, for which kubectl drain would refuse the pod.
		"tmp": {mode: 0o777, link: "dev/shm"},
	}
}

func layerOf(files map[string]file) (v1.Layer, error) {
	var archive bytes.Buffer
	if err := writeTar(&archive, files); err != nil {
		return nil, err
	}
	open := func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(archive.Bytes())), nil }
	return tarball.LayerFromOpener(open, tarball.WithMediaType(types.OCILayer), tarball.WithCompressedCaching)
}

// save writes what `docker load` and `kind load image-archive` read.
func (r release) save(file string, tag name.Tag, image v1.Image) error {
	return errors.Join(os.MkdirAll(r.output, 0o755), tarball.WriteToFile(filepath.Join(r.output, file), tag, image))
}
