// Package charts runs Helm on the charts of this checkout, and tests what they render.
package charts

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/fleetroll/fleetroll/test/checkout"
)

// PluginDir is where the agent's image has its plugins.
const PluginDir = "/usr/local/libexec/fleetroll"

// Helm runs helm in the root of the checkout, with its own files in home, and
// returns its standard output. If it fails, the error holds what it said.
func Helm(ctx context.Context, home string, args ...string) (string, error) {
	root, err := checkout.Root()
	if err != nil {
		return "", err
	}
	program, err := checkout.Program("conda/bin/helm", "tools")
	if err != nil {
		return "", err
	}
	var stderr bytes.Buffer
	command := exec.CommandContext(ctx, program, args...)
	command.Dir, command.Stderr = root, &stderr
	command.Env = append(os.Environ(), "HELM_CACHE_HOME="+home, "HELM_CONFIG_HOME="+home, "HELM_DATA_HOME="+home, "KUBECACHEDIR="+home)
	output, err := command.Output()
	if err != nil {
		return "", fmt.Errorf("helm %s: %w\n%s%s", strings.Join(args, " "), err, output, &stderr)
	}
	return string(output), nil
}
