package cluster

import (
	"context"
	"syscall"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/test/process"
)

func (c *Cluster) startControllerManager(ctx context.Context) error {
	manager, err := c.run(process.Spec{Path: c.programs.controllerManager, Args: append(c.componentFlags(),
		// Simulated nodes send no heartbeats, and would have their pods evicted.
		"--controllers=*,-node-lifecycle-controller",
		"--root-ca-file="+c.path(caFile),
		"--service-account-private-key-file="+c.path(serviceAccountKeyFile),
		// The default is a system folder, which the controller manager would create.
		"--flex-volume-plugin-dir="+c.path("volume-plugins"),
	)})
	if err != nil {
		return err
	}
	c.controllers = manager
	// Pods are refused until a controller has made their namespace's service account.
	return manager.Await(ctx, func(ctx context.Context) error {
		_, err := c.client.CoreV1().ServiceAccounts(metav1.NamespaceDefault).Get(ctx, "default", metav1.GetOptions{})
		return err
	})
}

// FreezeControllers stops the controller manager where it is, until the returned function is called.
func (c *Cluster) FreezeControllers() (thaw func() error, err error) {
	pid := c.controllers.PID()
	return func() error { return syscall.Kill(pid, syscall.SIGCONT) }, syscall.Kill(pid, syscall.SIGSTOP)
}

// componentFlags are shared by the controller manager and the scheduler.
func (c *Cluster) componentFlags() []string {
	return append([]string{
		"--kubeconfig=" + c.Kubeconfig,
		"--leader-elect=false",
		"--secure-port=0",
		"--kube-api-qps=500",
		"--kube-api-burst=1000",
	}, c.programs.flags...)
}
