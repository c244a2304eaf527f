// Package imports checks what depguard cannot see: the packages that a planner imports indirectly.
package imports

import (
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/yaml"
)

const (
	root   = "../../"
	module = "github.com/fleetroll/fleetroll/"
)

// clients are the packages by which a program reaches an API server.
var clients = []string{"k8s.io/client-go/rest", "sigs.k8s.io/controller-runtime/pkg/client", module + "agent/watch"}

func TestPlannersReachNoClient(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Deps " "}}`, "./...")
	list.Dir, list.Stderr = root, os.Stderr
	output, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	isPlanner, planners := plannerMatcher(t), 0
	for line := range strings.Lines(string(output)) {
		packages := strings.Fields(line)
		dir := strings.TrimPrefix(packages[0], module)
		// The test cache knows only of the files that this process looks at.
		if _, err := os.ReadDir(root + dir); err != nil {
			t.Fatal(err)
		}
		if !isPlanner(dir + "/any.go") {
			continue
		}
		planners++
		for _, client := range clients {
			if slices.Contains(packages[1:], client) {
				t.Errorf("%s imports %s, directly or not", dir, client)
			}
		}
	}
	if planners == 0 {
		t.Error("the depguard rule \"planners\" matches no package")
	}
}

// plannerMatcher tells whether depguard's rule "planners" covers a file.
func plannerMatcher(t *testing.T) func(file string) bool {
	t.Helper()
	var config struct {
		Linters struct {
			Settings struct {
				Depguard struct {
					Rules map[string]struct{ Files []string }
				}
			}
		}
	}
	raw, err := os.ReadFile(root + ".golangci.yml")
	if err != nil {
		t.Fatal(err)
	}
	if err := yaml.Unmarshal(raw, &config); err != nil {
		t.Fatal(err)
	}
	toRegexp := strings.NewReplacer("${config-path}/", "", "**", ".*", "*", "[^/]*", "{", "(", "}", ")", ",", "|")
	return func(file string) (covered bool) {
		for _, pattern := range config.Linters.Settings.Depguard.Rules["planners"].Files {
			glob, excludes := strings.CutPrefix(pattern, "!")
			if regexp.MustCompile("^" + toRegexp.Replace(glob) + "$").MatchString(file) {
				covered = !excludes
			}
		}
		return covered
	}
}
