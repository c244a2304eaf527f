// Package admission has the webhooks' handlers. They hold changes to workloads in the write
// that makes them, refuse Rollouts that could not work, and convert them between versions.
package admission

import (
	"net/http"

	"k8s.io/apimachinery/pkg/runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// The paths of the handlers.
const (
	WorkloadPath   = "/hold-workload"
	SwapPath       = "/transfer-swapped-fields"
	RolloutPath    = "/validate-rollout"
	SecondsPath    = "/pauses-in-seconds"
	ConversionPath = "/convert-rollout"
)

// Register adds the handlers to a server. Reader must not be cached: a Rollout counts from the moment that it is stored.
// PartitionLimit is the largest percentage of pods that a partition step with traffic may replace.
func Register(server webhook.Server, scheme *runtime.Scheme, reader client.Reader, partitionLimit int) error {
	rollouts, err := newRolloutHandler(scheme, rolloutValidator{reader: reader, partitionLimit: partitionLimit})
	if err != nil {
		return err
	}
	server.Register(WorkloadPath, &webhook.Admission{Handler: workloadHandler{reader: reader}})
	server.Register(SwapPath, &webhook.Admission{Handler: swapHandler{}})
	server.Register(RolloutPath, &webhook.Admission{Handler: rollouts})
	server.Register(SecondsPath, &webhook.Admission{Handler: secondsHandler{}})
	server.Register(ConversionPath, http.MaxBytesHandler(http.HandlerFunc(serveConversion), maxReviewBytes))
	return nil
}
