// Package routers holds every router to one contract, on a real API server with
// the routers' real CRDs.
package routers

import (
	"testing"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"k8s.io/client-go/dynamic"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/log"

	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/test/cluster"
	"github.com/fleetroll/fleetroll/test/crds"
)

// server is the API server that all tests share.
type server struct {
	client client.Client
	pool   *watch.Pool
}

func TestRouters(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts a cluster")
	}
	log.SetLogger(logr.Discard())
	g, ctx := NewWithT(t), t.Context()
	environment, err := cluster.NewEnvironment(ctx, t.TempDir())
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(environment.Stop)
	c, err := environment.Start(ctx, "routers", cluster.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	admin, err := client.New(c.Config, client.Options{})
	g.Expect(err).NotTo(HaveOccurred())
	s := server{client: admin, pool: watch.NewPool(dynamic.NewForConfigOrDie(c.Config), admin.RESTMapper())}
	s.namespace(t, "fleetroll-system").apply(load(t, "scripts"))

	// The same clients go on, as in an agent that was started before the CRDs came.
	for _, p := range providers() {
		t.Run(p.name+" without its kind", func(t *testing.T) { absenceIsAnErrorOnlyForASplit(t, s, p) })
	}
	g.Expect(crds.Install(ctx, c.Config, crds.GatewayAPI, crds.Istio)).To(Succeed())

	t.Run("awkward originals", func(t *testing.T) { everyStepIsAcceptedAndSettles(t, s) })
	t.Run("a guarded rule", func(t *testing.T) { matchesPassNoRulesAuthentication(t, s, providers()[0]) })
	for _, p := range providers() {
		t.Run(p.name, func(t *testing.T) {
			for name, clause := range contract {
				t.Run(name, func(t *testing.T) {
					t.Parallel()
					clause(t, s, p)
				})
			}
		})
	}
}
