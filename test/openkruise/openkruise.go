// Package openkruise runs OpenKruise's own manager beside a test cluster. Its test runs
// the specs of test/e2e that have the label openkruise on it, in place of test/standin.
package openkruise

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetroll/fleetroll/test/cluster"
	"github.com/fleetroll/fleetroll/test/netns"
	"github.com/fleetroll/fleetroll/test/process"
)

const (
	// managerVariable is the path of the program.
	managerVariable = "FLEETROLL_KRUISE_MANAGER"
	// configVariable is the path of the folder config in the source of the same version.
	configVariable = "FLEETROLL_KRUISE_CONFIG"
)

// Unavailable returns why this process cannot start the manager, or nil.
func Unavailable() error {
	if err := checkPaths(); err != nil || netns.Inside() {
		return err
	}
	return errors.New("OpenKruise's manager binds every address, so it runs only under make test-openkruise")
}

func checkPaths() error {
	if os.Getenv(managerVariable) == "" || os.Getenv(configVariable) == "" {
		return fmt.Errorf("it needs OpenKruise: set %s to its manager, and %s to the folder config of its source", managerVariable, configVariable)
	}
	return nil
}

// Start installs OpenKruise in a cluster, and returns its manager once the webhooks answer.
func Start(ctx context.Context, in *cluster.Cluster, ports *process.Ports) (*process.Process, error) {
	if err := Unavailable(); err != nil {
		return nil, err
	}
	if err := install(ctx, in); err != nil {
		return nil, err
	}
	probe, probeErr := ports.Reserve()
	webhook, err := ports.Reserve()
	if err := errors.Join(probeErr, err); err != nil {
		return nil, err
	}
	manager, err := process.Start(process.Spec{
		Path: os.Getenv(managerVariable),
		Log:  filepath.Join(in.Dir, "kruise-manager.log"),
		Args: []string{
			"--kubeconfig=" + in.Kubeconfig,
			"--health-probe-addr=" + probe.String(),
			"--metrics-addr=0",
			"--enable-pprof=false",
			"--enable-leader-election=false",
			// Simulated nodes run no daemon.
			"--feature-gates=KruiseDaemon=false",
		},
		Env: []string{
			"WEBHOOK_HOST=localhost",
			fmt.Sprint("WEBHOOK_PORT=", webhook.Port()),
			"WEBHOOK_CERT_DIR=" + filepath.Join(in.Dir, "kruise-certificates"),
		},
	})
	if err != nil {
		return nil, err
	}
	if err := manager.Await(ctx, process.HTTPOK("http://"+probe.String()+"/readyz")); err != nil {
		manager.Kill()
		return nil, err
	}
	return manager, nil
}

var ownPods = regexp.MustCompile(`(?m)^kind: (Deployment|DaemonSet)$`)

// install applies OpenKruise's manifests, but for those of its own pods.
func install(ctx context.Context, in *cluster.Cluster) error {
	rendered := filepath.Join(in.Dir, "openkruise.yaml")
	if _, err := in.Kubectl(ctx, "", "kustomize", filepath.Join(os.Getenv(configVariable), "default"), "--output", rendered); err != nil {
		return fmt.Errorf("rendering %s: %w", configVariable, err)
	}
	manifests, err := os.ReadFile(rendered)
	if err != nil {
		return err
	}
	const separator = "\n---\n"
	kept := slices.DeleteFunc(strings.Split(string(manifests), separator), ownPods.MatchString)
	_, err = in.Kubectl(ctx, strings.Join(kept, separator), "create", "--validate=false", "-f", "-")
	return err
}
