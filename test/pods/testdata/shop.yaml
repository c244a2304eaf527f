apiVersion: apps/v1
kind: Deployment
spec:
  replicas: REPLICAS
  selector:
    matchLabels: {app: shop}
  template:
    metadata:
      labels: {app: shop}
    spec:
      automountServiceAccountToken: false
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
      - maxSkew: 1
        topologyKey: kubernetes.io/hostname
        whenUnsatisfiable: ScheduleAnyway
        labelSelector:
          matchLabels: {app: shop}
      containers:
      - name: app
        image: shop/app:v1
        readinessProbe:
          httpGet: {port: 8080}
          periodSeconds: 1
          timeoutSeconds: 10
        resources:
          # The request is its share of a busy machine.
          requests: {cpu: 20m}
          limits: {memory: 32Mi}
        securityContext:
          allowPrivilegeEscalation: false
          capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
spec:
  selector: {app: shop}
  ports: [{port: 80, targetPort: 8080}]
---
apiVersion: policy/v1
kind: PodDisruptionBudget
spec:
  minAvailable: 1
  selector:
    matchLabels: {app: shop}
