# All that an agent may do on the hub. Every role but fleetroll-gate-reader is bound in its own namespace only.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetroll-member
rules:
- apiGroups: [fleetroll.io]
  resources: [assignments]
  verbs: [get, list, watch]
- apiGroups: [fleetroll.io]
  resources: [assignments/status]
  verbs: [update]
- apiGroups: [coordination.k8s.io]
  resources: [leases]
  resourceNames: [agent]
  verbs: [patch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetroll-gate-reader
rules:
- apiGroups: [fleetroll.io]
  resources: [gates]
  verbs: [get, list, watch]
---
# Held by an invitation. The policy fleetroll-member-claims lets it write one key, once.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetroll-enrolment
rules:
- apiGroups: [""]
  resources: [serviceaccounts]
  resourceNames: [enrolment]
  verbs: [update]
---
# Held by an enrolled agent, and by the invitation that it has claimed. The policies
# fleetroll-member-tokens and fleetroll-member-renewals narrow it.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetroll-credential
rules:
- apiGroups: [""]
  resources: [serviceaccounts/token]
  resourceNames: [agent]
  verbs: [create]
