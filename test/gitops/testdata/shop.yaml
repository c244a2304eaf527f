{{- if .HashedConfig}}
apiVersion: v1
kind: ConfigMap
metadata: {name: settings-{{.Version}}}
data: {VERSION: {{.Version}}}
---
{{- end}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: shop
  labels: {note: "{{.Note}}"}
spec:
  replicas: 2
  strategy:
    type: RollingUpdate
    rollingUpdate: {maxSurge: 1, maxUnavailable: 0}
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      containers:
      - name: app
        image: shop/app:{{.Version}}
        {{- if .HashedConfig}}
        envFrom:
        - configMapRef: {name: settings-{{.Version}}}
        {{- end}}
{{- if .Rollout}}
---
apiVersion: rollouts.kruise.io/v1beta1
kind: Rollout
metadata: {name: shop}
spec: {{.Rollout}}
{{- end}}
{{- if .Routed}}
---
apiVersion: v1
kind: Service
metadata:
  name: shop
  labels: {note: "{{.Note}}"}
spec:
  selector: {app: shop}
  ports: [{name: http, port: 80, targetPort: 8080}]
---
apiVersion: gateway.networking.k8s.io/v1
kind: HTTPRoute
metadata:
  name: shop
  labels: {note: "{{.Note}}"}
spec:
  parentRefs: [{group: gateway.networking.k8s.io, kind: Gateway, name: public}]
  rules:
  - matches: [{path: {type: PathPrefix, value: /}}]
    backendRefs: [{group: "", kind: Service, name: shop, port: 80, weight: 1}]
{{- end}}
{{- if .After}}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: after
  annotations: { {{.After}} }
data: {version: {{.Version}}}
{{- end}}
