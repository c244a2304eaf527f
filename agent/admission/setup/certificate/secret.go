package certificate

import (
	"context"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	coreapply "k8s.io/client-go/applyconfigurations/core/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/internal/conflict"
)

// +kubebuilder:rbac:groups="",namespace=fleetroll-system,resources=secrets,resourceNames=fleetroll-agent-webhook,verbs=get;watch;create;patch

const (
	// SecretName is in the agent's own namespace.
	SecretName = "fleetroll-agent-webhook"
	// RotateAnnotation on the Secret asks for one rotation now. It is removed once that is done.
	RotateAnnotation = "fleetroll.io/rotate"
)

// Store is the Secret.
type Store struct {
	// Client is not cached, and has a field manager.
	Client    client.Client
	Namespace string
	// Host is the name that the certificates are for.
	Host string
}

// Sync returns the ring, which it first makes or rotates if that is due. Of
// replicas that do so at once, one wins and the others read what it wrote.
func (s Store) Sync(ctx context.Context, owner *metaapply.OwnerReferenceApplyConfiguration, now time.Time) (ring Ring, err error) {
	err = conflict.Retry(func() error {
		stored, err := s.open(ctx, owner)
		if err != nil {
			return err
		}
		if ring, err = ringOf(stored.Data).renewed(s.Host, now); err == nil && metav1.HasAnnotation(stored.ObjectMeta, RotateAnnotation) {
			ring, err = ring.rotated(s.Host, now)
		}
		if err != nil || equality.Semantic.DeepEqual(ring.data(), stored.Data) {
			return err
		}
		secret := stored.DeepCopy()
		secret.Data = ring.data()
		delete(secret.Annotations, RotateAnnotation)
		if err := s.Client.Patch(ctx, secret, client.MergeFromWithOptions(stored, client.MergeFromWithOptimisticLock{})); err != nil {
			return err
		}
		ctrl.LoggerFrom(ctx).Info("Renewed the webhook's certificates", "secret", client.ObjectKeyFromObject(secret))
		return nil
	})
	if err != nil {
		return Ring{}, fmt.Errorf("keeping certificates in Secret %s/%s: %w", s.Namespace, SecretName, err)
	}
	return ring, nil
}

// open creates the Secret by an apply, because RBAC cannot limit a plain create to one name.
func (s Store) open(ctx context.Context, owner *metaapply.OwnerReferenceApplyConfiguration) (*corev1.Secret, error) {
	secret, name := &corev1.Secret{}, client.ObjectKey{Namespace: s.Namespace, Name: SecretName}
	if err := s.Client.Get(ctx, name, secret); !apierrors.IsNotFound(err) {
		return secret, err
	}
	if err := s.Client.Apply(ctx, coreapply.Secret(SecretName, s.Namespace).WithOwnerReferences(owner)); err != nil {
		return nil, err
	}
	return secret, s.Client.Get(ctx, name, secret)
}
