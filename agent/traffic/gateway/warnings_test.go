package gateway

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/util/validation/field"
)

func TestWarnings(t *testing.T) {
	g, step := NewWithT(t), field.NewPath("step")
	g.Expect(Warnings(newSplit(g, `weight: 5, matches: [{path: {value: /a}}]`), step)).To(ConsistOf(HavePrefix("step.traffic: ignored")))
	g.Expect(Warnings(newSplit(g, `weight: 5, requestHeaderModifier: {remove: [a]}`), step)).To(ConsistOf(HavePrefix("step.requestHeaderModifier")))
}
