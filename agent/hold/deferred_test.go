package hold_test

import (
	"testing"

	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestAnswerDeferred(t *testing.T) {
	type object = *unstructured.Unstructured
	deferring := func(o object, image string) object {
		o = o.DeepCopy()
		hold.Defer(o, template(image))
		return o
	}
	restarted := func(o object) object {
		return with(o, kube.Fields{"spec.template.metadata.annotations": map[string]any{"kubectl.kubernetes.io/restartedAt": "noon"}})
	}
	named := func(o object) object {
		return with(o, kube.Fields{"metadata.labels": map[string]any{rollouts.RolloutIDKey: "next"}})
	}
	plain := manifest("v1")
	marked, v2 := deferring(plain, "v2"), template("v2").Digest()

	for name, test := range map[string]struct {
		stored, incoming, template object
		deferred                   string
	}{
		"the deferred template":         {marked, manifest("v2"), plain, v2},
		"a restart of it":               {marked, restarted(manifest("v2")), plain, v2},
		"under a new rollout id":        {marked, named(manifest("v2")), plain, v2},
		"over a restart":                {restarted(marked), manifest("v2"), restarted(plain), v2},
		"a restart of the stored one":   {marked, restarted(marked), restarted(plain), v2},
		"another template":              {marked, withImage(marked, "v3"), manifest("v3"), ""},
		"the removal of the mark":       {marked, plain, plain, ""},
		"a revert under another id":     {marked, named(marked), plain, ""},
		"a forged mark":                 {plain, marked, plain, ""},
		"an old copy of the mark":       {marked, deferring(plain, "v0"), plain, v2},
		"a void mark defers nothing":    {named(marked), manifest("v2"), manifest("v2"), ""},
		"nor does its old id revive it": {named(marked), marked, plain, ""},
	} {
		t.Run(name, func(t *testing.T) {
			g, incoming := NewWithT(t), test.incoming.DeepCopy()
			// The API server may call the webhook again with its own answer.
			for range 2 {
				hold.AnswerDeferred(test.stored, incoming)
				g.Expect(hold.TemplateOf(incoming)).To(Equal(hold.TemplateOf(test.template)))
				g.Expect(hold.Deferred(incoming)).To(Equal(test.deferred))
			}
		})
	}
}

func TestExtendLastApplied(t *testing.T) {
	for name, test := range map[string]struct{ applied, replaced, stored, want string }{
		"a dropped item":           {"env: [{name: B}]", "env: [{name: B}]", "env: [{name: X}]", "env: [{name: B}, {name: X}]"},
		"a dropped field":          {"{}", "{}", "args: [a]", "args: [a]"},
		"not a default":            {"{}", "imagePullPolicy: Always", "imagePullPolicy: Never", "{}"},
		"not an injected item":     {"env: [{name: A}]", "env: [{name: A}, {name: I}]", "env: [{name: A}, {name: I, value: old}]", "env: [{name: A}]"},
		"a field within an item":   {"env: [{name: A}]", "env: [{name: A}]", "env: [{name: A, value: x}]", "env: [{name: A, value: x}]"},
		"beside an injected item":  {"{}", "env: [{name: I}]", "env: [{name: I}, {name: X}]", "env: [{name: X}]"},
		"a list that has no keys":  {"args: [a]", "args: [a]", "args: [b]", "args: [a]"},
		"a second mount of a name": {"m: [{name: v, mountPath: a}]", "m: [{name: v, mountPath: a}]", "m: [{name: v, mountPath: b}]", "m: [{name: v, mountPath: a}, {name: v, mountPath: b}]"},
	} {
		t.Run(name, func(t *testing.T) {
			g := NewWithT(t)
			objectWith := func(container string) *unstructured.Unstructured {
				fields := map[string]any{"name": "app"}
				g.Expect(yaml.Unmarshal([]byte(container), &fields)).To(Succeed())
				return with(manifest(""), kube.Fields{"spec.template.spec.containers": []any{fields}})
			}
			encoded := func(container string) []byte {
				raw, err := objectWith(container).MarshalJSON()
				g.Expect(err).NotTo(HaveOccurred())
				return raw
			}
			object := objectWith(test.stored)
			kube.SetAnnotation(object, corev1.LastAppliedConfigAnnotation, string(encoded(test.applied)))
			hold.ExtendLastApplied(object, workload.TemplateInForce(objectWith(test.replaced)))
			g.Expect(object.GetAnnotations()[corev1.LastAppliedConfigAnnotation]).To(MatchJSON(encoded(test.want)))
		})
	}
}

func TestTransferSwapped(t *testing.T) {
	// Each letter is a field of the template.
	entry := func(manager string, operation metav1.ManagedFieldsOperationType, selector, letters string) metav1.ManagedFieldsEntry {
		fields := ""
		for _, letter := range letters {
			fields += `,"f:` + string(letter) + `":{}`
		}
		return metav1.ManagedFieldsEntry{Manager: manager, Operation: operation, FieldsV1: metav1.NewFieldsV1(`{"f:spec":{` + selector + `"f:template":{` + fields[1:] + `}}}`)}
	}
	tool := func(letters string) metav1.ManagedFieldsEntry {
		return entry("helm", "Apply", `"f:selector":{},`, letters)
	}
	swap := func(letters string) metav1.ManagedFieldsEntry {
		return entry(kube.SwapManager, "Update", `"f:paused":{},`, letters)
	}
	partial, editor, link := entry("updater", "Apply", "", "b"), entry("kubectl-edit", "Update", "", "b"), entry(kube.LinkManager, "Update", "", "c")

	for name, test := range map[string]struct{ before, after, want kube.Owners }{
		"what was taken and what was added":   {kube.Owners{tool("ab")}, kube.Owners{tool("a"), swap("bx")}, kube.Owners{tool("abx")}},
		"another applier gets back its own":   {kube.Owners{tool("a"), partial}, kube.Owners{tool("a"), swap("bx")}, kube.Owners{tool("ax"), partial}},
		"an editor's is not the tool's":       {kube.Owners{tool("a"), editor}, kube.Owners{tool("a"), swap("b")}, kube.Owners{tool("a")}},
		"the agent keeps nothing":             {kube.Owners{tool("a"), link}, kube.Owners{tool("a"), link, swap("x")}, kube.Owners{tool("ax")}},
		"nobody applies":                      {kube.Owners{editor}, kube.Owners{editor, swap("x")}, kube.Owners{editor}},
		"the earlier owners are not known":    {kube.Owners{tool("a"), swap("bx")}, kube.Owners{tool("a"), swap("bx")}, kube.Owners{tool("abx")}},
		"nothing changes if there is no swap": {kube.Owners{tool("ab")}, kube.Owners{tool("a"), link}, kube.Owners{tool("a"), link}},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(hold.TransferSwapped(test.before, test.after)).To(Equal(test.want))
		})
	}
}
