package clusterapi

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/fleetroll/fleetroll/internal/enrolment"
)

func checkError(t *testing.T, err error, want string) {
	t.Helper()
	if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		t.Fatalf("got the error %v, want %q", err, want)
	}
}

func TestConfigFromTakesOnlyWhatIsInline(t *testing.T) {
	const server, user = "server: 'https://member.example'", "token: secret"
	kubeconfig := func(server, user string) string {
		return fmt.Sprintf("current-context: a\ncontexts: [{name: a, context: {cluster: c, user: u}}]\n"+
			"clusters: [{name: c, cluster: {%s}}]\nusers: [{name: u, user: {%s}}]\n", server, user)
	}
	for name, test := range map[string]struct{ content, want string }{
		"a token":            {kubeconfig(server, user), ""},
		"saved on Windows":   {"\ufeff" + strings.ReplaceAll(kubeconfig(server, user), "\n", "\r\n"), ""},
		"a command":          {kubeconfig(server, "exec: {command: login}"), "does not run"},
		"a provider":         {kubeconfig(server, "auth-provider: {name: oidc}"), "does not run"},
		"a token's file":     {kubeconfig(server, "tokenFile: token"), "refers to a file"},
		"a key's file":       {kubeconfig(server, "client-key: key"), "refers to a file"},
		"a certificate file": {kubeconfig(server, "client-certificate: crt"), "refers to a file"},
		"an authority file":  {kubeconfig(server+", certificate-authority: ca", user), "refers to a file"},
		"a proxy":            {kubeconfig(server+", proxy-url: 'http://proxy.example'", user), "proxy-url"},
		"plain http":         {kubeconfig("server: 'http://member.example'", user), "verified https"},
		"no verification":    {kubeconfig(server+", insecure-skip-tls-verify: true", user), "verified https"},
		"nothing":            {"", "no current context"},
		"not YAML":           {"users: [secret", "it is not a kubeconfig"},
	} {
		t.Run(name, func(t *testing.T) {
			config, err := configFrom([]byte(test.content))
			checkError(t, err, test.want)
			if err == nil && (config.Host != "https://member.example" || config.BearerToken != "secret") {
				t.Errorf("got %v", config)
			}
		})
	}
}

func TestOptions(t *testing.T) {
	const image, address = "agent:v1", "https://hub.example:6443"
	for name, test := range map[string]struct {
		options Options
		want    string
	}{
		"off":          {Options{}, ""},
		"members only": {Options{Enabled: true}, ""},
		"installing":   {Options{Enabled: true, AgentImage: image, Hub: enrolment.Advertised{URL: address}}, ""},
		"not enabled":  {Options{AgentImage: image, Hub: enrolment.Advertised{URL: address}}, "needs all of"},
		"no address":   {Options{Enabled: true, AgentImage: image}, "needs all of"},
		"no scheme":    {Options{Enabled: true, AgentImage: image, Hub: enrolment.Advertised{URL: "hub.example:6443"}}, "--advertise-url"},
		"no authority": {Options{Enabled: true, AgentImage: image, Hub: enrolment.Advertised{URL: address, CAFile: "missing.crt"}}, "--advertise-ca-file"},
	} {
		t.Run(name, func(t *testing.T) { checkError(t, test.options.Validate(), test.want) })
	}
}

func TestOptsIn(t *testing.T) {
	for value, test := range map[string]struct {
		joins bool
		err   string
	}{"true": {joins: true}, "True": {joins: true}, "false": {}, "": {err: "make it true or false"}, "yes": {err: `is "yes"`}} {
		c := newCluster()
		c.SetLabels(map[string]string{enrolment.JoinLabel: value})
		joins, err := enrolment.OptsIn(c, enrolment.JoinLabel)
		if checkError(t, err, test.err); joins != test.joins {
			t.Errorf("%q: got %t", value, joins)
		}
	}
}

func TestCopyLabelsLeavesTheOperatorsOwn(t *testing.T) {
	c := newCluster()
	c.SetLabels(map[string]string{"env": "test", "region": "eu"})
	member := c.newMember()
	member.Labels["tier"] = "canary"

	c.SetLabels(map[string]string{"env": "prod", "app.kubernetes.io/instance": "clusters"})
	c.copyLabels(member)
	if diff := cmp.Diff(map[string]string{"env": "prod", "tier": "canary"}, member.Labels); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
