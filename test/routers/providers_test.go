package routers

import "fmt"

// provider is a router, and an owner's objects for it.
type provider struct {
	name string
	// routing is the YAML of an entry's providers.
	routing string
	// files in testdata hold the owner's objects.
	files []string
	// byLabels is true where the canary has no Service of its own.
	byLabels bool
	// weighted is a part of the objects' JSON at a weight of 20.
	weighted string
	// record ends the name of the annotation by which the first object is restored, if it can be without.
	record string
	// edit is an owner's JSON patch to the first object.
	edit string
	// drift is a JSON patch that spoils a weight of 20, in the object of the first one's kind that is named drifting.
	drift, drifting string
}

func providers() []provider {
	const (
		nginx          = "nginx.ingress.kubernetes.io"
		virtualService = "{apiVersion: networking.istio.io/v1, kind: VirtualService, name: web}"
		original       = "original-spec-configuration"
		istioEdit      = "[{op: add, path: /spec/hosts/-, value: new.example.com}]"
		istioDrift     = "[{op: replace, path: /spec/http/1/route/1/weight, value: 90}]"
		gatewayDrift   = "[{op: replace, path: /spec/rules/0/backendRefs/1/weight, value: 90}]"
	)
	ingress := func(class, prefix string) provider {
		return provider{
			name: "Ingress " + class, routing: fmt.Sprintf("ingress: {name: web, classType: %s}", class), files: []string{"ingress"},
			weighted: fmt.Sprintf(`"%s/canary-weight":"20"`, prefix),
			edit:     "[{op: add, path: /spec/rules/0/http/paths/-, value: {path: /new, pathType: Exact, backend: {service: {name: web, port: {number: 81}}}}}]",
			drift:    fmt.Sprintf(`[{op: replace, path: /metadata/annotations/%s~1canary-weight, value: "90"}]`, prefix), drifting: "web-canary",
		}
	}
	return []provider{
		{
			name: "HTTPRoute", routing: "gateway: {httpRouteName: web}", files: []string{"httproute"}, record: "fleetroll-route",
			weighted: `"name":"web-canary","port":80,"weight":20`,
			edit:     "[{op: add, path: /spec/rules/1, value: {matches: [{path: {value: /new}}], backendRefs: [{name: web, port: 81}]}}]",
			drift:    gatewayDrift, drifting: "web",
		},
		ingress("nginx", nginx),
		ingress("higress", nginx),
		ingress("mse", nginx),
		ingress("aliyun-alb", "alb.ingress.kubernetes.io"),
		ingress("homemade", "example.com"),
		{
			name: "Istio by Service", routing: "customNetworkRefs: [" + virtualService + "]", files: []string{"virtualservice"}, record: original,
			weighted: `"weight":20`, edit: istioEdit, drift: istioDrift, drifting: "web",
		},
		{
			name:    "Istio by subset",
			routing: "customNetworkRefs: [" + virtualService + ", {apiVersion: networking.istio.io/v1beta1, kind: DestinationRule, name: web}]",
			files:   []string{"virtualservice", "destinationrule"}, byLabels: true, record: original,
			weighted: `"subset":"canary"},"weight":20`, edit: istioEdit, drift: istioDrift, drifting: "web",
		},
		{
			name: "a script", routing: "customNetworkRefs: [{apiVersion: gateway.networking.k8s.io/v1, kind: GRPCRoute, name: web}]", files: []string{"grpcroute"},
			weighted: `"name":"web-canary","port":80,"weight":20`,
			edit:     "[{op: add, path: /spec/hostnames/-, value: new.example.com}]",
			drift:    gatewayDrift, drifting: "web",
		},
	}
}
