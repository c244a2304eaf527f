package gitops

import (
	"context"
	"fmt"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"time"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/test/crds"
	"github.com/fleetroll/fleetroll/test/process"
)

// gitRepositoryManifest takes a URL.
const gitRepositoryManifest = `
apiVersion: source.toolkit.fluxcd.io/v1
kind: GitRepository
metadata: {name: shop}
spec: {url: %q, ref: {branch: main}, interval: 1m}
---`

// Both take more of their spec.
const (
	kustomizationManifest = `
apiVersion: kustomize.toolkit.fluxcd.io/v1
kind: Kustomization
metadata: {name: shop}
spec: {sourceRef: {kind: GitRepository, name: shop}, path: ` + manifestDir + `, prune: true, wait: true, %s}`

	helmReleaseManifest = `
apiVersion: helm.toolkit.fluxcd.io/v2
kind: HelmRelease
metadata: {name: shop}
spec: {chart: {spec: {sourceRef: {kind: GitRepository, name: shop}, chart: .}}, %s}`
)

func (b *bench) startFlux(ctx context.Context, member *site) error {
	for _, folder := range filepath.SplitList(os.Getenv(flux.manifests)) {
		if err := crds.Install(ctx, member.Config, crds.Files(filepath.Join(folder, "*.yaml"))); err != nil {
			return err
		}
	}
	var storage, health netip.AddrPort
	if err := b.reserve(&storage); err != nil {
		return err
	}
	artifacts := filepath.Join(member.Dir, "artifacts")
	if err := os.Mkdir(artifacts, 0o700); err != nil {
		return err
	}
	// A wait takes up a worker, and all tests wait at once.
	workers := fmt.Sprintf("--concurrent=%d", 2*sideBySide)
	for program, flags := range map[string][]string{
		"source-controller":    {"--storage-path", artifacts, "--storage-addr", storage.String(), "--storage-adv-addr", storage.String()},
		"kustomize-controller": {workers},
		"helm-controller":      {workers},
	} {
		if err := b.reserve(&health); err != nil {
			return err
		}
		controller := process.Spec{
			Path: filepath.Join(os.Getenv(flux.programs), program),
			Args: append(flags, "--metrics-addr=0", "--health-addr", health.String()),
			Env:  []string{"KUBECONFIG=" + member.Kubeconfig},
		}
		if err := b.runNeighbour(ctx, member.Name+"-"+program, controller, process.HTTPOK("http://"+health.String()+"/readyz")); err != nil {
			return err
		}
	}
	return nil
}

// fluxSource is what both of Flux's tools share.
type fluxSource struct{}

func (fluxSource) project() project { return flux }

func (fluxSource) notify(in *place) {
	in.t.Helper()
	source := reference("source.toolkit.fluxcd.io/v1", "GitRepository", in.namespace, shopName)
	in.annotate(in.site, source, "reconcile.fluxcd.io/requestedAt", time.Now().Format(time.RFC3339Nano))
}

// fluxProgress reads the condition Ready of an object that has begun on a commit, or has not.
func fluxProgress(object *unstructured.Unstructured, begun bool) progress {
	p := progress{Begun: begun}
	conditions, _, _ := unstructured.NestedSlice(object.Object, "status", "conditions")
	for _, item := range conditions {
		if condition := item.(map[string]any); condition["type"] == "Ready" {
			p.Ended = begun && condition["status"] != "Unknown"
			p.Succeeded = begun && condition["status"] == "True"
			p.Detail = fmt.Sprint(condition["reason"], ": ", condition["message"])
		}
	}
	return p
}

// kustomization is a Kustomization with prune and wait.
type kustomization struct {
	fluxSource
	// timing is its interval, and any timeout.
	timing string
}

func (k kustomization) follow(in *place, git *repository) {
	in.t.Helper()
	in.create(in.site, in.namespace, fmt.Sprintf(gitRepositoryManifest+kustomizationManifest, git.url, k.timing+", targetNamespace: "+in.namespace))
}

func (kustomization) progress(in *place, head commit) progress {
	in.t.Helper()
	object := in.read(in.site, reference("kustomize.toolkit.fluxcd.io/v1", "Kustomization", in.namespace, shopName))
	p := fluxProgress(object, strings.HasSuffix(text(object, "status.lastAttemptedRevision"), head.hash))
	p.Succeeded = p.Succeeded && strings.HasSuffix(text(object, "status.lastAppliedRevision"), head.hash)
	return p
}

// helmRelease is a HelmRelease of the repository's chart.
type helmRelease struct {
	fluxSource
	// timing is its interval, and any timeout.
	timing string
}

func (h helmRelease) follow(in *place, git *repository) {
	in.t.Helper()
	in.create(in.site, in.namespace, fmt.Sprintf(gitRepositoryManifest+helmReleaseManifest, git.url, h.timing))
}

func (helmRelease) progress(in *place, head commit) progress {
	in.t.Helper()
	object := in.read(in.site, reference("helm.toolkit.fluxcd.io/v2", "HelmRelease", in.namespace, shopName))
	p := fluxProgress(object, text(object, "status.lastAttemptedRevision") == head.chartVersion())
	// Until the upgrade starts, the condition still speaks of the commit before.
	if !strings.Contains(p.Detail, "@"+head.chartVersion()) {
		p.Ended, p.Succeeded = false, false
	}
	return p
}
