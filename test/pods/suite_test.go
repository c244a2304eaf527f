// Package pods installs the images and the charts as the docs say, on real kubelets, and releases a real program there.
package pods

import (
	"context"
	"errors"
	"os"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/test/checkout"
	"github.com/fleetroll/fleetroll/test/cluster"
	programs "github.com/fleetroll/fleetroll/test/fleet"
	"github.com/fleetroll/fleetroll/test/node"
)

const (
	// requiredVariable turns a skip into a failure.
	requiredVariable = "FLEETROLL_REQUIRE_PODS"
	systemNamespace  = "fleetroll-system"
)

// world is the cluster, which is its own hub.
type world struct {
	*node.Cluster
	client client.WithWatch
	// root is the checkout, and dir the folder in which commands run.
	root, dir string
}

// One cluster goes through its whole life, so each stage needs those before it.
func TestPods(t *testing.T) {
	if testing.Short() {
		t.Skip("it runs kubelets")
	}
	if err := node.Unsupported(); err != nil && os.Getenv(requiredVariable) != "" {
		t.Fatalf("%s is set, but %v: set it to nothing to skip this suite", requiredVariable, err)
	} else if err != nil {
		t.Skipf("NO REAL POD HAS RUN: %v", err)
	}
	w := newWorld(t)
	if !t.Run("push", w.push) || !t.Run("install", w.install) {
		return
	}
	t.Run("release", w.releases)
	t.Run("drain and upgrade", w.drainAndUpgrade)
	t.Run("plugins", w.plugins)
	t.Run("uninstall", w.uninstall)
}

func newWorld(t *testing.T) *world {
	t.Helper()
	g, w := expect(t), &world{}
	var rootErr, err error
	w.root, rootErr = checkout.Root()
	w.dir, err = os.MkdirTemp("", "fleetroll-pods-") //nolint:usetesting // It is kept after a failure.
	g.Expect(errors.Join(rootErr, err)).To(Succeed())
	w.Cluster, err = node.Start(t.Context(), w.dir)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		g.Expect(w.Stop()).To(Succeed())
		if t.Failed() {
			t.Logf("The logs are in %s", w.dir)
		} else {
			g.Expect(os.RemoveAll(w.dir)).To(Succeed())
		}
	})
	w.client, err = programs.NewClient(&cluster.Cluster{Config: w.Config})
	g.Expect(err).NotTo(HaveOccurred())
	return w
}

func expect(t *testing.T) *WithT {
	t.Helper()
	g := NewWithT(t)
	g.SetDefaultEventuallyTimeout(3 * time.Minute)
	g.SetDefaultEventuallyPollingInterval(500 * time.Millisecond)
	return g
}

// run runs a script that must succeed, and returns what it printed.
func (w *world) run(t *testing.T, script string) string {
	t.Helper()
	output, err := w.Run(t.Context(), w.dir, "CHARTS=oci://"+node.Registry+"/charts\n"+script)
	if err != nil {
		w.describe(t, systemNamespace)
		t.Fatal(err)
	}
	return output
}

// describe keeps what explains a failure in a namespace, beside the logs.
func (w *world) describe(t *testing.T, namespace string) {
	t.Helper()
	output, err := w.Run(context.WithoutCancel(t.Context()), w.dir, `
		kubectl get pods,rollouts,fleetrollouts -n `+namespace+` || true
		kubectl events -n `+namespace+` >`+namespace+`.events
		kubectl get pods,rollouts,fleetrollouts -o yaml -n `+namespace+` >`+namespace+`.yaml 2>&1 || true
		kubectl logs -l app.kubernetes.io/part-of=fleetroll --prefix --tail=-1 -n `+systemNamespace+` >fleetroll.log 2>&1 || true`)
	if err != nil {
		output = err.Error()
	}
	t.Log(output)
}
