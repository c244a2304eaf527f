package reconnect_test

import (
	"context"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fleetroll/fleetroll/internal/reconnect"
)

// server fails every request until it is back.
type server struct {
	err  error
	back time.Time
}

func (s server) RoundTrip(*http.Request) (*http.Response, error) {
	if time.Now().Before(s.back) {
		return nil, s.err
	}
	return &http.Response{Body: http.NoBody}, nil
}

func TestWatches(t *testing.T) {
	const watch, timeout = "/pods?watch=true", time.Hour
	untrusted := x509.UnknownAuthorityError{}
	noRoute := &net.OpError{Op: "dial", Err: syscall.EHOSTUNREACH}
	for name, test := range map[string]struct {
		target        string
		err           error
		outage, limit time.Duration
		want          error
	}{
		"a watch is back within seconds of a long outage": {watch, syscall.ECONNREFUSED, 10 * time.Minute, 10*time.Minute + 5*time.Second, nil},
		"and sooner after a short one":                    {watch, io.EOF, time.Second, 3 * time.Second, nil},
		"and after a lost route":                          {watch, noRoute, time.Minute, time.Minute + 5*time.Second, nil},
		"it ends with its context":                        {watch, syscall.ECONNRESET, 2 * timeout, timeout, context.DeadlineExceeded},
		"a bad certificate is told at once":               {watch, untrusted, time.Minute, 0, untrusted},
		"other calls fail at once":                        {"/pods", syscall.ECONNREFUSED, time.Minute, 0, syscall.ECONNREFUSED},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				ctx, cancel := context.WithTimeout(t.Context(), timeout)
				defer cancel()
				start := time.Now()
				transport := reconnect.Watches(server{err: test.err, back: start.Add(test.outage)})

				response, err := transport.RoundTrip(httptest.NewRequestWithContext(ctx, http.MethodGet, test.target, nil))
				if err == nil {
					response.Body.Close()
				}

				if took := time.Since(start); !errors.Is(err, test.want) || took > test.limit {
					t.Errorf("got %v after %s, want %v within %s", err, took, test.want, test.limit)
				}
			})
		})
	}
}
