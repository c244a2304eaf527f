package pods

import (
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetroll/fleetroll/test/node"
)

const firstVersion, nextVersion = "v0.1.0", "v0.1.1"

// push fills the registry with Fleetroll and the app.
func (w *world) push(t *testing.T) {
	w.make(t, "push-images push-charts VERSION="+firstVersion)

	app := filepath.Join(w.dir, "app")
	outside(t, w.root, "CGO_ENABLED=0 go build -ldflags='-s -w' -o "+app+" ./test/pods/app")
	for _, version := range []string{"v1", "v2", "crash", "late-crash", "leak"} {
		image := node.Image{Programs: map[string]string{"app": app}, Entrypoint: []string{"/app", version}}
		expect(t).Expect(w.Push(t.Context(), "shop/app:"+version, image)).To(Succeed())
	}
}

// pushNextVersion gives the same programs a later version, which saves building them again.
func (w *world) pushNextVersion(t *testing.T) {
	t.Helper()
	for _, server := range servers {
		expect(t).Expect(w.Retag(t.Context(), server, firstVersion, nextVersion)).To(Succeed())
	}
	w.make(t, "push-charts VERSION="+nextVersion)
}

// make runs release targets, with a dist/ that only they see.
func (w *world) make(t *testing.T, args string) {
	t.Helper()
	w.run(t, "cd '"+w.root+"'; mkdir -p dist; unshare --mount sh -ec 'mount -t tmpfs none dist; make "+args+
		" REGISTRY="+node.Registry+" IMAGE_PLATFORMS=linux/"+runtime.GOARCH+"'")
}

// outside runs a script outside the cluster, where Go can download modules.
func outside(t *testing.T, dir, script string) {
	t.Helper()
	command := exec.CommandContext(t.Context(), "bash", "-ec", script)
	command.Dir = dir
	output, err := command.CombinedOutput()
	expect(t).Expect(err).NotTo(HaveOccurred(), "%s\n%s", script, output)
}
