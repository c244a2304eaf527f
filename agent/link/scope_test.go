package link

import (
	"strings"
	"testing"
)

func TestScope(t *testing.T) {
	for name, test := range map[string]struct{ allowed, open, shut []string }{
		"a wildcard opens all but the system's and the agent's own": {
			allowed: []string{"*"},
			open:    []string{"shop", "default", "kubeflow"},
			shut:    []string{"kube-system", "kube-public", "openshift-etcd", "fleetroll-system", "fleetroll-cluster-eu-1", "delivery"},
		},
		"a list shuts the rest": {
			allowed: []string{"shop", " team-*"},
			open:    []string{"shop", "team-a"},
			shut:    []string{"shop-2", "my-team-a", "default", ""},
		},
		"only its name opens a system namespace": {
			allowed: []string{"kube-*", "kube-public"},
			open:    []string{"kube-public"},
			shut:    []string{"kube-system"},
		},
		"an empty list shuts all": {shut: []string{"shop"}},
	} {
		t.Run(name, func(t *testing.T) {
			scope, err := NewScope(test.allowed, "delivery")
			if err != nil {
				t.Fatal(err)
			}
			for _, namespace := range test.open {
				if refusal := scope.refusal(namespace); refusal != "" {
					t.Errorf("%q should be open: %s", namespace, refusal)
				}
			}
			for _, namespace := range test.shut {
				if refusal := scope.refusal(namespace); !strings.Contains(refusal, "namespace "+namespace+" is closed") {
					t.Errorf("%q should be shut, but the refusal is %q", namespace, refusal)
				}
			}
		})
	}
}

func TestScopeRefusesWhatIsNoName(t *testing.T) {
	for _, pattern := range []string{"", "Shop", "shop web", "team-[ab]", "a/b"} {
		if _, err := NewScope([]string{"shop", pattern}, "delivery"); err == nil || !strings.Contains(err.Error(), `"`+pattern+`"`) {
			t.Errorf("%q: got %v, want an error that names it", pattern, err)
		}
	}
}
