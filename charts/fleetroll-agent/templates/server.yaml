{{- $port := int .Values.webhook.port }}
{{- $args := list (printf "--webhook-service=fleetroll-agent:%d" $port) (print "--partition-percent-limit=" (int .Values.partitionPercentLimit)) }}
{{- $volumes := list }}
{{- $mounts := list }}

{{- with .Values.hub.kubeconfigSecret }}
{{- $args = concat $args (list "--hub-kubeconfig=/etc/fleetroll/hub/kubeconfig" (print "--allowed-namespaces=" (join "," $.Values.hub.allowedNamespaces))) }}
{{- $volumes = append $volumes (dict "name" "hub" "secret" (dict "secretName" . "items" (list (dict "key" $.Values.hub.kubeconfigKey "path" "kubeconfig")))) }}
{{- $mounts = append $mounts (dict "name" "hub" "mountPath" "/etc/fleetroll/hub" "readOnly" true) }}
{{- end }}

{{- $pluginDir := "/usr/local/libexec/fleetroll" }}
{{- if .Values.plugins.enabled }}
{{- $args = append $args (print "--plugin-dir=" $pluginDir) }}
{{- else if .Values.plugins.extra }}
{{- fail "plugins.extra needs plugins.enabled: true" }}
{{- end }}
{{- /* A plugin's image may have root as its user. OpenShift assigns another, and refuses a pod that picks its own. */}}
{{- $user := .Capabilities.APIVersions.Has "security.openshift.io/v1" | ternary dict (dict "runAsUser" 65532 "runAsGroup" 65532) }}
{{- $copiers := list }}
{{- range .Values.plugins.extra }}
{{- /* Mounted file by file, so that the shipped plugins stay in sight. */}}
{{- $mounts = append $mounts (dict "name" "plugins" "mountPath" (print $pluginDir "/" .name) "subPath" .name "readOnly" true) }}
{{- /* A copier runs again when its node restarts, and may then find a file that is read-only. */}}
{{- $copiers = append $copiers (dict
  "name" (print "plugin-" .name) "image" .image "command" (list "cp" "-f" "--" .path (print "/fleetroll-plugins/" .name))
  "volumeMounts" (list (dict "name" "plugins" "mountPath" "/fleetroll-plugins")) "resources" $.Values.resources
  "securityContext" (merge (include "fleetroll.containerSecurity" . | fromYaml) $user)) }}
{{- end }}
{{- if $copiers }}
{{- $volumes = append $volumes (dict "name" "plugins" "emptyDir" (dict)) }}
{{- end }}

{{- $server := dict "root" . "name" "fleetroll-agent" "args" $args "volumes" $volumes "volumeMounts" $mounts "initContainers" $copiers }}
{{- /* The agent's caches need the conversion webhook, so a pod is ready as soon as it serves that. */}}
{{- include "fleetroll.server" (merge (dict "ready" "/readyz/serving" "ports" (dict "webhook" $port) "hostNetwork" .Values.hostNetwork) $server) }}
---
apiVersion: v1
kind: Service
{{ include "fleetroll.metadata" $server }}
spec:
  selector:
    {{- include "fleetroll.selector" $server | nindent 4 }}
  ports:
  - {name: webhook, port: {{ $port }}, targetPort: webhook}
