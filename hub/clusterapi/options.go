package clusterapi

import (
	"errors"

	"github.com/spf13/pflag"

	"github.com/fleetroll/fleetroll/internal/enrolment"
)

// Options are the hub's flags for Cluster API.
type Options struct {
	Enabled bool
	// AgentImage is empty for a hub that installs no agents.
	AgentImage string
	// Hub is how those agents reach the hub.
	Hub enrolment.Advertised
}

// AddFlags registers the options.
func (o *Options) AddFlags(flags *pflag.FlagSet) {
	flags.BoolVar(&o.Enabled, "cluster-api", false, "Make a member of each Cluster of Cluster API that has the label "+enrolment.JoinLabel+"=true.")
	flags.StringVar(&o.AgentImage, "agent-image", "", "Image of the agent to install in each such Cluster that also has the label "+installLabel+"=true.")
	flags.StringVar(&o.Hub.URL, "advertise-url", "", "https://HOST:PORT at which those agents reach this cluster's API server. Required with --agent-image.")
	flags.StringVar(&o.Hub.CAFile, "advertise-ca-file", "", "Path to the certificate authority of that address. The default is the one that the hub itself trusts.")
}

// Validate says which flag is wrong.
func (o *Options) Validate() error {
	if o.AgentImage == "" && o.Hub == (enrolment.Advertised{}) {
		return nil
	}
	if !o.Enabled || o.AgentImage == "" || o.Hub.URL == "" {
		return errors.New("installing agents needs all of --cluster-api, --agent-image and --advertise-url")
	}
	return o.Hub.Validate()
}
