package configref

import (
	"fmt"
	"testing"

	"sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/agent/workload"
)

func TestOf(t *testing.T) {
	const mounts = "containers: [{volumeMounts: [{name: a}, {name: b}], envFrom: [{secretRef: {name: env}}]}]\n"
	for name, test := range map[string]struct{ spec, want string }{
		"the environment of any container, once each": {
			`{initContainers: [{envFrom: [{configMapRef: {name: a}}, {secretRef: {name: a}}]}],
  containers: [{env: [{value: x}, {valueFrom: {configMapKeyRef: {name: a}}}, {valueFrom: {secretKeyRef: {name: b}}}]}]}`,
			"[ConfigMap a Secret a Secret b]",
		},
		"volumes": {mounts + "volumes: [{name: a, configMap: {name: c}}, {name: b, secret: {secretName: s}}]", "[ConfigMap c Secret env Secret s]"},
		"projected and CSI volumes": {
			mounts + "volumes: [{name: a, projected: {sources: [{configMap: {name: c}}, {secret: {name: s}}]}}, {name: b, csi: {nodePublishSecretRef: {name: t}}}]",
			"[ConfigMap c Secret env Secret s Secret t]",
		},
		"not what is optional":             {"containers: [{envFrom: [{configMapRef: {name: a, optional: true}}]}]", "[]"},
		"not a volume that is not mounted": {mounts + "volumes: [{name: c, configMap: {name: c}}]", "[Secret env]"},
		"not a pull secret":                {"imagePullSecrets: [{name: registry}]", "[]"},
		"no Secret that a driver may make": {
			mounts + "volumes: [{name: a, csi: {driver: secrets-store.csi.k8s.io}}, {name: b, configMap: {name: c}}]", "[ConfigMap c]",
		},
		"nothing of what is not a pod": {"containers: 3", "[]"},
	} {
		t.Run(name, func(t *testing.T) {
			var spec map[string]any
			if err := yaml.Unmarshal([]byte(test.spec), &spec); err != nil {
				t.Fatal(err)
			}
			if got := fmt.Sprint(Of(workload.Template{"spec": spec})); got != test.want {
				t.Errorf("it needs %s, want %s", got, test.want)
			}
		})
	}
}
