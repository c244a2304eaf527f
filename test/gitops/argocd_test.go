package gitops

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/netip"
	"os"
	"path/filepath"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/test/crds"
	"github.com/fleetroll/fleetroll/test/process"
)

// The hub has two installations of Argo CD, by their namespaces: one as it comes, and one with config/argocd.
const (
	stockArgoCD      = "argocd"
	customizedArgoCD = "argocd-customized"
)

// argoCDManifests takes a key. Argo CD's API server, which does not run here, would make both objects.
const argoCDManifests = `
apiVersion: v1
kind: Secret
metadata: {name: argocd-secret, labels: {app.kubernetes.io/part-of: argocd}}
stringData: {server.secretkey: %s}
---
apiVersion: argoproj.io/v1alpha1
kind: AppProject
metadata: {name: default}
spec:
  sourceRepos: ["*"]
  destinations: [{server: "*", namespace: "*"}]`

// argoCDClusterManifest takes a member's name, address and credential.
const argoCDClusterManifest = `
---
apiVersion: v1
kind: Secret
metadata: {name: %[1]s, labels: {argocd.argoproj.io/secret-type: cluster}}
stringData: {name: %[1]s, server: %[2]q, config: %[3]q}`

// applicationManifest takes a name, compare options, a repository, a member, a namespace and more of the sync policy.
const applicationManifest = `
apiVersion: argoproj.io/v1alpha1
kind: Application
metadata: {name: %s, annotations: {argocd.argoproj.io/compare-options: %q}}
spec:
  project: default
  source: {repoURL: %q, targetRevision: main, path: ` + manifestDir + `}
  destination: {name: %s, namespace: %s}
  syncPolicy:
    automated: {prune: true, selfHeal: true}
    %s`

func (b *bench) startArgoCD(ctx context.Context) error {
	var redis, repoServer, metrics netip.AddrPort
	if err := b.reserve(&redis, &repoServer, &metrics); err != nil {
		return err
	}
	cache := process.Spec{Path: "redis-server", Args: []string{"--bind", redis.Addr().String(), "--port", port(redis), "--save", "", "--dir", b.dir}}
	if err := b.runNeighbour(ctx, "redis", cache, listens(redis)); err != nil {
		return err
	}
	server := argoCDProgram("argocd-repo-server", "--redis", redis.String(), "--port", port(repoServer), "--metrics-port", port(metrics))
	server.Env = append(server.Env, "ARGOCD_ASK_PASS_SOCK="+filepath.Join(b.dir, "ask-pass"))
	if err := b.runNeighbour(ctx, "argocd-repo-server", server, listens(repoServer)); err != nil {
		return err
	}
	for _, file := range []string{"application-crd.yaml", "appproject-crd.yaml"} {
		if err := crds.Install(ctx, b.hub.Config, crds.Files(filepath.Join(os.Getenv(argoCD.manifests), "manifests", "crds", file))); err != nil {
			return err
		}
	}
	for _, namespace := range []string{stockArgoCD, customizedArgoCD} {
		if err := b.configureArgoCD(ctx, namespace); err != nil {
			return err
		}
		if err := b.reserve(&metrics); err != nil {
			return err
		}
		controller := argoCDProgram("argocd-application-controller", "--kubeconfig", b.hub.Kubeconfig, "--namespace", namespace,
			"--redis", redis.String(), "--repo-server", repoServer.String(), "--metrics-port", port(metrics))
		if err := b.runNeighbour(ctx, namespace+"-application-controller", controller, listens(metrics)); err != nil {
			return err
		}
	}
	return nil
}

func (b *bench) configureArgoCD(ctx context.Context, namespace string) error {
	manifests := fmt.Sprintf(argoCDManifests, rand.Text())
	for _, member := range b.members() {
		credential, err := json.Marshal(map[string]any{"bearerToken": member.Config.BearerToken, "tlsClientConfig": map[string]any{"caData": member.Config.CAData}})
		if err != nil {
			return err
		}
		manifests += fmt.Sprintf(argoCDClusterManifest, member.Name, member.Config.Host, credential)
	}
	commands := [][]string{
		{"create", "namespace", namespace},
		{"create", "--validate=false", "--filename=-", "--filename", filepath.Join(os.Getenv(argoCD.manifests), "manifests", "base", "config", "argocd-cm.yaml")},
	}
	if namespace == customizedArgoCD {
		commands = append(commands, []string{"patch", "configmap", "argocd-cm", "--patch-file=config/argocd/argocd-cm.yaml"})
	}
	for _, command := range commands {
		if _, err := b.hub.Kubectl(ctx, manifests, append(command, "--namespace", namespace)...); err != nil {
			return err
		}
	}
	return nil
}

func argoCDProgram(name string, args ...string) process.Spec {
	// Its image has the scripts of hack/ on the path, and a keyring that no test needs.
	path := os.Getenv("PATH") + ":" + filepath.Join(os.Getenv(argoCD.manifests), "hack")
	env := []string{"ARGOCD_BINARY_NAME=" + name, "PATH=" + path, "ARGOCD_GPG_ENABLED=false"}
	return process.Spec{Path: filepath.Join(os.Getenv(argoCD.programs), "argocd"), Args: args, Env: env}
}

func port(address netip.AddrPort) string {
	return fmt.Sprint(address.Port())
}

func listens(address netip.AddrPort) func(context.Context) error {
	return func(ctx context.Context) error {
		connection, err := new(net.Dialer).DialContext(ctx, "tcp", address.String())
		if err != nil {
			return err
		}
		return connection.Close()
	}
}

// application is an Application with automated sync, self-heal and prune.
type application struct {
	installation string
	// policy is one more line of its sync policy.
	policy  string
	compare string
}

func (application) project() project { return argoCD }

func (a application) object(in *place) *unstructured.Unstructured {
	return reference("argoproj.io/v1alpha1", "Application", a.installation, in.namespace+"-"+in.Name)
}

func (a application) follow(in *place, git *repository) {
	in.t.Helper()
	in.create(theBench.hub, a.installation, fmt.Sprintf(applicationManifest, a.object(in).GetName(), a.compare, git.url, in.Name, in.namespace, a.policy))
}

func (a application) notify(in *place) {
	in.t.Helper()
	in.annotate(theBench.hub, a.object(in), "argocd.argoproj.io/refresh", "normal")
}

func (a application) progress(in *place, head commit) progress {
	in.t.Helper()
	app := in.read(theBench.hub, a.object(in))
	phase, health, sync := text(app, "status.operationState.phase"), text(app, "status.health.status"), text(app, "status.sync.status")
	conditions, _, _ := unstructured.NestedSlice(app.Object, "status", "conditions")
	p := progress{Health: health, Sync: sync, Detail: fmt.Sprint(phase, ": ", text(app, "status.operationState.message"), conditions)}
	p.Begun = text(app, "status.operationState.syncResult.revision") == head.hash
	p.Ended = p.Begun && phase != "Running"
	p.Succeeded = p.Ended && phase == "Succeeded" && health == "Healthy" && sync == "Synced" && len(conditions) == 0
	return p
}
