package cmd

import (
	"context"
	"errors"
	"fmt"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// cluster is a connection to the cluster that kubectl's flags point at.
type cluster struct {
	client.WithWatch
	config    *rest.Config
	namespace string
	// flags are those by which the person chose it, to repeat in the commands that are suggested.
	flags []string
}

func connect(flags *genericclioptions.ConfigFlags) (*cluster, error) {
	config, err := flags.ToRESTConfig()
	if err != nil {
		return nil, err
	}
	namespace, _, err := flags.ToRawKubeConfigLoader().Namespace()
	scheme := runtime.NewScheme()
	if err := errors.Join(err, clientgoscheme.AddToScheme(scheme), fleet.AddToScheme(scheme), rollouts.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	// The default of five requests a second would slow a command that waits for an answer.
	config.QPS = -1
	connection, err := client.NewWithWatch(config, client.Options{Scheme: scheme})
	return &cluster{WithWatch: connection, config: config, namespace: namespace, flags: clusterFlags(flags)}, err
}

// clusterFlags returns the flags that say which server to ask, and as whom. It leaves
// credentials out, since what it returns is printed.
func clusterFlags(flags *genericclioptions.ConfigFlags) (words []string) {
	add := func(name, value string) {
		if value != "" {
			words = append(words, name, value)
		}
	}
	add("--kubeconfig", *flags.KubeConfig)
	add("--context", *flags.Context)
	add("--cluster", *flags.ClusterName)
	add("--server", *flags.APIServer)
	add("--user", *flags.AuthInfoName)
	add("--as", *flags.Impersonate)
	for _, group := range *flags.ImpersonateGroup {
		add("--as-group", group)
	}
	return words
}

// open connects, and finds the FleetRollout or the Rollout of a name.
func open(ctx context.Context, flags *genericclioptions.ConfigFlags, name string) (*cluster, client.Object, error) {
	c, err := connect(flags)
	if err != nil {
		return nil, nil, err
	}
	object, err := c.find(ctx, name)
	return c, object, err
}

// hubError explains the error that comes of asking a cluster which is not a hub.
func (c *cluster) hubError(err error) error {
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("%s is not a hub: choose another context", c.config.Host)
	}
	return err
}

// find returns the FleetRollout of a name, or else the Rollout.
func (c *cluster) find(ctx context.Context, name string) (client.Object, error) {
	var denied error
	for _, object := range []client.Object{&fleet.FleetRollout{}, &rollouts.Rollout{}} {
		switch err := c.Get(ctx, types.NamespacedName{Namespace: c.namespace, Name: name}, object); {
		case err == nil:
			return object, nil
		case apierrors.IsForbidden(err):
			denied = errors.Join(denied, err)
		case !apierrors.IsNotFound(err) && !meta.IsNoMatchError(err):
			return nil, err
		}
	}
	if denied != nil {
		return nil, denied
	}
	return nil, fmt.Errorf("namespace %q has no FleetRollout or Rollout named %q", c.namespace, name)
}

// ifUnchanged returns a patch that conflicts if the object has changed since it was read.
func ifUnchanged(before client.Object) client.Patch {
	return client.MergeFromWithOptions(before, client.MergeFromWithOptimisticLock{})
}
