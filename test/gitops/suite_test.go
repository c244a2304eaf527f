// Package gitops runs releases from Git through the real programs of Argo CD and Flux, with
// their default settings. No package has those programs, so the environment names them.
//
// These are plain Go tests, because they mostly wait for a tool, and so run side by side.
// Each has its own namespace and its own repository.
package gitops

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetroll/fleetroll/test/crds"
	"github.com/fleetroll/fleetroll/test/netns"
)

// sideBySide is the number of tests that run at once, unless -parallel says otherwise.
const sideBySide = 12

// patience is well below the five minutes after which a tool's own wait would end.
const patience = 90 * time.Second

// All tests share these. If skipReason is set, there is no bench.
var (
	skipReason string
	theBench   *bench
)

func TestMain(m *testing.M) {
	flag.Parse()
	log.SetLogger(logr.Discard())
	SetDefaultEventuallyTimeout(patience)
	SetDefaultEventuallyPollingInterval(300 * time.Millisecond)

	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (exitCode int, err error) {
	switch {
	case testing.Short():
		skipReason = "it starts clusters"
	case argoCD.missing() != nil && flux.missing() != nil:
		skipReason = errors.Join(argoCD.missing(), flux.missing()).Error()
	case netns.Inside():
		if err := netns.SetUp(); err != nil {
			return 0, err
		}
		return runOnBench(m)
	default:
		// Nothing can be downloaded from inside the namespace.
		if err := crds.GatewayAPI.Download(context.Background()); err != nil {
			return 0, err
		}
		return netns.Rerun(append([]string{fmt.Sprintf("-test.parallel=%d", sideBySide)}, os.Args[1:]...))
	}
	return m.Run(), nil
}

func runOnBench(m *testing.M) (exitCode int, err error) {
	dir, err := os.MkdirTemp("", "fleetroll-gitops-")
	if err != nil {
		return 0, err
	}
	theBench = &bench{dir: dir}
	if err = theBench.start(context.Background()); err == nil {
		exitCode = m.Run()
	}
	theBench.stop()
	if err != nil || exitCode != 0 {
		fmt.Println("The logs are kept in", dir)
		return exitCode, err
	}
	return 0, os.RemoveAll(dir)
}

// project is a neighbour, with the variables that say where its programs and manifests are.
type project struct {
	name                string
	programs, manifests string
}

var (
	argoCD = project{name: "Argo CD", programs: "FLEETROLL_ARGOCD", manifests: "FLEETROLL_ARGOCD_SOURCE"}
	flux   = project{name: "Flux", programs: "FLEETROLL_FLUX", manifests: "FLEETROLL_FLUX_CRDS"}
)

func (p project) missing() error {
	if os.Getenv(p.programs) == "" || os.Getenv(p.manifests) == "" {
		return fmt.Errorf("to run %s, set %s and %s as docs/testing.md says", p.name, p.programs, p.manifests)
	}
	return nil
}

func skipWithout(t *testing.T, p project) {
	t.Helper()
	if skipReason != "" {
		t.Skip(skipReason)
	}
	if err := p.missing(); err != nil {
		t.Skip(err)
	}
}
