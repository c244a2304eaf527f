package configkeep

import (
	"context"
	"fmt"
	"time"

	authorizationv1 "k8s.io/api/authorization/v1"
	utilcache "k8s.io/apimachinery/pkg/util/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// rightsTTL is how long a new Role may go unnoticed.
const rightsTTL = time.Minute

// secretRights knows which namespaces have opted in. It asks, as a refused write of a Secret would alarm whoever reads the audit log.
type secretRights struct {
	client client.Client
	known  *utilcache.Expiring
}

func (s secretRights) allowed(ctx context.Context, namespace string) (bool, error) {
	if allowed, isKnown := s.known.Get(namespace); isKnown {
		return allowed == true, nil
	}
	review := &authorizationv1.SelfSubjectAccessReview{}
	// The agent may create the Secrets of its own namespace, but that is no opt-in.
	review.Spec.ResourceAttributes = &authorizationv1.ResourceAttributes{Namespace: namespace, Verb: "delete", Resource: "secrets"}
	if err := s.client.Create(ctx, review); err != nil {
		return false, fmt.Errorf("asking for the rights on Secrets: %w", err)
	}
	s.known.Set(namespace, review.Status.Allowed, rightsTTL)
	return review.Status.Allowed, nil
}
