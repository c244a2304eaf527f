package charts

import (
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/yaml"
	sigsyaml "sigs.k8s.io/yaml"

	"github.com/fleetroll/fleetroll/config"
)

// objects are keyed by kind and name.
type objects map[string]*unstructured.Unstructured

func helm(t *testing.T, args ...string) (string, error) {
	t.Helper()
	if testing.Short() {
		t.Skip("it runs helm")
	}
	return Helm(t.Context(), t.TempDir(), args...)
}

func template(t *testing.T, program string, flags ...string) (string, error) {
	t.Helper()
	return helm(t, append([]string{"template", "any-name", "charts/fleetroll-" + program, "--namespace=fleetroll-system"}, flags...)...)
}

func render(t *testing.T, program string, flags ...string) objects {
	t.Helper()
	text, err := template(t, program, flags...)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return parse(t, text)
}

func parse(t *testing.T, text string) objects {
	t.Helper()
	found := objects{}
	for decoder := yaml.NewYAMLToJSONDecoder(strings.NewReader(text)); ; {
		object := &unstructured.Unstructured{}
		err := decoder.Decode(&object.Object)
		if errors.Is(err, io.EOF) {
			return found
		}
		NewWithT(t).Expect(err).NotTo(HaveOccurred())
		if len(object.Object) > 0 {
			found[object.GetKind()+"/"+object.GetName()] = object
		}
	}
}

func (o objects) deployment(t *testing.T, program string) *appsv1.Deployment {
	t.Helper()
	deployment := &appsv1.Deployment{}
	err := runtime.DefaultUnstructuredConverter.FromUnstructuredWithValidation(o["Deployment/fleetroll-"+program].Object, deployment, true)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	return deployment
}

// The suites run their servers with the rights that --install gives. This makes those the charts' rights.
func TestAChartHoldsWhatInstallAppliesAndNoOtherRights(t *testing.T) {
	for program, manifests := range map[string]fs.FS{"hub": config.Hub, "agent": config.Agent} {
		t.Run(program, func(t *testing.T) {
			g, want := NewWithT(t), objects{}
			paths, err := fs.Glob(manifests, "*/*/*.yaml")
			g.Expect(paths, err).NotTo(BeEmpty())
			for _, path := range paths {
				text, err := fs.ReadFile(manifests, path)
				g.Expect(err).NotTo(HaveOccurred())
				maps.Copy(want, parse(t, string(text)))
			}
			delete(want, "Namespace/fleetroll-system")

			got := render(t, program)
			for _, kind := range []string{"Deployment", "PodDisruptionBudget", "Service"} {
				delete(got, kind+"/fleetroll-"+program)
			}
			for _, set := range []objects{want, got} {
				for _, object := range set {
					object.SetLabels(nil)
					object.SetAnnotations(nil)
					unstructured.RemoveNestedField(object.Object, "spec", "conversion")
				}
			}
			g.Expect(cmp.Diff(want, got)).To(BeEmpty())

			g.Expect(helm(t, "lint", "--strict", "charts/fleetroll-"+program)).To(ContainSubstring("0 chart(s) failed"))
			g.Expect(template(t, program, "--namespace=ops")).NotTo(Or(ContainSubstring("fleetroll-system"), ContainSubstring("helm.sh/hook")))
		})
	}
}

func TestSharedValuesReachThePod(t *testing.T) {
	for _, program := range []string{"hub", "agent"} {
		t.Run(program, func(t *testing.T) {
			g, digest := NewWithT(t), "sha256:"+strings.Repeat("a", 64)
			rendered := render(t, program, "--values=test/charts/testdata/shared.yaml", "--set=image.digest="+digest)
			pod := rendered.deployment(t, program).Spec.Template
			g.Expect(pod.Labels).To(And(HaveKeyWithValue("team", "1"), HaveKeyWithValue("app.kubernetes.io/name", "fleetroll-"+program)))
			g.Expect(pod.Annotations).To(HaveKeyWithValue("note", "a: b"))
			g.Expect(pod.Spec).To(And(
				HaveField("ImagePullSecrets", HaveLen(1)), HaveField("PriorityClassName", "high"), HaveField("NodeSelector", HaveLen(1)),
				HaveField("Tolerations", HaveLen(1)), HaveField("Affinity.NodeAffinity", Not(BeNil())),
				HaveField("TopologySpreadConstraints", ConsistOf(HaveField("TopologyKey", "zone"))),
				HaveField("Volumes", ContainElement(HaveField("Name", "extra"))),
			))
			g.Expect(pod.Spec.Containers).To(ConsistOf(And(
				HaveField("Image", "mirror.example/fleetroll:1.2@"+digest),
				HaveField("Args", ContainElements("--log-format=text", "--v=4", "--extra=a: #b")),
				HaveField("Env", ContainElement(HaveField("Name", "EXTRA"))),
				HaveField("VolumeMounts", ContainElement(HaveField("MountPath", "/extra"))),
				HaveField("Resources.Limits", HaveLen(1)),
			)))
			g.Expect(rendered).NotTo(HaveKey("PodDisruptionBudget/fleetroll-" + program))
			g.Expect(rendered["ServiceAccount/fleetroll-"+program].GetAnnotations()).To(HaveKey("role"))
			g.Expect(rendered["PodMonitor/fleetroll-"+program].GetLabels()).To(HaveKeyWithValue("release", "prometheus"))
			alerts, err := os.ReadFile("../../config/prometheus/alerts.yaml")
			g.Expect(err).NotTo(HaveOccurred())
			g.Expect(rendered["PrometheusRule/fleetroll-"+program].Object).To(HaveKeyWithValue("spec", parse(t, string(alerts))["/"].Object))
		})
	}
}

func TestTheAgentsOwnValuesReachThePod(t *testing.T) {
	g := NewWithT(t)
	rendered := render(t, "agent", "--values=test/charts/testdata/agent.yaml")
	pod := rendered.deployment(t, "agent").Spec.Template
	g.Expect(pod.Spec.Containers[0].Args).To(ContainElements(
		"--allowed-namespaces=shop,spec-*", "--partition-percent-limit=80", "--prometheus-address=http://127.0.0.1:1"))
	g.Expect(pod.Spec.Containers[0].VolumeMounts).To(ContainElement(HaveField("MountPath", "/etc/fleetroll/secrets/thanos")))
	g.Expect(pod.Spec.InitContainers).To(ConsistOf(HaveField("Command", []string{"cp", "-f", "--", "/cronjob", "/fleetroll-plugins/cronjob"})))
	g.Expect(pod.Spec.Containers[0].VolumeMounts).To(ContainElement(And(
		HaveField("Name", pod.Spec.InitContainers[0].VolumeMounts[0].Name), HaveField("SubPath", "cronjob"), HaveField("MountPath", PluginDir+"/cronjob"))))

	changed := render(t, "agent", "--values=test/charts/testdata/agent.yaml", "--set=prometheus.sources[0].timeout=5s")
	g.Expect(changed.deployment(t, "agent").Spec.Template).NotTo(Equal(pod), "other sources need new pods")
}

func TestAPodHasNoEmptyDirForDrainToRefuse(t *testing.T) {
	for _, program := range []string{"hub", "agent"} {
		flags := []string{"--values=test/charts/testdata/" + program + ".yaml"}
		if program == "agent" {
			flags = append(flags, "--set=plugins.extra=null")
		}
		NewWithT(t).Expect(render(t, program, flags...).deployment(t, program).Spec.Template.Spec.Volumes).To(HaveEach(HaveField("EmptyDir", BeNil())))
	}
}

func TestTheAgentOnTheHostsNetwork(t *testing.T) {
	g := NewWithT(t)
	pod := render(t, "agent", "--set=hostNetwork=true,webhook.port=2001,metrics.port=2002,health.port=2003").deployment(t, "agent").Spec.Template.Spec
	g.Expect(pod).To(And(HaveField("HostNetwork", true), HaveField("DNSPolicy", corev1.DNSClusterFirstWithHostNet)))
	g.Expect(pod.Containers[0].Args).To(ContainElements("--webhook-service=fleetroll-agent:2001", "--metrics-bind-address=:2002", "--health-probe-bind-address=:2003"))
	g.Expect(pod.Containers[0].Ports).To(ConsistOf([]corev1.ContainerPort{
		{Name: "webhook", ContainerPort: 2001}, {Name: "metrics", ContainerPort: 2002}, {Name: "health", ContainerPort: 2003},
	}), "the scheduler keeps replicas apart by these")
}

func TestOnlyASingleReplicaWithPortsOfItsOwnSurges(t *testing.T) {
	for values, surge := range map[string]int{"replicas=1": 1, "replicas=2": 0, "replicas=1,hostNetwork=true": 0} {
		update := render(t, "agent", "--set="+values).deployment(t, "agent").Spec.Strategy.RollingUpdate
		NewWithT(t).Expect([]int{update.MaxSurge.IntValue(), update.MaxUnavailable.IntValue()}).To(Equal([]int{surge, 1 - surge}), values)
	}
}

func TestOpenShiftAssignsEveryID(t *testing.T) {
	for _, program := range []string{"hub", "agent"} {
		NewWithT(t).Expect(sigsyaml.Marshal(render(t, program, "--values=test/charts/testdata/"+program+".yaml", "--api-versions=security.openshift.io/v1").deployment(t, program))).
			To(And(ContainSubstring("runAsNonRoot: true"), Not(MatchRegexp(`runAsUser|runAsGroup|fsGroup`))))
	}
	NewWithT(t).Expect(render(t, "agent", "--values=test/charts/testdata/agent.yaml").deployment(t, "agent").Spec.Template.Spec.InitContainers).To(HaveEach(And(
		HaveField("SecurityContext.RunAsUser", HaveValue(Not(BeZero()))), HaveField("SecurityContext.RunAsGroup", HaveValue(Not(BeZero()))))), "elsewhere")
}

func TestTheOldestKubernetes(t *testing.T) {
	for _, program := range []string{"hub", "agent"} {
		NewWithT(t).Expect(template(t, program, "--kube-version=1.31.0-eks-1")).NotTo(BeEmpty())
		NewWithT(t).Expect(template(t, program, "--kube-version=1.30.9")).Error().To(MatchError(ContainSubstring("kubeVersion")))
	}
}

func TestTheHubInstallsTheAgentOfItsOwnRegistryAndVersion(t *testing.T) {
	rendered := render(t, "hub", "--values=test/charts/testdata/hub.yaml", "--set=image.repository=mirror.example:5000/team/fleetroll-hub,image.tag=v1.2.3")
	NewWithT(t).Expect(rendered.deployment(t, "hub").Spec.Template.Spec.Containers[0].Args).To(ContainElements(
		"--heartbeat-timeout=30s", HavePrefix("--prometheus-sources="), "--cluster-api", "--agent-image=mirror.example:5000/team/fleetroll-agent:v1.2.3"))
}

func TestAListOrAMapMayBeLeftBlank(t *testing.T) {
	blank := render(t, "agent", "--values=test/charts/testdata/blank.yaml")
	NewWithT(t).Expect(cmp.Diff(render(t, "agent").deployment(t, "agent"), blank.deployment(t, "agent"))).To(BeEmpty())
}

func TestTheDefaultSourceTakesItsLimits(t *testing.T) {
	for _, program := range []string{"hub", "agent"} {
		args := func(values string) []string {
			return render(t, program, "--set=prometheus.address=http://127.0.0.1:1"+values).deployment(t, program).Spec.Template.Spec.Containers[0].Args
		}
		g := NewWithT(t)
		g.Expect(args("")).NotTo(ContainElement(MatchRegexp("^--prometheus-(namespace|sigv4)")))
		g.Expect(args(",prometheus.namespaceLabel=,prometheus.namespaces={ops,shop},prometheus.sigv4Region=eu-west-1")).To(ContainElements(
			"--prometheus-namespace-label=", "--prometheus-namespaces=ops,shop", "--prometheus-sigv4-region=eu-west-1"))
	}
}

func TestABadValueIsRefusedByName(t *testing.T) {
	for _, test := range []struct{ program, value, named string }{
		{"hub", "replica=3", "replica"},
		{"hub", "heartbeatTimeout=60", "heartbeatTimeout"},
		{"hub", "log.format=xml", "format"},
		{"hub", "clusterAPI.installAgents.advertiseURL=https://hub:6443", "clusterAPI.enabled"},
		{"agent", "plugins.extra[0].name=a,plugins.extra[0].image=b,plugins.extra[0].path=/c", "plugins.enabled"},
		{"hub", "log.format=null", "format"},
		{"agent", "partitionPercentLimit=null", "partitionPercentLimit"},
		{"agent", "hub.secret=x", "secret"},
		{"agent", "prometheus.namespaceLabel=null", "namespaceLabel"},
		{"agent", "prometheus.namespaces[0]=shop", "prometheus.address"},
		{"hub", "prometheus.sources[0].name=a,prometheus.sources[0].address=b,prometheus.sources[0].namespaces=shop", "namespaces"},
		{"agent", "webhook.port=8080", "webhook.port"},
		{"hub", "health.port=8080", "health.port"},
		{"agent", "metrics.port=80", "port"},
		{"agent", "customKinds[0].group=example.com", "resources"},
		{"agent", "customKinds[0].group=*,customKinds[0].resources[0]=widgets", "group"},
	} {
		NewWithT(t).Expect(template(t, test.program, "--set="+test.value)).Error().To(MatchError(MatchRegexp(`(?s)(schema|execution error).*`+test.named)), test.value)
	}
}
