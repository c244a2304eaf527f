package source

import (
	"errors"
	"net/http"
	"sync/atomic"

	"github.com/prometheus/sigv4"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

// signed signs requests for AWS. Its signer fetches credentials as it is made, so that waits
// for the first request: a server must start, and serve its webhook, while AWS is out of reach.
type signed struct {
	config *sigv4.SigV4Config
	next   http.RoundTripper
	signer atomic.Pointer[http.RoundTripper]
}

func (s *signed) RoundTrip(request *http.Request) (*http.Response, error) {
	if s.signer.Load() == nil {
		signer, err := sigv4.NewSigV4RoundTripper(s.config, s.next, sigv4.WithContext(request.Context()))
		if err != nil {
			if request.Body != nil {
				request.Body.Close()
			}
			// The cause names the operator's profiles, files and roles.
			log.FromContext(request.Context()).Error(err, "Cannot sign a query")
			return nil, errors.New("sigv4 has no credentials or no region: the server's log says why")
		}
		s.signer.CompareAndSwap(nil, &signer)
	}
	return (*s.signer.Load()).RoundTrip(request)
}
