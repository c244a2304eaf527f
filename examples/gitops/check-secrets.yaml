# Apply this in a member's namespace to let the agent see whether the Secrets that a rollback needs exist.
# It asks only for metadata, by name. But RBAC has no such right, so these verbs would let it read the data too.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: fleetroll-check-secrets
rules:
- {apiGroups: [""], resources: [secrets], verbs: [get, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: fleetroll-check-secrets
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: fleetroll-check-secrets}
subjects:
- {kind: ServiceAccount, name: fleetroll-agent, namespace: fleetroll-system}
