# A DaemonSet that tries one node first, and rolls back if that is not ready in five minutes.
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: web
spec:
  selector:
    matchLabels: {app: web}
  updateStrategy:
    rollingUpdate: {maxUnavailable: 10%}
  template:
    metadata:
      labels: {app: web}
    spec:
      containers:
      - {name: app, image: "shop/app:v1"}
---
apiVersion: rollouts.kruise.io/v1beta1
kind: Rollout
metadata:
  name: web
spec:
  workloadRef: {apiVersion: apps/v1, kind: DaemonSet, name: web}
  progressDeadlineSeconds: 300
  onFailure: Rollback
  strategy:
    canary:
      steps:
      - {replicas: 1, pause: {}}
      - {replicas: 50%, pause: {duration: 600}}
      - {replicas: 100%}
