package setup

import (
	"cmp"
	"context"
	"crypto/tls"
	"fmt"
	"time"

	corev1 "k8s.io/api/core/v1"
	rbacv1 "k8s.io/api/rbac/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"
	"k8s.io/client-go/util/cert"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/admission/setup/certificate"
	"github.com/fleetroll/fleetroll/agent/watch"
)

// +kubebuilder:rbac:groups=rbac.authorization.k8s.io,resources=clusterroles,resourceNames=fleetroll-agent,verbs=get

const (
	// ownerRole is installed and uninstalled with the agent, and has no namespace, as the owner of a configuration must not.
	ownerRole = "fleetroll-agent"
	// renewalInterval is how often the certificates' age is looked at. A change of their Secret is seen at once.
	renewalInterval = 24 * time.Hour
	// selfSignedLife is long because the key never leaves the process, and ends with it.
	selfSignedLife = 10 * 365 * 24 * time.Hour
)

// selfSign gives an agent at a URL its certificate.
func (s *Server) selfSign(e endpoint) error {
	chain, key, makeErr := cert.GenerateSelfSignedCertKeyWithOptions(cert.SelfSignedCertKeyOptions{Host: e.host, MaxAge: selfSignedLife})
	serving, err := tls.X509KeyPair(chain, key)
	if err := cmp.Or(makeErr, err); err != nil {
		return fmt.Errorf("making a certificate: %w", err)
	}
	e.caBundle = chain
	s.endpoint.Store(&e)
	s.certificate.Store(&serving)
	return nil
}

// watchSecret has a change of the shared certificates, or their age, cause another pass.
func (s *Server) watchSecret(ctx context.Context, pass *watch.Pass) (ctrl.Result, error) {
	e := s.endpoint.Load()
	if !e.isService() {
		return ctrl.Result{}, nil
	}
	if _, err := watch.Exists(ctx, pass, corev1.SchemeGroupVersion.WithKind("Secret"), client.ObjectKey{Namespace: e.namespace, Name: certificate.SecretName}); err != nil {
		return ctrl.Result{}, err
	}
	return ctrl.Result{RequeueAfter: renewalInterval}, nil
}

// renew has the endpoint registered with the latest bundle, and only then serves that bundle's certificate.
func (s *Server) renew(ctx context.Context, direct client.Client, register func(endpoint) error) error {
	e := *s.endpoint.Load()
	if !e.isService() {
		return register(e)
	}
	role := &rbacv1.ClusterRole{}
	if err := direct.Get(ctx, client.ObjectKey{Name: ownerRole}, role); err != nil {
		return fmt.Errorf("finding the owner of the webhook configurations: %w", err)
	}
	owner := metaapply.OwnerReference().WithAPIVersion(rbacv1.SchemeGroupVersion.String()).WithKind("ClusterRole").WithName(role.Name).WithUID(role.UID)
	ring, err := certificate.Store{Client: direct, Namespace: e.namespace, Host: e.serverName()}.Sync(ctx, owner, time.Now())
	if err != nil {
		return err
	}
	serving, err := ring.Serving()
	if err != nil {
		return err
	}
	e.caBundle, e.owners = ring.Bundle(), []*metaapply.OwnerReferenceApplyConfiguration{owner}
	s.endpoint.Store(&e)
	if err := register(e); err != nil {
		return err
	}
	s.certificate.Store(&serving)
	return nil
}
