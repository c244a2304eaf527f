// Package traffic proves with real requests that a release drops none. The suite runs
// in a network namespace of its own, where Traefik routes to the Services of real
// clusters, and one HTTP server answers for all the pods of each.
//
// These are plain Go tests, because they mostly wait for grace periods, and so run
// side by side against one cluster. Each has its own namespace and its own Traefik.
package traffic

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
const sideBySide = 6

var runNightly = flag.Bool("nightly", true, "Also run the tests that make test leaves to make test-all.")

// All tests share these. If skipReason is set, there is no bench.
var (
	skipReason string
	theBench   *bench
	totals     tally
)

func TestMain(m *testing.M) {
	flag.Parse()
	log.SetLogger(logr.Discard())
	SetDefaultEventuallyTimeout(90 * time.Second)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)

	code, err := run(m)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		code = 1
	}
	os.Exit(code)
}

func run(m *testing.M) (exitCode int, err error) {
	if testing.Short() {
		skipReason = "it starts a cluster"
		return m.Run(), nil
	}
	if netns.Inside() {
		if err = netns.SetUp(); err == nil {
			return runOnBench(m)
		}
	} else {
		// Nothing can be downloaded from inside the namespace.
		if err := crds.GatewayAPI.Download(context.Background()); err != nil {
			return 0, err
		}
		if exitCode, err = netns.Rerun(append([]string{fmt.Sprintf("-test.parallel=%d", sideBySide)}, os.Args[1:]...)); err == nil {
			return exitCode, nil
		}
	}
	if !errors.Is(err, netns.ErrUnavailable) || os.Getenv("CI") == "true" {
		return 0, err
	}
	skipReason = err.Error()
	return m.Run(), nil
}

func runOnBench(m *testing.M) (exitCode int, err error) {
	dir, err := os.MkdirTemp("", "fleetroll-traffic-")
	if err != nil {
		return 0, err
	}
	theBench = &bench{dir: dir}
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	if err = theBench.start(ctx); err == nil {
		exitCode = m.Run()
		fmt.Println(&totals)
	}
	theBench.stop()
	if err != nil || exitCode != 0 {
		fmt.Println("The logs are kept in", dir)
		return exitCode, err
	}
	return 0, os.RemoveAll(dir)
}

func skipWithoutBench(t *testing.T) {
	t.Helper()
	if skipReason != "" {
		t.Skip(skipReason)
	}
}

// nightly marks a test that `make test` leaves to `make test-all`.
func nightly(t *testing.T) {
	t.Helper()
	if !*runNightly {
		t.Skip("make test-all runs it")
	}
}
