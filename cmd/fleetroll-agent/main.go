// Command fleetroll-agent runs Rollouts in one cluster, alone or for a hub.
package main

import (
	"github.com/spf13/cobra"

	"github.com/fleetroll/fleetroll/agent"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/server"
)

func main() {
	var options agent.Options
	command := &cobra.Command{
		Use:     "fleetroll-agent",
		Short:   "Run Rollouts in one cluster, alone or for a hub",
		Example: "  fleetroll-agent --install --webhook-url https://10.0.0.5:9443 --hub-kubeconfig eu-1.kubeconfig",
		RunE:    func(command *cobra.Command, _ []string) error { return agent.Run(command.Context(), options) },
	}
	options.AddFlags(command.Flags())
	options.Sources.AddFlags(command.Flags())
	command.Flags().StringVar(&options.HubKubeconfig, "hub-kubeconfig", "",
		"Path to the file that 'kubectl fleetroll join' wrote. Without it, the agent serves its own cluster alone.")
	command.Flags().StringSliceVar(&options.AllowedNamespaces, "allowed-namespaces", []string{"*"},
		"Namespaces that the hub may touch, where * is any text. A system namespace is opened only by its full name.")
	command.Flags().StringVar(&options.PluginDir, "plugin-dir", "",
		"Folder of the programs that a Rollout may name in spec.resourcePlugin.")
	command.Flags().StringVar(&options.Webhook.URL, "webhook-url", "",
		"https://HOST:PORT to listen on, and at which the API server calls an agent that runs outside its cluster.")
	command.Flags().StringVar(&options.Webhook.Service, "webhook-service", "",
		"NAME:PORT of the Service in POD_NAMESPACE through which the API server calls the replicas. Give this or --webhook-url.")
	command.Flags().StringVar(&options.Webhook.Bind, "webhook-bind-address", "",
		"Address to serve the webhook on. The default is the URL's host and port, or the Service's port.")
	command.Flags().IntVar(&options.PartitionPercentLimit, "partition-percent-limit", rollouts.DefaultPartitionLimit,
		"Largest percentage of the pods that a step with traffic or matches may replace in the partition style.")
	server.Main(command)
}
