package workload

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/utils/ptr"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// inPlaceUpdateReady is OpenKruise's readiness gate. It turns false before a pod
// gets its new revision, while Ready may still speak of the old containers.
const inPlaceUpdateReady corev1.PodConditionType = "InPlaceUpdateReady"

// OpenKruise's labels on pods, and the states of their lifecycle.
const (
	// SpecifiedDeleteLabel asks the controller to replace a pod, within its strategy.
	SpecifiedDeleteLabel = "apps.kruise.io/specified-delete"
	// LifecycleLabel is what hooks watch. The controller counts a pod as available only in the state Normal.
	LifecycleLabel  = "lifecycle.apps.kruise.io/state"
	PreparingDelete = "PreparingDelete"
	preparingUpdate = "PreparingUpdate"
	normal          = "Normal"
)

// Pod is what the agent keeps of a pod.
type Pod struct {
	Name       string
	UID, Owner types.UID
	Created    time.Time
	// Deleted is when its deletion was asked for, if it has been.
	Deleted time.Time
	// UpdatedInPlace is when OpenKruise last gave it another revision, if it has.
	UpdatedInPlace time.Time
	// AboutToUpdate is true while OpenKruise has taken it out of service for that, and it still has its revision.
	AboutToUpdate bool
	// SpecifiedDelete is the value of SpecifiedDeleteLabel.
	SpecifiedDelete string
	// Node is where the pod runs or, for a daemon pod, is meant to.
	Node string
	// Revision is the value of the label by which its controller knows its revision.
	Revision string
	// TemplateHash is the value of pod-template-hash, which is that label only if the pod has no other.
	TemplateHash string
	// Gone is true for a pod that is being deleted or has ended.
	Gone           bool
	Pending, Ready bool
	// Mounting is true while it is on a node, and may be waiting there for a volume of its own.
	Mounting bool
	// ReadySince means nothing unless the pod is ready.
	ReadySince   time.Time
	DeletionCost int64
	// Trouble completes "pod NAME ..." for a pod with a known cause to be unready.
	Trouble string
	Outlook Outlook
	// Exits has an entry for each container that has ever ended.
	Exits []Exits

	RolloutID string
	Batch     int32
	// ExemptFrom is the release, a rollback in batches, that need not change this pod.
	ExemptFrom string
}

// Where returns the pods that pass a test, in a new slice.
func Where(pods []Pod, test func(Pod) bool) (passed []Pod) {
	for _, pod := range pods {
		if test(pod) {
			passed = append(passed, pod)
		}
	}
	return passed
}

// BlockingPod says which of the pods is not ready, and why. It prefers one with a known cause.
func BlockingPod(pods []Pod) string {
	var blocker string
	for _, pod := range pods {
		if pod.Ready || pod.Gone {
			continue
		}
		if pod.Trouble != "" {
			return fmt.Sprintf("pod %s %s", pod.Name, pod.Trouble)
		}
		blocker = cmp.Or(blocker, "pod "+pod.Name+" is not ready")
	}
	return blocker
}

// ParsePod reduces a pod to what the agent keeps of it.
func ParsePod(object *unstructured.Unstructured) (Pod, error) {
	status := &corev1.PodStatus{}
	raw, _ := object.Object["status"].(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw, status); err != nil {
		return Pod{}, fmt.Errorf("reading the status of Pod %s: %w", object.GetName(), err)
	}
	labels := object.GetLabels()
	batch, _ := strconv.ParseInt(labels[rollouts.BatchIDLabel], 10, 32)
	cost, _ := strconv.ParseInt(object.GetAnnotations()[corev1.PodDeletionCost], 10, 32)
	ready := podCondition(status, corev1.PodReady)
	trouble, outlook := troubleOf(status, Template(object.Object).Images)
	state, isGated := labels[LifecycleLabel], podCondition(status, inPlaceUpdateReady).Status == corev1.ConditionFalse
	isInService := state == "" || state == normal
	if !isInService && trouble == "" {
		trouble = "is in the lifecycle state " + state
	}
	return Pod{
		Name:            object.GetName(),
		UID:             object.GetUID(),
		Node:            nodeOf(object),
		Revision:        cmp.Or(labels[rollouts.PluginRevisionLabel], labels[appsv1.ControllerRevisionHashLabelKey], labels[appsv1.DefaultDeploymentUniqueLabelKey]),
		Owner:           ptr.Deref(metav1.GetControllerOfNoCopy(object), metav1.OwnerReference{}).UID,
		Created:         object.GetCreationTimestamp().Time,
		UpdatedInPlace:  updatedInPlace(object),
		Deleted:         deletedAt(object),
		AboutToUpdate:   state == preparingUpdate || state == normal && isGated,
		SpecifiedDelete: labels[SpecifiedDeleteLabel],
		Gone:            object.GetDeletionTimestamp() != nil || status.Phase == corev1.PodFailed || status.Phase == corev1.PodSucceeded,
		Pending:         status.Phase == corev1.PodPending,
		Mounting:        isMounting(object, status),
		Ready:           ready.Status == corev1.ConditionTrue && !isGated && isInService,
		ReadySince:      ready.LastTransitionTime.Time,
		TemplateHash:    labels[appsv1.DefaultDeploymentUniqueLabelKey],
		DeletionCost:    cost,
		Trouble:         trouble,
		Outlook:         outlook,
		Exits:           exitsOfPod(status),
		RolloutID:       labels[rollouts.RolloutIDKey],
		Batch:           int32(batch),
		ExemptFrom:      labels[rollouts.NoNeedUpdateLabel],
	}, nil
}

func deletedAt(pod *unstructured.Unstructured) time.Time {
	due := pod.GetDeletionTimestamp()
	if due == nil {
		return time.Time{}
	}
	return due.Add(-time.Duration(ptr.Deref(pod.GetDeletionGracePeriodSeconds(), 0)) * time.Second)
}

func isMounting(pod *unstructured.Unstructured, status *corev1.PodStatus) bool {
	if status.Phase != corev1.PodPending || nodeName(pod) == "" || podCondition(status, corev1.PodReadyToStartContainers).Status == corev1.ConditionTrue {
		return false
	}
	volumes, _ := lookup(pod.Object, "spec.volumes").([]any)
	return slices.ContainsFunc(volumes, func(item any) bool {
		volume, _ := item.(map[string]any)
		name, _ := volume["name"].(string)
		// Nearly every pod is given its ServiceAccount's token under such a name.
		return volume["emptyDir"] == nil && !strings.HasPrefix(name, "kube-api-access-")
	})
}

func updatedInPlace(pod *unstructured.Unstructured) time.Time {
	var state struct {
		UpdateTimestamp time.Time `json:"updateTimestamp"`
	}
	// Most pods have no such annotation.
	_ = json.Unmarshal([]byte(pod.GetAnnotations()["apps.kruise.io/inplace-update-state"]), &state)
	return state.UpdateTimestamp
}

func nodeName(pod *unstructured.Unstructured) string {
	name, _ := lookup(pod.Object, "spec.nodeName").(string)
	return name
}

// nodeOf knows that a DaemonSet binds a pod to its node by an affinity to the node's name.
func nodeOf(pod *unstructured.Unstructured) string {
	if node := nodeName(pod); node != "" {
		return node
	}
	required := &corev1.NodeSelector{}
	raw, _ := lookup(pod.Object, "spec.affinity.nodeAffinity.requiredDuringSchedulingIgnoredDuringExecution").(map[string]any)
	if err := runtime.DefaultUnstructuredConverter.FromUnstructured(raw, required); err != nil {
		return ""
	}
	for _, term := range required.NodeSelectorTerms {
		for _, field := range term.MatchFields {
			if field.Operator == corev1.NodeSelectorOpIn && len(field.Values) == 1 {
				return field.Values[0]
			}
		}
	}
	return ""
}

func podCondition(status *corev1.PodStatus, conditionType corev1.PodConditionType) corev1.PodCondition {
	for _, condition := range status.Conditions {
		if condition.Type == conditionType {
			return condition
		}
	}
	return corev1.PodCondition{}
}
