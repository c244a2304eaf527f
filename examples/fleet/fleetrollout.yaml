# Apply this to the hub. It releases shop/app:v2 to the canary clusters, then to all the others in lockstep.
apiVersion: fleetroll.io/v1alpha1
kind: FleetRollout
metadata:
  name: shop
  namespace: shop # It acts in the namespace of the same name in each member.
spec:
  clusterSelector:
    matchLabels: {env: prod}
  release:
    id: v2
    images: {app: "shop/app:v2"}
  rollout:
    workloadRef: {apiVersion: apps/v1, kind: Deployment, name: shop}
    strategy:
      canary:
        steps:
        - {replicas: 1, pause: {duration: 3}}
        - {replicas: 50%, pause: {}} # One approval for the whole wave.
        - {replicas: 100%}
  waves:
  - name: canary
    clusterSelector:
      matchLabels: {tier: canary}
  - name: regions # No selector: all the rest.
  # A cluster that is not ready at a step by then rolls the fleet back. Real pods need longer.
  progressDeadlineSeconds: 15
