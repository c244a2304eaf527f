apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ .Values.version }}
  labels: {app.kubernetes.io/instance: web}
  annotations: {argocd.argoproj.io/tracking-id: "web:/ConfigMap:{{ .Release.Namespace }}/{{ .Values.version }}"}
immutable: {{ .Values.immutable }}
data: {setting: {{ .Values.setting | default .Values.version }}}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
  labels: {app.kubernetes.io/instance: web}
spec:
  replicas: 2
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: shop/app:{{ .Values.version }}
        envFrom:
        - configMapRef: {name: {{ .Values.version }}}
