package standin

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/util/intstr"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// spec has the fields of all the kinds.
type spec struct {
	// Like names the kind that a custom one behaves like.
	Like                string                 `json:"like"`
	Replicas            int                    `json:"replicas"`
	Template            corev1.PodTemplateSpec `json:"template"`
	MinReadySeconds     int                    `json:"minReadySeconds"`
	Paused              bool                   `json:"paused"`
	PodManagementPolicy string                 `json:"podManagementPolicy"`
	ReserveOrdinals     []int                  `json:"reserveOrdinals"`
	ScaleStrategy       pace                   `json:"scaleStrategy"`
	UpdateStrategy      struct {
		pace
		Type          string `json:"type"`
		RollingUpdate pace   `json:"rollingUpdate"`
	} `json:"updateStrategy"`
	Lifecycle struct {
		PreDelete struct {
			LabelsHandler map[string]string `json:"labelsHandler"`
		} `json:"preDelete"`
	} `json:"lifecycle"`
}

type pace struct {
	Partition       intstr.IntOrString    `json:"partition"`
	MaxSurge        intstr.IntOrString    `json:"maxSurge"`
	MaxUnavailable  *intstr.IntOrString   `json:"maxUnavailable"`
	Paused          bool                  `json:"paused"`
	PodUpdatePolicy string                `json:"podUpdatePolicy"`
	UnorderedUpdate *struct{}             `json:"unorderedUpdate"`
	Selector        *metav1.LabelSelector `json:"selector"`
}

// set is a workload as one pass read it.
type set struct {
	client client.Client
	object *unstructured.Unstructured
	spec   spec
	now    time.Time
	// latest is the revision of the template, and current the last that had every pod.
	latest, current string
	templates       map[string]corev1.PodTemplateSpec
	// pods holds those that are being deleted too. The other two do not, and have the unready ones first.
	pods, updated, old []*corev1.Pod
}

func load(ctx context.Context, c client.Client, object *unstructured.Unstructured) (*set, error) {
	s := &set{client: c, object: object, now: time.Now()}
	raw, err := json.Marshal(object.Object["spec"])
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(raw, &s.spec); err != nil {
		return nil, err
	}
	if err := s.recordRevision(ctx); err != nil {
		return nil, err
	}
	current, _, _ := unstructured.NestedString(object.Object, "status", "currentRevision")
	s.current = cmp.Or(current, s.latest)

	list := &corev1.PodList{}
	if err := c.List(ctx, list, client.InNamespace(object.GetNamespace())); err != nil {
		return nil, err
	}
	for i := range list.Items {
		if pod := &list.Items[i]; metav1.IsControlledBy(pod, object) {
			s.pods = append(s.pods, pod)
		}
	}
	for _, ready := range []bool{false, true} {
		for _, pod := range s.pods {
			switch {
			case pod.DeletionTimestamp != nil || isReady(pod) != ready:
			case s.isUpdated(pod):
				s.updated = append(s.updated, pod)
			default:
				s.old = append(s.old, pod)
			}
		}
	}
	return s, nil
}

func (s *set) live() []*corev1.Pod {
	return slices.Concat(s.updated, s.old)
}

// wait returns how long a ready pod has until it is available.
func (s *set) wait(pod *corev1.Pod) time.Duration {
	return condition(pod, corev1.PodReady).LastTransitionTime.Add(time.Duration(s.spec.MinReadySeconds) * time.Second).Sub(s.now)
}

func (s *set) isAvailable(pod *corev1.Pod) bool {
	return isReady(pod) && (s.spec.MinReadySeconds == 0 || s.wait(pod) <= 0)
}

// untilAvailable returns the time after which status changes by itself, or 0.
func (s *set) untilAvailable() (soonest time.Duration) {
	for _, pod := range s.live() {
		if wait := s.wait(pod); isReady(pod) && wait > 0 && (soonest == 0 || wait < soonest) {
			soonest = wait
		}
	}
	return soonest
}

// mayDisrupt reports whether a pod can go down now. An unready one always can.
func (s *set) mayDisrupt(pod *corev1.Pod, replicas, maxUnavailable int) bool {
	return !isReady(pod) || countOf(s.live(), s.isAvailable) > replicas-maxUnavailable
}

// report writes the status of a kind with replicas.
func (s *set) report(ctx context.Context, complete bool) error {
	if complete {
		s.current = s.latest
	}
	status := map[string]any{
		"replicas":             len(s.live()),
		"readyReplicas":        countOf(s.live(), isReady),
		"availableReplicas":    countOf(s.live(), s.isAvailable),
		"updatedReplicas":      len(s.updated),
		"updatedReadyReplicas": countOf(s.updated, isReady),
		"updateRevision":       s.latest,
		"currentRevision":      s.current,
	}
	if s.object.GetKind() == "StatefulSet" {
		status["currentReplicas"] = countOf(s.live(), func(pod *corev1.Pod) bool { return revisionOf(pod) == s.current })
	}
	return s.writeStatus(ctx, status)
}

func (s *set) writeStatus(ctx context.Context, fields map[string]any) error {
	before, _, _ := unstructured.NestedMap(s.object.Object, "status")
	status := map[string]any{}
	maps.Copy(status, before)
	status["observedGeneration"] = s.object.GetGeneration()
	for key, value := range fields {
		if number, isNumber := value.(int); isNumber {
			value = int64(number)
		}
		status[key] = value
	}
	if equality.Semantic.DeepEqual(before, status) {
		return nil
	}
	s.object.Object["status"] = status
	return s.client.Status().Update(ctx, s.object)
}

func countOf(pods []*corev1.Pod, matches func(*corev1.Pod) bool) (count int) {
	for _, pod := range pods {
		if matches(pod) {
			count++
		}
	}
	return count
}

func resolve(count *intstr.IntOrString, unset string, total int, roundUp bool) int {
	pods, _ := intstr.GetScaledValueFromIntOrPercent(intstr.ValueOrDefault(count, intstr.Parse(unset)), total, roundUp)
	return pods
}
