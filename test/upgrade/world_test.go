package upgrade

import (
	"context"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/prometheus/common/expfmt"
	"github.com/prometheus/common/model"
	"golang.org/x/sync/errgroup"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/config"
	"github.com/fleetroll/fleetroll/internal/install"
	"github.com/fleetroll/fleetroll/test/cluster"
	"github.com/fleetroll/fleetroll/test/crds"
	programs "github.com/fleetroll/fleetroll/test/fleet"
)

const (
	// A fleet's first wave is canaryName. Rollouts with no hub are in mainName.
	hubName, canaryName, mainName = "hub", "canary-1", "eu-1"
	// These name folders in bin/.
	releasedBuild, todaysBuild = "released", ""
)

var memberNames = []string{canaryName, mainName}

// world is a hub and two members.
type world struct {
	sites      map[string]*site
	fleetroll  *programs.Fleet
	hub        *programs.Server
	prometheus *httptest.Server
	// hasBadNews makes the next answer to the query "errors" a bad one.
	hasBadNews atomic.Bool
}

// site is a cluster, with an administrator's client. A member also has an agent and pods.
type site struct {
	*cluster.Cluster
	client.WithWatch
	agent *programs.Server
	pods  podLog
}

// startWorld starts the clusters and the released programs, which install their own CRDs, roles and policies.
func startWorld(t *testing.T) *world {
	t.Helper()
	if testing.Short() {
		t.Skip("it starts clusters")
	}
	g, ctx, w := NewWithT(t), t.Context(), &world{sites: map[string]*site{}}
	dir, err := os.MkdirTemp("", "fleetroll-upgrade-") //nolint:usetesting // It outlasts a failure.
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(func() {
		if t.Failed() {
			t.Log("The logs are kept in", dir)
			return
		}
		g.Expect(os.RemoveAll(dir)).To(Succeed())
	})
	environment, err := cluster.NewEnvironment(ctx, dir)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(environment.Stop)
	w.prometheus = httptest.NewServer(http.HandlerFunc(w.answerQuery))
	t.Cleanup(w.prometheus.Close)
	w.fleetroll, err = programs.New(dir)
	g.Expect(err).NotTo(HaveOccurred())
	t.Cleanup(w.fleetroll.Stop)
	w.fleetroll.CLIBuild = releasedBuild

	var starts errgroup.Group
	for name, nodes := range map[string]int{hubName: 0, canaryName: 3, mainName: 3} {
		s := &site{}
		w.sites[name] = s
		starts.Go(func() error { return s.start(ctx, environment, name, nodes) })
	}
	g.Expect(starts.Wait()).To(Succeed())
	g.Expect(crds.Install(ctx, w.sites[mainName].Config, crds.GatewayAPI, crds.Istio)).To(Succeed())

	hub := w.sites[hubName]
	w.hub, err = w.fleetroll.StartHub(ctx, hubName, programs.Options{Build: releasedBuild, Kubeconfig: hub.Kubeconfig, Install: true})
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(w.hub.DropPrivileges(ctx, hub.Cluster)).To(Succeed())
	g.Expect(w.inEachMember(func(s *site) error { return w.join(ctx, s) })).To(Succeed())
	return w
}

func (s *site) start(ctx context.Context, environment *cluster.Environment, name string, nodes int) (err error) {
	if s.Cluster, err = environment.Start(ctx, name, cluster.Options{Nodes: nodes}); err != nil {
		return err
	}
	if s.WithWatch, err = programs.NewClient(s.Cluster); err != nil {
		return err
	}
	return s.pods.watch(ctx, s)
}

func (w *world) join(ctx context.Context, member *site) error {
	invitation, err := w.fleetroll.Join(ctx, w.sites[hubName].Kubeconfig, member.Name, map[string]string{"name": member.Name})
	if err != nil {
		return err
	}
	options, err := w.agentOptions(member, releasedBuild, invitation)
	if err != nil {
		return err
	}
	if member.agent, err = w.fleetroll.StartAgent(ctx, member.Name, options); err != nil {
		return err
	}
	return member.agent.DropPrivileges(ctx, member.Cluster)
}

// agentOptions are those of a run with --install. The plugins are of the agent's own build, as in its image.
func (w *world) agentOptions(member *site, build, invitation string) (programs.Options, error) {
	plugins, err := programs.Program(build, "plugins")
	return programs.Options{
		Build: build, Kubeconfig: member.Kubeconfig, HubKubeconfig: invitation, Install: true,
		Flags: []string{"--prometheus-address", w.prometheus.URL, "--plugin-dir", plugins},
	}, err
}

func (w *world) inEachMember(do func(*site) error) error {
	var group errgroup.Group
	for _, name := range memberNames {
		group.Go(func() error { return do(w.sites[name]) })
	}
	return group.Wait()
}

func (w *world) stopAgents() {
	var stops sync.WaitGroup
	for _, name := range memberNames {
		stops.Go(w.sites[name].agent.Stop)
	}
	stops.Wait()
}

// applyCRDs does the first half of --install, so that stored objects can be read by today's schemas before any server writes them.
func (w *world) applyCRDs(t *testing.T, names ...string) {
	t.Helper()
	for _, name := range names {
		var manifests fs.FS = config.Agent
		if name == hubName {
			manifests = config.Hub
		}
		NewWithT(t).Expect(install.Apply(t.Context(), w.sites[name], manifests)).To(Succeed())
	}
}

// upgradeHub follows docs/upgrade.md for a server outside its cluster: one run with --install, and then one with its own rights.
func (w *world) upgradeHub(t *testing.T) {
	t.Helper()
	w.hub.Options = programs.Options{Build: todaysBuild, Kubeconfig: w.sites[hubName].Kubeconfig, Install: true}
	NewWithT(t).Expect(w.sites[hubName].install(t.Context(), w.hub)).To(Succeed())
	awaitIdle(t, w.hub)
}

// upgradeAgents does the same for the agents. Their invitations are spent, so each must find the credential that it has stored.
func (w *world) upgradeAgents(t *testing.T) {
	t.Helper()
	w.fleetroll.CLIBuild = todaysBuild
	NewWithT(t).Expect(w.inEachMember(func(s *site) (err error) {
		if s.agent.Options, err = w.agentOptions(s, todaysBuild, s.agent.Options.HubKubeconfig); err != nil {
			return err
		}
		return s.install(t.Context(), s.agent)
	})).To(Succeed())
	for _, name := range memberNames {
		awaitIdle(t, w.sites[name].agent)
	}
	awaitIdle(t, w.hub)
}

func (s *site) install(ctx context.Context, server *programs.Server) error {
	if err := server.Start(ctx); err != nil {
		return err
	}
	return server.DropPrivileges(ctx, s.Cluster)
}

// awaitIdle waits until a server has made a pass for each release or more, and has none left to make.
// Before that, a release would seem to be at rest only because nothing has looked at it.
func awaitIdle(t *testing.T, server *programs.Server) {
	t.Helper()
	NewWithT(t).Eventually(func(g Gomega) {
		request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, server.MetricsURL(), nil)
		g.Expect(err).NotTo(HaveOccurred())
		response, err := http.DefaultClient.Do(request)
		g.Expect(err).NotTo(HaveOccurred())
		defer response.Body.Close()
		parser := expfmt.NewTextParser(model.UTF8Validation)
		families, err := parser.TextToMetricFamilies(response.Body)
		g.Expect(err).NotTo(HaveOccurred())
		sum := func(name string) (total float64) {
			g.Expect(families).To(HaveKey(name))
			for _, series := range families[name].GetMetric() {
				total += series.GetCounter().GetValue() + series.GetGauge().GetValue()
			}
			return total
		}
		g.Expect(sum("controller_runtime_reconcile_total")).To(BeNumerically(">=", len(fleetScenes)))
		g.Expect(sum("workqueue_depth") + sum("controller_runtime_active_workers")).To(BeZero())
	}).Should(Succeed())
}

// answerQuery stands in for Prometheus.
func (w *world) answerQuery(response http.ResponseWriter, request *http.Request) {
	// The released servers send a name alone, and this checkout's add a namespace.
	query, _, _ := strings.Cut(request.FormValue("query"), "{")
	value := 0
	isBad := query == "errors" && w.hasBadNews.Swap(false)
	if query == "requests" || isBad {
		value = 100
	}
	response.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(response, `{"status": "success", "data": {"resultType": "vector", "result": [{"metric": {}, "value": [%d, "%d"]}]}}`, time.Now().Unix(), value)
}
