# An invitation is claimed once. The API server remembers a token for some seconds after
# its ServiceAccount has been replaced, so a claim and a renewal compare UIDs too.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetroll-member-claims
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: fleetroll.io/cluster, operator: Exists}]
    resourceRules:
    - apiGroups: [""]
      apiVersions: ["*"]
      resources: [serviceaccounts]
      operations: [UPDATE]
  matchConditions:
  - name: by-a-member
    expression: request.userInfo.username.startsWith('system:serviceaccount:fleetroll-cluster-')
  variables:
  - name: key
    expression: object.metadata.?annotations['fleetroll.io/enrolment-key'].orValue('')
  validations:
  - expression: oldObject.metadata.uid == request.userInfo.uid
    message: a newer invitation has replaced this one
    reason: Forbidden
  - expression: oldObject.metadata.?annotations['fleetroll.io/enrolment-key'].orValue(variables.key) == variables.key
    message: another agent has used this invitation
    reason: Forbidden
  - expression: >-
      variables.key.matches('^[0-9a-f]{64}$') && size(object.metadata.annotations) == 1 &&
      object.metadata.?labels.orValue({}) == {'fleetroll.io/cluster': namespaceObject.metadata.labels['fleetroll.io/cluster']} &&
      !has(object.metadata.finalizers) && !has(object.metadata.ownerReferences) &&
      !has(object.secrets) && !has(object.imagePullSecrets)
    message: a claim sets a key of 64 hexadecimal digits, and nothing else
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetroll-member-claims
spec:
  policyName: fleetroll-member-claims
  validationActions: [Deny]
---
# A member's tokens go to the invitation's claimant, and then to the holder of one that is valid.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetroll-member-tokens
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: fleetroll.io/cluster, operator: Exists}]
    resourceRules:
    - apiGroups: [""]
      apiVersions: ["*"]
      resources: [serviceaccounts/token]
      operations: [CREATE]
  matchConditions:
  - name: by-a-member
    expression: request.userInfo.username.startsWith('system:serviceaccount:fleetroll-cluster-')
  variables:
  - name: renews
    expression: request.userInfo.username.endsWith(':agent')
  - name: key
    expression: object.metadata.?annotations['fleetroll.io/enrolment-key'].orValue('')
  validations:
  - expression: >-
      variables.renews || variables.key != '' && authorizer.serviceAccount(request.namespace, 'claimant-' + variables.key)
      .group('').resource('serviceaccounts').subresource('token').namespace(request.namespace).name(request.name)
      .check('create').allowed()
    message: the hub has not admitted this key
    reason: Forbidden
  - expression: object.spec.expirationSeconds <= 30 * 24 * 3600
    message: a member's token lasts at most 30 days
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetroll-member-tokens
spec:
  policyName: fleetroll-member-tokens
  validationActions: [Deny]
---
# A token renews only for the ServiceAccount that it was issued for. The parameter is that account as the
# API server has cached it. From Kubernetes 1.34 the request has the stored account's UID too, which cannot lag.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetroll-member-renewals
spec:
  failurePolicy: Fail
  paramKind: {apiVersion: v1, kind: ServiceAccount}
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: fleetroll.io/cluster, operator: Exists}]
    resourceRules:
    - apiGroups: [""]
      apiVersions: ["*"]
      resources: [serviceaccounts/token]
      resourceNames: [agent]
      operations: [CREATE]
  matchConditions:
  - name: by-an-agent
    expression: request.userInfo.username.startsWith('system:serviceaccount:fleetroll-cluster-') && request.userInfo.username.endsWith(':agent')
  validations:
  - expression: params.metadata.uid == request.userInfo.uid && object.metadata.?uid.orValue(request.userInfo.uid) == request.userInfo.uid
    message: this credential has been revoked
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetroll-member-renewals
spec:
  policyName: fleetroll-member-renewals
  paramRef: {name: agent, parameterNotFoundAction: Deny}
  validationActions: [Deny]
