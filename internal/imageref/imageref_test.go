package imageref

import (
	"strings"
	"testing"
)

// Plans and members store these names, so they must not change.
func TestNames(t *testing.T) {
	digest := "@sha256:" + strings.Repeat("0123456789abcdef", 4)
	for image, want := range map[string]struct{ version, base string }{
		"web":                         {"latest", "web"},
		"shop/web:v2":                 {"v2", "web:v2"},
		"registry:5000/web":           {"latest", "web"},
		"[::1]:5000/shop/web:v2":      {"v2", "web:v2"},
		"localhost:5000":              {"5000", "localhost:5000"},
		"shop/web" + digest:           {"0123456789ab", "web@0123456789ab"},
		"shop/web:v2" + digest:        {"v2", "web:v2@0123456789ab"},
		"":                            {"latest", "."},
		"web:":                        {"", "web:"},
		"web@":                        {"", "web@"},
		"shop/Web:_v$2":               {"_v$2", "Web:_v$2"},
		"shop/web/":                   {"latest", "web"},
		"web:a:b":                     {"a:b", "web:a:b"},
		"web@sha256:abc":              {"abc", "web@sha256:abc"},
		"Web@md5:0123456789abcdef":    {"0123456789ab", "Web@0123456789ab"},
		"user@registry.example/web:1": {"1", "web:1"},
	} {
		if version, base := Version(image), Base(image); version != want.version || base != want.base {
			t.Errorf("%q has the version %q and the base %q, want %q and %q", image, version, base, want.version, want.base)
		}
	}
}
