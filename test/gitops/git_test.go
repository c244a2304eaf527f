package gitops

import (
	"context"
	"fmt"
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// manifestDir is where a repository has its manifests. It makes the repository a Helm chart too.
const manifestDir = "templates"

// serveGit serves the repositories in a folder on loopback.
func serveGit(root string) (*httptest.Server, error) {
	git, err := exec.LookPath("git")
	if err != nil {
		return nil, err
	}
	handler := &cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=true"}}
	return httptest.NewServer(handler), os.MkdirAll(root, 0o700)
}

// repository is one test's.
type repository struct {
	dir, url string
	head     commit
}

// commit is known to Helm by its chart's version, and to the other tools by its hash.
type commit struct {
	number int
	hash   string
}

func (c commit) chartVersion() string {
	return fmt.Sprintf("0.0.%d", c.number)
}

func (b *bench) newRepository(ctx context.Context, name string) (*repository, error) {
	r := &repository{dir: filepath.Join(b.dir, "git", name), url: b.git.URL + "/" + name}
	if err := os.MkdirAll(filepath.Join(r.dir, manifestDir), 0o700); err != nil {
		return nil, err
	}
	_, err := r.git(ctx, "init", "--initial-branch=main")
	return r, err
}

func (r *repository) commit(ctx context.Context, manifests string) (err error) {
	r.head.number++
	for file, content := range map[string]string{
		"Chart.yaml":                            "apiVersion: v2\nname: shop\nversion: " + r.head.chartVersion(),
		filepath.Join(manifestDir, "shop.yaml"): manifests,
	} {
		if err := os.WriteFile(filepath.Join(r.dir, file), []byte(content), 0o600); err != nil {
			return err
		}
	}
	if _, err := r.git(ctx, "add", "."); err != nil {
		return err
	}
	if _, err := r.git(ctx, "-c", "user.name=owner", "-c", "user.email=owner@example.com", "commit", "--message", r.head.chartVersion()); err != nil {
		return err
	}
	r.head.hash, err = r.git(ctx, "rev-parse", "HEAD")
	return err
}

func (r *repository) git(ctx context.Context, args ...string) (string, error) {
	command := exec.CommandContext(ctx, "git", args...)
	command.Dir = r.dir
	// The user's own settings may ask for signatures or hooks.
	command.Env = []string{"GIT_CONFIG_NOSYSTEM=true"}
	output, err := command.CombinedOutput()
	if err != nil {
		return "", fmt.Errorf("%s: %w: %s", command, err, output)
	}
	return strings.TrimSpace(string(output)), nil
}
