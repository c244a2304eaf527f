package watch_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
)

func TestExistsFollowsOneObject(t *testing.T) {
	play(t, func(b *bench) {
		b.Expect(b.exists("a", "ball")).To(BeFalse())
		b.woken()
		b.server.put(toy("kite", "red"))
		b.Expect(b.woken()).To(BeEmpty())

		b.server.put(toy("ball", "red"))
		b.Expect(b.woken()).To(ConsistOf("a"))
		b.Expect(b.exists("a", "ball")).To(BeTrue())

		b.server.remove(inShop("ball"))
		b.Expect(b.woken()).To(ConsistOf("a"))
		b.Expect(b.exists("a", "ball")).To(BeFalse())
	})
}

func TestExistsSeesADeletionBetweenTwoWatches(t *testing.T) {
	play(t, func(b *bench) {
		b.server.put(toy("ball", "red"))
		b.Expect(b.exists("a", "ball")).To(BeTrue())
		elapse(time.Minute)
		b.woken()

		answer := b.server.delay(&b.server.watchGate)
		b.server.hangUp()
		b.server.remove(inShop("ball"))
		answer()
		b.Expect(b.woken()).To(ConsistOf("a"))
		b.Expect(b.exists("a", "ball")).To(BeFalse())
	})
}

func TestExistsRemembersARefusalForAWhile(t *testing.T) {
	play(t, func(b *bench) {
		b.server.put(toy("ball", "red"))
		b.server.refuse(errForbidden)
		b.Expect(b.exists("a", "ball")).Error().To(MatchError(errForbidden))
		elapse(29 * time.Second)
		b.Expect(b.exists("b", "ball")).Error().To(MatchError(errForbidden))
		b.Expect(b.server.listCount()).To(Equal(1))

		b.server.refuse(nil)
		elapse(2 * time.Second)
		b.Expect(b.exists("a", "ball")).To(BeTrue())
	})
}
