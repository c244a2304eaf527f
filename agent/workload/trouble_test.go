package workload

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/yaml"
)

func podWith(t *testing.T, status string) Pod {
	t.Helper()
	return podOf(t, "spec: {containers: [{name: app, image: 'shop/app:v2'}]}, status: "+status)
}

func podOf(t *testing.T, fields string) Pod {
	t.Helper()
	object, manifest := &unstructured.Unstructured{}, "{apiVersion: v1, kind: Pod, "+fields+"}"
	if err := yaml.Unmarshal([]byte(manifest), object); err != nil {
		t.Fatal(err)
	}
	pod, err := ParsePod(object)
	if err != nil {
		t.Fatal(err)
	}
	return pod
}

func waiting(reason, message string) string {
	return "{containerStatuses: [{name: app, image: 'shop/app:v1', state: {waiting: {reason: " + reason + ", message: '" + message + "'}}}]}"
}

func unschedulable(message string) string {
	return "{conditions: [{type: PodScheduled, status: 'False', reason: Unschedulable, message: '" + message + "'}]}"
}

func TestTrouble(t *testing.T) {
	const (
		pulling = `failed to pull and unpack image "docker.io/shop/app:v2": failed to resolve reference "docker.io/shop/app:v2": `
		backOff = `Back-off pulling image "shop/app:v2"`
	)
	for name, test := range map[string]struct {
		status  string
		outlook Outlook
		// facts are what the trouble must name. With none, there must be no trouble.
		facts []string
	}{
		"a pod that is starting":       {waiting("ContainerCreating", ""), MayPass, nil},
		"an invalid image name":        {waiting("InvalidImageName", "invalid reference format"), NeverStarts, []string{"shop/app:v2", "InvalidImageName"}},
		"an image that is never asked": {waiting("ErrImageNeverPull", ""), NeedsFix, []string{"shop/app:v2"}},
		"a tag that does not exist": {
			waiting("ErrImagePull", "rpc error: code = NotFound desc = "+pulling+"docker.io/shop/app:v2: not found"), NeedsFix, []string{"shop/app:v2", "not found"},
		},
		"the same, in a back-off": {
			waiting("ImagePullBackOff", backOff+": ErrImagePull: "+pulling+"docker.io/shop/app:v2: not found"), NeedsFix, []string{"shop/app:v2", "not found"},
		},
		"the same, from CRI-O":    {waiting("ErrImagePull", "reading manifest v2 in docker.io/shop/app: manifest unknown"), NeedsFix, []string{"manifest unknown"}},
		"a back-off before 1.32":  {waiting("ImagePullBackOff", backOff), CauseHidden, []string{"shop/app:v2", "ImagePullBackOff"}},
		"a registry that refuses": {waiting("ErrImagePull", pulling+"pull access denied, repository does not exist"), NeedsFix, []string{"access denied"}},
		"a registry that is down": {waiting("ErrImagePull", pulling+"unexpected status: 503 Service Unavailable"), MayPass, []string{"shop/app:v2", "503"}},
		"a rate limit":            {waiting("ErrImagePull", pulling+"429 Too Many Requests - toomanyrequests"), MayPass, []string{"429"}},
		"the kubelet's own limit": {waiting("ErrImagePull", "pull QPS exceeded"), MayPass, []string{"QPS"}},
		"a missing Secret":        {waiting("CreateContainerConfigError", `secret "db" not found`), NeedsFix, []string{"app", `secret "db"`}},
		"a missing key":           {waiting("CreateContainerConfigError", "couldn''t find key url in ConfigMap shop/api"), NeedsFix, []string{"url", "shop/api"}},
		"a slow API server":       {waiting("CreateContainerConfigError", "failed to sync secret cache: timed out"), MayPass, []string{"timed out"}},
		"a missing claim":         {unschedulable(`0/3 nodes are available: persistentvolumeclaim "data" not found.`), NeedsFix, []string{`"data"`}},
		"a full cluster":          {unschedulable("0/3 nodes are available: 3 Insufficient cpu."), MayPass, []string{"Insufficient cpu"}},
		"a crash loop": {
			`{containerStatuses: [{name: app, restartCount: 1, state: {waiting: {reason: CrashLoopBackOff}},
			  lastState: {terminated: {exitCode: 3, reason: Error, message: "no\e[2J database\n"}}}]}`,
			MayPass,
			[]string{"CrashLoopBackOff", "code 3", "no [2J database"},
		},
		"both ends of a long termination message": {
			"{containerStatuses: [{name: app, state: {terminated: {exitCode: 2, message: 'panic " + strings.Repeat("x", 4000) + " fatal'}}}]}",
			MayPass,
			[]string{"panic", "fatal"},
		},
		"an init container that has succeeded": {"{initContainerStatuses: [{name: init, state: {terminated: {exitCode: 0}}}]}", MayPass, nil},
		"the worst of two containers": {
			"{containerStatuses: [{name: proxy, state: {terminated: {exitCode: 1}}}, {name: app, state: {waiting: {reason: InvalidImageName}}}]}",
			NeverStarts,
			[]string{"shop/app:v2"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			pod := podWith(t, strings.ReplaceAll(test.status, "\t", ""))
			if pod.Outlook != test.outlook || (pod.Trouble == "") != (test.facts == nil) || len(pod.Trouble) > 220 {
				t.Errorf("got outlook %d and %q, want %d", pod.Outlook, pod.Trouble, test.outlook)
			}
			for _, fact := range test.facts {
				if !strings.Contains(pod.Trouble, fact) {
					t.Errorf("%q lacks %q", pod.Trouble, fact)
				}
			}
		})
	}
}

func TestOutlookOf(t *testing.T) {
	for message, want := range map[string]Outlook{
		`MountVolume.SetUp failed for volume "config" : configmap "api" not found`:                              NeedsFix,
		`MountVolume.SetUp failed for volume "tls" : references non-existent secret key: ca.crt`:                NeedsFix,
		`pods "web-" is forbidden: error looking up service account shop/web: serviceaccount "web" not found`:   NeedsFix,
		`pods "web-x" is forbidden: violates PodSecurity "restricted:latest": allowPrivilegeEscalation != true`: NeedsFix,
		`admission webhook "policy.example.com" denied the request: images must be signed`:                      NeedsFix,
		`pods "web-x" is forbidden: exceeded quota: pods, requested: pods=1, used: pods=4, limited: pods=4`:     MayPass,
		`failed calling webhook "policy.example.com": context deadline exceeded`:                                MayPass,
		`Multi-Attach error for volume "data" Volume is already used by pod(s) web-0`:                           MayPass,
		"": MayPass,
	} {
		if got := OutlookOf(message); got != want {
			t.Errorf("%s: got outlook %d, want %d", message, got, want)
		}
	}
}

func TestExits(t *testing.T) {
	const first, second = "{terminated: {exitCode: 1}}", "{terminated: {exitCode: 2}}"
	type summary struct{ Exits, LastCode int32 }
	for name, test := range map[string]struct {
		container string
		want      []summary
	}{
		"its first run":       {"state: {running: {}}", nil},
		"just crashed":        {"state: " + first, []summary{{1, 1}}},
		"running again":       {"restartCount: 1, state: {running: {}}, lastState: " + first, []summary{{1, 1}}},
		"crashed again":       {"restartCount: 1, state: " + second + ", lastState: " + first, []summary{{2, 2}}},
		"backing off":         {"restartCount: 1, state: {waiting: {reason: CrashLoopBackOff}}, lastState: " + second, []summary{{2, 2}}},
		"its history is gone": {"restartCount: 3, state: {running: {}}", []summary{{3, 0}}},
	} {
		t.Run(name, func(t *testing.T) {
			var got []summary
			for _, exits := range podWith(t, "{containerStatuses: [{name: app, "+test.container+"}]}").Exits {
				got = append(got, summary{exits.Count(), exits.Last.Code})
			}
			if diff := cmp.Diff(test.want, got); diff != "" {
				t.Errorf("exits (-want +got):\n%s", diff)
			}
		})
	}
}

func TestWhatIsNoCrash(t *testing.T) {
	const rerun = "{initContainerStatuses: [{name: init, restartCount: 2, state: {running: {}}, lastState: {terminated: {exitCode: 0}}}]}"
	if exits := podWith(t, rerun).Exits; exits != nil {
		t.Errorf("an init container that ran again has the exits %+v", exits)
	}
}

func TestAContainerThatNeverStartedEndsAsItBegins(t *testing.T) {
	const ended = "{exitCode: 128, reason: StartError, startedAt: '1970-01-01T00:00:00Z', finishedAt: '2030-01-01T00:00:00Z'}"
	if last := podWith(t, "{containerStatuses: [{name: app, state: {terminated: "+ended+"}}]}").Exits[0].Last; !last.Started.Equal(last.Finished) {
		t.Errorf("it ran from %s to %s", last.Started, last.Finished)
	}
}

func TestUpdatedInPlace(t *testing.T) {
	pod := &unstructured.Unstructured{}
	pod.SetAnnotations(map[string]string{"apps.kruise.io/inplace-update-state": `{"revision":"web-2","updateTimestamp":"2030-01-01T00:00:00Z"}`})
	if got := updatedInPlace(pod); got.Year() != 2030 {
		t.Errorf("got %s", got)
	}
}

func TestOnlyAPodThatMayLackAVolumeIsMounting(t *testing.T) {
	const volumes, pending = "volumes: [{name: kube-api-access-x, projected: {}}, {name: tmp, emptyDir: {}}", "status: {phase: Pending"
	for fields, want := range map[string]bool{
		"spec: {nodeName: n1, " + volumes + ", {name: config}]}, " + pending + "}":                                                                  true,
		"spec: {nodeName: n1, " + volumes + "]}, " + pending + "}":                                                                                  false,
		"spec: {" + volumes + ", {name: config}]}, " + pending + "}":                                                                                false,
		"spec: {nodeName: n1, " + volumes + ", {name: config}]}, status: {phase: Running}":                                                          false,
		"spec: {nodeName: n1, " + volumes + ", {name: config}]}, " + pending + ", conditions: [{type: PodReadyToStartContainers, status: 'True'}]}": false,
	} {
		if got := podOf(t, fields).Mounting; got != want {
			t.Errorf("%s: got %t", fields, got)
		}
	}
}
