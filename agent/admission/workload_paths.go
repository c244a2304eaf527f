package admission

import (
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"
)

// The paths of the handlers on workloads.
const (
	WorkloadPath   = "/hold-workload"
	UnheldPath     = "/refuse-unheld-change"
	SwapPath       = "/transfer-swapped-fields"
	ReplicaSetPath = "/keep-replicaset-size"
)

func registerWorkloads(server webhook.Server, direct client.Client) {
	server.Register(WorkloadPath, &webhook.Admission{Handler: workloadHandler{direct}})
	server.Register(UnheldPath, &webhook.Admission{Handler: unheldHandler{workloadHandler{direct}}})
	server.Register(SwapPath, &webhook.Admission{Handler: swapHandler{}})
	server.Register(ReplicaSetPath, &webhook.Admission{Handler: replicaSetHandler{direct}})
}
