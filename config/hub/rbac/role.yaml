---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: fleetroll-hub
rules:
- apiGroups:
  - ""
  resources:
  - namespaces
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - ""
  resources:
  - serviceaccounts
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - ""
  resourceNames:
  - agent
  resources:
  - serviceaccounts
  verbs:
  - delete
- apiGroups:
  - ""
  resourceNames:
  - enrolment
  resources:
  - serviceaccounts
  verbs:
  - delete
- apiGroups:
  - ""
  resourceNames:
  - enrolment
  resources:
  - serviceaccounts/token
  verbs:
  - create
- apiGroups:
  - cluster.x-k8s.io
  resources:
  - clusters
  verbs:
  - list
  - watch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - list
  - patch
  - watch
- apiGroups:
  - events.k8s.io
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - fleetroll.io
  resources:
  - assignments
  - fleetclusters
  - gates
  verbs:
  - create
  - delete
  - get
  - list
  - patch
  - update
  - watch
- apiGroups:
  - fleetroll.io
  resources:
  - assignments/status
  verbs:
  - patch
- apiGroups:
  - fleetroll.io
  resources:
  - decisions
  verbs:
  - delete
  - list
  - watch
- apiGroups:
  - fleetroll.io
  resources:
  - fleetclusters/status
  - fleetrollouts/finalizers
  - fleetrollouts/status
  - plans/status
  verbs:
  - update
- apiGroups:
  - fleetroll.io
  resources:
  - fleetrollouts
  verbs:
  - get
  - list
  - patch
  - watch
- apiGroups:
  - fleetroll.io
  resources:
  - plans
  verbs:
  - create
  - delete
  - get
  - list
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resources:
  - clusterrolebindings
  - rolebindings
  verbs:
  - create
  - get
  - list
  - watch
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - fleetroll-credential
  - fleetroll-enrolment
  resources:
  - clusterroles
  verbs:
  - bind
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - fleetroll-gate-reader
  - fleetroll-member
  resources:
  - clusterroles
  verbs:
  - bind
- apiGroups:
  - rbac.authorization.k8s.io
  resourceNames:
  - credential
  resources:
  - rolebindings
  verbs:
  - delete
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fleetroll-hub
  namespace: fleetroll-system
rules:
- apiGroups:
  - ""
  resources:
  - events
  verbs:
  - create
  - patch
- apiGroups:
  - coordination.k8s.io
  resources:
  - leases
  verbs:
  - create
  - get
  - update
