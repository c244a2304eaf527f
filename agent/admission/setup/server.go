// Package setup serves the handlers of package admission. It makes their certificates,
// registers them with the API server, and proves that they are called.
package setup

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/webhook"

	"github.com/fleetroll/fleetroll/agent/admission"
	"github.com/fleetroll/fleetroll/agent/watch"
)

// shutdownDelay is how long kube-proxy and the API server may take to stop calling a pod that terminates.
const shutdownDelay = 10 * time.Second

// Server serves the webhooks.
type Server struct {
	webhook.Server
	endpoint     atomic.Pointer[endpoint]
	certificate  atomic.Pointer[tls.Certificate]
	inForce      atomic.Bool
	besideKruise atomic.Bool
	terminating  atomic.Bool
	// leads is false until this replica is elected, and always true without an election.
	leads func() bool
	// registered is closed once this replica has registered as the leader.
	registered chan struct{}
	// settled is closed once the webhooks are in force, or are late.
	settled chan struct{}
}

// NewServer returns a server for an address.
func NewServer(address Address) (*Server, error) {
	e, err := address.endpoint()
	if err != nil {
		return nil, err
	}
	host, port, err := address.listener(e)
	if err != nil {
		return nil, err
	}
	s := &Server{registered: make(chan struct{}), settled: make(chan struct{})}
	s.endpoint.Store(&e)
	s.Server = webhook.NewServer(webhook.Options{
		Host: host,
		Port: int(port),
		TLSOpts: []func(*tls.Config){func(config *tls.Config) {
			config.GetCertificate = func(*tls.ClientHelloInfo) (*tls.Certificate, error) { return s.certificate.Load(), nil }
		}},
	})
	if e.isService() {
		return s, nil
	}
	return s, s.selfSign(e)
}

// Options configure the webhooks.
type Options struct {
	// LeaderElect has only the leader keep the registration right.
	LeaderElect bool
	// PartitionPercentLimit is the largest percentage of pods that a partition step with traffic may replace.
	PartitionPercentLimit int
}

// ServeDuring serves the webhooks while a manager runs. Behind a Service it goes on for a while
// after that has stopped, so that a pod gives up its Lease at once and still refuses no request.
func (s *Server) ServeDuring(ctx context.Context, manager ctrl.Manager) error {
	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	context.AfterFunc(ctx, func() { s.terminating.Store(true) })
	group, running := errgroup.WithContext(ctx)
	group.Go(func() error { return s.Start(serving) })
	group.Go(func() error {
		defer stop()
		// After an error, such as a lost Lease, controllers may still be running, so the process must end now.
		err := manager.Start(running)
		if err == nil && ctx.Err() != nil && s.endpoint.Load().isService() {
			<-time.After(shutdownDelay)
		}
		return err
	})
	return group.Wait()
}

// Register implements webhook.Server. The API server keeps its connection to a pod that has left the Service, and a call
// fails if that is closed under it. So each answer of a pod that terminates asks for a new connection, which leads elsewhere.
func (s *Server) Register(path string, hook http.Handler) {
	s.Server.Register(path, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.terminating.Load() {
			w.Header().Set("Connection", "close")
		}
		hook.ServeHTTP(w, r)
	}))
}

// Setup adds the handlers to this server, and the registration to a manager.
// Direct must not be cached.
func (s *Server) Setup(ctx context.Context, manager ctrl.Manager, direct client.Client, pool *watch.Pool, options Options) error {
	s.leads = func() bool {
		select {
		case <-manager.Elected():
			return true
		default:
			return !options.LeaderElect
		}
	}
	inForce := func(*http.Request) error {
		if s.leads() && !s.inForce.Load() {
			return errors.New("the API server does not call the webhook yet")
		}
		return nil
	}
	return errors.Join(
		admission.Register(s, manager.GetScheme(), direct, options.PartitionPercentLimit),
		// A pod's readiness goes by this check alone: the others need the Service to reach the pod.
		manager.AddReadyzCheck("serving", s.StartedChecker()),
		manager.AddReadyzCheck("webhook", inForce),
		manager.Add(proof{server: s, client: direct}),
		s.registerCustomKinds(manager, direct, pool),
		s.registerTraffic(manager, direct, pool),
		s.keepRegistered(ctx, manager, direct, pool),
	)
}
