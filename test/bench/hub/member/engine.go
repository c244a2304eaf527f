package member

import (
	_ "embed"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/yaml"

	"github.com/fleetroll/fleetroll/agent/hold"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// The names of each namespace's Deployment, and of its container.
const (
	Workload  = "shop"
	Container = "app"
)

// deployment has all its pods ready, whatever its template.
//
//go:embed deployment.yaml
var deployment []byte

// app is a workload and the link's Rollout for it.
type app struct {
	rollout  *rollouts.Rollout
	workload *unstructured.Unstructured
	// revision is the digest of the held template in digested, or empty if that is not held.
	revision string
	digested *unstructured.Unstructured
	// failure ends the attempt failedIn.
	failure, failedIn string
}

func (c *cluster) addWorkload(namespace string) error {
	object := &unstructured.Unstructured{}
	if err := yaml.Unmarshal(deployment, &object.Object); err != nil {
		return err
	}
	object.SetNamespace(namespace)
	c.apps[namespace] = &app{workload: object}
	return c.workloadEvents.Add(object)
}

func (c *cluster) fail(namespace, message string) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	app := c.apps[namespace]
	app.failure, app.failedIn = message, app.rollout.Spec.Grant.Attempt
	return c.store(namespace, app.rollout, nil)
}

// runEngine does all that the grant allows.
func (a *app) runEngine() {
	if a.digested != a.workload {
		if a.digested, a.revision = a.workload, ""; hold.Of(a.workload) != nil {
			a.revision = hold.TemplateOf(a.workload).Digest()
		}
	}
	a.rollout.Status = rollouts.RolloutStatus{ObservedGeneration: a.rollout.Generation, Phase: rollouts.PhaseHealthy}
	if a.revision == "" {
		return
	}
	release := &rollouts.CanaryStatus{Revision: a.revision}
	switch grant := a.rollout.Spec.Grant; {
	case grant.Revision != a.revision:
	case grant.Mode == rollouts.GrantRestore || int(grant.Step) > len(a.rollout.Spec.Strategy.Progression().Steps):
		a.workload = hold.AsOwnerWrote(a.workload)
		return
	case grant.Mode == rollouts.GrantAbort:
		release.Attempt, release.CurrentStepState = grant.Attempt, rollouts.StepAborted
	case grant.Attempt == a.failedIn:
		release.Attempt, release.CurrentStepState = grant.Attempt, rollouts.StepAborted
		release.Failure = &rollouts.Failure{Reason: rollouts.ReasonDeadlineExceeded, Message: a.failure, Aborted: true}
	default:
		release.Attempt, release.CurrentStepIndex, release.CurrentStepState = grant.Attempt, grant.Step, rollouts.StepPaused
		release.Replicas, release.ReadyReplicas = grant.Step, grant.Step
	}
	a.rollout.Status.Phase, a.rollout.Status.CanaryStatus = rollouts.PhaseProgressing, release
}

func modeOf(rollout *rollouts.Rollout) rollouts.GrantMode {
	if rollout.Spec.Grant == nil {
		return ""
	}
	return rollout.Spec.Grant.Mode
}
