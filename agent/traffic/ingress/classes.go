package ingress

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

const (
	defaultClass = "nginx"
	builtInNames = "nginx, higress, mse or aliyun-alb"

	nginxPrefix = "nginx.ingress.kubernetes.io/"
	msePrefix   = "mse.ingress.kubernetes.io/"
	albPrefix   = "alb.ingress.kubernetes.io/"

	// cookieHeader is the header name by which a match asks for the cookie that its value names.
	cookieHeader = "canary-by-cookie"
)

// class is how one kind of Ingress controller is told of a split.
type class struct {
	prefix string
	// fixed annotations are the same for every split.
	fixed map[string]string
	// mse adds query parameters, setting headers, and Service subsets.
	mse bool
	// spell returns a header match in the form in which the controller reads it as it is meant. It may be nil.
	spell func(rollouts.ValueMatch) (rollouts.ValueMatch, error)
	// sharesBackends is true if a canary, like a session, belongs to a Service's port and not to one Ingress.
	sharesBackends bool
	// hasOneRule is true if a header takes the place of a cookie, and either that of the weight.
	hasOneRule bool
}

var builtIn = map[string]class{
	defaultClass: {prefix: nginxPrefix, spell: nginxMatch, sharesBackends: true},
	"higress":    {prefix: nginxPrefix, spell: higressMatch, hasOneRule: true},
	"mse":        {prefix: nginxPrefix, spell: higressMatch, mse: true},
	"aliyun-alb": {prefix: albPrefix, fixed: map[string]string{albPrefix + "order": "1"}},
}

// isCanaryKey is true under any prefix, because some controllers read several.
func isCanaryKey(key string) bool {
	_, name, _ := strings.Cut(key, "/")
	return name == "canary" || strings.HasPrefix(name, "canary-by-") || strings.HasPrefix(name, "canary-weight")
}

// annotate turns the owner's annotations into the canary's, in place.
func (c class) annotate(annotations map[string]string, split *rollouts.TrafficSplit) (err error) {
	maps.DeleteFunc(annotations, func(key, _ string) bool { return isCanaryKey(key) })
	maps.Copy(annotations, c.fixed)
	annotations[c.prefix+"canary"] = "true"
	if split.Weight != nil {
		annotations[c.prefix+"canary-weight"] = strconv.Itoa(int(*split.Weight))
	}
	for _, match := range split.Matches {
		if len(match.Headers) == 0 {
			continue
		}
		header := match.Headers[0]
		if c.spell != nil {
			if header, err = c.spell(header); err != nil {
				return err
			}
		}
		if header.Name == cookieHeader {
			annotations[c.prefix+"canary-by-cookie"] = header.Value
		} else {
			setMatch(annotations, c.prefix+"canary-by-header", header)
		}
	}
	if c.mse {
		annotateMSE(annotations, split)
	}
	return nil
}

// higressMatch keeps an exact value exact. Higress reads it as a pattern, in which 1.2 would match 1-2.
func higressMatch(match rollouts.ValueMatch) (rollouts.ValueMatch, error) {
	if match.Type == rollouts.MatchRegularExpression || match.Name == cookieHeader || regexp.QuoteMeta(match.Value) == match.Value {
		return match, nil
	}
	return asPattern(match), nil
}

func asPattern(exact rollouts.ValueMatch) rollouts.ValueMatch {
	exact.Type, exact.Value = rollouts.MatchRegularExpression, "^"+regexp.QuoteMeta(exact.Value)+"$"
	return exact
}

// setMatch replaces an earlier match whole: its value would win over a new pattern.
func setMatch(annotations map[string]string, key string, match rollouts.ValueMatch) {
	used, unused := key+"-value", key+"-pattern"
	if match.Type == rollouts.MatchRegularExpression {
		used, unused = unused, used
	}
	annotations[key], annotations[used] = string(match.Name), match.Value
	delete(annotations, unused)
}

func annotateMSE(annotations map[string]string, split *rollouts.TrafficSplit) {
	for _, match := range split.Matches {
		if len(match.QueryParams) > 0 {
			// Kruise Rollouts writes the first prefix, and MSE documents only the second.
			setMatch(annotations, nginxPrefix+"canary-by-query", match.QueryParams[0])
			setMatch(annotations, msePrefix+"canary-by-query", match.QueryParams[0])
		}
	}
	const subset, update = msePrefix + "service-subset", msePrefix + "request-header-control-update"
	if _, found := annotations[subset]; found {
		annotations[subset] = "gray"
	}
	if modifier := split.RequestHeaderModifier; modifier != nil && len(modifier.Set) > 0 {
		annotations[update] = setHeaders(annotations[update], modifier.Set)
	}
}

// setHeaders sets headers in a list that has a name and a value on each line.
func setHeaders(list string, headers []rollouts.Header) string {
	lines := strings.FieldsFunc(list, func(r rune) bool { return r == '\n' })
	for _, header := range headers {
		lines = slices.DeleteFunc(lines, func(line string) bool {
			name, _, _ := strings.Cut(strings.TrimSpace(line), " ")
			return strings.EqualFold(name, string(header.Name))
		})
		lines = append(lines, string(header.Name)+" "+header.Value)
	}
	return strings.Join(lines, "\n")
}
