package query

import (
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var values = Variables{"Word": "shop", "Dotted": "v1.2", "Awkward": "a\"b'c\\d\ne", "Ticked": "a`b", "Empty": "", "List": []string{"a.b", "c"}}

func TestRender(t *testing.T) {
	for name, tc := range map[string]struct{ template, want string }{
		"no variables":               {`sum(up{job="a"}) by (b)`, `sum(up{job="a"}) by (b)`},
		"spaces in a variable":       {`up{a="{{ .Word }}"}`, `up{a="shop"}`},
		"a word in a name":           {`{{.Word}}_total`, `shop_total`},
		"a word right after {":       {`up{{{.Word}}="a"}`, `up{shop="a"}`},
		"double quotes":              {`up{a="{{.Awkward}}"}`, `up{a="a\"b'c\\d\ne"}`},
		"single quotes":              {`up{a='{{.Awkward}}'}`, `up{a='a"b\'c\\d\ne'}`},
		"a pattern":                  {`up{a=~ "{{.Dotted}}-.*",b="{{.Dotted}}"}`, `up{a=~ "v1\\.2-.*",b="v1.2"}`},
		"a list":                     {`up{a=~"{{.List}}"}`, `up{a=~"(a\\.b|c)"}`},
		"a raw pattern":              {"up{a!~`{{.Dotted}}`}", "up{a!~`v1\\.2`}"},
		"after an escaped quote":     {`up{a="\"{{.Dotted}}"}`, `up{a="\"v1.2"}`},
		"after a raw backslash":      {"up{a=`\\`,b=\"{{.Dotted}}\"}", "up{a=`\\`,b=\"v1.2\"}"},
		"a line that is left out":    {"# up{a=\"{{.Awkward}}\"} {{\n{{.Word}}", "# up{a=\"{{.Awkward}}\"} {{\nshop"},
		"after a quote in a comment": {"# it's\r\nup{a=\"{{.Awkward}}\"}", "# it's\r\n" + `up{a="a\"b'c\\d\ne"}`},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(Render(tc.template, values)).To(Equal(tc.want))
		})
	}
}

func TestRenderRefuses(t *testing.T) {
	for template, want := range map[string]string{
		`up{a="{{.Word"}`:             `"{{.Word\"}" is not a variable such as {{.Namespace}}`,
		`{{range .Word}}{{end}}`:      "is not a variable",
		`up{a="{{.word}}"}`:           "{{.word}} is none of the variables Awkward, Dotted, Empty, List, Ticked, Word",
		`up{a="{{.Empty}}"}`:          "{{.Empty}} has no value here",
		`up{a={{.Dotted}}}`:           `{{.Dotted}} is "v1.2", and must be inside double quotes`,
		"up{a=`{{.Ticked}}`}":         "must be inside double quotes",
		`up{a="\{{.Awkward}}"}`:       "cannot follow a backslash",
		`up{a="{{.Word}}",b="unended`: `a string that opens with " is never closed`,
	} {
		t.Run(template, func(t *testing.T) {
			NewWithT(t).Expect(Render(template, values)).Error().To(MatchError(ContainSubstring(want)))
		})
	}
}

func TestCheckIgnoresTheValues(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Check(`up{a="{{.Empty}}"}`, values)).To(Succeed())
	g.Expect(Check(`up{a="{{.Other}}"}`, values)).To(MatchError(ContainSubstring("none of the variables")))
	g.Expect(Check(`up{a="{{.List}}"}`, values)).To(MatchError(ContainSubstring("after =~")))
	g.Expect(Check(" \n", values)).To(MatchError("the query is blank"))
}

func TestVariablesCannotMakeAQueryHuge(t *testing.T) {
	g, half := NewWithT(t), Variables{"Half": strings.Repeat("a", maxLength/2)}
	g.Expect(Render("{{.Half}}{{.Half}}", half)).To(HaveLen(maxLength))
	g.Expect(Render("{{.Half}}{{.Half}}a", half)).Error().To(MatchError("with {{.Half}} filled in, the query has more than 1 MiB"))
}

func TestCheckCountsBrackets(t *testing.T) {
	g := NewWithT(t)
	g.Expect(Check("sum(rate(up{a=~\"(\\\"{{.Word}}\",b=']'}[1m])) # )\n/ ({{.Word}})", values)).To(Succeed())
	for query, want := range map[string]string{
		`sum(rate(up[1m])`: `"(rate(up[1m])"`,
		`rate(up[1m))`:     `"[1m))"`,
		`up{a="b"}) > 1`:   `") > 1"`,
	} {
		g.Expect(Check(query, values)).To(MatchError(ContainSubstring(want)))
	}
}
