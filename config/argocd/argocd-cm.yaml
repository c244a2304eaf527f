# Health checks and actions for Argo CD. Paste the data into argocd-cm, or use this folder as a kustomize component.
apiVersion: v1
kind: ConfigMap
metadata:
  name: argocd-cm
data:
  resource.customizations.health.fleetroll.io_FleetRollout: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "waiting for the hub to see the latest spec"}
    end
    local is = {}
    for _, condition in ipairs(status.conditions or {}) do
      is[condition.type] = condition.status == "True"
    end
    local health = "Progressing"
    if is.Stalled or status.phase == "RollingBack" then
      health = "Degraded"
    elseif is.Ready then
      health = "Healthy"
    elseif status.phase == "Paused" then
      health = "Suspended"
    end
    return {status = health, message = status.message}
  resource.customizations.health.rollouts.kruise.io_Rollout: |
    local status = obj.status or {}
    if status.observedGeneration ~= obj.metadata.generation then
      return {status = "Progressing", message = "waiting for the agent to see the latest spec"}
    end
    local is = {}
    for _, condition in ipairs(status.conditions or {}) do
      is[condition.type] = condition.status == "True"
    end
    local state, health = status.currentStepState, "Progressing"
    if is.Stalled or state == "Aborting" then
      health = "Degraded"
    elseif is.Ready then
      health = "Healthy"
    elseif state == "StepPaused" or status.phase == "Progressing" and obj.spec.strategy.paused then
      health = "Suspended"
    end
    return {status = health, message = status.message}
  # This takes the place of Argo CD's own check for every Deployment, so it judges the others as that does.
  resource.customizations.health.apps_Deployment: |
    local status = obj.status or {}
    if obj.spec.paused then
      return {status = "Suspended", message = "it is paused, or held for a release"}
    end
    if (obj.metadata.annotations or {})["rollouts.kruise.io/fleetroll-deferred"] ~= nil then
      return {status = "Degraded", message = "it keeps its stable pod template, as the one that was applied is rolled back or waits for its turn"}
    end
    if (status.observedGeneration or 0) < obj.metadata.generation then
      return {status = "Progressing", message = "waiting for its controller to see the latest spec"}
    end
    for _, condition in ipairs(status.conditions or {}) do
      if condition.type == "Progressing" and condition.reason == "ProgressDeadlineExceeded" then
        return {status = "Degraded", message = condition.message}
      end
    end
    local wanted, pods, updated, available = obj.spec.replicas or 0, status.replicas or 0, status.updatedReplicas or 0, status.availableReplicas or 0
    local counts = wanted .. " pods wanted, " .. updated .. " of " .. pods .. " updated, " .. available .. " available"
    if updated < wanted or updated < pods or available < updated then
      return {status = "Progressing", message = counts}
    end
    return {status = "Healthy", message = counts}
  resource.customizations.actions.fleetroll.io_FleetRollout: |
    discovery.lua: |
      local status = obj.status or {}
      local phase, reason = status.phase, status.reason
      local begun = status.attempt ~= nil
      -- A cluster that cannot catch up pauses a release that has completed.
      local completed = reason == "Completed" or reason == "Partial" or reason == "AnalysisInconclusive" and status.wave == nil
      local running = begun and not completed and (phase == "Progressing" or phase == "Paused" or phase == "Pending" and reason ~= "AwaitingChange")
      return {
        approve = {disabled = reason ~= "AwaitingApproval"},
        pause = {disabled = not running or reason == "PausedByDecision"},
        resume = {disabled = reason ~= "PausedByDecision"},
        abort = {disabled = not running},
        retry = {disabled = not (phase == "RolledBack" or phase == "Failed" or phase == "Paused" or reason == "Partial")},
        undo = {disabled = not completed},
      }
    definitions:
    - name: approve
      action.lua: |
        local meta, status = obj.metadata, obj.status
        -- Argo CD also runs an action that is no longer offered, and the hub would keep the approval for the pause ahead.
        if status.reason ~= "AwaitingApproval" then
          error("nothing waits for approval: " .. (status.message or ""), 0)
        end
        return {{operation = "create", resource = {
          apiVersion = obj.apiVersion, kind = "Decision",
          metadata = {namespace = meta.namespace, name = status.attempt .. "-approve-" .. meta.resourceVersion,
            ownerReferences = {{apiVersion = obj.apiVersion, kind = obj.kind, name = meta.name, uid = meta.uid}}},
          spec = {action = "Approve", fleetRollout = meta.name, attempt = status.attempt, wave = status.wave, step = status.step,
            by = (meta.annotations or {})["fleetroll.io/argocd-user"] or "system:serviceaccount:argocd:argocd-server"},
        }}}
    - name: pause
      action.lua: |
        local meta, status = obj.metadata, obj.status
        return {{operation = "create", resource = {
          apiVersion = obj.apiVersion, kind = "Decision",
          metadata = {namespace = meta.namespace, name = status.attempt .. "-pause-" .. meta.resourceVersion,
            ownerReferences = {{apiVersion = obj.apiVersion, kind = obj.kind, name = meta.name, uid = meta.uid}}},
          spec = {action = "Pause", fleetRollout = meta.name, attempt = status.attempt,
            by = (meta.annotations or {})["fleetroll.io/argocd-user"] or "system:serviceaccount:argocd:argocd-server"},
        }}}
    - name: resume
      action.lua: |
        local meta, status = obj.metadata, obj.status
        return {{operation = "create", resource = {
          apiVersion = obj.apiVersion, kind = "Decision",
          metadata = {namespace = meta.namespace, name = status.attempt .. "-resume-" .. meta.resourceVersion,
            ownerReferences = {{apiVersion = obj.apiVersion, kind = obj.kind, name = meta.name, uid = meta.uid}}},
          spec = {action = "Resume", fleetRollout = meta.name, attempt = status.attempt,
            by = (meta.annotations or {})["fleetroll.io/argocd-user"] or "system:serviceaccount:argocd:argocd-server"},
        }}}
    - name: abort
      action.lua: |
        local meta, status = obj.metadata, obj.status
        return {{operation = "create", resource = {
          apiVersion = obj.apiVersion, kind = "Decision",
          metadata = {namespace = meta.namespace, name = status.attempt .. "-abort-" .. meta.resourceVersion,
            ownerReferences = {{apiVersion = obj.apiVersion, kind = obj.kind, name = meta.name, uid = meta.uid}}},
          spec = {action = "Abort", fleetRollout = meta.name, attempt = status.attempt,
            by = (meta.annotations or {})["fleetroll.io/argocd-user"] or "system:serviceaccount:argocd:argocd-server"},
        }}}
    - name: retry
      action.lua: |
        local meta, status = obj.metadata, obj.status
        return {{operation = "create", resource = {
          apiVersion = obj.apiVersion, kind = "Decision",
          metadata = {namespace = meta.namespace, name = status.attempt .. "-retry-" .. meta.resourceVersion,
            ownerReferences = {{apiVersion = obj.apiVersion, kind = obj.kind, name = meta.name, uid = meta.uid}}},
          spec = {action = "Retry", fleetRollout = meta.name, attempt = status.attempt,
            by = (meta.annotations or {})["fleetroll.io/argocd-user"] or "system:serviceaccount:argocd:argocd-server"},
        }}}
    - name: undo
      action.lua: |
        local meta, status = obj.metadata, obj.status
        return {{operation = "create", resource = {
          apiVersion = obj.apiVersion, kind = "Decision",
          metadata = {namespace = meta.namespace, name = status.attempt .. "-undo-" .. meta.resourceVersion,
            ownerReferences = {{apiVersion = obj.apiVersion, kind = obj.kind, name = meta.name, uid = meta.uid}}},
          spec = {action = "Undo", fleetRollout = meta.name, attempt = status.attempt,
            by = (meta.annotations or {})["fleetroll.io/argocd-user"] or "system:serviceaccount:argocd:argocd-server"},
        }}}
  resource.customizations.actions.rollouts.kruise.io_Rollout: |
    discovery.lua: |
      local status = obj.status or {}
      local release = status.canaryStatus or status.blueGreenStatus or {}
      -- An aborted Rollout that Argo CD tracks has the phase Healthy.
      local running = status.phase == "Progressing" or status.currentStepState == "Aborted"
      -- A hub steers the Rollouts that have a grant.
      local own = obj.spec.grant == nil
      local paused = obj.spec.strategy.paused == true
      return {
        approve = {disabled = not (own and running and release.currentStepState == "StepPaused")},
        pause = {disabled = not own or paused},
        resume = {disabled = not (own and paused)},
        abort = {disabled = not running or (release.failure or {}).aborted == true},
        retry = {disabled = not (own and running and release.failure ~= nil)},
      }
    definitions:
    - name: approve
      action.lua: |
        local release = obj.status.canaryStatus or obj.status.blueGreenStatus
        release.currentStepState = "StepReady"
        return obj
    - name: pause
      action.lua: |
        obj.spec.strategy.paused = true
        return obj
    - name: resume
      action.lua: |
        obj.spec.strategy.paused = false
        return obj
    - name: abort
      action.lua: |
        local release = obj.status.canaryStatus or obj.status.blueGreenStatus
        obj.metadata.annotations = obj.metadata.annotations or {}
        obj.metadata.annotations["fleetroll.io/abort"] = release.canaryRevision or release.updatedRevision
        return obj
    - name: retry
      action.lua: |
        local release = obj.status.canaryStatus or obj.status.blueGreenStatus
        obj.metadata.annotations = obj.metadata.annotations or {}
        obj.metadata.annotations["fleetroll.io/retry"] = release.canaryRevision or release.updatedRevision
        return obj
