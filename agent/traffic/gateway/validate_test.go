package gateway

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestValidate(t *testing.T) {
	g, step := NewWithT(t), field.NewPath("step")

	warnings, errs := Validate(newSplit(g, `weight: 5, matches: [{path: {value: /a%20b/}}, {path: {value: /a/..}}, {path: {type: RegularExpression, value: ^a}}]`), true, step)
	g.Expect(warnings).To(ConsistOf(HavePrefix("step.traffic: ignored")))
	g.Expect(errs).To(HaveExactElements(HaveField("Field", "step.matches[1].path.value")))

	warnings, errs = Validate(newSplit(g, `weight: 5, requestHeaderModifier: {remove: [a]}`), false, step)
	g.Expect(warnings).To(ConsistOf(HavePrefix("step.requestHeaderModifier")))
	g.Expect(errs).To(ConsistOf(MatchError(ContainSubstring("needs a canary Service"))))
}
