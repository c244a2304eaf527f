package ingress

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode/utf8"

	networkingv1 "k8s.io/api/networking/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/apis/rollouts/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// maxNginxPattern keeps a rewritten pattern within the nesting that PCRE allows.
const maxNginxPattern = 1024

// ingress-nginx drops an annotation that has any other character, and tells only its log.
var (
	nginxText         = regexp.MustCompile(`^[\w\-.~/: ]*$`)
	notInNginxPattern = regexp.MustCompile(`[^\w\-.~/:^$\[\](){}*+?|&=\\]+`)
)

// nginxMatch returns a match that means the same, in the characters that ingress-nginx takes.
func nginxMatch(match rollouts.ValueMatch) (_ rollouts.ValueMatch, err error) {
	switch isPattern := match.Type == rollouts.MatchRegularExpression; {
	case !nginxText.MatchString(string(match.Name)):
		return match, fmt.Errorf("ingress-nginx cannot match the header %q", match.Name)
	case match.Name == cookieHeader && !nginxText.MatchString(match.Value):
		return match, fmt.Errorf("ingress-nginx cannot match the cookie %q", match.Value)
	case !isPattern && !nginxText.MatchString(match.Value):
		match = asPattern(match)
		match.Value = inHex(match.Value)
	case isPattern && match.Name != cookieHeader && notInNginxPattern.MatchString(match.Value):
		if match.Value, err = nginxPattern(match.Value); err != nil {
			return match, fmt.Errorf("ingress-nginx cannot take the pattern for the header %s: %w", match.Name, err)
		}
	}
	return match, nil
}

// nginxPattern first spells out the syntax that has such characters, as in a{1,3}, so that those left are literals.
func nginxPattern(pattern string) (string, error) {
	if utf8.RuneCountInString(pattern) != len(pattern) {
		return "", errors.New(`it matches bytes, so write what is not ASCII as \xHH`)
	}
	parsed, err := syntax.Parse(pattern, syntax.Perl)
	if err != nil {
		return "", err
	}
	dropNames(parsed)
	rewritten := inHex(parsed.Simplify().String())
	if len(rewritten) > maxNginxPattern {
		return "", errors.New("it takes no comma, and the pattern is too long with its repeats spelt out")
	}
	return rewritten, nil
}

func dropNames(pattern *syntax.Regexp) {
	pattern.Name = ""
	for _, part := range pattern.Sub {
		dropNames(part)
	}
}

func inHex(pattern string) string {
	return notInNginxPattern.ReplaceAllStringFunc(pattern, func(literal string) string {
		return `\x` + strings.ReplaceAll(fmt.Sprintf("% x", literal), " ", `\x`)
	})
}

// checkNginx refuses a split that ingress-nginx would give to other requests than the step names.
func (r router) checkNginx(ctx context.Context, stable *networkingv1.Ingress, classes ingressClasses, split *rollouts.TrafficSplit) error {
	if len(split.Matches) > 0 && stable.Annotations[nginxPrefix+"affinity"] == "cookie" {
		return fmt.Errorf("ingress-nginx keeps a session on the old pods whatever a step matches: remove %saffinity, or use traffic and no matches", nginxPrefix)
	}
	all, err := watch.List(ctx, r.scope.Access.Pass, watch.Query{Kind: ingressKind, Namespace: r.scope.Namespace}, typed[networkingv1.Ingress])
	if err != nil {
		return fmt.Errorf("reading Ingresses: %w", err)
	}
	// A canary belongs to a backend, which is a Service and a port as an Ingress spells it.
	ports := r.portsOf(stable)
	var sharers []string
	for _, other := range all {
		sharesBackend := slices.ContainsFunc(r.portsOf(other), func(port networkingv1.ServiceBackendPort) bool { return slices.Contains(ports, port) })
		if sharesBackend && other.Name != stable.Name && other.Annotations[nginxPrefix+"canary"] != "true" && classes.controllerOf(other) == classes.controllerOf(stable) {
			sharers = append(sharers, other.Name)
		}
	}
	if len(sharers) == 0 {
		return nil
	}
	routings, err := r.ownersRoutings(ctx)
	for _, routing := range routings {
		sharers = slices.DeleteFunc(sharers, func(name string) bool {
			return routing.Service == r.scope.StableService && routing.Ingress != nil && routing.Ingress.Name == name
		})
	}
	if err != nil || len(sharers) == 0 {
		return err
	}
	return fmt.Errorf("ingress-nginx would also split Ingress %s, which has the same Service and port: give it an entry too, "+
		"or have one of the two give the port by name and the other by number", slices.Min(sharers))
}

func (r router) portsOf(ingress *networkingv1.Ingress) (ports []networkingv1.ServiceBackendPort) {
	spec := r.canarySpec(ingress.Spec)
	if spec.DefaultBackend != nil {
		ports = append(ports, spec.DefaultBackend.Service.Port)
	}
	for _, rule := range spec.Rules {
		for _, path := range rule.HTTP.Paths {
			ports = append(ports, path.Backend.Service.Port)
		}
	}
	return ports
}

// ownersRoutings returns all entries of the Rollout or the TrafficRouting that this router is one of.
func (r router) ownersRoutings(ctx context.Context) ([]rollouts.TrafficRouting, error) {
	owner, err := r.scope.Get(ctx, schema.FromAPIVersionAndKind(r.scope.Owner.APIVersion, r.scope.Owner.Kind), r.scope.Owner.Name)
	if owner == nil {
		return nil, err
	}
	if r.scope.Owner.Kind == "TrafficRouting" {
		spec, err := kube.Decode[v1alpha1.TrafficRoutingSpec](owner, "spec")
		return spec.ObjectRef, err
	}
	strategy, err := kube.Decode[rollouts.Strategy](owner, "spec.strategy")
	return strategy.Progression().TrafficRoutings, err
}
