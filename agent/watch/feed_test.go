package watch_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"

	"github.com/fleetroll/fleetroll/agent/watch"
)

func TestARelistBringsWhatTheWatchMissed(t *testing.T) {
	play(t, func(b *bench) {
		for _, name := range []string{"changed", "deleted", "same"} {
			b.server.put(toy(name, "red"))
		}
		for _, name := range []string{"added", "changed", "deleted", "same"} {
			b.Expect(b.get(name, name)).Error().NotTo(HaveOccurred())
		}
		b.woken()
		b.server.hold(true)
		b.server.put(toy("added", "green"))
		b.server.put(toy("changed", "blue"))
		b.server.remove(inShop("deleted"))
		b.server.expire()

		elapse(longestPause)
		b.Expect(b.woken()).To(ConsistOf("added", "changed", "deleted"))
		b.Expect(b.list("all")).To(ConsistOf("green", "blue", "red"))
		b.Expect(b.watches()).To(Equal(1))
	})
}

func TestAForbiddenKindIsAnErrorUntilItIsAllowed(t *testing.T) {
	play(t, func(b *bench) {
		b.server.refuse(errForbidden)
		start := time.Now()
		b.Expect(b.list("a")).Error().To(MatchError(apierrors.IsForbidden, "IsForbidden"))
		b.Expect(time.Since(start)).To(BeZero())

		elapse(10 * time.Minute)
		b.Expect(b.server.listCount()).To(BeNumerically("<", 60), "the lists back off")
		b.Expect(b.woken()).To(BeEmpty())

		b.server.refuse(nil)
		elapse(longestPause)
		b.Expect(b.woken()).To(ConsistOf("a"))
		b.Expect(b.list("a")).To(BeEmpty())
	})
}

func TestACacheOutlastsAShortFailureOnly(t *testing.T) {
	play(t, func(b *bench) {
		b.server.put(toy("ball", "red"))
		b.Expect(b.list("a")).To(ConsistOf("red"))
		for range 2 {
			b.woken()
			b.server.refuse(errForbidden)
			b.server.expire()
			elapse(29 * time.Second)
			b.Expect(b.woken()).To(BeEmpty())
			b.Expect(b.list("a")).To(ConsistOf("red"))

			elapse(2 * longestPause)
			b.Expect(b.woken()).To(ConsistOf("a"))
			b.Expect(b.list("a")).Error().To(MatchError(errForbidden))

			b.server.refuse(nil)
			elapse(longestPause)
			b.Expect(b.woken()).To(ConsistOf("a"))
			b.Expect(b.list("a")).To(ConsistOf("red"))
		}
	})
}

func TestAKindThatIsNotServed(t *testing.T) {
	play(t, func(b *bench) {
		b.pass("a", func(p *watch.Pass) {
			unknown := watch.Query{Kind: toyKind.GroupVersion().WithKind("Game")}
			b.Expect(watch.List(b.t.Context(), p, unknown, colourOf)).Error().To(MatchError(meta.IsNoMatchError, "IsNoMatchError"))
		})
		b.Expect(b.watches()).To(BeZero())

		b.server.refuse(apierrors.NewNotFound(toys, ""))
		b.Expect(b.list("a")).Error().To(And(MatchError(meta.IsNoMatchError, "IsNoMatchError"), MatchError(apierrors.IsNotFound, "IsNotFound")))
	})
}

func TestABadSelectorStartsNoWatch(t *testing.T) {
	play(t, func(b *bench) {
		b.pass("a", func(p *watch.Pass) {
			b.Expect(watch.List(b.t.Context(), p, watch.Query{Kind: toyKind, Labels: "a b"}, colourOf)).Error().To(MatchError(ContainSubstring("unable to parse")))
		})
		b.Expect(b.watches()).To(BeZero())
	})
}

func TestAFirstListThatHangs(t *testing.T) {
	play(t, func(b *bench) {
		answer := b.server.delay(&b.server.listGate)
		b.Expect(b.list("a")).Error().To(And(MatchError(context.DeadlineExceeded), MatchError(ContainSubstring("Toy"))))
		b.Expect(b.server.listCount()).To(Equal(1))
		answer()
		b.Expect(b.woken()).To(ConsistOf("a"))
		b.Expect(b.list("a")).To(BeEmpty())
	})
}

func TestAFeedThatIsDroppedStopsTrying(t *testing.T) {
	play(t, func(b *bench) {
		b.server.refuse(errForbidden)
		b.Expect(b.list("a")).Error().To(HaveOccurred())
		b.idle("a")
		synctest.Wait()
		lists := b.server.listCount()
		elapse(time.Hour)
		b.Expect(b.server.listCount()).To(Equal(lists))
	})
}
