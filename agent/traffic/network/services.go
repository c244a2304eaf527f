package network

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	discoveryv1 "k8s.io/api/discovery/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/routers"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// +kubebuilder:rbac:groups="",resources=services,verbs=get;list;watch;create;patch;delete
// +kubebuilder:rbac:groups=discovery.k8s.io,resources=endpointslices,verbs=list;watch

const (
	// pinAnnotation records, on a stable Service, who has narrowed its selector and by which key.
	pinAnnotation = rollouts.KeyPrefix + "fleetroll-pin"
	// pinLabel holds the revision that it is narrowed to. Kubernetes copies a Service's labels to its
	// EndpointSlices, so this shows whether they have followed the selector.
	pinLabel = rollouts.KeyPrefix + "fleetroll-pinned-to"
	// sliceController manages the EndpointSlices of Services that have a selector.
	sliceController = "endpointslice-controller.k8s.io"
)

var (
	serviceKind       = corev1.SchemeGroupVersion.WithKind("Service")
	endpointSliceKind = discoveryv1.SchemeGroupVersion.WithKind("EndpointSlice")
)

type pin struct {
	Rollout string `json:"rollout"`
	Key     string `json:"key"`
}

// services is a stable Service and its canary.
type services struct {
	traffic.Scope
	// podLabels are those that an extra canary's pods have in place of the stable ones'.
	podLabels map[string]string
	// entries are those that name the stable Service.
	entries []rollouts.TrafficRouting
	pods    *ownPods
	// hasRouteLeft is true if a route may still lead to the canary, as it could not be restored.
	hasRouteLeft bool
}

// read returns the stable Service and its canary. Either is nil if it does not exist.
func (s services) read(ctx context.Context) (stable, canary *unstructured.Unstructured, err error) {
	if stable, err = s.Get(ctx, serviceKind, s.StableService); err == nil {
		canary, err = s.Get(ctx, serviceKind, s.CanaryService)
	}
	if err != nil {
		return nil, nil, fmt.Errorf("cannot read Service %s or its canary: %w", s.StableService, err)
	}
	return stable, canary, nil
}

// check says why the Services could not be told apart by a revision label, if that is so.
func (s services) check(stable, canary *unstructured.Unstructured, revisionLabel string) error {
	if stable == nil {
		return fmt.Errorf("there is no Service %s", s.StableService)
	}
	if s.CanaryService == s.StableService {
		return nil
	}
	selector, recorded := selectorOf(stable), traffic.Recall[pin](stable, pinAnnotation)
	_, selectsRevision := selector[revisionLabel]
	switch {
	case revisionLabel == "":
		return fmt.Errorf("the pods have no revision label for Service %s to select by: set disableGenerateCanaryService", s.StableService)
	case len(selector) == 0:
		return fmt.Errorf("there is no selector in Service %s", s.StableService)
	case recorded.Rollout != "" && recorded.Rollout != s.Owner.Name:
		return fmt.Errorf("the Rollout %s is using Service %s", recorded.Rollout, s.StableService)
	case recorded.Rollout == "" && selectsRevision:
		return fmt.Errorf("the selector of Service %s has %s already", s.StableService, revisionLabel)
	case s.isForeign(canary):
		return fmt.Errorf("a Service %s exists, and is not this Rollout's", s.CanaryService)
	}
	return nil
}

func (s services) isForeign(canary *unstructured.Unstructured) bool {
	return canary != nil && !s.Owns(canary)
}

// try says why a step could not be routed through the Services, if that is so.
func (s services) try(ctx context.Context, pods workload.State) error {
	stable, canary, err := s.read(ctx)
	if err = cmp.Or(err, s.check(stable, canary, pods.RevisionLabel)); err != nil || s.CanaryService == s.StableService || len(s.Splits) == 0 {
		return err
	}
	harm, err := s.harmOfPin(ctx, stable, pods.RevisionLabel, pods.StableHash)
	_, uncopied := s.planPolicies(ctx, true)
	return cmp.Or(err, harm, uncopied)
}

// plan returns the writes for a setting, and with an error those that can still be made. Without a
// pin it only keeps, restores or removes, so nothing that is missing or in the way can hold that up.
func (s services) plan(ctx context.Context, setting *rollouts.TrafficStatus) (traffic.Change, error) {
	if s.CanaryService == s.StableService {
		return traffic.Change{}, nil
	}
	stable, canary, err := s.read(ctx)
	if err == nil && setting.Pin != "" {
		err = s.check(stable, canary, setting.RevisionLabel)
	}
	if err != nil {
		return traffic.Change{}, err
	}

	change, uncopied := s.planPolicies(ctx, setting.Canary != "")
	if setting.Pin == "" {
		// A copy that is left goes with the Rollout.
		uncopied = nil
	}
	switch {
	case setting.Canary == "" && s.hasRouteLeft:
		change = traffic.Change{}
	case setting.Canary == "" && canary != nil && s.Owns(canary) && canary.GetDeletionTimestamp() == nil:
		change.Writes = append(change.Writes, traffic.Write{Before: canary})
	case setting.Canary != "" && stable != nil && !s.isForeign(canary):
		change.Add(traffic.ChangeTo(canary, s.canaryFor(stable, canary, setting), false))
	}
	if stable == nil {
		return change, uncopied
	}
	harm, err := s.harmOfPin(ctx, stable, setting.RevisionLabel, setting.Pin)
	if harm != nil {
		setting = &rollouts.TrafficStatus{}
	}
	if err == nil {
		change.Add(traffic.ChangeTo(stable, s.pinned(stable, setting), true))
	}
	return change, cmp.Or(err, harm, uncopied)
}

func (s services) planPolicies(ctx context.Context, wanted bool) (all traffic.Change, firstErr error) {
	for _, policy := range routers.Policies(s.entries) {
		change, err := policy.PlanCopies(ctx, s.Scope, wanted)
		all.Add(change)
		firstErr = cmp.Or(firstErr, err)
	}
	return all, firstErr
}

// pinned returns the stable Service with the setting's pin, or without ours.
func (s services) pinned(stable *unstructured.Unstructured, setting *rollouts.TrafficStatus) *unstructured.Unstructured {
	recorded := traffic.Recall[pin](stable, pinAnnotation)
	if setting.Pin == "" && recorded.Rollout != s.Owner.Name {
		return stable
	}
	changed, selector := stable.DeepCopy(), selectorOf(stable)
	if setting.Pin == "" {
		delete(selector, recorded.Key)
		kube.SetAnnotation(changed, pinAnnotation, "")
	} else {
		selector[setting.RevisionLabel] = setting.Pin
		traffic.Remember(changed, pinAnnotation, pin{Rollout: s.Owner.Name, Key: setting.RevisionLabel})
	}
	setSelector(changed, selector)
	kube.SetLabel(changed, pinLabel, setting.Pin)
	return changed
}

// lag names the stable Service's endpoints if they are still those of an earlier selector. After an API server
// has restarted, the controller manager may see pods go many seconds before it sees a Service change.
func (s services) lag(ctx context.Context) (string, error) {
	if s.CanaryService == s.StableService {
		return "", nil
	}
	stable, _, err := s.read(ctx)
	if stable == nil || len(selectorOf(stable)) == 0 || kube.Field(stable, "spec.type") == string(corev1.ServiceTypeExternalName) {
		// Nothing keeps its endpoints up to date.
		return "", err
	}
	its := labels.Set{discoveryv1.LabelServiceName: s.StableService, discoveryv1.LabelManagedBy: sliceController}
	pins, err := watch.List(ctx, s.Access.Pass, watch.Query{Kind: endpointSliceKind, Namespace: s.Namespace, Labels: its.String()}, pinnedTo)
	if err != nil {
		return "", fmt.Errorf("cannot read the endpoints of Service %s: %w", s.StableService, err)
	}
	if slices.ContainsFunc(pins, func(pin string) bool { return pin != stable.GetLabels()[pinLabel] }) {
		return "the endpoints of Service " + s.StableService + " to follow its selector", nil
	}
	return "", nil
}

func pinnedTo(slice *unstructured.Unstructured) (string, error) {
	return slice.GetLabels()[pinLabel], nil
}

// idleCanary names the canary Service if no ready pod is behind it.
func (s services) idleCanary(ctx context.Context) string {
	if s.CanaryService == s.StableService {
		return ""
	}
	query := watch.Query{Kind: endpointSliceKind, Namespace: s.Namespace, Labels: discoveryv1.LabelServiceName + "=" + s.CanaryService}
	serving, err := watch.List(ctx, s.Access.Pass, query, hasReadyEndpoint)
	if err != nil {
		return fmt.Sprintf("cannot read the endpoints of Service %s: %s", s.CanaryService, err)
	}
	if slices.Contains(serving, true) {
		return ""
	}
	return fmt.Sprintf("Service %s has no ready endpoint", s.CanaryService)
}

func hasReadyEndpoint(slice *unstructured.Unstructured) (bool, error) {
	for _, endpoint := range traffic.Objects(slice.Object["endpoints"]) {
		if ready, known, _ := unstructured.NestedBool(endpoint, "conditions", "ready"); ready || !known {
			return true, nil
		}
	}
	return false, nil
}

// selectorOf returns a copy of a Service's selector.
func selectorOf(service *unstructured.Unstructured) map[string]string {
	selector := map[string]string{}
	stored, _, _ := unstructured.NestedStringMap(service.Object, "spec", "selector")
	maps.Copy(selector, stored)
	return selector
}

func setSelector(service *unstructured.Unstructured, selector map[string]string) {
	_ = unstructured.SetNestedStringMap(service.Object, selector, "spec", "selector")
}
