package e2e

import (
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/test/charts"
	"github.com/fleetroll/fleetroll/test/checkout"
	"github.com/fleetroll/fleetroll/test/cluster"
	"github.com/fleetroll/fleetroll/test/process"
)

// chartNamespace is not the default, so that nothing can depend on that.
const chartNamespace = "ops"

// chartSite is a cluster in which the charts are installed. Its kubelets are
// simulated, so it runs each pod's program itself, and stands in for the agent's Service.
type chartSite struct {
	*site
	ports   process.Ports
	service net.Listener

	mu       sync.Mutex
	replicas []*replica
	turn     int
}

// replica is a pod's program.
type replica struct {
	*process.Process
	// webhook is set while the Service leads to it.
	webhook netip.AddrPort
}

func newChartSite() *chartSite {
	GinkgoHelper()
	s, err := newSite("charts", 1)
	Expect(err).NotTo(HaveOccurred())
	c := &chartSite{site: s}
	c.service, err = (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	Expect(err).NotTo(HaveOccurred())
	DeferCleanup(func() {
		c.service.Close()
		for _, r := range c.replicas {
			r.Kill()
		}
		c.ports.Release()
	})
	go c.balance()
	return c
}

func (c *chartSite) helm(args ...string) (string, error) {
	return charts.Helm(ctx, filepath.Join(suiteDir, "helm"), append(args, "--kubeconfig", c.Kubeconfig, "--namespace", chartNamespace)...)
}

// balance gives each connection to the next ready replica.
func (c *chartSite) balance() {
	for {
		near, err := c.service.Accept()
		if err != nil {
			return
		}
		var far net.Conn
		c.mu.Lock()
		for i := 0; far == nil && i < len(c.replicas); i++ {
			c.turn++
			if target := c.replicas[c.turn%len(c.replicas)].webhook; target.IsValid() {
				far, _ = (&net.Dialer{}).DialContext(ctx, "tcp", target.String())
			}
		}
		c.mu.Unlock()
		if far == nil {
			near.Close()
			continue
		}
		cluster.Splice(near, far)
	}
}

// run starts replicas of a chart's Deployment at once, with its arguments, Secrets and
// ServiceAccount, and returns when they pass its readiness probe. Only the addresses differ.
func (c *chartSite) run(program string, count int) []*replica {
	GinkgoHelper()
	deployment := &appsv1.Deployment{}
	Expect(c.Get(ctx, client.ObjectKey{Namespace: chartNamespace, Name: program}, deployment)).To(Succeed())
	pod := deployment.Spec.Template.Spec
	path, err := checkout.Program(program, "build")
	Expect(err).NotTo(HaveOccurred())
	kubeconfig, err := c.KubeconfigFor(ctx, chartNamespace, pod.ServiceAccountName)
	Expect(err).NotTo(HaveOccurred())
	Expect(pod.Containers[0].Env).To(ContainElement(And(HaveField("Name", "POD_NAMESPACE"), HaveField("ValueFrom.FieldRef.FieldPath", "metadata.namespace"))))

	var started []*replica
	var awaits []func()
	for range count {
		root, err := os.MkdirTemp(suiteDir, program+"-pod-")
		Expect(err).NotTo(HaveOccurred())
		health, webhook := c.reserve(), netip.AddrPort{}
		args := append(c.mount(pod, root), "--kubeconfig="+kubeconfig, "--metrics-bind-address=0", "--health-probe-bind-address="+health.String())
		if program == "fleetroll-agent" {
			webhook = c.reserve()
			args = append(args, "--webhook-bind-address="+webhook.String())
		}
		r := &replica{}
		r.Process, err = process.Start(process.Spec{Path: path, Args: args, Env: []string{"POD_NAMESPACE=" + chartNamespace}, Log: filepath.Join(root, "log")})
		Expect(err).NotTo(HaveOccurred())
		c.locked(func() { c.replicas = append(c.replicas, r) })
		started, awaits = append(started, r), append(awaits, func() {
			Expect(r.Await(ctx, process.HTTPOK("http://"+health.String()+pod.Containers[0].ReadinessProbe.HTTPGet.Path))).To(Succeed())
			c.locked(func() { r.webhook = webhook })
		})
	}
	for _, await := range awaits {
		await()
	}
	return started
}

// mount writes a pod's Secrets under a folder, and returns its arguments with the paths moved there.
func (c *chartSite) mount(pod corev1.PodSpec, root string) []string {
	GinkgoHelper()
	plugins, err := checkout.Program("plugins", "build")
	Expect(err).NotTo(HaveOccurred())
	moves := []string{"=" + charts.PluginDir, "=" + plugins}
	for _, mount := range pod.Containers[0].VolumeMounts {
		folder := filepath.Join(root, mount.MountPath)
		Expect(os.MkdirAll(folder, 0o700)).To(Succeed())
		moves = append(moves, "="+mount.MountPath, "="+folder)
		for _, volume := range pod.Volumes {
			if volume.Name != mount.Name || volume.Secret == nil {
				continue
			}
			secret := &corev1.Secret{}
			Expect(c.Get(ctx, client.ObjectKey{Namespace: chartNamespace, Name: volume.Secret.SecretName}, secret)).To(Succeed())
			for key, content := range secret.Data {
				for _, item := range volume.Secret.Items {
					if item.Key == key {
						key = item.Path
					}
				}
				Expect(os.WriteFile(filepath.Join(folder, key), content, 0o600)).To(Succeed())
			}
		}
	}
	var args []string
	for _, arg := range pod.Containers[0].Args {
		args = append(args, strings.NewReplacer(moves...).Replace(arg))
	}
	return args
}

// retire takes replicas out of the Service, and ends them.
func (c *chartSite) retire(replicas ...*replica) {
	var stopping sync.WaitGroup
	for _, r := range replicas {
		c.locked(func() { r.webhook = netip.AddrPort{} })
		stopping.Go(r.Stop)
	}
	stopping.Wait()
}

func (c *chartSite) reserve() netip.AddrPort {
	GinkgoHelper()
	address, err := c.ports.Reserve()
	Expect(err).NotTo(HaveOccurred())
	return address
}

func (c *chartSite) locked(do func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	do()
}
