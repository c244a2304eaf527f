package fleet

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// CLICommand returns a run of kubectl-fleetroll that has yet to start.
func (f *Fleet) CLICommand(ctx context.Context, kubeconfig string, args ...string) (*exec.Cmd, error) {
	path, err := Program(f.CLIBuild, "kubectl-fleetroll")
	if err != nil {
		return nil, err
	}
	cmd := exec.CommandContext(ctx, path, append([]string{"--kubeconfig", kubeconfig}, args...)...)
	// In the user's own cache, discovery data would outlive the cluster and meet another on its port.
	cmd.Env = append(os.Environ(), "KUBECACHEDIR="+filepath.Join(f.dir, "cache"))
	return cmd, nil
}

// CLI runs kubectl-fleetroll and returns its standard output and standard error
// together. If it fails, the error holds that output too.
func (f *Fleet) CLI(ctx context.Context, kubeconfig string, args ...string) (string, error) {
	cmd, err := f.CLICommand(ctx, kubeconfig, args...)
	if err != nil {
		return "", err
	}
	output, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("kubectl fleetroll %s: %w\n%s", strings.Join(args, " "), err, output)
	}
	return string(output), err
}

// Join registers a member with the hub, and returns the path of the kubeconfig
// with which its agent reaches the hub.
func (f *Fleet) Join(ctx context.Context, hubKubeconfig, name string, memberLabels map[string]string) (string, error) {
	path := filepath.Join(f.dir, name+"-to-hub.kubeconfig")
	args := []string{"join", name, "--output", path}
	if len(memberLabels) > 0 {
		args = append(args, "--labels", labels.Set(memberLabels).String())
	}
	if _, err := f.CLI(ctx, hubKubeconfig, args...); err != nil {
		return "", err
	}
	return path, nil
}
