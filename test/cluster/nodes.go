package cluster

import (
	"context"
	_ "embed"
	"errors"
	"fmt"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/fleetroll/fleetroll/test/checkout"
	"github.com/fleetroll/fleetroll/test/process"
)

// PodCIDR is the range that pods get their addresses from.
const PodCIDR = "10.244.0.0/16"

const kwokStagesFile = "kwok-stages.yaml"

//go:embed kwok-stages.yaml
var kwokStages []byte

// startNodes adds what running a pod takes: nodes, a scheduler, and kwok in place of kubelets.
func (c *Cluster) startNodes(ctx context.Context, count int) error {
	for i := range count {
		name := fmt.Sprintf("node-%d", i+1)
		node := &corev1.Node{ObjectMeta: metav1.ObjectMeta{Name: name, Labels: map[string]string{corev1.LabelHostname: name}}}
		if _, err := c.client.CoreV1().Nodes().Create(ctx, node, metav1.CreateOptions{}); err != nil {
			return fmt.Errorf("creating %s: %w", name, err)
		}
	}
	if err := c.writeFiles(map[string][]byte{kwokStagesFile: kwokStages}); err != nil {
		return err
	}
	path, err := checkout.Program("kwok", "tools")
	if err != nil {
		return err
	}
	kwok, err := c.run(process.Spec{
		Path: path,
		Env:  []string{"KWOK_WORKDIR=" + c.Dir}, // Keeps the user's own ~/.kwok out of it.
		Args: []string{
			"--kubeconfig=" + c.Kubeconfig,
			"--config=" + c.path(kwokStagesFile),
			"--manage-all-nodes",
			"--cidr=" + PodCIDR,
		},
	})
	if err != nil {
		return err
	}
	scheduler, err := c.run(process.Spec{Path: c.programs.scheduler, Args: c.componentFlags()})
	if err != nil {
		return err
	}
	if err := kwok.Await(ctx, c.nodesReady); err != nil {
		return err
	}
	return c.runTrialPod(ctx, scheduler)
}

func (c *Cluster) nodesReady(ctx context.Context) error {
	nodes, err := c.client.CoreV1().Nodes().List(ctx, metav1.ListOptions{})
	if err != nil {
		return err
	}
	for _, node := range nodes.Items {
		if node.Status.Allocatable.Pods().IsZero() {
			return fmt.Errorf("%s has no room for pods", node.Name)
		}
	}
	return nil
}

// runTrialPod proves the whole path from admission to a running pod, and leaves nothing behind.
func (c *Cluster) runTrialPod(ctx context.Context, scheduler *process.Process) error {
	pods := c.client.CoreV1().Pods(metav1.NamespaceDefault)
	pod, err := pods.Create(ctx, &corev1.Pod{
		ObjectMeta: metav1.ObjectMeta{Name: "trial"},
		Spec:       corev1.PodSpec{Containers: []corev1.Container{{Name: "trial", Image: "trial"}}},
	}, metav1.CreateOptions{})
	if err != nil {
		return fmt.Errorf("creating a trial pod: %w", err)
	}
	err = scheduler.Await(ctx, func(ctx context.Context) error {
		current, err := pods.Get(ctx, pod.Name, metav1.GetOptions{})
		if err == nil && current.Status.Phase != corev1.PodRunning {
			return errors.New("the trial pod is not running")
		}
		return err
	})
	if err != nil {
		return err
	}
	return pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0))
}
