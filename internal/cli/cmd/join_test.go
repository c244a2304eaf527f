package cmd

import (
	"testing"

	"k8s.io/client-go/rest"
)

func TestLoopbackAddresses(t *testing.T) {
	for host, want := range map[string]bool{
		"https://127.0.0.1:6443":      true,
		"https://127.8.0.1/k8s/hub":   true,
		"https://[::1]:6443":          true,
		"https://0.0.0.0:6443":        true,
		"https://LOCALHOST.:6443":     true,
		"https://hub.localhost":       true,
		"localhost:6443":              true,
		"https://10.0.0.1:6443":       false,
		"https://localhost.example":   false,
		"https://notlocalhost:6443":   false,
		"https://[2001:db8::1]:6443/": false,
	} {
		if got := isLoopback(&rest.Config{Host: host}); got != want {
			t.Errorf("%s: got %t", host, got)
		}
	}
}
