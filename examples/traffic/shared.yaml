# Two Rollouts share one Istio rule at the edge: requests
# for web with the header "lane: gray" go to its pods labelled istio.service.tag=gray.
# The Deployments web and cart, and the Service web, are not shown. The rule is in
# force while web has new pods.
apiVersion: rollouts.kruise.io/v1alpha1
kind: TrafficRouting
metadata:
  name: gray-lane
spec:
  objectRef:
  - service: web
    gracePeriodSeconds: 1
    customNetworkRefs:
    - {apiVersion: networking.istio.io/v1, kind: DestinationRule, name: web}
    - {apiVersion: networking.istio.io/v1, kind: VirtualService, name: web}
  strategy:
    matches:
    - headers: [{name: lane, value: gray}]
---
apiVersion: networking.istio.io/v1
kind: VirtualService
metadata:
  name: web
spec:
  hosts: [web]
  http:
  - route:
    - destination: {host: web, subset: base}
---
apiVersion: networking.istio.io/v1
kind: DestinationRule
metadata:
  name: web
spec:
  host: web
  subsets:
  - name: base
    labels: {istio.service.tag: base}
---
apiVersion: rollouts.kruise.io/v1beta1
kind: Rollout
metadata:
  name: web
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  strategy:
    canary:
      enableExtraWorkloadForCanary: true
      trafficRoutingRef: gray-lane
      # No Service is changed: this label tells the new pods apart.
      patchPodTemplateMetadata:
        labels: {istio.service.tag: gray}
      steps:
      - replicas: 1
---
apiVersion: rollouts.kruise.io/v1beta1
kind: Rollout
metadata:
  name: cart
spec:
  workloadRef: {apiVersion: apps/v1, kind: Deployment, name: cart}
  strategy:
    canary:
      enableExtraWorkloadForCanary: true
      trafficRoutingRef: gray-lane
      patchPodTemplateMetadata:
        labels: {istio.service.tag: gray}
      steps:
      - replicas: 1
