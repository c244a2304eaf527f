package setup

import (
	"fmt"
	"strings"

	admissionregistrationv1 "k8s.io/api/admissionregistration/v1"
	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"

	"github.com/fleetroll/fleetroll/agent/admission"
	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	webhookDomain = ".fleetroll.io"
	// velaLabel is how KubeVela selects a workload for the webhook.
	velaLabel = "kruise-rollout.oam.dev/webhook"
)

// mutating returns the webhooks on the kinds that are known without a label,
// whether or not the cluster serves them yet.
func (e endpoint) mutating() *admissionapply.MutatingWebhookConfigurationApplyConfiguration {
	resources := knownResources()
	// A selector cannot say "or". The agent labels these workloads too, but a write may come first.
	byVelaLabel := metaapply.LabelSelector().WithMatchLabels(map[string]string{velaLabel: "true"}).
		WithMatchExpressions(typeLabelIs(metav1.LabelSelectorOpDoesNotExist))

	return admissionapply.MutatingWebhookConfiguration(hold.WebhookName).WithOwnerReferences(e.owners...).
		WithWebhooks(e.byTypeLabel("", resources)...).
		WithWebhooks(e.holding("hold-kubevela", resources).WithObjectSelector(byVelaLabel), e.inSeconds()).
		WithWebhooks(e.onReplicaSets()...)
}

// onReplicaSets returns the webhooks that leave the ReplicaSets of a waiting step to the agent. While that is
// down, Kubernetes scales them, but may not empty one: routes may lead to it, and the other would get every later pod.
func (e endpoint) onReplicaSets() []*admissionapply.MutatingWebhookApplyConfiguration {
	webhook := func(name, condition string) *admissionapply.MutatingWebhookApplyConfiguration {
		return e.onUpdates(name, admission.ReplicaSetPath, []schema.GroupVersionResource{appsv1.SchemeGroupVersion.WithResource("replicasets")}).
			WithObjectSelector(metaapply.LabelSelector().WithMatchLabels(map[string]string{rollouts.SizedByAgentLabel: "true"})).
			WithMatchConditions(notTheAgent(), admissionapply.MatchCondition().WithName("matters").WithExpression(condition)).WithTimeoutSeconds(2)
	}
	return []*admissionapply.MutatingWebhookApplyConfiguration{
		webhook("keep-size", "object.spec.replicas != oldObject.spec.replicas || "+changed("annotations", rollouts.DesiredReplicasAnnotation)).
			WithFailurePolicy(admissionregistrationv1.Ignore),
		webhook("keep-last-pod", "object.spec.replicas == 0 && oldObject.spec.replicas > 0").WithFailurePolicy(admissionregistrationv1.Fail),
	}
}

// knownResources names every version, as converting a write to another one may drop fields.
func knownResources() (resources []schema.GroupVersionResource) {
	for _, kind := range catalog.Kinds() {
		resources = append(resources, schema.GroupVersionResource{Group: kind.Group, Version: "*", Resource: kind.Resource})
	}
	return resources
}

// inSeconds returns the webhook for Rollouts that have a pause such as 10m. No other write calls it.
func (e endpoint) inSeconds() *admissionapply.MutatingWebhookApplyConfiguration {
	const hasText = "['canary', 'blueGreen'].exists(k, object.?spec.?strategy[?k].?steps.orValue([]).exists(s, type(s.?pause.?duration.orValue(dyn(0))) == string))"
	return admissionapply.MutatingWebhook().
		WithName("pauses-in-seconds" + webhookDomain).
		WithClientConfig(e.clientConfig(admission.SecondsPath)).
		WithAdmissionReviewVersions("v1").
		WithSideEffects(admissionregistrationv1.SideEffectClassNone).
		WithRules(rolloutRule(admissionregistrationv1.Create, admissionregistrationv1.Update)).
		WithMatchConditions(admissionapply.MatchCondition().WithName("has-text").WithExpression(hasText)).
		WithFailurePolicy(admissionregistrationv1.Fail)
}

// mutatingCustom returns the part of the same configuration that is for custom kinds.
func (e endpoint) mutatingCustom(resources []schema.GroupVersionResource) *admissionapply.MutatingWebhookConfigurationApplyConfiguration {
	configuration := admissionapply.MutatingWebhookConfiguration(hold.WebhookName)
	if len(resources) == 0 {
		return configuration
	}
	return e.mutatingWhileInstalled(configuration.WithWebhooks(e.byTypeLabel("-custom", resources)...))
}

func (e endpoint) byTypeLabel(suffix string, resources []schema.GroupVersionResource) []*admissionapply.MutatingWebhookApplyConfiguration {
	labelled := metaapply.LabelSelector().WithMatchExpressions(typeLabelIs(metav1.LabelSelectorOpExists))
	return []*admissionapply.MutatingWebhookApplyConfiguration{
		e.holding("hold"+suffix, resources).WithObjectSelector(labelled),
		// Any other write is seen while the agent runs. A replaced manifest lacks our label, and the
		// API server calls us again after a later webhook has changed the template only if it has called us before.
		e.onWorkloads("hold-if-running"+suffix, "!"+changed("annotations", rollouts.HoldAnnotation)+" || "+isUnheld, resources).WithObjectSelector(labelled).
			WithFailurePolicy(admissionregistrationv1.Ignore).WithTimeoutSeconds(2),
		// A rollback must not need the webhook. Without it, the agent transfers the fields in a second write.
		e.onUpdates("transfer-fields"+suffix, admission.SwapPath, resources).WithObjectSelector(labelled).
			WithMatchConditions(admissionapply.MatchCondition().WithName("a-swap").WithExpression(writtenBy(kube.SwapManager))).
			WithFailurePolicy(admissionregistrationv1.Ignore).WithTimeoutSeconds(2),
	}
}

// holding returns a webhook that fails closed. Its condition leaves out every
// write that cannot matter, scaling above all, so that those work with the agent down.
func (e endpoint) holding(name string, resources []schema.GroupVersionResource) *admissionapply.MutatingWebhookApplyConfiguration {
	const specChanged = `object.spec.exists(k, k != 'replicas' && object.spec[?k] != oldObject.spec[?k]) || ` +
		`oldObject.spec.exists(k, k != 'replicas' && !(k in object.spec))`
	held := fmt.Sprintf("oldObject.metadata.?annotations[?'%s'].hasValue()", rollouts.HoldAnnotation)

	changesRelease := strings.Join([]string{
		"object.?spec.?template != oldObject.?spec.?template",
		changed("annotations", rollouts.RolloutIDKey, rollouts.InProgressAnnotation, rollouts.HoldAnnotation, hold.ProbeAnnotation),
		// The removal of the mark alone, as by a revert, needs no answer.
		fmt.Sprintf("object.metadata.?annotations[?'%s'].hasValue() && %s", rollouts.DeferredAnnotation, changed("annotations", rollouts.DeferredAnnotation)),
		fmt.Sprintf("%s && (%s || %s)", held, specChanged, changed("labels", rollouts.StableRevisionLabel, rollouts.WorkloadTypeLabel)),
	}, " || ")
	return e.onWorkloads(name, fmt.Sprintf("!%s && (%s)", isUnheld, changesRelease), resources).WithFailurePolicy(admissionregistrationv1.Fail)
}

// isUnheld is CEL that is true if `kubectl fleetroll unhold` has opened a workload to changes with the agent down.
const isUnheld = "oldObject.metadata.?annotations[?'" + rollouts.UnheldAnnotation + "'].hasValue()"

func notTheAgent() *admissionapply.MatchConditionApplyConfiguration {
	return admissionapply.MatchCondition().WithName("not-the-agent").WithExpression("!" + writtenBy(kube.EngineManager, kube.LinkManager, kube.SwapManager))
}

func (e endpoint) onWorkloads(name, condition string, resources []schema.GroupVersionResource) *admissionapply.MutatingWebhookApplyConfiguration {
	return e.onUpdates(name, admission.WorkloadPath, resources).
		// A later webhook may change the template too.
		WithReinvocationPolicy(admissionregistrationv1.IfNeededReinvocationPolicy).
		WithSideEffects(admissionregistrationv1.SideEffectClassNoneOnDryRun).
		WithMatchConditions(notTheAgent(), admissionapply.MatchCondition().WithName("matters").WithExpression(condition))
}

func (e endpoint) onUpdates(name, path string, resources []schema.GroupVersionResource) *admissionapply.MutatingWebhookApplyConfiguration {
	webhook := admissionapply.MutatingWebhook().
		WithName(name + webhookDomain).
		WithClientConfig(e.clientConfig(path)).
		WithAdmissionReviewVersions("v1").
		WithSideEffects(admissionregistrationv1.SideEffectClassNone)
	for _, resource := range resources {
		webhook.WithRules(updateRule(resource))
	}
	return webhook
}

func updateRule(resource schema.GroupVersionResource) *admissionapply.RuleWithOperationsApplyConfiguration {
	return admissionapply.RuleWithOperations().
		WithOperations(admissionregistrationv1.Update).WithAPIGroups(resource.Group).WithAPIVersions(resource.Version).WithResources(resource.Resource)
}

// refusingUnheld returns the webhook that sees a new template with no hold, after all mutation. Custom kinds do not have it.
func (e endpoint) refusingUnheld() *admissionapply.ValidatingWebhookApplyConfiguration {
	condition := fmt.Sprintf("object.?spec.?template != oldObject.?spec.?template && !object.metadata.?annotations[?'%s'].hasValue() && !%s", rollouts.HoldAnnotation, isUnheld)
	webhook := admissionapply.ValidatingWebhook().
		WithName("refuse-unheld"+webhookDomain).
		WithClientConfig(e.clientConfig(admission.UnheldPath)).
		WithAdmissionReviewVersions("v1").
		WithSideEffects(admissionregistrationv1.SideEffectClassNone).
		WithObjectSelector(metaapply.LabelSelector().WithMatchExpressions(typeLabelIs(metav1.LabelSelectorOpExists))).
		WithMatchConditions(notTheAgent(), admissionapply.MatchCondition().WithName("matters").WithExpression(condition)).
		WithFailurePolicy(admissionregistrationv1.Fail)
	for _, resource := range knownResources() {
		webhook.WithRules(updateRule(resource))
	}
	return webhook
}

func typeLabelIs(operator metav1.LabelSelectorOperator) *metaapply.LabelSelectorRequirementApplyConfiguration {
	return metaapply.LabelSelectorRequirement().WithKey(rollouts.WorkloadTypeLabel).WithOperator(operator)
}

// validating returns the webhooks that refuse or warn.
func (e endpoint) validating() *admissionapply.ValidatingWebhookConfigurationApplyConfiguration {
	return admissionapply.ValidatingWebhookConfiguration(hold.WebhookName).WithOwnerReferences(e.owners...).WithWebhooks(
		e.onEvictions(),
		e.onRollouts("validate.fleetroll.io", admissionregistrationv1.Create, admissionregistrationv1.Update).
			WithFailurePolicy(admissionregistrationv1.Fail).WithSideEffects(admissionregistrationv1.SideEffectClassNoneOnDryRun).
			WithMatchConditions(admissionapply.MatchCondition().WithName("spec-changes").
				// In v1alpha1, annotations hold part of the spec.
				WithExpression("oldObject == null || object.?spec != oldObject.?spec || request.kind.version == 'v1alpha1' || "+
					changed("annotations", rollouts.TrafficRoutingAnnotation))),
		// It only warns, so it must never be in the way.
		e.onRollouts("warn-delete.fleetroll.io", admissionregistrationv1.Delete).WithFailurePolicy(admissionregistrationv1.Ignore).WithTimeoutSeconds(2),
		e.refusingUnheld(),
	)
}

func (e endpoint) onRollouts(name string, operations ...admissionregistrationv1.OperationType) *admissionapply.ValidatingWebhookApplyConfiguration {
	return admissionapply.ValidatingWebhook().
		WithName(name).
		WithClientConfig(e.clientConfig(admission.RolloutPath)).
		WithAdmissionReviewVersions("v1").
		WithSideEffects(admissionregistrationv1.SideEffectClassNone).
		WithRules(rolloutRule(operations...))
}

func rolloutRule(operations ...admissionregistrationv1.OperationType) *admissionapply.RuleWithOperationsApplyConfiguration {
	return admissionapply.RuleWithOperations().WithOperations(operations...).
		WithAPIGroups(rollouts.GroupVersion.Group).WithAPIVersions("*").WithResources("rollouts")
}

// changed returns CEL that is true if a write changes any of the labels or annotations.
func changed(block string, keys ...string) string {
	return fmt.Sprintf("['%[2]s'].exists(k, object.metadata.?%[1]s[?k] != oldObject.metadata.?%[1]s[?k])", block, strings.Join(keys, "', '"))
}

// writtenBy returns CEL that is true if a write has one of the field managers. Anyone can give such a name,
// so it counts only for a writer who could also disable the Rollout.
func writtenBy(managers ...string) string {
	return fmt.Sprintf("(request.?options.?fieldManager.orValue('') in ['%s'] && authorizer.group('%s').resource('rollouts').namespace(request.namespace).check('patch').allowed())",
		strings.Join(managers, "', '"), rollouts.GroupVersion.Group)
}
