package cmd

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/http"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/cli/dashboard"
)

func newDashboardCommand(flags *genericclioptions.ConfigFlags) *cobra.Command {
	var address string
	var readOnly bool
	command := &cobra.Command{
		Use:   "dashboard",
		Short: "Serve a live page of the hub's releases and clusters",
		Long: `Serve a live page of the hub's releases and clusters, until interrupted.

It acts with your kubeconfig for whoever has the address that it prints, which holds a secret.
That travels unencrypted, so on any other address than loopback it is read-only.
It shows every namespace that you may list, unless -n names one.`,
		Example: examples("dashboard", "", "-n shop --listen localhost:9000"),
		Args:    cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			ctx := command.Context()
			hub, err := connect(flags)
			if err != nil {
				return err
			}
			namespace, err := hub.widestNamespace(ctx, *flags.Namespace)
			if err != nil {
				return err
			}
			listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", address)
			if err != nil {
				return fmt.Errorf("--listen: %w", err)
			}
			host, _, _ := net.SplitHostPort(address)
			options := dashboard.Options{
				Config: hub.config, Namespace: namespace, Host: host, Secret: rand.Text(),
				ReadOnly: readOnly || !listener.Addr().(*net.TCPAddr).IP.IsLoopback(),
			}
			server := &http.Server{Handler: dashboard.New(ctx, hub, options), ReadHeaderTimeout: 10 * time.Second}
			context.AfterFunc(ctx, func() { server.Close() })
			fmt.Fprintf(command.OutOrStdout(), "The dashboard is at http://%s/%s/\n", listener.Addr(), options.Secret)
			if options.ReadOnly {
				fmt.Fprintln(command.OutOrStdout(), "It is read-only.")
			}
			if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
				return err
			}
			return nil
		},
	}
	command.Flags().StringVar(&address, "listen", "127.0.0.1:8377", "The address to serve on. Port 0 picks a free one.")
	command.Flags().BoolVar(&readOnly, "read-only", false, "Take no decisions, as for a screen on the wall.")
	return command
}

// widestNamespace returns the one that was asked for, or else all, or else the context's.
func (c *cluster) widestNamespace(ctx context.Context, namespace string) (string, error) {
	err := c.List(ctx, &fleet.FleetRolloutList{}, client.InNamespace(namespace), client.Limit(1))
	if apierrors.IsForbidden(err) && namespace != c.namespace {
		return c.widestNamespace(ctx, c.namespace)
	}
	return namespace, c.hubError(err)
}
