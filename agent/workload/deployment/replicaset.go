package deployment

import (
	"context"
	"strconv"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// The stock controller's annotations on ReplicaSets.
const (
	revisionAnnotation = "deployment.kubernetes.io/revision"
	desiredAnnotation  = rollouts.DesiredReplicasAnnotation
	maxAnnotation      = "deployment.kubernetes.io/max-replicas"
)

var replicaSetKind = appsv1.SchemeGroupVersion.WithKind("ReplicaSet")

// ReplicaSet is what the agent keeps of a ReplicaSet.
type ReplicaSet struct {
	name, version string
	uid, owner    types.UID
	created       time.Time
	// hash is the pod-template-hash label, and template the digest of the template.
	hash, template string
	revision       int64
	desired        string
	failure        string
	observed       bool
	// isLabelled is true if it has rollouts.SizedByAgentLabel.
	isLabelled, isDeleted bool
	size
}

// size counts the pods of one ReplicaSet.
type size struct {
	wanted, existing, ready, available int32
}

// DigestReplicaSet reduces a ReplicaSet to what the adapters need.
func DigestReplicaSet(object *unstructured.Unstructured) (*ReplicaSet, error) {
	annotations := object.GetAnnotations()
	revision, _ := strconv.ParseInt(annotations[revisionAnnotation], 10, 64)
	wanted := kube.Int(object, "spec.replicas")
	return &ReplicaSet{
		name:     object.GetName(),
		version:  object.GetResourceVersion(),
		uid:      object.GetUID(),
		owner:    kube.OwnerOf(object),
		created:  object.GetCreationTimestamp().Time,
		hash:     object.GetLabels()[appsv1.DefaultDeploymentUniqueLabelKey],
		template: hold.TemplateOf(object).Digest(),
		revision: revision,
		desired:  annotations[desiredAnnotation],
		failure:  kube.ConditionMessage(object, string(appsv1.ReplicaSetReplicaFailure)),
		observed: kube.IsObserved(object),

		isLabelled: object.GetLabels()[rollouts.SizedByAgentLabel] != "",
		isDeleted:  object.GetDeletionTimestamp() != nil,
		size: size{
			wanted:   wanted,
			existing: kube.Int(object, "status.replicas"),
			// Pods above the wanted number are about to go.
			ready:     min(wanted, kube.Int(object, "status.readyReplicas")),
			available: min(wanted, kube.Int(object, "status.availableReplicas")),
		},
	}, nil
}

// refusal says why it cannot create the pods that it lacks, if it cannot.
func (rs *ReplicaSet) refusal() string {
	if rs.failure == "" || rs.existing >= rs.wanted {
		return ""
	}
	return "ReplicaSet " + rs.name + " cannot create pods: " + rs.failure
}

func (rs *ReplicaSet) isEmpty() bool {
	return rs.wanted == 0 && rs.existing == 0 && rs.observed
}

// isMarkedFull stays true after a scale-up, until the next move. Scaled back, the stock controller would empty the others.
func (rs *ReplicaSet) isMarkedFull() bool {
	return rs.wanted > 0 && rs.desired == strconv.Itoa(int(rs.wanted))
}

// outranks reports whether the stock controller picks rs before other when neither is active.
func (rs *ReplicaSet) outranks(other *ReplicaSet) bool {
	if rs.created.Equal(other.created) {
		return rs.name > other.name
	}
	return rs.created.After(other.created)
}

// create makes the ReplicaSet that the stock controller would make for the
// template, so that it carries on with it after the hand-back.
func (d *driver) create(ctx context.Context, replicas int32, desired string) error {
	hash, owner := d.updated.hash, d.object.Unstructured
	rs := kube.Stub(replicaSetKind, owner.GetNamespace(), childName(owner, hash))
	rs.SetOwnerReferences([]metav1.OwnerReference{*metav1.NewControllerRef(owner, owner.GroupVersionKind())})

	hold.TemplateOf(owner).ApplyTo(rs)
	kube.Fields{
		"spec.replicas":        int64(replicas),
		"spec.minReadySeconds": kube.Field(owner, "spec.minReadySeconds"),
		"spec.selector":        kube.Field(owner, "spec.selector"),
	}.ApplyTo(rs)
	kube.Fields{
		"spec.selector.matchLabels." + appsv1.DefaultDeploymentUniqueLabelKey:     hash,
		"spec.template.metadata.labels." + appsv1.DefaultDeploymentUniqueLabelKey: hash,
	}.ApplyTo(rs)
	kube.Fields{"metadata.labels": kube.Field(rs, "spec.template.metadata.labels")}.ApplyTo(rs)

	var latest int64
	for _, old := range d.old {
		latest = max(latest, old.revision)
	}
	kube.SetAnnotation(rs, revisionAnnotation, strconv.FormatInt(latest+1, 10))
	d.annotateSize(rs, desired)
	return d.object.Access.Create(ctx, rs)
}

// childName cuts the owner's name short where the suffix would not fit.
func childName(owner *unstructured.Unstructured, suffix string) string {
	name := owner.GetName()
	return name[:min(len(name), validation.DNS1123SubdomainMaxLength-len(suffix)-1)] + "-" + suffix
}

// resize sets a ReplicaSet's size and its record of the Deployment's.
func (d *driver) resize(ctx context.Context, rs *ReplicaSet, replicas int32, desired string) error {
	if replicas == rs.wanted && (desired == rs.desired || replicas == 0) {
		return nil
	}
	before := d.stub(rs)
	before.SetResourceVersion(rs.version)
	// The revision stays in both forms, so that the patch never drops the whole map.
	before.SetAnnotations(map[string]string{revisionAnnotation: "", desiredAnnotation: rs.desired})
	after := before.DeepCopy()
	kube.Fields{"spec.replicas": int64(replicas)}.ApplyTo(after)
	d.annotateSize(after, desired)
	return d.object.Access.Patch(ctx, before, after)
}

func (d *driver) annotateSize(rs *unstructured.Unstructured, desired string) {
	kube.SetAnnotation(rs, desiredAnnotation, desired)
	kube.SetAnnotation(rs, maxAnnotation, strconv.Itoa(int(d.replicas+d.limits.surge)))
}

func (d *driver) stub(rs *ReplicaSet) *unstructured.Unstructured {
	return kube.Stub(replicaSetKind, d.object.GetNamespace(), rs.name)
}
