package upgrade

import "fmt"

// The owners' objects have values other than the defaults wherever the agent changes one for a release.
const (
	template = `{metadata: {labels: {app: web}}, spec: {automountServiceAccountToken: false, containers: [{name: app, image: "shop/app:v1"}]}}`

	deployment = `{apiVersion: apps/v1, kind: Deployment, metadata: {name: web, labels: {team: shop}, annotations: {owner: shop}},
  spec: {replicas: 3, revisionHistoryLimit: 2, progressDeadlineSeconds: 900, strategy: {rollingUpdate: {maxSurge: 2, maxUnavailable: 0}},
    selector: {matchLabels: {app: web}}, template: ` + template + `}}`
	statefulSet = `{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: web, labels: {team: shop}},
  spec: {replicas: 3, revisionHistoryLimit: 2, selector: {matchLabels: {app: web}}, template: ` + template + `}}`
	service = `{apiVersion: v1, kind: Service, metadata: {name: web, annotations: {owner: shop}},
  spec: {selector: {app: web}, ports: [{name: http, port: 80}]}}`
	httpRoute = `{apiVersion: gateway.networking.k8s.io/v1, kind: HTTPRoute, metadata: {name: web},
  spec: {parentRefs: [{name: public}], rules: [{backendRefs: [{name: web, port: 80, weight: 9}, {name: legacy, port: 80, weight: 1}]}]}}`
	ingress = `{apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: web},
  spec: {ingressClassName: nginx, rules: [{host: shop.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}}`
	virtualService = `{apiVersion: networking.istio.io/v1, kind: VirtualService, metadata: {name: web},
  spec: {hosts: [shop.example.com], http: [{timeout: 5s, route: [{destination: {host: web}}]}]}}`

	ofDeployment = "workloadRef: {apiVersion: apps/v1, kind: Deployment, name: web}, "
	// Both steps wait for approval. A release that starts again after the upgrade cannot end on the approvals that it has left.
	plainSteps    = "steps: [{replicas: 1}, {replicas: 2}]"
	weightSteps   = "steps: [{replicas: 1, traffic: 20%}, {replicas: 2, traffic: 50%}]"
	headerSteps   = "steps: [{replicas: 1, traffic: 20%}, {replicas: 2, matches: [{headers: [{name: x-canary, value: 'yes'}]}]}]"
	routedBy      = ", trafficRoutings: [{service: web, gracePeriodSeconds: 1, "
	byGateway     = routedBy + "gateway: {httpRouteName: web}}]"
	byIngress     = routedBy + "ingress: {name: web}}]"
	byIstio       = routedBy + "customNetworkRefs: [{apiVersion: networking.istio.io/v1, kind: VirtualService, name: web}]}]"
	inPlainCanary = "strategy: {canary: {" + plainSteps + "}}"
	pooledGate    = "analysis: [{name: errors, ratio: {bad: failures, total: requests, minTotal: 10}, max: '0.01', interval: 1s, successes: 1}]"
	ownGate       = "analysis: [{name: errors, query: errors, max: '1', interval: 1s, successes: 2, failureLimit: 1}]"
	ofPlugin      = "resourcePlugin: {name: statefulset, config: {replicas: 3}}, template: " + template + ", "
	// extraLabel is on the pods of an extra canary, which go with the promotion.
	extraLabel = "track"
)

// manifest returns the scene's Rollout or FleetRollout. A fleet's first wave has one step, and waits for approval after it.
func (s scene) manifest() string {
	if !s.isFleet {
		return "{apiVersion: rollouts.kruise.io/v1beta1, kind: Rollout, metadata: {name: web}, spec: {" + s.spec + "}}"
	}
	return fmt.Sprintf(`{apiVersion: fleetroll.io/v1alpha1, kind: FleetRollout, metadata: {name: web}, spec: {clusterSelector: {}, %s,
  waves: [{name: canary, clusterSelector: {matchLabels: {name: %s}}, steps: [{replicas: 100%%}], pause: {}}, {name: rest}]}}`, s.spec, canaryName)
}
