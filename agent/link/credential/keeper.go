// Package credential keeps an agent's credential for its hub. It trades an
// invitation for a token, renews that, and stores it in a Secret of the member, from
// which a restarted agent or another replica goes on. A file that holds anything but
// an invitation is used as it is.
package credential

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"k8s.io/client-go/rest"
	"k8s.io/client-go/transport"
	"k8s.io/utils/clock"
	ctrl "sigs.k8s.io/controller-runtime"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/internal/reconciling"
)

const (
	// syncInterval is how soon a new file, or the loss of the Secret, is noticed.
	syncInterval = 10 * time.Second
	firstRetry   = 50 * time.Millisecond
	// callTimeout bounds an enrolment or a renewal at a hub that may have gone silent.
	callTimeout = 10 * time.Second
)

var errNotAdmitted = errors.New("waiting for fleetroll-hub to answer the claim of the invitation")

// Keeper holds the credential.
type Keeper struct {
	path  string
	clock clock.PassiveClock
	store store
	// first is the file at the start. Only its token can change without a restart.
	first file

	// given is the file as it was last read, and held what was traded for an invitation.
	given file
	held  record
	// renewed is when this process last renewed, by its own clock.
	renewed time.Time

	inUse     atomic.Pointer[token]
	available chan struct{}
	announce  sync.Once
}

// Load reads the kubeconfig that `kubectl fleetroll join` wrote. It calls no server.
func Load(path string, clock clock.PassiveClock) (*Keeper, error) {
	given, err := readFile(path)
	if err != nil {
		return nil, err
	}
	return &Keeper{path: path, clock: clock, first: given, given: given, available: make(chan struct{})}, nil
}

// In says where the Secret is kept, and must come before Start or Sync. The client must not be cached.
func (k *Keeper) In(member client.Client, namespace string) *Keeper {
	k.store = store{client: member, namespace: namespace}
	return k
}

// Namespace returns the member's namespace on the hub.
func (k *Keeper) Namespace() string {
	return k.first.namespace
}

// Config returns the way to the hub. Its calls carry the latest token, and wait for the first.
func (k *Keeper) Config() *rest.Config {
	config := k.first.configWith("")
	if k.first.token.raw != "" {
		config.Wrap(func(next http.RoundTripper) http.RoundTripper { return bearer{keeper: k, next: next} })
	}
	return config
}

// Validity returns when the token in use was issued and when it expires, if it says so.
func (k *Keeper) Validity() (issued, expires time.Time, known bool) {
	t := k.inUse.Load()
	if t == nil {
		return issued, expires, false
	}
	return t.issued, t.expires, !t.expires.IsZero()
}

// Start keeps the credential until the context ends. No fault ends it, as the agent must run without its hub.
func (k *Keeper) Start(ctx context.Context) error {
	log := ctrl.LoggerFrom(ctx).WithValues("namespace", k.Namespace())
	retry, lastFault := firstRetry, ""
	for {
		err := k.Sync(ctx)
		fault := reconciling.ErrorText(err)
		switch {
		case fault == lastFault:
		case err == nil:
			log.Info("The credential for the hub is in order")
		case errors.Is(err, errNotAdmitted):
			log.Info("Enrolling", "state", fault)
		default:
			log.Error(err, "Cannot keep the credential for the hub")
		}
		lastFault = fault

		wait := syncInterval
		if err == nil {
			retry = firstRetry
		} else {
			wait, retry = retry, min(2*retry, syncInterval)
		}
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(wait):
		}
	}
}

// Sync does what is due: it enrols, renews and saves. Whatever fails, the best token
// that there is stays in use.
func (k *Keeper) Sync(ctx context.Context) error {
	readErr := k.reread()
	if !k.given.isInvitation() {
		k.held = record{}
		k.use(k.given.token)
		return readErr
	}

	stored, secretUID, err := k.store.open(ctx)
	if err != nil {
		return errors.Join(readErr, err)
	}
	// A token must never be sent to another hub than the one that issued it.
	forThisHub := stored.invitation == k.given.token.accountUID || stored.membership == k.given.membership()
	if forThisHub && stored.token.issued.After(k.held.token.issued) {
		k.hold(stored)
	}
	err = errors.Join(readErr, k.enrol(ctx, claimKey(secretUID, k.given.token.accountUID)), k.renew(ctx))
	if k.held.token.raw == "" || k.held == stored {
		return err
	}
	return errors.Join(err, k.store.save(ctx, k.held))
}

func (k *Keeper) reread() error {
	given, err := readFile(k.path)
	if err != nil {
		return err
	}
	if given.membership() != k.first.membership() || (given.token.raw == "") != (k.first.token.raw == "") {
		return fmt.Errorf("%s now has another hub, member or kind of credential: restart the agent to use it", k.path)
	}
	k.given = given
	return nil
}

func (k *Keeper) isEnrolled() bool {
	return k.held.invitation == k.given.token.accountUID
}

func (k *Keeper) enrol(ctx context.Context, key string) error {
	if k.isEnrolled() {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	first, err := k.given.enrol(ctx, key)
	if err == nil {
		k.hold(record{token: first, invitation: k.given.token.accountUID})
	}
	return err
}

func (k *Keeper) renew(ctx context.Context) error {
	// Without its monotonic reading, the time counts the hours for which the machine slept.
	now := k.clock.Now().Round(0)
	if k.held.token.raw == "" || !k.held.token.isDue(now, k.renewed) {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	renewed, err := k.given.renew(ctx, k.held.token)
	if err == nil {
		k.hold(record{token: renewed, invitation: k.held.invitation})
		k.renewed = now
	}
	return err
}

func (k *Keeper) hold(r record) {
	r.membership = k.given.membership()
	k.held = r
	k.use(r.token)
}

func (k *Keeper) use(t token) {
	k.inUse.Store(&t)
	k.announce.Do(func() { close(k.available) })
}

// bearer puts the token in use on each call. Waiting for the first one keeps
// watches from starting with a failure, and then backing off.
type bearer struct {
	keeper *Keeper
	next   http.RoundTripper
}

func (b bearer) RoundTrip(request *http.Request) (*http.Response, error) {
	select {
	case <-b.keeper.available:
		return transport.NewBearerAuthRoundTripper(b.keeper.inUse.Load().raw, b.next).RoundTrip(request)
	case <-request.Context().Done():
		return nil, fmt.Errorf("the agent has yet to enrol: %w", request.Context().Err())
	}
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (b bearer) WrappedRoundTripper() http.RoundTripper {
	return b.next
}
