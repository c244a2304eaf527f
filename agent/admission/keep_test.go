package admission

import (
	"cmp"
	"testing"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

func TestKeepTemplate(t *testing.T) {
	now := time.Date(2030, time.January, 1, 9, 0, 0, 0, time.UTC)
	running := func(image string) *unstructured.Unstructured {
		object := &unstructured.Unstructured{Object: map[string]any{}}
		workload.Template{"spec": map[string]any{"containers": []any{map[string]any{"name": "app", "image": image}}}}.ApplyTo(object)
		return object
	}
	type result struct {
		inForce, aside string
		warned         bool
	}
	for name, test := range map[string]struct {
		writes []string
		after  time.Duration
		glass  string
		kind   string
		want   result
	}{
		"another template is set aside":       {writes: []string{"bad"}, want: result{"good", "bad", true}},
		"the latest counts":                   {writes: []string{"bad", "fix"}, want: result{"good", "fix", true}},
		"the kept one changes nothing":        {writes: []string{"bad", "good"}, want: result{"good", "bad", false}},
		"nothing is kept past the deadline":   {writes: []string{"bad"}, after: time.Minute, want: result{inForce: "bad"}},
		"nor against one who broke the glass": {writes: []string{"fix"}, glass: "fix", want: result{inForce: "fix"}},
		"glass for another lets no tool in":   {writes: []string{"bad"}, glass: "fix", want: result{"good", "bad", true}},
		"unless it cannot name it beforehand": {writes: []string{"fix"}, glass: "any", kind: "StatefulSet", want: result{inForce: "fix"}},
	} {
		t.Run(name, func(t *testing.T) {
			stored := running("good")
			stored.SetAPIVersion("apps/v1")
			stored.SetKind(cmp.Or(test.kind, "Deployment"))
			stored.SetGeneration(1)
			stored.Object["status"] = map[string]any{"observedGeneration": int64(1), "updateRevision": "web-5d8f"}
			rollout := &rollouts.Rollout{}
			rollout.Spec.Strategy.Canary = &rollouts.CanaryStrategy{}
			if test.glass != "" {
				rollout.Annotations = map[string]string{rollouts.BreakGlassAnnotation: hold.TemplateOf(running(test.glass)).Digest()}
			}
			rollout.Spec.Grant = &rollouts.Grant{Mode: rollouts.GrantRestore, Revision: hold.TemplateOf(stored).Digest(), KeepUntil: new(metav1.NewTime(now.Add(time.Minute)))}
			var got result
			for _, image := range test.writes {
				incoming := running(image)
				incoming.SetAnnotations(stored.GetAnnotations())
				warning, err := keepTemplate(rollout, stored, incoming, now.Add(test.after))
				if err != nil {
					t.Fatal(err)
				}
				stored, got = incoming, result{hold.TemplateOf(incoming).Images()["app"], hold.SetAside(incoming).Images()["app"], warning != ""}
			}
			if got != test.want {
				t.Errorf("got %+v, want %+v", got, test.want)
			}
		})
	}
}
