{{- /* Other settings get another name, and so make another pod template. */}}
{{- $settings := printf "%s-%s" .Release.Name (toJson .Values.settings | sha256sum | trunc 8) }}
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $settings }}
immutable: true
data: {{ toJson .Values.settings }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .Release.Name }}
  {{- with .Values.rolloutID }}
  annotations:
    rollouts.kruise.io/rollout-id: {{ quote . }}
  {{- end }}
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: {{ .Release.Name }}}
  template:
    metadata:
      labels: {app: {{ .Release.Name }}}
    spec:
      containers:
      - name: app
        image: {{ .Values.image.repository }}:{{ .Values.image.tag }}
        envFrom:
        - configMapRef: {name: {{ $settings }}}
        {{- with .Values.env }}
        env: {{ toJson . }}
        {{- end }}
      {{- range .Values.sidecars }}
      - {{ toJson . }}
      {{- end }}
