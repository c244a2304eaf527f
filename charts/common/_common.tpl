{{/*
What both charts share. Each template takes a dict with "root", the chart's context,
and "name", the program's. A cluster has one of each program, so no name depends on the release's.
*/}}

{{- define "fleetroll.selector" -}}
app.kubernetes.io/name: {{ .name }}
{{- end }}

{{- define "fleetroll.labels" -}}
{{ include "fleetroll.selector" . }}
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/part-of: fleetroll
app.kubernetes.io/version: {{ .root.Chart.AppVersion | quote }}
app.kubernetes.io/managed-by: {{ .root.Release.Service }}
{{- end }}

{{/* "suffix" lengthens the name, and "labels" adds more. */}}
{{- define "fleetroll.metadata" -}}
metadata:
  name: {{ .name }}{{ .suffix }}
  namespace: {{ .root.Release.Namespace | quote }}
  labels:
    {{- merge (include "fleetroll.labels" . | fromYaml) (.labels | default dict) | toYaml | nindent 4 }}
{{- end }}

{{/*
Everything in manifests/, or in "folder", moved to the release's namespace. "conversion" goes in each CRD of several versions.
CRDs are templates, because Helm never upgrades those in crds/. They outlive the release, as do the policies that guard their objects.
*/}}
{{- define "fleetroll.manifests" }}
{{- $kept := list "CustomResourceDefinition" "ValidatingAdmissionPolicy" "ValidatingAdmissionPolicyBinding" }}
{{- range $path, $_ := .root.Files.Glob (print (.folder | default "manifests") "/**.yaml") }}
{{- range $.root.Files.Get $path | replace "\r\n" "\n" | splitList "\n---\n" }}
{{- $namespace := $.root.Release.Namespace }}
{{- $object := replace "namespace: fleetroll-system" (printf "namespace: %q" $namespace) . | replace ":fleetroll-system:" (printf ":%s:" $namespace) | fromYaml }}
{{- with $object.Error }}{{ fail (printf "%s: %s" $path .) }}{{ end }}
{{- if and $object (ne $object.kind "Namespace") }}
{{- $metadata := dict "labels" (include "fleetroll.labels" $ | fromYaml) }}
{{- if has $object.kind $kept }}
{{- $_ := set $metadata "annotations" (dict "helm.sh/resource-policy" "keep" "argocd.argoproj.io/sync-options" "Delete=false") }}
{{- else if and (eq $object.kind "ServiceAccount") $.root.Values.serviceAccount.annotations }}
{{- $_ := set $metadata "annotations" $.root.Values.serviceAccount.annotations }}
{{- end }}
{{- if and $.conversion (gt (len (dig "spec" "versions" list $object)) 1) }}
{{- $_ := set $object.spec "conversion" $.conversion }}
{{- end }}
---
{{ merge $object (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- end }}
{{- end }}
{{- end }}

{{/* The Deployment and its disruption budget. "args", "ports", "hostNetwork", "volumes", "volumeMounts" and "initContainers" are the program's own, and "ready" is the path of its readiness. */}}
{{- define "fleetroll.server" }}
{{- $values := .root.Values }}
{{- $ports := merge (dict "metrics" (int $values.metrics.port) "health" (int $values.health.port)) (.ports | default dict) }}
{{- if ne (len $ports) (values $ports | uniq | len) }}
{{- fail (printf "%s.port must differ" (keys $ports | sortAlpha | join ".port, ")) }}
{{- end }}
{{- $prometheus := include "fleetroll.prometheus" . | fromYaml }}
{{- with $prometheus.file }}
apiVersion: v1
kind: Secret
{{ include "fleetroll.metadata" (dict "root" $.root "name" $.name "suffix" "-prometheus") }}
data:
  sources.yaml: {{ . }}
{{- end }}
---
apiVersion: apps/v1
kind: Deployment
{{ include "fleetroll.metadata" . }}
spec:
  replicas: {{ $values.replicas }}
  strategy:
    {{- /*
    The last old pod stops before the last new one starts, so it no longer leads when the rollout is complete.
    A single replica needs its successor first, unless that could not have the node's ports.
    */}}
    {{- if and (eq (int $values.replicas) 1) (not .hostNetwork) }}
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
    {{- else }}
    rollingUpdate: {maxSurge: 0, maxUnavailable: 1}
    {{- end }}
  selector:
    matchLabels:
      {{- include "fleetroll.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- merge (include "fleetroll.labels" . | fromYaml) ($values.podLabels | default dict) | toYaml | nindent 8 }}
      {{- with merge $prometheus.podAnnotations ($values.podAnnotations | default dict) }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      serviceAccountName: {{ .name }}
      {{- if .hostNetwork }}
      hostNetwork: true
      dnsPolicy: ClusterFirstWithHostNet
      {{- end }}
      securityContext:
        runAsNonRoot: true
        seccompProfile: {type: RuntimeDefault}
      {{- range list "imagePullSecrets" "priorityClassName" "nodeSelector" "tolerations" "affinity" }}
      {{- if index $values . }}
      {{- pick $values . | toYaml | nindent 6 }}
      {{- end }}
      {{- end }}
      topologySpreadConstraints:
      {{- if $values.topologySpreadConstraints }}
      {{- toYaml $values.topologySpreadConstraints | nindent 6 }}
      {{- else }}
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        matchLabelKeys: [pod-template-hash]
        labelSelector:
          matchLabels:
            {{- include "fleetroll.selector" . | nindent 12 }}
      {{- end }}
      {{- with .initContainers }}
      initContainers:
      {{- toYaml . | nindent 6 }}
      {{- end }}
      containers:
      - name: {{ trimPrefix "fleetroll-" .name }}
        image: {{ printf "%s:%s%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) (empty $values.image.digest | ternary "" (print "@" $values.image.digest)) | quote }}
        imagePullPolicy: {{ $values.image.pullPolicy }}
        args:
        {{- $shared := list "--leader-elect" (print "--metrics-bind-address=:" $ports.metrics) (print "--health-probe-bind-address=:" $ports.health) (print "--log-format=" $values.log.format) (print "--v=" (int $values.log.verbosity)) }}
        {{- concat $shared .args $prometheus.args ($values.extraArgs | default list) | toYaml | nindent 8 }}
        env:
        - name: POD_NAMESPACE
          valueFrom:
            fieldRef: {fieldPath: metadata.namespace}
        {{- with $values.extraEnv }}
        {{- toYaml . | nindent 8 }}
        {{- end }}
        ports:
        {{- range $name, $port := $ports }}
        - {name: {{ $name }}, containerPort: {{ $port }}}
        {{- end }}
        startupProbe:
          httpGet: {path: /healthz, port: health}
          periodSeconds: 1
          failureThreshold: 120
        livenessProbe:
          httpGet: {path: /healthz, port: health}
          timeoutSeconds: 5
        readinessProbe:
          httpGet: {path: {{ .ready }}, port: health}
          periodSeconds: 5
          timeoutSeconds: 5
        resources:
          {{- toYaml $values.resources | nindent 10 }}
        securityContext:
          {{- include "fleetroll.containerSecurity" . | nindent 10 }}
        terminationMessagePolicy: FallbackToLogsOnError
        {{- with concat (.volumeMounts | default list) $prometheus.volumeMounts ($values.extraVolumeMounts | default list) }}
        volumeMounts:
        {{- toYaml . | nindent 8 }}
        {{- end }}
      {{- with concat (.volumes | default list) $prometheus.volumes ($values.extraVolumes | default list) }}
      volumes:
      {{- toYaml . | nindent 6 }}
      {{- end }}
{{- if $values.podDisruptionBudget.enabled }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
{{ include "fleetroll.metadata" . }}
spec:
  maxUnavailable: 1
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels:
      {{- include "fleetroll.selector" . | nindent 6 }}
{{- end }}
{{- end }}

{{/* What the sources of metric gates add to a pod. Their file is a Secret, as it may hold a password. */}}
{{- define "fleetroll.prometheus" }}
{{- $values := .root.Values.prometheus }}
{{- $adds := dict "args" list "volumes" list "volumeMounts" list "podAnnotations" dict }}
{{- $folders := dict }}
{{- with $values.address }}
{{- $_ := set $adds "args" (list (print "--prometheus-address=" .)) }}
{{- end }}
{{- $settings := dict "namespace-label" $values.namespaceLabel "namespaces" (join "," $values.namespaces) "sigv4-region" ($values.sigv4Region | default "") }}
{{- range $flag, $default := dict "namespace-label" "namespace" "namespaces" "" "sigv4-region" "" }}
{{- if ne (get $settings $flag) $default }}
{{- if not $values.address }}
{{- fail "prometheus.namespaceLabel, .namespaces and .sigv4Region need prometheus.address: each of prometheus.sources has fields of its own" }}
{{- end }}
{{- $_ := set $adds "args" (append $adds.args (printf "--prometheus-%s=%s" $flag (get $settings $flag))) }}
{{- end }}
{{- end }}
{{- with $values.sources }}
{{- $_ := set $adds "file" (dict "sources" . | toYaml | b64enc) }}
{{- /* The file is read only at the start. */}}
{{- $_ := set $adds.podAnnotations "fleetroll.io/prometheus-sources" (sha256sum $adds.file) }}
{{- $_ := set $adds "args" (append $adds.args "--prometheus-sources=/etc/fleetroll/prometheus/sources.yaml") }}
{{- $_ := set $folders "/etc/fleetroll/prometheus" (print $.name "-prometheus") }}
{{- end }}
{{- range $values.secrets }}
{{- $_ := set $folders (print "/etc/fleetroll/secrets/" .) . }}
{{- end }}
{{- range $folder, $secret := $folders }}
{{- $volume := print "prometheus-" (len $adds.volumes) }}
{{- $_ := set $adds "volumes" (append $adds.volumes (dict "name" $volume "secret" (dict "secretName" $secret))) }}
{{- $_ := set $adds "volumeMounts" (append $adds.volumeMounts (dict "name" $volume "mountPath" $folder "readOnly" true)) }}
{{- end }}
{{- toYaml $adds }}
{{- end }}

{{- define "fleetroll.containerSecurity" -}}
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
{{- end }}

{{/* Objects for the Prometheus operator. */}}
{{- define "fleetroll.monitoring" }}
{{- $monitoring := .root.Values.monitoring }}
{{- $metadata := include "fleetroll.metadata" (merge (dict "labels" $monitoring.labels) .) }}
{{- if $monitoring.podMonitor }}
---
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
{{ $metadata }}
spec:
  jobLabel: app.kubernetes.io/name
  selector:
    matchLabels:
      {{- include "fleetroll.selector" . | nindent 6 }}
  podMetricsEndpoints:
  # A series' namespace is that of its release, not of the pod.
  - {port: metrics, honorLabels: true}
{{- end }}
{{- if $monitoring.prometheusRule }}
---
apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
{{ $metadata }}
spec:
  {{- .root.Files.Get "alerts.yaml" | nindent 2 }}
{{- end }}
{{- end }}
