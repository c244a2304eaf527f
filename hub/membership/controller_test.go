package membership

import (
	"errors"
	"testing"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestReadiness(t *testing.T) {
	for name, test := range map[string]struct {
		fault    error
		lastSeen time.Time
		live     bool
		want     string
	}{
		"never seen":                      {want: fleet.ReasonAwaitingAgent},
		"silent":                          {lastSeen: start, want: fleet.ReasonHeartbeatLost},
		"not set up":                      {fault: errors.New("forbidden"), want: fleet.ReasonNotProvisioned},
		"a passing fault fells no member": {fault: errors.New("timeout"), lastSeen: start, live: true, want: fleet.ReasonAgentConnected},
		"the name has only just left":     {fault: namespaceTerminatingError("fleetroll-cluster-eu-1"), lastSeen: start, live: true, want: fleet.ReasonNotProvisioned},
	} {
		if got := readiness(test.fault, test.lastSeen, test.live).Reason; got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
