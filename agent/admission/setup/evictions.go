package setup

import (
	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"

	"github.com/fleetroll/fleetroll/agent/disruption"
)

// onEvictions returns the webhook that keeps disruption budgets. An Eviction has no
// labels to select it by, so it gets them all, and must never be in the way of a drain.
func (e endpoint) onEvictions() *admissionapply.ValidatingWebhookApplyConfiguration {
	return admissionapply.ValidatingWebhook().
		WithName("disruption-budgets" + webhookDomain).
		WithClientConfig(e.clientConfig(disruption.Path)).
		WithAdmissionReviewVersions("v1").
		WithSideEffects(admissionregistrationv1.SideEffectClassNoneOnDryRun).
		WithRules(admissionapply.RuleWithOperations().
			WithOperations(admissionregistrationv1.Create).WithAPIGroups("").WithAPIVersions("v1").WithResources("pods/eviction")).
		WithFailurePolicy(admissionregistrationv1.Ignore).
		WithTimeoutSeconds(int32(disruption.Timeout.Seconds()))
}
