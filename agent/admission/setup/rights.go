package setup

import (
	"fmt"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	"k8s.io/utils/ptr"
)

// serviceAccount is that of an agent behind a Service. Its Lease has the same name.
const serviceAccount = "fleetroll-agent"

// whileInstalled returns the condition for a webhook that fails closed, so that it does not outlive the agent's namespace.
//
// A configuration cannot belong to anything in a namespace. But the API server can ask whether the agent may still
// renew its Lease, and the RoleBinding that allows it goes with the namespace, whether or not the agent runs.
func (e endpoint) whileInstalled(policy *admissionregistrationv1.FailurePolicyType) []*admissionapply.MatchConditionApplyConfiguration {
	if !e.isService() || ptr.Deref(policy, admissionregistrationv1.Fail) != admissionregistrationv1.Fail {
		return nil
	}
	const mayRenew = "authorizer.serviceAccount(%[1]q, %[2]q).group('coordination.k8s.io').resource('leases').namespace(%[1]q).name(%[2]q).check('update').allowed()"
	return []*admissionapply.MatchConditionApplyConfiguration{
		admissionapply.MatchCondition().WithName("installed").WithExpression(fmt.Sprintf(mayRenew, e.namespace, serviceAccount)),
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
