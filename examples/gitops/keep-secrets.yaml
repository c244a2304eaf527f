# Apply this in a member's namespace to let the agent keep the Secrets that a rollback needs, as it keeps ConfigMaps.
# It copies those that a managed template names into Secrets of the same namespace, and puts a pruned one back.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fleetroll-keep-secrets
rules:
- {apiGroups: [""], resources: [secrets], verbs: [get, watch, create, patch, delete]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fleetroll-keep-secrets
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fleetroll-keep-secrets}
subjects:
- {kind: ServiceAccount, name: fleetroll-agent, namespace: fleetroll-system}
