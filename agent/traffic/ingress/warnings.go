package ingress

import (
	"cmp"
	"fmt"

	"k8s.io/apimachinery/pkg/util/validation/field"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Warnings names the parts of a step that a built-in class cannot express. A class
// that only a script knows is given the whole step, and is not judged.
func Warnings(ref rollouts.IngressRouting, split *rollouts.TrafficSplit, step *field.Path) []string {
	name := cmp.Or(ref.ClassType, defaultClass)
	class, known := builtIn[name]
	if !known || split == nil {
		return nil
	}
	v := validator{name: name, class: class, taken: map[string]*field.Path{}}
	for i, match := range split.Matches {
		v.match(match, step.Child("matches").Index(i))
	}
	if class.hasOneRule {
		v.oneRule(split, step)
	}
	if split.RequestHeaderModifier != nil {
		v.modifier(split.RequestHeaderModifier, step.Child("requestHeaderModifier"))
	}
	return v.warnings
}

type validator struct {
	name  string
	class class
	// taken holds the field that last set the header, the cookie or the query parameter.
	taken    map[string]*field.Path
	warnings []string
}

func (v *validator) ignore(path *field.Path, why string) {
	v.warnings = append(v.warnings, fmt.Sprintf("%s: ignored, because the built-in Ingress class %s %s", path, v.name, why))
}

func (v *validator) match(match rollouts.RequestMatch, path *field.Path) {
	headers, params := path.Child("headers"), path.Child("queryParams")
	if match.Path != nil {
		v.ignore(path.Child("path"), "cannot match paths")
	}
	switch {
	case len(match.Headers) > 0 && match.Headers[0].Name == cookieHeader:
		v.takeFirst("cookie", headers, len(match.Headers))
		if match.Headers[0].Type == rollouts.MatchRegularExpression {
			v.ignore(headers.Index(0).Child("type"), "takes the value as the name of a cookie")
		}
	case len(match.Headers) > 0:
		v.takeFirst("header", headers, len(match.Headers))
	case match.Path == nil && len(match.QueryParams) == 0:
		v.ignore(path, "cannot match every request")
	}
	if len(match.QueryParams) == 0 {
		return
	}
	if !v.class.mse {
		v.ignore(params, "cannot match query parameters")
		return
	}
	v.takeFirst("query parameter", params, len(match.QueryParams))
	if len(match.Headers) > 0 {
		v.warnings = append(v.warnings, fmt.Sprintf("%s: the built-in Ingress class %s does not require both the header and the query parameter", path, v.name))
	}
}

func (v *validator) oneRule(split *rollouts.TrafficSplit, step *field.Path) {
	header, cookie := v.taken["header"], v.taken["cookie"]
	if header != nil && cookie != nil {
		v.ignore(cookie, "matches a header or a cookie, and not both")
	}
	if cmp.Or(header, cookie) != nil && split.Weight != nil {
		v.ignore(step.Child("traffic"), "has no weight beside a match")
	}
}

// takeFirst gives the one place for a kind of condition to the first of a list.
func (v *validator) takeFirst(kind string, list *field.Path, length int) {
	if earlier := v.taken[kind]; earlier != nil {
		v.ignore(earlier, fmt.Sprintf("matches only one %s, and %s replaces it", kind, list.Index(0)))
	}
	v.taken[kind] = list.Index(0)
	for i := 1; i < length; i++ {
		v.ignore(list.Index(i), "uses only the first of a match, so more requests reach the canary")
	}
}

func (v *validator) modifier(modifier *rollouts.HeaderModifier, path *field.Path) {
	if !v.class.mse {
		v.ignore(path, "cannot edit headers")
		return
	}
	if len(modifier.Add) > 0 {
		v.ignore(path.Child("add"), "can only set headers")
	}
	if len(modifier.Remove) > 0 {
		v.ignore(path.Child("remove"), "can only set headers")
	}
}
