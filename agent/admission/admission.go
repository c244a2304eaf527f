// Package admission has the webhooks' handlers. They hold changes to workloads in the write
// that makes them, keep a release's share of Services and routes through their owners' writes,
// refuse Rollouts that could not work, and convert them between versions.
package admission

import (
	"net/http"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// The paths of the handlers.
const (
	TrafficPath    = "/keep-traffic"
	RouteOwnerPath = "/return-route-fields"
	RolloutPath    = "/validate-rollout"
	SecondsPath    = "/pauses-in-seconds"
	ConversionPath = "/convert-rollout"
)

// Register adds the handlers to a server. Direct must not be cached: a Rollout counts from the moment that it is stored.
// PartitionLimit is the largest percentage of pods that a partition step with traffic may replace.
func Register(server webhook.Server, scheme *runtime.Scheme, direct client.Client, partitionLimit int) error {
	rollouts, err := newRolloutHandler(scheme, rolloutValidator{reader: direct, partitionLimit: partitionLimit})
	if err != nil {
		return err
	}
	registerWorkloads(server, direct)
	// An answer to a panic would refuse the write. With none, these fail open.
	server.Register(TrafficPath, &webhook.Admission{Handler: trafficHandler{client: direct}, RecoverPanic: new(false)})
	server.Register(RouteOwnerPath, &webhook.Admission{Handler: routeOwnerHandler{}, RecoverPanic: new(false)})
	server.Register(RolloutPath, &webhook.Admission{Handler: labelling(direct, rollouts)})
	server.Register(SecondsPath, &webhook.Admission{Handler: secondsHandler{}})
	server.Register(ConversionPath, http.MaxBytesHandler(http.HandlerFunc(serveConversion), maxReviewBytes))
	return nil
}
