# A held Deployment may have the strategy Recreate, so to resume it would delete all its pods at once. The webhook
# keeps it paused before this is checked. This outlives the agent, for when the webhook is gone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetroll-hold
spec:
  failurePolicy: Fail
  matchConstraints:
    resourceRules:
    - apiGroups: [apps]
      apiVersions: [v1]
      resources: [deployments]
      operations: [UPDATE]
  matchConditions:
  # The agent changes the hold in any write that resumes.
  - name: same-hold
    expression: >-
      ['rollouts.kruise.io/fleetroll-hold'].all(k, oldObject.metadata.?annotations[?k].hasValue() &&
      object.metadata.?annotations[?k] == oldObject.metadata.?annotations[?k])
  validations:
  - expression: "!oldObject.spec.?paused.orValue(false) || object.spec.?paused.orValue(false)"
    messageExpression: >-
      'Fleetroll holds this Deployment, and resuming it could delete all its pods at once. Hand it back with: kubectl fleetroll unhold deployment/'
      + request.name + ' -n ' + request.namespace
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetroll-hold
spec:
  policyName: fleetroll-hold
  validationActions: [Deny]
