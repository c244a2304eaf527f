// Package pluginhost runs the programs of the plugin folder. Each has one
// process, which starts with its first call, and again after it has crashed or hung.
package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/util/json"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// CallTimeout is how long a plugin may take to start, or to answer.
const CallTimeout = 30 * time.Second

// Host is safe for concurrent use. A call waits for no other plugin than its own.
type Host struct {
	// dir is empty if the agent has no plugins.
	dir     string
	init    plugin.InitRequest
	timeout time.Duration

	mu       sync.Mutex
	programs map[string]*program
}

// New returns the host of a folder, which may be empty for none. It starts nothing yet.
func New(dir string, init plugin.InitRequest, timeout time.Duration) (*Host, error) {
	host := &Host{init: init, timeout: timeout, programs: map[string]*program{}}
	if dir == "" {
		return host, nil
	}
	if _, err := os.ReadDir(dir); err != nil {
		return nil, err
	}
	// A bare file name would be looked up in PATH.
	var err error
	host.dir, err = filepath.Abs(dir)
	return host, err
}

// Close ends every process.
func (h *Host) Close() {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, p := range h.programs {
		p.close()
	}
}

// Capabilities returns what a plugin has declared.
func (h *Host) Capabilities(ctx context.Context, name string) (plugin.Capabilities, error) {
	running, err := h.process(ctx, name)
	if err != nil {
		return plugin.Capabilities{}, err
	}
	return running.capabilities, nil
}

// Call returns a response that keeps the SDK's rules, or else an error.
func (h *Host) Call(ctx context.Context, name string, operation rollouts.PluginOperation, request plugin.Request) (plugin.Response, error) {
	var response plugin.Response
	running, err := h.process(ctx, name)
	if err != nil {
		return response, err
	}
	if err := running.invoke(ctx, string(operation), request, &response); err != nil {
		return plugin.Response{}, err
	}
	return validated(response)
}

// validated returns a response in its stored form, or says which of the SDK's rules it breaks.
func validated(response plugin.Response) (plugin.Response, error) {
	if !slices.Contains([]rollouts.PluginPhase{plugin.Running, plugin.Successful, plugin.Failed, plugin.Error}, response.Phase) {
		return plugin.Response{}, fmt.Errorf("it returned the phase %q, which is none of Running, Successful, Failed and Error", response.Phase)
	}
	if response.Replicas < 0 {
		return plugin.Response{}, fmt.Errorf("it returned %d replicas", response.Replicas)
	}
	var err error
	if response.Status, err = normalized(response.Status); err != nil || len(response.Status) > plugin.MaxStatusBytes {
		return plugin.Response{}, fmt.Errorf("its status is not a JSON object of at most %d bytes", plugin.MaxStatusBytes)
	}
	return response, nil
}

// normalized returns a status as the API server stores it, so that one that has not changed is not written again.
func normalized(status []byte) ([]byte, error) {
	if len(status) == 0 {
		return nil, nil
	}
	var object map[string]any
	if err := json.Unmarshal(status, &object); err != nil || object == nil {
		return nil, err
	}
	return json.Marshal(object)
}

func (h *Host) process(ctx context.Context, name string) (*process, error) {
	if err := h.find(name); err != nil {
		return nil, err
	}
	h.mu.Lock()
	p := h.programs[name]
	if p == nil {
		p = &program{path: filepath.Join(h.dir, name), init: h.init, timeout: h.timeout}
		h.programs[name] = p
	}
	h.mu.Unlock()
	return p.process(ctx)
}

// find checks that a name is that of a file in the folder, and no link out of it.
func (h *Host) find(name string) error {
	if h.dir == "" {
		return errors.New("the agent runs without --plugin-dir")
	}
	if len(validation.IsDNS1123Label(name)) > 0 {
		return fmt.Errorf("%q is not the name of a plugin", name)
	}
	root, err := os.OpenRoot(h.dir)
	if err != nil {
		return err
	}
	defer root.Close()
	if _, err = root.Stat(name); errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("there is no program %s in the agent's --plugin-dir, %s", name, h.dir)
	}
	return err
}
