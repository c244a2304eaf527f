package pluginhost_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/fleetroll/fleetroll/agent/pluginhost"
	"github.com/fleetroll/fleetroll/apis/plugin"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// TestMain lets the test's own program be the plugin.
func TestMain(m *testing.M) {
	if os.Getenv(plugin.Handshake().MagicCookieKey) != "" {
		plugin.Serve(echo{})
		return
	}
	os.Exit(m.Run())
}

// errBackend has the code that gRPC also gives to a lost connection.
var errBackend = status.Error(codes.Unavailable, "the backend is down")

// slowBackend is the config for which Update waits for as long as its context lets it.
const slowBackend = `"slow"`

// echo answers Update with its config, and misbehaves in the other calls.
type echo struct{}

func (echo) Init(_ context.Context, request plugin.InitRequest) (plugin.Capabilities, error) {
	return plugin.Capabilities{BlueGreen: request.Kubeconfig == "the agent's"}, nil
}

func (echo) Update(ctx context.Context, request plugin.Request) (response plugin.Response, err error) {
	if string(request.Config) == slowBackend {
		<-ctx.Done()
		return response, ctx.Err()
	}
	response.Message = fmt.Sprint(os.Getpid())
	return response, json.Unmarshal(request.Config, &response)
}

func (echo) Create(_ context.Context, request plugin.Request) (plugin.Response, error) {
	return plugin.Response{}, fmt.Errorf("no room for %s: %w", request.Rollout.Name, errBackend)
}

func (echo) Rollback(context.Context, plugin.Request) (plugin.Response, error) {
	select {}
}

func (echo) Delete(context.Context, plugin.Request) (plugin.Response, error) {
	os.Exit(1)
	return plugin.Response{}, nil
}

type bench struct {
	*pluginhost.Host
	t   *testing.T
	dir string
}

func newBench(t *testing.T, timeout time.Duration) bench {
	t.Helper()
	b := bench{t: t, dir: t.TempDir()}
	var err error
	b.Host, err = pluginhost.New(b.dir, plugin.InitRequest{Kubeconfig: "the agent's"}, timeout)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	t.Cleanup(b.Close)
	self, err := os.Executable()
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	b.install("echo", fmt.Sprintf("exec %q", self))
	return b
}

func (b bench) install(name, script string) {
	NewWithT(b.t).Expect(os.WriteFile(filepath.Join(b.dir, name), []byte("#!/bin/sh\n"+script), 0o700)).To(Succeed())
}

func (b bench) update(response string) (plugin.Response, error) {
	return b.Call(b.t.Context(), "echo", rollouts.PluginUpdate, plugin.Request{Config: json.RawMessage(response)})
}

// pid returns the plugin's process, once it has one.
func (b bench) pid() (pid int) {
	NewWithT(b.t).Eventually(func() error {
		response, err := b.update(`{"phase": "Running"}`)
		if err == nil {
			_, err = fmt.Sscan(response.Message, &pid)
		}
		return err
	}, time.Minute).Should(Succeed())
	return pid
}

func TestResponses(t *testing.T) {
	g, b := NewWithT(t), newBench(t, time.Minute)
	g.Expect(b.Capabilities(t.Context(), "echo")).To(Equal(plugin.Capabilities{BlueGreen: true}))
	pid := b.pid()
	g.Expect(b.update(`{"phase": "Failed", "message": "m", "requeueAfterNanoseconds": 2000000000, "replicas": 3, "status": {"b": 1, "a": 9007199254740993}}`)).To(Equal(
		plugin.Response{Phase: plugin.Failed, Message: "m", RequeueAfter: 2 * time.Second, Replicas: 3, Status: json.RawMessage(`{"a":9007199254740993,"b":1}`)}))

	for response, flaw := range map[string]string{
		`{}`:                                   `the phase ""`,
		`{"phase": "Running", "replicas": -1}`: "-1 replicas",
		`{"phase": "Running", "status": [1]}`:  "not a JSON object",
		`{"phase": "Running", "status": {"a": "` + strings.Repeat("x", plugin.MaxStatusBytes) + `"}}`: "at most 4096 bytes",
		`{"phase": "Running", "status": {"a": [` + strings.Repeat("1e20,", 500) + `0]}}`:              "at most 4096 bytes",
	} {
		g.Expect(b.update(response)).Error().To(MatchError(ContainSubstring(flaw)))
	}
	g.Expect(b.Call(t.Context(), "echo", rollouts.PluginCreate, plugin.Request{Rollout: &rollouts.Rollout{}})).Error().To(MatchError("no room for : " + errBackend.Error()))
	g.Expect(b.Call(t.Context(), "echo", rollouts.PluginCreate, plugin.Request{})).Error().To(MatchError(HavePrefix("Create panicked")))
	g.Expect(b.pid()).To(Equal(pid))
}

func TestACallThatHeedsItsContextCostsNoProcess(t *testing.T) {
	g, b := NewWithT(t), newBench(t, 2*time.Second)
	pid := b.pid()
	g.Expect(b.update(slowBackend)).Error().To(MatchError(context.DeadlineExceeded.Error()))
	g.Expect(b.pid()).To(Equal(pid))
}

func TestAProcessThatCrashesOrHangsIsReplaced(t *testing.T) {
	g, b := NewWithT(t), newBench(t, 2*time.Second)
	awaitEnd := func(pid int) {
		g.Eventually(func() error { return syscall.Kill(pid, 0) }, time.Minute).Should(MatchError(syscall.ESRCH))
	}
	for operation, cause := range map[rollouts.PluginOperation]string{
		rollouts.PluginDelete:   "it crashed during Delete",
		rollouts.PluginRollback: "it did not answer Rollback within 2s",
	} {
		pid := b.pid()
		g.Expect(b.Call(t.Context(), "echo", operation, plugin.Request{})).Error().To(MatchError(HavePrefix(cause)))
		g.Expect(b.pid()).NotTo(Equal(pid))
		awaitEnd(pid)
	}
	pid := b.pid()
	g.Expect(syscall.Kill(pid, syscall.SIGSTOP)).To(Succeed())
	b.Close()
	awaitEnd(pid)
}

func TestAKillLeavesNothing(t *testing.T) {
	g, b := NewWithT(t), newBench(t, 2*time.Second)
	sockets, pipe := t.TempDir(), filepath.Join(b.dir, "pipe")
	t.Setenv("TMPDIR", sockets)
	g.Expect(syscall.Mkfifo(pipe, 0o600)).To(Succeed())
	self, err := os.Executable()
	g.Expect(err).NotTo(HaveOccurred())
	b.install("echo", fmt.Sprintf("sleep 60 >%q & exec %q", pipe, self))
	childEnded := make(chan error, 1)
	go func() {
		_, err := os.ReadFile(pipe)
		childEnded <- err
	}()

	b.pid()
	g.Expect(b.Call(t.Context(), "echo", rollouts.PluginRollback, plugin.Request{})).Error().To(MatchError(HavePrefix("it did not answer")))
	g.Eventually(childEnded, 10*time.Second).Should(Receive(Succeed()))
	g.Eventually(os.ReadDir, 10*time.Second).WithArguments(sockets).Should(BeEmpty())
}

func TestAMissingDynamicLinkerIsNamed(t *testing.T) {
	g, b := NewWithT(t), newBench(t, time.Minute)
	shell, err := os.ReadFile("/bin/sh")
	g.Expect(err).NotTo(HaveOccurred())
	if !bytes.Contains(shell, []byte("/ld-linux")) {
		t.Skip("/bin/sh does not use the dynamic linker of glibc")
	}
	g.Expect(os.WriteFile(filepath.Join(b.dir, "dynamic"), bytes.Replace(shell, []byte("/ld-linux"), []byte("/no-linux"), 1), 0o700)).To(Succeed())
	g.Expect(b.Capabilities(t.Context(), "dynamic")).Error().To(MatchError(And(ContainSubstring("/no-linux"), ContainSubstring("CGO_ENABLED=0"))))
}

func TestOnlyPluginsInTheFolderRun(t *testing.T) {
	g, b := NewWithT(t), newBench(t, time.Minute)
	b.install("other", "exit 0")
	outside := newBench(t, time.Minute).dir
	g.Expect(os.Symlink(filepath.Join(outside, "echo"), filepath.Join(b.dir, "link"))).To(Succeed())
	for name, cause := range map[string]string{
		"absent":                                 "there is no program absent",
		"other":                                  "it cannot be started",
		"link":                                   "escapes",
		"../" + filepath.Base(outside) + "/echo": "is not the name of a plugin",
	} {
		g.Expect(b.Capabilities(t.Context(), name)).Error().To(MatchError(ContainSubstring(cause)))
	}

	none, err := pluginhost.New("", plugin.InitRequest{}, time.Minute)
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(none.Capabilities(t.Context(), "echo")).Error().To(MatchError(ContainSubstring("without --plugin-dir")))
	g.Expect(pluginhost.New(filepath.Join(b.dir, "absent"), plugin.InitRequest{}, time.Minute)).Error().To(MatchError(os.ErrNotExist))
}
