// Package certificate keeps the webhook's certificates in a Secret that all replicas share.
//
// The API server trusts three at any time: the one that is served, the one before
// and the one to come. So a replica may be a rotation behind the API server, or
// ahead of it, and no request is refused.
//
// open-policy-agent/cert-controller does not fit. It replaces its authority with no overlap, so requests fail until the
// kubelet has mounted the new files. It would do that to the Secrets that exist, which have no ca.crt. And it caches every
// Secret of the namespace, every CRD and every webhook configuration, where the agent may read only its own, by name.
package certificate

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"errors"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/client-go/util/cert"
	"k8s.io/client-go/util/keyutil"
)

const (
	// period is how long a certificate is served.
	period = 30 * 24 * time.Hour
	life   = 365 * 24 * time.Hour
	// skew allows for an API server whose clock is behind.
	skew = time.Hour

	previousCertKey = "previous.crt"
	nextCertKey     = "next.crt"
	nextPrivateKey  = "next.key"
)

// pair is a certificate that is its own authority, and its key, in PEM.
type pair struct{ cert, key []byte }

// Ring is the certificates of one moment. The zero value has none.
type Ring struct {
	previous      []byte
	current, next pair
}

// Bundle returns what the API server must trust.
func (r Ring) Bundle() []byte {
	return slices.Concat(r.previous, r.current.cert, r.next.cert)
}

// Serving returns the certificate to present.
func (r Ring) Serving() (tls.Certificate, error) {
	return tls.X509KeyPair(r.current.cert, r.current.key)
}

// renewed returns the ring as it should be now. Whatever is damaged, near its end
// or for another host is rotated out.
func (r Ring) renewed(host string, now time.Time) (Ring, error) {
	if _, err := cert.ParseCertsPEM(r.previous); err != nil {
		r.previous = nil
	}
	var err error
	issued, usable := r.next.inspect(host, now)
	if !usable {
		if r.next, err = issue(host, now); err != nil {
			return Ring{}, err
		}
		issued = now
	}
	if _, usable := r.current.inspect(host, now); usable && now.Sub(issued) < period {
		return r, nil
	}
	return r.rotated(host, now)
}

func (r Ring) rotated(host string, now time.Time) (Ring, error) {
	next, err := issue(host, now)
	rotated := Ring{current: r.next, next: next}
	// One block that cannot be read would make the API server refuse the bundle.
	if _, damage := cert.ParseCertsPEM(r.current.cert); damage == nil {
		rotated.previous = r.current.cert
	}
	return rotated, err
}

// inspect returns when a pair was issued, and whether it can be served for a period from now.
func (p pair) inspect(host string, now time.Time) (issued time.Time, usable bool) {
	parsed, err := tls.X509KeyPair(p.cert, p.key)
	if err != nil {
		return time.Time{}, false
	}
	leaf := parsed.Leaf
	return leaf.NotBefore.Add(skew), leaf.VerifyHostname(host) == nil && !now.Before(leaf.NotBefore) && now.Add(period).Before(leaf.NotAfter)
}

func issue(host string, now time.Time) (pair, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return pair{}, err
	}
	template := &x509.Certificate{
		Subject:     pkix.Name{CommonName: "fleetroll-agent"},
		DNSNames:    []string{host},
		NotBefore:   now.Add(-skew),
		NotAfter:    now.Add(life),
		KeyUsage:    x509.KeyUsageDigitalSignature,
		ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return pair{}, err
	}
	certPEM, certErr := cert.EncodeCertificates(&x509.Certificate{Raw: der})
	keyPEM, keyErr := keyutil.MarshalPrivateKeyToPEM(key)
	return pair{cert: certPEM, key: keyPEM}, errors.Join(certErr, keyErr)
}

func ringOf(data map[string][]byte) Ring {
	return Ring{
		previous: data[previousCertKey],
		current:  pair{cert: data[corev1.TLSCertKey], key: data[corev1.TLSPrivateKeyKey]},
		next:     pair{cert: data[nextCertKey], key: data[nextPrivateKey]},
	}
}

func (r Ring) data() map[string][]byte {
	data := map[string][]byte{
		corev1.TLSCertKey: r.current.cert, corev1.TLSPrivateKeyKey: r.current.key,
		nextCertKey: r.next.cert, nextPrivateKey: r.next.key,
	}
	if r.previous != nil {
		data[previousCertKey] = r.previous
	}
	return data
}
