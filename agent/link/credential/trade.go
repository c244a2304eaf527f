package credential

import (
	"context"
	"fmt"
	"time"

	authenticationv1 "k8s.io/api/authentication/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	corev1client "k8s.io/client-go/kubernetes/typed/core/v1"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/enrolment"
)

const (
	// life is the longest that the hub's policy allows. Its API server may grant less.
	life = 30 * 24 * time.Hour
	// remedy replaces a credential that the hub will never take again.
	remedy = "run `kubectl fleetroll join` again, and give the agent the new file"
)

// enrol claims the file's invitation, and trades it for the member's first token.
func (f file) enrol(ctx context.Context, key string) (token, error) {
	accounts, err := f.accounts(f.token)
	if err != nil {
		return token{}, err
	}
	claim := enrolment.Account(f.cluster())
	claim.Annotations = map[string]string{enrolment.KeyAnnotation: key}
	switch _, err := accounts.Update(ctx, claim, metav1.UpdateOptions{}); {
	case apierrors.IsUnauthorized(err):
		return token{}, fmt.Errorf("the invitation has expired or was replaced: %s", remedy)
	case apierrors.IsForbidden(err):
		return token{}, fmt.Errorf("the hub refuses the invitation (%w): %s", err, remedy)
	case err != nil:
		return token{}, fmt.Errorf("claiming the invitation: %w", err)
	}
	first, err := requestToken(ctx, accounts, metav1.ObjectMeta{Annotations: claim.Annotations})
	if apierrors.IsForbidden(err) {
		return token{}, errNotAdmitted
	}
	return first, err
}

// renew trades the member's token for a new one. The old one stays valid, so a
// crash before the new one is saved loses nothing.
func (f file) renew(ctx context.Context, held token) (token, error) {
	accounts, err := f.accounts(held)
	if err != nil {
		return token{}, err
	}
	renewed, err := requestToken(ctx, accounts, metav1.ObjectMeta{UID: held.accountUID})
	if apierrors.IsUnauthorized(err) {
		return token{}, fmt.Errorf("the credential has expired or was revoked: %s", remedy)
	}
	return renewed, err
}

func (f file) accounts(as token) (corev1client.ServiceAccountInterface, error) {
	core, err := corev1client.NewForConfig(f.configWith(as.raw))
	if err != nil {
		return nil, err
	}
	return core.ServiceAccounts(f.namespace), nil
}

func requestToken(ctx context.Context, accounts corev1client.ServiceAccountInterface, proof metav1.ObjectMeta) (token, error) {
	request := &authenticationv1.TokenRequest{ObjectMeta: proof, Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(life.Seconds()))}}
	issued, err := accounts.CreateToken(ctx, fleet.AgentName, request, metav1.CreateOptions{})
	if err != nil {
		return token{}, fmt.Errorf("requesting a token: %w", err)
	}
	return parseToken(issued.Status.Token), nil
}
