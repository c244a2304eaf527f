package traffic

import (
	"maps"
	"slices"
	"strings"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// claimingKeys start the labels and annotations by which another tool would
// claim a copy, prune it or publish it under the original's name.
var claimingKeys = []string{
	rollouts.KeyPrefix, "fleetroll.io/", "kubectl.kubernetes.io/", "applyset.kubernetes.io/", "argocd.argoproj.io/", "meta.helm.sh/",
	"app.kubernetes.io/managed-by", "app.kubernetes.io/instance", "kustomize.toolkit.fluxcd.io/", "helm.toolkit.fluxcd.io/",
	"external-dns.alpha.kubernetes.io/", "cloud.google.com/neg-status", "cert-manager.io/", "kubernetes.io/tls-acme",
	"helm.sh/", "app.oam.dev/", "config.k8s.io/owning-inventory", "configmanagement.gke.io/", "configsync.gke.io/",
	"kapp.k14s.io/", "field.cattle.io/", "objectset.rio.cattle.io/",
}

// Unclaimed returns the labels or annotations that a canary may copy. The prefixes of except do not count as claims.
func Unclaimed(metadata map[string]string, except ...string) map[string]string {
	kept := map[string]string{}
	for key, value := range metadata {
		isPrefix := func(prefix string) bool { return strings.HasPrefix(key, prefix) }
		if !slices.ContainsFunc(claimingKeys, isPrefix) || slices.ContainsFunc(except, isPrefix) {
			kept[key] = value
		}
	}
	return kept
}

// describingLabels start the claims that are safe on a canary. A chart's ServiceMonitor selects by
// them. Helm also needs its annotations to claim an object, and Argo CD prunes none that has an owner.
var describingLabels = []string{"app.kubernetes.io/", "helm.sh/chart"}

// copiedAnnotation holds the keys that a canary has got from its original.
const copiedAnnotation = rollouts.KeyPrefix + "fleetroll-copied"

// CopyMetadata gives a canary its original's labels and annotations, and takes off those that the original has lost.
// What others have put on the canary stays, as a policy engine would only put it back.
func CopyMetadata(original, canary *unstructured.Unstructured) {
	copied := Recall[map[string][]string](canary, copiedAnnotation)
	labels, annotations := Unclaimed(original.GetLabels(), describingLabels...), Unclaimed(original.GetAnnotations())
	merged := func(live map[string]string, before []string, now map[string]string) map[string]string {
		all := map[string]string{}
		maps.Copy(all, live)
		maps.DeleteFunc(all, func(key, _ string) bool { return slices.Contains(before, key) })
		if maps.Copy(all, now); len(all) == 0 {
			return nil
		}
		return all
	}
	canary.SetLabels(merged(canary.GetLabels(), copied["labels"], labels))
	canary.SetAnnotations(merged(canary.GetAnnotations(), copied["annotations"], annotations))
	Remember(canary, copiedAnnotation, map[string][]string{"labels": slices.Sorted(maps.Keys(labels)), "annotations": slices.Sorted(maps.Keys(annotations))})
}

// CanaryName returns the name of an object's canary, shortened with a digest if it would pass a limit.
func CanaryName(stable string, limit int) string {
	const suffix = "-canary"
	if len(stable)+len(suffix) <= limit {
		return stable + suffix
	}
	digest := workload.Digest(stable)
	return strings.TrimRight(stable[:limit-len(suffix)-len(digest)-1], ".-") + "-" + digest + suffix
}

// OwnerAnnotation holds the UID of the scope's owner on what it has created.
// Unlike an owner reference, it outlasts the start of any kind of deletion.
const OwnerAnnotation = rollouts.KeyPrefix + "fleetroll-owner"

// NewCanary returns an empty canary of an object, of the same kind. The original
// owns it too. Otherwise a deletion of the scope's owner in the foreground would
// have the garbage collector take the canary while requests still go to it.
func (s Scope) NewCanary(original *unstructured.Unstructured, name string) *unstructured.Unstructured {
	canary := kube.Stub(original.GroupVersionKind(), s.Namespace, name)
	kube.SetAnnotation(canary, OwnerAnnotation, string(s.Owner.UID))
	canary.SetOwnerReferences([]metav1.OwnerReference{
		s.Owner,
		{APIVersion: original.GetAPIVersion(), Kind: original.GetKind(), Name: original.GetName(), UID: original.GetUID()},
	})
	return canary
}

// Owns reports whether the scope's owner has created an object. What Kruise Rollouts made for it has only the owner reference.
func (s Scope) Owns(object *unstructured.Unstructured) bool {
	return object.GetAnnotations()[OwnerAnnotation] == string(s.Owner.UID) || kube.OwnerOf(object) == s.Owner.UID
}
