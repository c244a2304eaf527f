// Package e2e proves Fleetroll's behaviour by counting real pods. Its programs run
// from bin/ with their own RBAC, against real API servers and stock controllers.
package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetroll/fleetroll/test/cluster"
	programs "github.com/fleetroll/fleetroll/test/fleet"
	"github.com/fleetroll/fleetroll/test/process"
)

// All specs share these. Clusters start when a spec first asks for them.
var (
	ctx         = context.Background()
	suiteDir    string
	environment *cluster.Environment
	fleetroll   *programs.Fleet
	ports       process.Ports
	suiteFailed bool
)

// nightly marks the specs that `make test` leaves to `make test-all`: further variants of what another
// spec has wired up, and logic that a planner's tables prove too.
var nightly = Label("nightly")

func TestE2E(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts clusters")
	}
	log.SetLogger(logr.Discard())
	RegisterFailHandler(Fail)
	SetDefaultEventuallyTimeout(time.Minute)
	SetDefaultEventuallyPollingInterval(100 * time.Millisecond)
	SetDefaultConsistentlyDuration(time.Second)
	SetDefaultConsistentlyPollingInterval(100 * time.Millisecond)
	RunSpecs(t, "Fleetroll")
}

var _ = BeforeSuite(func() {
	var err error
	suiteDir, err = os.MkdirTemp("", "fleetroll-e2e-")
	Expect(err).NotTo(HaveOccurred())
	if kindState == "" {
		environment, err = cluster.NewEnvironment(ctx, filepath.Join(suiteDir, "clusters"))
		Expect(err).NotTo(HaveOccurred())
	}
	fleetroll, err = programs.New(filepath.Join(suiteDir, "programs"))
	Expect(err).NotTo(HaveOccurred())
})

var _ = ReportAfterEach(func(report SpecReport) {
	suiteFailed = suiteFailed || report.Failed()
})

var _ = AfterSuite(func() {
	if fleetroll != nil {
		fleetroll.Stop()
	}
	if environment != nil {
		environment.Stop()
	}
	if suiteFailed {
		fmt.Println("\nThe logs are kept in", suiteDir)
		return
	}
	Expect(os.RemoveAll(suiteDir)).To(Succeed())
})
