// Package sets is the body of the statefulset and daemonset plugins.
//
// Their sets have the update strategy OnDelete, so a set's template only decides
// what a missing pod comes back as. A canary is made by putting a template in
// force and deleting pods. Blue-green runs a set for each revision.
package sets

import (
	"context"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/client-go/dynamic"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/fleetroll/fleetroll/apis/plugin"
)

// +kubebuilder:rbac:groups="",resources=pods,verbs=list;delete
// +kubebuilder:rbac:groups="",resources=nodes,verbs=get;list
// +kubebuilder:rbac:groups="",resources=events,verbs=list

// Kind is what sets a StatefulSet apart from a DaemonSet.
type Kind struct {
	Name          string
	MaxNameLength int
	// PerNode runs a pod on each node that the template selects. Otherwise pods have ordinals.
	PerNode   bool
	Configure func(plugin.Request) (Settings, error)
}

// Plugin is the plugin.Resource of a Kind.
type Plugin struct {
	kind   Kind
	client dynamic.Interface
	core   corev1client.CoreV1Interface
}

// New returns the plugin of a kind.
func New(kind Kind) *Plugin {
	return &Plugin{kind: kind}
}

// Init implements plugin.Resource.
func (p *Plugin) Init(_ context.Context, request plugin.InitRequest) (plugin.Capabilities, error) {
	rules := clientcmd.NewDefaultClientConfigLoadingRules()
	rules.ExplicitPath = request.Kubeconfig
	config, err := clientcmd.NewNonInteractiveDeferredLoadingClientConfig(rules, nil).ClientConfig()
	if err != nil {
		return plugin.Capabilities{}, err
	}
	// The API server's own priority and fairness limits the rate.
	config.QPS = -1
	if p.client, err = dynamic.NewForConfig(config); err == nil {
		p.core, err = corev1client.NewForConfig(config)
	}
	return plugin.Capabilities{BlueGreen: true, Pods: true}, err
}

// Create implements plugin.Resource.
func (p *Plugin) Create(ctx context.Context, request plugin.Request) (plugin.Response, error) {
	return p.run(ctx, request, false, func(c *call) error {
		return c.settle(ctx, func(total int) int { return total })
	})
}

// Update implements plugin.Resource.
func (p *Plugin) Update(ctx context.Context, request plugin.Request) (plugin.Response, error) {
	return p.run(ctx, request, request.Updated.Name != request.Stable.Name, func(c *call) error {
		switch {
		case !c.advancing:
			return c.settle(ctx, c.settings.serving)
		case c.isBlueGreen():
			return c.blueGreen(ctx)
		default:
			return c.canary(ctx)
		}
	})
}

// Rollback implements plugin.Resource. It waits for no stable pod.
func (p *Plugin) Rollback(ctx context.Context, request plugin.Request) (plugin.Response, error) {
	return p.run(ctx, request, false, func(c *call) error {
		return c.settle(ctx, func(int) int { return 0 })
	})
}

// Delete implements plugin.Resource. Volume claims go or stay by the set's own policy.
func (p *Plugin) Delete(ctx context.Context, request plugin.Request) (plugin.Response, error) {
	c, err := p.observe(ctx, request, Settings{}, false)
	if err == nil {
		err = c.remove(ctx, c.sets...)
	}
	if err == nil {
		err = c.awaitOrphans()
	}
	return respond(err, 0)
}

func (p *Plugin) run(ctx context.Context, request plugin.Request, advancing bool, move func(*call) error) (plugin.Response, error) {
	settings, err := p.kind.Configure(request)
	if err == nil {
		err = settings.check()
	}
	if err != nil {
		return respond(failure("spec.resourcePlugin.config: %s", err), 0)
	}
	c, err := p.observe(ctx, request, settings, advancing)
	if err != nil {
		return plugin.Response{}, err
	}
	err = c.explainAbsence(ctx, move(c))
	response, err := respond(err, c.total)
	response.Status = c.status()
	return response, err
}

func (p *Plugin) observe(ctx context.Context, request plugin.Request, settings Settings, advancing bool) (*call, error) {
	namespace := request.Rollout.Namespace
	c := &call{
		Request:   request,
		kind:      p.kind,
		settings:  settings,
		total:     settings.Replicas,
		setClient: p.client.Resource(appsv1.SchemeGroupVersion.WithResource(strings.ToLower(p.kind.Name) + "s")).Namespace(namespace),
		core:      p.core,
		advancing: advancing,
	}
	return c, c.read(ctx)
}
