package setup

import (
	"fmt"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/agent/admission/setup/certificate"
)

// serviceAccount is that of an agent behind a Service.
const serviceAccount = "fleetroll-agent"

// whileInstalled returns the condition for a webhook that fails closed, so that it does not outlive the agent's namespace.
//
// A configuration cannot belong to anything in a namespace. But the API server can ask whether the agent may still
// read its certificates, and the RoleBinding that allows it goes with the namespace, whether or not the agent runs.
func (e endpoint) whileInstalled(policy *admissionregistrationv1.FailurePolicyType) []*admissionapply.MatchConditionApplyConfiguration {
	if !e.isService() || ptr.Deref(policy, admissionregistrationv1.Fail) != admissionregistrationv1.Fail {
		return nil
	}
	const mayRead = "authorizer.serviceAccount(%[1]q, %[2]q).group('').resource('secrets').namespace(%[1]q).name(%[3]q).check('get').allowed()"
	return []*admissionapply.MatchConditionApplyConfiguration{
		admissionapply.MatchCondition().WithName("installed").WithExpression(fmt.Sprintf(mayRead, e.namespace, serviceAccount, certificate.SecretName)),
	}
}

func (e endpoint) mutatingWhileInstalled(c *admissionapply.MutatingWebhookConfigurationApplyConfiguration) *admissionapply.MutatingWebhookConfigurationApplyConfiguration {
	for i := range c.Webhooks {
		c.Webhooks[i].WithMatchConditions(e.whileInstalled(c.Webhooks[i].FailurePolicy)...)
	}
	return c
}

func (e endpoint) validatingWhileInstalled(c *admissionapply.ValidatingWebhookConfigurationApplyConfiguration) *admissionapply.ValidatingWebhookConfigurationApplyConfiguration {
	for i := range c.Webhooks {
		c.Webhooks[i].WithMatchConditions(e.whileInstalled(c.Webhooks[i].FailurePolicy)...)
	}
	return c
}
