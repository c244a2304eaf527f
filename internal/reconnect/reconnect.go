// Package reconnect keeps watches prompt after an API server has been out of reach.
//
// An informer doubles its pause after each failure, up to a minute, and remembers that for two. So after
// a few short outages a server would not see an abort for a minute, while its heartbeat said all was well.
package reconnect

import (
	"context"
	"errors"
	"math"
	"net"
	"net/http"
	"time"

	utilnet "k8s.io/apimachinery/pkg/util/net"
	"k8s.io/apimachinery/pkg/util/wait"
)

// Watches has each watch wait until its server can be reached, so that the informer sees no failure. It is for rest.Config.Wrap.
func Watches(next http.RoundTripper) http.RoundTripper {
	return patient{next: next}
}

type patient struct {
	next http.RoundTripper
}

func (p patient) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.URL.Query().Get("watch") != "true" {
		return p.next.RoundTrip(request)
	}
	return Outwait(request.Context(), func() (*http.Response, error) { return p.next.RoundTrip(request) })
}

// Outwait repeats a call for as long as its server is out of reach.
func Outwait[T any](ctx context.Context, call func() (T, error)) (result T, err error) {
	// With the jitter, the longest pause is five seconds.
	pauses := wait.Backoff{Duration: 200 * time.Millisecond, Factor: 1.5, Jitter: 1, Cap: 2500 * time.Millisecond, Steps: math.MaxInt}
	err = pauses.DelayFunc().Until(ctx, true, true, func(context.Context) (bool, error) {
		if result, err = call(); isOutage(err) {
			return false, nil
		}
		return true, err
	})
	return result, err
}

// isOutage leaves out what waiting does not fix, such as a bad certificate: the informer logs that.
// It also leaves out every answer, since a server that is too busy needs the informer's longer pauses.
func isOutage(err error) bool {
	if failed, isNetwork := errors.AsType[*net.OpError](err); isNetwork && failed.Op == "dial" {
		return true
	}
	return utilnet.IsConnectionRefused(err) || utilnet.IsConnectionReset(err) || utilnet.IsProbableEOF(err) ||
		utilnet.IsTimeout(err) || utilnet.IsHTTP2ConnectionLost(err)
}

// WrappedRoundTripper lets client-go reach the connections underneath.
func (p patient) WrappedRoundTripper() http.RoundTripper {
	return p.next
}
