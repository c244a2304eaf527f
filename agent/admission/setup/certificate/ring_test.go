package certificate

import (
	"bytes"
	"crypto/x509"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/client-go/util/cert"
)

const (
	host = "fleetroll-agent.fleetroll-system.svc"
	day  = 24 * time.Hour
)

var start = time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)

// verify is what an API server with one ring's bundle makes of a replica that serves another.
func verify(trusted, served Ring, now time.Time) error {
	roots, err := cert.NewPoolFromBytes(trusted.Bundle())
	if err != nil {
		return err
	}
	serving, err := served.Serving()
	if err != nil {
		return err
	}
	_, err = serving.Leaf.Verify(x509.VerifyOptions{Roots: roots, DNSName: host, CurrentTime: now})
	return err
}

// renew goes through the Secret's data, as a replica does.
func renew(g Gomega, ring Ring, now time.Time) Ring {
	renewed, err := ringOf(ring.data()).renewed(host, now)
	g.Expect(err).NotTo(HaveOccurred())
	return renewed
}

func TestNoRotationRefusesAReplicaThatIsBehindOrAhead(t *testing.T) {
	g := NewWithT(t)
	history := []Ring{renew(g, Ring{}, start)}
	for now := start; now.Before(start.Add(2 * life)); now = now.Add(day) {
		before := history[len(history)-1]
		after := renew(g, before, now)
		g.Expect(verify(after, before, now)).To(Succeed())
		g.Expect(verify(before, after, now)).To(Succeed())
		g.Expect(verify(after, after, now.Add(-skew))).To(Succeed())
		if !bytes.Equal(before.Bundle(), after.Bundle()) {
			history = append(history, after)
		}
	}
	g.Expect(history).To(HaveLen(25), "one rotation in 30 days")
	g.Expect(verify(history[2], history[0], start.Add(2*period))).To(MatchError(ContainSubstring("unknown authority")))
}

func TestAnUnusableRingMendsItselfAtOnce(t *testing.T) {
	foreign, err := Ring{}.renewed("other.svc", start)
	NewWithT(t).Expect(err).NotTo(HaveOccurred())
	broken := []byte("-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n")

	for name, test := range map[string]struct {
		damage func(*Ring)
		after  time.Duration
		// seamless is set if the earlier bundle must still do.
		seamless bool
	}{
		"a lost key":             {damage: func(r *Ring) { r.current.key = nil }, seamless: true},
		"a damaged certificate":  {damage: func(r *Ring) { r.current.cert = broken }, seamless: true},
		"a damaged successor":    {damage: func(r *Ring) { r.next.cert = broken }, seamless: true},
		"a damaged predecessor":  {damage: func(r *Ring) { r.previous = broken }, seamless: true},
		"a key of another":       {damage: func(r *Ring) { r.current.key = r.next.key }, seamless: true},
		"another host":           {damage: func(r *Ring) { *r = foreign }},
		"months with no agent":   {damage: func(*Ring) {}, after: 200 * day, seamless: true},
		"years with no agent":    {damage: func(*Ring) {}, after: 3 * life},
		"a clock that went back": {damage: func(*Ring) {}, after: -day},
	} {
		t.Run(name, func(t *testing.T) {
			g, now := NewWithT(t), start.Add(test.after)
			sound := renew(g, Ring{}, start)
			damaged := sound
			test.damage(&damaged)

			mended := renew(g, damaged, now)
			g.Expect(verify(mended, mended, now)).To(Succeed())
			g.Expect(renew(g, mended, now)).To(Equal(mended))
			g.Expect(verify(sound, mended, now) == nil).To(Equal(test.seamless))
		})
	}
}
