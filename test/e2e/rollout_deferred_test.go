package e2e

import (
	"context"
	"errors"
	"os"
	"path/filepath"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	apitypes "k8s.io/apimachinery/pkg/types"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
	"github.com/fleetroll/fleetroll/agent/workload/catalog"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/conflict"
)

// gitCommit is a version of the app as Git has it. Each letter of env is a variable.
type gitCommit struct{ version, env, id string }

// The bad commit changes the image, drops X and adds Y.
var goodCommit, badCommit = gitCommit{version: "v1", env: "AXZ"}, gitCommit{version: "v2", env: "AYZ"}

// deployer writes a manifest as some tool does, and returns what that printed.
type deployer func(a *app, manifest *appsv1.Deployment) string

func byKubectl(verb ...string) deployer {
	return func(a *app, manifest *appsv1.Deployment) string {
		GinkgoHelper()
		args := verb
		if verb[0] == "replace" && a.Get(ctx, a.key(), &appsv1.Deployment{}) != nil {
			args = []string{"create"}
		}
		output, err := a.writeManifest(manifest, append([]string{"--validate=false"}, args...)...)
		Expect(err).NotTo(HaveOccurred())
		return output
	}
}

func byHelm(flags ...string) deployer {
	return func(a *app, manifest *appsv1.Deployment) string {
		GinkgoHelper()
		chart := GinkgoT().TempDir()
		Expect(errors.Join(
			os.Mkdir(filepath.Join(chart, "templates"), 0o700),
			os.WriteFile(filepath.Join(chart, "Chart.yaml"), []byte("{apiVersion: v2, name: web, version: 1.0.0}"), 0o600),
			os.WriteFile(filepath.Join(chart, "templates", "web.yaml"), []byte(toYAML(manifest)), 0o600),
		)).To(Succeed())
		return a.helm(append([]string{"upgrade", appName, chart, "--install"}, flags...)...)
	}
}

// deferrer plays both the tool and the link for one Deployment.
type deferrer struct {
	*app
	deploy           deployer
	stable, deferred workload.Template
}

func newDeferrer(deploy deployer, first gitCommit) *deferrer {
	GinkgoHelper()
	d := &deferrer{app: newApp(solo()), deploy: deploy}
	d.write(first)
	Eventually(d.pods).Should(Equal(census{"v1": 2}))
	d.guard(canary(twoSteps))
	d.stable = hold.TemplateOf(d.stored())
	return d
}

func (d *deferrer) manifestOf(s gitCommit) *appsv1.Deployment {
	manifest := d.manifest(2, withVersion(s.version))
	container := &manifest.Spec.Template.Spec.Containers[0]
	for _, name := range s.env {
		container.Env = append(container.Env, corev1.EnvVar{Name: string(name), Value: "on"})
	}
	if s.id != "" {
		manifest.Annotations = map[string]string{rollouts.RolloutIDKey: s.id}
	}
	return manifest
}

func (d *deferrer) write(s gitCommit) string {
	GinkgoHelper()
	return d.deploy(d.app, d.manifestOf(s))
}

func (d *deferrer) stored() *unstructured.Unstructured {
	GinkgoHelper()
	object := kube.Stub(appsv1.SchemeGroupVersion.WithKind("Deployment"), d.namespace, appName)
	Expect(d.Get(ctx, d.key(), object)).To(Succeed())
	return object
}

// setTemplate writes as the link does, from an object that has no managed fields, as in its cache.
func (d *deferrer) setTemplate(writer client.Client, template, deferred workload.Template) error {
	pass := watch.NewPool(nil, nil).NewWatcher().Begin(reconcile.Request{})
	return conflict.Retry(func() error {
		object := &adapter.Object{Unstructured: d.stored(), Access: kube.Access{Pass: pass, Client: client.WithFieldOwner(writer, kube.LinkManager)}}
		object.SetManagedFields(nil)
		var err error
		if object.Adapter, err = catalog.AdapterFor(object.Unstructured, rollouts.StylePartition); err != nil {
			return err
		}
		return object.SetTemplate(ctx, template, deferred, workload.Hold{Rollout: appName, Style: rollouts.StylePartition})
	})
}

// withoutSecondWrite is a client that stops, as in a crash, before it can change managed fields.
func (d *deferrer) withoutSecondWrite() client.Client {
	return interceptor.NewClient(d.WithWatch, interceptor.Funcs{
		Patch: func(ctx context.Context, c client.WithWatch, object client.Object, patch client.Patch, options ...client.PatchOption) error {
			if patch.Type() == apitypes.JSONPatchType {
				return errors.New("stopped")
			}
			return c.Patch(ctx, object, patch, options...)
		},
	})
}

// rollBack defers the stored template, in a single write.
func (d *deferrer) rollBack() {
	GinkgoHelper()
	d.deferred = hold.TemplateOf(d.stored())
	Expect(d.setTemplate(d.withoutSecondWrite(), d.stable, d.deferred)).To(Succeed())
	d.awaitHandBack()
}

func (d *deferrer) awaitHandBack() {
	GinkgoHelper()
	Eventually(d.stored).Should(And(WithTransform(hold.Of, BeNil()), HaveField("GetManagedFields()", Not(ContainElement(HaveField("Manager", HavePrefix("fleetroll")))))))
	Eventually(d.status).Should(HaveField("Phase", rollouts.PhaseHealthy))
}

func (d *deferrer) expect(s gitCommit, held bool, deferred workload.Template) {
	GinkgoHelper()
	got, want := d.deployment().Spec.Template.Spec.Containers[0], d.manifestOf(s).Spec.Template.Spec.Containers[0]
	Expect([]any{got.Image, got.Env}).To(Equal([]any{want.Image, want.Env}))
	stored := d.stored()
	Expect(hold.Of(stored) != nil).To(Equal(held), "whether it is held")
	if deferred == nil {
		Expect(hold.Deferred(stored)).To(BeEmpty())
		return
	}
	Expect(hold.Deferred(stored)).To(Equal(deferred.Digest()))
}

var _ = Describe("A deferred template", func() {
	DescribeTable("is answered with the stable one, until a fix, a revert or a retry",
		func(deploy deployer) {
			d := newDeferrer(deploy, goodCommit)
			d.write(badCommit)
			d.awaitPause(1)
			d.rollBack()
			Eventually(d.pods).Should(Equal(census{"v1": 2}))
			pods := d.podNames()

			By("applying it again")
			for range 3 {
				d.write(badCommit)
				d.expect(goodCommit, false, d.deferred)
			}
			Expect(hold.TemplateOf(d.stored())).To(Equal(d.stable))

			By("reverting")
			d.write(goodCommit)
			d.expect(goodCommit, false, nil)
			Consistently(d.podNames).Should(Equal(pods))

			By("fixing, both right after the link's write and after the webhook's answer")
			for i, fix := range []gitCommit{{"v3", "AZ", ""}, {"v3", "AYZ", ""}, {"v3", "AXZ", ""}, {"v2", "AXYZ", ""}, {"v3", "", ""}, {"v2", "AZ", ""}} {
				d.write(badCommit)
				d.expect(badCommit, true, nil)
				d.rollBack()
				for range i % 2 {
					d.write(badCommit)
				}
				d.write(fix)
				d.expect(fix, true, nil)
			}

			By("reverting right after the link's write")
			d.rollBack()
			d.write(goodCommit)
			d.expect(goodCommit, false, nil)

			By("retrying, and then reverting")
			d.write(badCommit)
			d.rollBack()
			Expect(d.setTemplate(d.withoutSecondWrite(), d.deferred, nil)).To(Succeed())
			d.expect(badCommit, true, nil)
			d.awaitPause(1)
			d.write(goodCommit)
			d.awaitHandBack()
			d.expect(goodCommit, false, nil)
		},
		Entry("under kubectl apply", byKubectl("apply")),
		Entry("under kubectl apply --server-side", byKubectl("apply", "--server-side")),
		Entry("under kubectl replace", nightly, byKubectl("replace")),
		Entry("under Helm", nightly, byHelm()),
	)

	DescribeTable("shows a dry run no drift, and outlasts a restart, a new rollout id, an undo and its Rollout",
		func(verb ...string) {
			d := newDeferrer(byKubectl(verb...), gitCommit{"v1", "AXZ", "first"})
			d.write(gitCommit{"v2", "AYZ", "second"})
			d.awaitPause(1)
			d.rollBack()
			bad := gitCommit{"v2", "AYZ", "third"}
			Expect(d.write(bad)).To(ContainSubstring(rollouts.DeferredAnnotation), "a warning")
			d.expect(goodCommit, false, d.deferred)
			Expect(d.kubectl(toYAML(d.manifestOf(bad)), append([]string{"diff", "-f", "-"}, verb[1:]...)...)).To(Not(ContainSubstring("@@")))

			Expect(d.kubectl("", "rollout", "restart", "-n", d.namespace, "deployment", appName)).NotTo(BeEmpty())
			restarted := hold.TemplateOf(d.stored())
			Expect(restarted).NotTo(Equal(d.stable))
			Eventually(d.deployment).Should(Satisfy(isObserved), "the undo needs the restart's ReplicaSet")
			Expect(d.patchRollout("{spec: {onDelete: Release}}")).To(Succeed())
			Expect(d.Delete(ctx, d.rollout())).To(Succeed())
			Eventually(func() error { return d.Get(ctx, d.key(), &rollouts.Rollout{}) }).ShouldNot(Succeed())
			d.write(bad)
			d.expect(goodCommit, false, d.deferred)
			Expect(hold.TemplateOf(d.stored())).To(Equal(restarted))

			By("removing the mark by hand, which the stable ReplicaSet's copy does not bring back")
			Expect(d.replicaSets()).To(ContainElement(HaveField("Annotations", HaveKey(rollouts.DeferredAnnotation))))
			Expect(d.kubectl("", "annotate", "-n", d.namespace, "deployment", appName, rollouts.DeferredAnnotation+"-")).NotTo(BeEmpty())
			Expect(d.kubectl("", "rollout", "undo", "-n", d.namespace, "deployment", appName)).NotTo(BeEmpty())
			d.expect(goodCommit, false, nil)
			Expect(hold.TemplateOf(d.stored())).To(Equal(d.stable))
		},
		Entry("under kubectl apply", nightly, "apply"),
		Entry("under kubectl apply --server-side", "apply", "--server-side"),
	)

	It("is written, scaled and reverted with the agent down, and a crash between two writes is repaired", func() {
		d := newDeferrer(byKubectl("apply", "--server-side"), goodCommit)
		d.write(badCommit)
		d.deferred = hold.TemplateOf(d.stored())
		restart := d.crash()
		Expect(d.setTemplate(d.withoutSecondWrite(), d.stable, d.deferred)).To(MatchError(ContainSubstring("stopped")))
		restart()
		d.awaitHandBack()
		d.write(badCommit)
		d.expect(goodCommit, false, d.deferred)

		d.crash()
		Expect(d.kubectl("", "annotate", "-n", d.namespace, "deployment", appName, "team=shop")).NotTo(BeEmpty())
		d.editDeployment(func(deployment *appsv1.Deployment) { deployment.Spec.Replicas = new(int32(3)) })
		d.scale(2)
		d.expect(goodCommit, false, d.deferred)
		d.write(goodCommit)
		d.expect(goodCommit, false, nil)
		Expect(d.setTemplate(d, d.stable, d.deferred)).To(Succeed())
		d.expect(goodCommit, false, d.deferred)
		d.write(goodCommit)
		d.expect(goodCommit, false, nil)
	})

	It("is answered under kubectl set image, which sends nothing for a revert", nightly, func() {
		d := newDeferrer(byKubectl("apply"), goodCommit)
		setImage := func(version string) {
			Expect(d.kubectl("", "set", "image", "-n", d.namespace, "deployment", appName, "app="+image(version))).Error().NotTo(HaveOccurred())
		}
		setImage("v2")
		d.rollBack()
		for _, version := range []string{"v2", "v2", "v1"} {
			setImage(version)
			d.expect(goodCommit, false, d.deferred)
		}
		setImage("v3")
		d.expect(gitCommit{version: "v3", env: goodCommit.env}, true, nil)
		d.rollBack()
		Expect(d.setTemplate(d, d.deferred, nil)).To(Succeed())
		setImage("v1")
		d.awaitHandBack()
		d.expect(goodCommit, false, nil)
	})

	It("is answered under client-side Helm if it drops no field, and is otherwise held with that field", nightly, func() {
		good, adding := gitCommit{"v1", "AXZ", "first"}, gitCommit{"v2", "AXYZ", "second"}
		d := newDeferrer(byHelm("--server-side=false"), good)
		d.write(adding)
		d.rollBack()
		for range 2 {
			d.write(adding)
			d.expect(good, false, d.deferred)
		}
		d.write(gitCommit{"v3", "AZ", "third"})
		d.expect(gitCommit{"v3", "AZ", "third"}, true, nil)

		By("applying again one that drops X, which Helm no longer knows of")
		d.rollBack()
		d.write(gitCommit{"v3", "AZ", "fourth"})
		Expect(d.deployment().Spec.Template.Spec.Containers[0].Env).To(ConsistOf(HaveField("Name", "A"), HaveField("Name", "X"), HaveField("Name", "Z")))
		Expect(hold.Of(d.stored())).NotTo(BeNil())

		By("reverting, which shows by the rollout id")
		d.rollBack()
		d.write(good)
		Expect(hold.Deferred(d.stored())).To(BeEmpty())
		Expect(hold.TemplateOf(d.stored())).To(Equal(d.stable))

		By("retrying, and then reverting")
		d.write(adding)
		d.rollBack()
		Expect(d.setTemplate(d, d.deferred, nil)).To(Succeed())
		d.write(good)
		d.awaitHandBack()
		d.expect(good, false, nil)
	})
})
