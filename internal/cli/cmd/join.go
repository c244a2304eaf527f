package cmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/cli-runtime/pkg/genericclioptions"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/controller/controllerutil"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/conflict"
	"github.com/fleetroll/fleetroll/internal/enrolment"
)

const (
	// shortestInvitation is the API server's least life of a token.
	shortestInvitation = 10 * time.Minute
	longestInvitation  = 24 * time.Hour
	pollInterval       = 100 * time.Millisecond
	provisionTimeout   = 30 * time.Second
)

// invitation is what join's flags say of the file that it writes.
type invitation struct {
	output string
	life   time.Duration
	hub    enrolment.Advertised
}

func newJoinCommand(flags *genericclioptions.ConfigFlags) *cobra.Command {
	var labelList string
	var file invitation
	command := &cobra.Command{
		Use:   "join NAME --output FILE",
		Short: "Add a cluster to the fleet, and write its agent's invitation",
		Long: `Add a cluster to the fleet, and write the kubeconfig with which its agent reaches the hub.

Run it against the hub. The file holds an invitation, which one agent can trade for a credential
that it then keeps and renews by itself. Run it again for a new invitation: the member's present
credential is revoked when that is used.`,
		Example: `  kubectl fleetroll join eu-1 --labels env=prod,region=eu --output eu-1.kubeconfig
  fleetroll-agent --hub-kubeconfig eu-1.kubeconfig ...`,
		Args: oneName,
		RunE: func(command *cobra.Command, args []string) error {
			memberLabels, err := labels.ConvertSelectorToLabelsMap(labelList)
			if err != nil {
				return fmt.Errorf("--labels takes KEY=VALUE,KEY=VALUE: %w", err)
			}
			if file.life < shortestInvitation || file.life > longestInvitation {
				return fmt.Errorf("--ttl: %s is not between 10m and 24h", file.life)
			}
			if err := file.hub.Validate(); err != nil {
				return err
			}
			hub, err := connect(flags)
			if err != nil {
				return err
			}
			return hub.join(command.Context(), command.OutOrStdout(), command.ErrOrStderr(), args[0], memberLabels, file)
		},
	}
	command.Flags().StringVar(&labelList, "labels", "", "Labels by which FleetRollouts select the cluster, as KEY=VALUE,KEY=VALUE.")
	command.Flags().StringVarP(&file.output, "output", "o", "", "File to write the agent's kubeconfig to. Required.")
	command.Flags().DurationVar(&file.life, "ttl", enrolment.DefaultLife, "How long the invitation is good for, from 10m to 24h.")
	command.Flags().StringVar(&file.hub.URL, "advertise-url", "", "https://HOST:PORT at which the agent reaches the hub's API server. The default is the address that this command uses.")
	command.Flags().StringVar(&file.hub.CAFile, "advertise-ca-file", "", "Path to the certificate authority of that address. The default is the one that this command trusts.")
	cobra.CheckErr(command.MarkFlagRequired("output"))
	return command
}

func (c *cluster) join(ctx context.Context, out, warnings io.Writer, name string, memberLabels labels.Set, file invitation) error {
	if err := checkOutput(file.output, name); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	member := &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: name}}
	err := conflict.Retry(func() error {
		_, err := controllerutil.CreateOrUpdate(ctx, c, member, func() error {
			member.Labels = labels.Merge(member.Labels, memberLabels)
			return nil
		})
		return err
	})
	if meta.IsNoMatchError(err) {
		return fmt.Errorf("%s is not a hub: start `fleetroll-hub --install` there, or choose another context", c.config.Host)
	} else if err != nil {
		return err
	}

	if err := c.awaitProvision(ctx, member); err != nil {
		return err
	}
	token, err := enrolment.Invite(ctx, c, name, file.life)
	if err != nil {
		return err
	}
	advertised := file.hub.Config(c.config)
	kubeconfig, err := enrolment.Kubeconfig(advertised, name, token.Token)
	if err != nil {
		return err
	}
	if err := clientcmd.WriteToFile(*kubeconfig, file.output); err != nil {
		return fmt.Errorf("--output: %w", err)
	}
	if isLoopback(advertised) {
		fmt.Fprintf(warnings, "Warning: the invitation has the hub's address as %s, which no pod and no other machine can reach. "+
			"Unless the agent runs on this machine, run join again with --advertise-url https://HOST:PORT.\n", advertised.Host)
	}
	_, err = fmt.Fprintf(out, `Cluster %[1]s is invited. Give its agent the file %[2]s, which is good for one enrolment until %[3]s.
To wait for it to join, run: kubectl wait fleetcluster %[1]s --for condition=Ready --timeout 5m
`, name, file.output, token.ExpirationTimestamp.UTC().Format(time.RFC3339))
	return err
}

// isLoopback reports whether a server's address means the caller's own machine, as those of kind, k3d and tunnels do.
func isLoopback(config *rest.Config) bool {
	server, _, err := rest.DefaultServerUrlFor(config)
	if err != nil {
		return false
	}
	host := strings.ToLower(strings.TrimSuffix(server.Hostname(), "."))
	ip := net.ParseIP(host)
	return ip.IsLoopback() || ip.IsUnspecified() || strings.HasSuffix("."+host, ".localhost")
}

// checkOutput keeps join from writing over anything but an empty file or the same
// member's credential. It makes such a file private to its owner.
func checkOutput(path, name string) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	existing, err := clientcmd.Load(content)
	own := err == nil && len(existing.Contexts) == 1 && existing.Contexts[enrolment.Context] != nil &&
		existing.Contexts[enrolment.Context].Namespace == fleet.ClusterNamespace(name)
	if !own && len(content) > 0 {
		return fmt.Errorf("%s exists and is not the credential of %s: choose another file", path, name)
	}
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return err
	}
	return os.Chmod(path, 0o600)
}

// awaitProvision waits until the hub is ready for the member's invitation.
func (c *cluster) awaitProvision(ctx context.Context, member *fleet.FleetCluster) error {
	cause := "is fleetroll-hub running, and as new as this plugin?"
	err := wait.PollUntilContextTimeout(ctx, pollInterval, provisionTimeout, true, func(ctx context.Context) (bool, error) {
		if err := c.Get(ctx, client.ObjectKeyFromObject(member), member); err != nil {
			return false, err
		}
		ready := meta.FindStatusCondition(member.Status.Conditions, fleet.ConditionReady)
		if ready == nil {
			return false, nil
		}
		if ready.Reason == fleet.ReasonNotProvisioned {
			cause = ready.Message
			return false, nil
		}
		err := c.Get(ctx, client.ObjectKeyFromObject(enrolment.Account(member.Name)), &rbacv1.RoleBinding{})
		return err == nil, client.IgnoreNotFound(err)
	})
	if wait.Interrupted(err) {
		return fmt.Errorf("FleetCluster %s is stored, but the hub has not set it up: %s", member.Name, cause)
	}
	return err
}
