// Package simulation plays whole releases in memory, in an order that a seed decides. It runs the real
// planners of the hub, the link and the engine, the real webhook and the real adapters of a Deployment.
//
// A history has three parts. First the fleet is disturbed at random (disturbances.go, people.go).
// Then the faults stop, and it must come to rest. Then a person does whatever status asks
// for, and it must end (ending.go). The first check that fails ends the history.
//
// The files have three jobs:
//
//   - check*.go judge each write (writes.go) and the end. They go by the ledger, the pods and
//     the API's phases and reasons. The linter keeps them from the product's records and messages.
//   - ledger*.go remember what has really happened, and outlast a restore of the hub.
//   - The rest is the world. hub.go, link.go, engine.go and resource.go mirror the controllers,
//     and must change when the order or the conditions of their writes do. adapter.go and client.go
//     put the real webhook and adapters on a model of Kubernetes (deployment.go, stock.go).
//
// A new feature needs a line in scenario.go or a disturbance that uses it, and a check of it.
// docs/testing.md has the commands.
package simulation
