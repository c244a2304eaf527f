# A release is rolled back if more than 1% of the new pods' requests fail.
# The agent needs --prometheus-address.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: web
spec:
  replicas: 4
  selector:
    matchLabels: {app: web}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - name: app
        image: shop/app:v1
---
apiVersion: rollouts.kruise.io/v1beta1
kind: Rollout
metadata:
  name: web
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  progressDeadlineSeconds: 600
  onFailure: Rollback
  analysis:
  - name: errors
    query: |
      (sum(rate(http_requests_total{pod_template_hash="{{.PodTemplateHash}}", code=~"5.."}[2m])) or vector(0))
      / sum(rate(http_requests_total{pod_template_hash="{{.PodTemplateHash}}"}[2m]))
    max: "0.01"
    interval: 30s
    successes: 3
    failureLimit: 1
  strategy:
    canary:
      steps:
      - {replicas: 1, pause: {}} # Waits for approval, and for the analysis.
      - {replicas: 100%}
