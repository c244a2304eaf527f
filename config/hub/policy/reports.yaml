# A heartbeat is a time, and a list of orphans. With more, a member could hide its Lease from the hub, or keep its namespace from going.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetroll-member-heartbeats
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: fleetroll.io/cluster, operator: Exists}]
    resourceRules:
    - apiGroups: [coordination.k8s.io]
      apiVersions: ["*"]
      resources: [leases]
      operations: [UPDATE]
  matchConditions:
  - name: by-a-member
    expression: request.userInfo.username.startsWith('system:serviceaccount:fleetroll-cluster-')
  variables:
  - name: before
    expression: oldObject.metadata.?annotations.orValue({})
  - name: after
    expression: object.metadata.?annotations.orValue({})
  validations:
  - expression: >-
      object.metadata.?labels == oldObject.metadata.?labels &&
      variables.after.all(key, key == 'fleetroll.io/orphans' || key in variables.before && variables.after[key] == variables.before[key]) &&
      variables.before.all(key, key == 'fleetroll.io/orphans' || key in variables.after) &&
      object.metadata.?finalizers == oldObject.metadata.?finalizers &&
      object.metadata.?ownerReferences == oldObject.metadata.?ownerReferences &&
      object.spec.all(field, field == 'renewTime' || field in oldObject.spec && object.spec[field] == oldObject.spec[field]) &&
      oldObject.spec.all(field, field in object.spec)
    message: a member may change only spec.renewTime and the annotation fleetroll.io/orphans
    reason: Forbidden
  - expression: >-
      !('fleetroll.io/orphans' in variables.after) || size(variables.after['fleetroll.io/orphans']) < 32 * 37 &&
      variables.after['fleetroll.io/orphans'].matches('^[0-9a-f-]{36}(,[0-9a-f-]{36})*$')
    message: the annotation fleetroll.io/orphans lists at most 32 UIDs
    reason: Forbidden
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetroll-member-heartbeats
spec:
  policyName: fleetroll-member-heartbeats
  validationActions: [Deny]
---
# A schema lets through times, and values of an int32, that Go cannot read. One such
# report would fail the hub's whole list of Assignments, and so stop every release.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: fleetroll-member-reports
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchExpressions: [{key: fleetroll.io/cluster, operator: Exists}]
    resourceRules:
    - apiGroups: [fleetroll.io]
      apiVersions: ["*"]
      resources: [assignments/status]
      operations: [UPDATE]
  matchConditions:
  - name: by-a-member
    expression: request.userInfo.username.startsWith('system:serviceaccount:fleetroll-cluster-')
  variables:
  - name: status
    expression: "has(object.status) ? dyn(object.status) : dyn({})"
  - name: tooLarge
    expression: >-
      variables.status.filter(field, !(field in ['observedGeneration', 'serial']) &&
      (type(variables.status[field]) == int || type(variables.status[field]) == double) &&
      double(variables.status[field]) > 2147483647.0)
  - name: badTimes
    expression: >-
      variables.status.filter(field, (field.endsWith('Since') || field.endsWith('Time')) &&
      !string(variables.status[field]).matches('^[0-9-]{10}T[0-9:]{8}Z$'))
  validations:
  - expression: size(variables.tooLarge) == 0
    messageExpression: "'status.' + variables.tooLarge[0] + ' must fit in 32 bits'"
  - expression: size(variables.badTimes) == 0
    messageExpression: "'status.' + variables.badTimes[0] + ' must have the form 2006-01-02T15:04:05Z'"
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: fleetroll-member-reports
spec:
  policyName: fleetroll-member-reports
  validationActions: [Deny]
