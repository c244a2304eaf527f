// Package agent assembles fleetroll-agent: the engine, its webhook, and the link to a hub.
package agent

import (
	"context"
	"errors"
	"fmt"

	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/dynamic"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/metadata"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/cache"

	"github.com/fleetroll/fleetroll/agent/admission/setup"
	"github.com/fleetroll/fleetroll/agent/configkeep"
	"github.com/fleetroll/fleetroll/agent/disruption"
	"github.com/fleetroll/fleetroll/agent/engine"
	"github.com/fleetroll/fleetroll/agent/link"
	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/metrics"
	"github.com/fleetroll/fleetroll/agent/pluginhost"
	"github.com/fleetroll/fleetroll/agent/traffic/shared"
	"github.com/fleetroll/fleetroll/agent/watch"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/apis/plugin"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/config"
	"github.com/fleetroll/fleetroll/internal/analysis/source"
	"github.com/fleetroll/fleetroll/internal/install"
	"github.com/fleetroll/fleetroll/internal/server"
)

// +kubebuilder:rbac:groups=coordination.k8s.io,namespace=fleetroll-system,resources=leases,verbs=create
// +kubebuilder:rbac:groups=coordination.k8s.io,namespace=fleetroll-system,resources=leases,resourceNames=fleetroll-agent,verbs=get;update
// +kubebuilder:rbac:groups="",namespace=fleetroll-system,resources=events,verbs=create;patch

// Options configure the agent.
type Options struct {
	server.Options
	// Sources are what metric gates query.
	Sources source.Flags
	// HubKubeconfig is empty in a cluster that stands alone.
	HubKubeconfig string
	// AllowedNamespaces are patterns of the namespaces that the hub may touch.
	AllowedNamespaces []string
	// PluginDir holds the resource plugins. It is empty for none.
	PluginDir string
	// Webhook is where the agent listens, and where the API server calls it.
	Webhook setup.Address
	// PartitionPercentLimit is the largest percentage of pods that a partition step with traffic may replace.
	PartitionPercentLimit int
}

// Run runs the agent until the context ends.
func Run(ctx context.Context, options Options) error {
	if limit := options.PartitionPercentLimit; limit < 0 || limit > 100 {
		return fmt.Errorf("--partition-percent-limit: %d is not from 0 to 100", limit)
	}
	sources, err := options.Sources.Load()
	if err != nil {
		return err
	}
	plugins, err := pluginhost.New(options.PluginDir, plugin.InitRequest{Kubeconfig: options.Kubeconfig}, pluginhost.CallTimeout)
	if err != nil {
		return fmt.Errorf("--plugin-dir: %w", err)
	}
	defer plugins.Close()
	scheme := runtime.NewScheme()
	if err := errors.Join(clientgoscheme.AddToScheme(scheme), rollouts.AddToScheme(scheme), v1alpha1.AddToScheme(scheme), fleet.AddToScheme(scheme), state.AddToScheme(scheme)); err != nil {
		return err
	}
	options.Webhook.Namespace = server.Namespace()
	webhooks, err := setup.NewServer(options.Webhook)
	if err != nil {
		return err
	}
	scope, err := link.NewScope(options.AllowedNamespaces, server.Namespace())
	if err != nil {
		return fmt.Errorf("--allowed-namespaces: %w", err)
	}
	var hub *link.Hub
	if options.HubKubeconfig != "" {
		if hub, err = link.NewHub(options.HubKubeconfig, scope, scheme); err != nil {
			return fmt.Errorf("--hub-kubeconfig: %w", err)
		}
	}

	manager, direct, err := options.NewManager(ctx, server.Program{
		Name:           "fleetroll-agent",
		Manifests:      config.Agent,
		InstallOptions: []install.Option{install.WithConversion(webhooks.Conversion())},
		Needs:          rollouts.GroupVersion.WithKind("Rollout").GroupKind(),
		// The manager caches only the agent's own kinds: a stray read must not start a cluster-wide watch.
		Manager: ctrl.Options{Scheme: scheme, Cache: cache.Options{ReaderFailOnMissingInformer: true}},
	})
	if err != nil {
		return err
	}
	if options.Install && options.PluginDir != "" {
		if err := install.Apply(ctx, direct, config.Plugins); err != nil {
			return fmt.Errorf("installing the plugins' role: %w", err)
		}
	}
	objects, err := dynamic.NewForConfigAndClient(manager.GetConfig(), manager.GetHTTPClient())
	if err != nil {
		return err
	}
	names, err := metadata.NewForConfigAndClient(manager.GetConfig(), manager.GetHTTPClient())
	if err != nil {
		return err
	}
	pool := watch.NewPool(objects, manager.GetRESTMapper()).WithMetadata(names)

	var history configkeep.History
	if hub != nil {
		history = link.RollbackTemplates
	}
	webhooks.Register(disruption.Path, disruption.NewWebhook(manager.GetClient(), direct))
	err = errors.Join(
		webhooks.Setup(ctx, manager, direct, pool, setup.Options{LeaderElect: options.LeaderElect, PartitionPercentLimit: options.PartitionPercentLimit}),
		engine.Setup(ctx, webhooks.AfterRegistration(manager), direct, pool, sources, plugins),
		shared.Setup(manager, direct, pool),
		configkeep.Setup(manager, direct, pool, history),
		metrics.Setup(manager),
	)
	if hub != nil {
		err = errors.Join(err, link.Setup(ctx, manager, direct, pool, hub, sources), hub.KeepCredential(manager, direct, server.Namespace()))
	}
	if err != nil {
		return err
	}
	return webhooks.ServeDuring(ctx, manager)
}
