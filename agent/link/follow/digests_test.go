package follow

import (
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/workload"
)

func TestFieldsThatTellTwoTemplatesApart(t *testing.T) {
	const before = `{spec: {containers: [{name: app, image: "eu.example/app:v1", args: [a], env: [{name: A, value: "1"}, {name: B, value: "2"}]}]}}`
	for name, test := range map[string]struct {
		after string
		want  []string
	}{
		"another mirror, another order and a restart are none": {
			after: `{metadata: {annotations: {kubectl.kubernetes.io/restartedAt: now}}, spec: {containers: [{name: app, image: "us.example/x/app:v1", args: [a], env: [{name: B, value: "2"}, {name: A, value: "1"}]}]}}`,
		},
		"a tag, a variable and a list with no names": {
			after: `{spec: {containers: [{name: app, image: "eu.example/app:v2", args: [a, b], env: [{name: A, value: "3"}, {name: B, value: "2"}]}]}}`,
			want:  []string{"spec.containers[app].args", "spec.containers[app].env[A]", "spec.containers[app].image"},
		},
		"a list with one name twice is one field": {
			after: `{spec: {containers: [{name: app, image: "eu.example/app:v1", args: [a], env: [{name: A, value: "1"}, {name: A, value: "2"}]}]}}`,
			want:  []string{"spec.containers[app].env"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var old, changed workload.Template
			if yaml.Unmarshal([]byte(before), &old) != nil || yaml.Unmarshal([]byte(test.after), &changed) != nil {
				t.Fatal("a template is no YAML")
			}
			var got []string
			for path, digest := range fieldsOf(changed) {
				if fieldsOf(old)[path] != digest {
					got = append(got, path)
				}
			}
			slices.Sort(got)
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("paths (-want +got):\n%s", diff)
			}
		})
	}
}
