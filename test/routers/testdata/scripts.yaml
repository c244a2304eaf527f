apiVersion: v1
kind: ConfigMap
metadata: {name: kruise-rollout-configuration}
data:
  # It leaves out fields that the schema defaults, as users' scripts do.
  lua.traffic.routing.GRPCRoute.gateway.networking.k8s.io: |
    local rules = obj.data.spec.rules
    local stable = rules[1].backendRefs[1]
    local canary = {name = obj.canaryService, port = stable.port}
    if obj.matches then
      for _, match in ipairs(obj.matches) do
        if match.headers then
          table.insert(rules, {matches = {{headers = match.headers}}, backendRefs = {canary}})
        end
      end
    else
      stable.weight, canary.weight = obj.stableWeight, obj.canaryWeight
      table.insert(rules[1].backendRefs, canary)
    end
    return obj.data
  lua.traffic.routing.ingress.homemade: |
    local annotations = obj.annotations or {}
    annotations["example.com/canary-weight"] = obj.weight
    annotations["example.com/canary-user"] = obj.matches and obj.matches[1].headers[1].value
    return annotations
  lua.traffic.routing.Pool.example.com: |
    table.insert(obj.data.spec.members, {name = obj.canaryService, weight = obj.canaryWeight, unknown = true})
    obj.data.spec.empty = {}
    return obj.data
