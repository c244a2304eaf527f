package pods

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/node"
)

// pushPlugins builds the plugin flags as the docs say, and returns Helm's flags for it and for
// the plugin dynamic, which is a program that needs a C library.
func (w *world) pushPlugins(t *testing.T) string {
	t.Helper()
	g, checkout := expect(t), filepath.Join(w.dir, "checkout")
	g.Expect(os.Mkdir(checkout, 0o700)).To(Succeed())
	for _, name := range []string{"go.mod", "go.sum", "apis"} {
		g.Expect(os.Symlink(filepath.Join(w.root, name), filepath.Join(checkout, name))).To(Succeed())
	}
	// A reader does not have the Makefile's environment.
	outside(t, checkout, "unset CGO_ENABLED\n"+w.documented(t, "writing-plugins.md", "mod init"))

	programs := map[string]string{"flags": filepath.Join(checkout, "bin/plugins/flags"), "dynamic": "/bin/true"}
	g.Expect(w.Push(t.Context(), "shop/plugins:v1", node.Image{Programs: programs})).To(Succeed())
	return `--set plugins.enabled=true --set-json 'plugins.extra=[
		{"name": "flags", "image": "shop/plugins:v1", "path": "/flags"},
		{"name": "dynamic", "image": "shop/plugins:v1", "path": "/dynamic"}]'`
}

// plugins runs a shipped plugin, and the two that the upgrade has added.
func (w *world) plugins(t *testing.T) {
	use := func(plugin, template string) *shop {
		s := w.newShop(t, "plugin-"+plugin)
		s.applyRollout(`{resourcePlugin: {name: ` + plugin + `}, template: ` + template + `, strategy: {canary: {steps: [{replicas: 100%}]}}}`)
		return s
	}
	static, dynamic := use("flags", "{layout: classic}"), use("dynamic", "{layout: classic}")
	shipped := use("statefulset", `{metadata: {labels: {app: shop}}, spec: {
		securityContext: {runAsNonRoot: true, runAsUser: 1000, seccompProfile: {type: RuntimeDefault}},
		containers: [{name: app, image: "shop/app:v1", securityContext: {allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}}}]}}`)

	shipped.Eventually(shipped.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
	shipped.Expect(shipped.pods()).To(Equal(census{"v1": 1}))
	static.Eventually(static.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
	static.Expect(w.run(t, `cat /proc/[0-9]*/root/dev/shm/plugin-flags.shop.json 2>/dev/null || true`)).To(ContainSubstring("classic"))
	dynamic.Eventually(dynamic.status).Should(HaveField("Message", ContainSubstring("CGO_ENABLED=0")))
}
