package watch_test

import (
	"context"
	"fmt"
	"sync/atomic"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"

	"github.com/fleetroll/fleetroll/agent/watch"
)

func TestReadersShareAWatchUntilTheLastLetsGo(t *testing.T) {
	play(t, func(b *bench) {
		b.server.put(toy("ball", "red"))
		b.Expect(b.list("a")).To(ConsistOf("red"))
		b.Expect(b.list("a")).To(ConsistOf("red"))
		b.Expect(b.get("b", "ball")).To(Equal("red"))
		other := b.newController()
		other.pass("a", func(p *watch.Pass) { b.Expect(watch.List(b.t.Context(), p, shop, colourOf)).To(ConsistOf("red")) })
		b.Expect(b.server.listCount()).To(Equal(1))

		b.idle("a")
		b.idle("b")
		b.Expect(b.watches()).To(Equal(1))
		other.pass("a", func(*watch.Pass) {})
		b.Expect(b.watches()).To(BeZero())

		b.server.put(toy("ball", "blue"))
		b.Expect(b.list("a")).To(ConsistOf("blue"))
		b.Expect(b.watches()).To(Equal(1))
	})
}

func TestAPassKeepsOnlyWhatItRead(t *testing.T) {
	play(t, func(b *bench) {
		b.pass("a", func(p *watch.Pass) {
			b.Expect(watch.List(b.t.Context(), p, shop, colourOf)).To(BeEmpty())
			b.Expect(watch.List(b.t.Context(), p, watch.Query{Kind: toyKind}, colourOf)).To(BeEmpty())
		})
		b.Expect(b.watches()).To(Equal(2))

		b.Expect(b.get("a", "ball")).To(BeEmpty())
		b.Expect(b.watches()).To(Equal(1))
		b.server.put(toy("kite", "red"))
		b.Expect(b.woken()).To(BeEmpty())
	})
}

func TestAWatchOutlivesTheContextOfItsPass(t *testing.T) {
	play(t, func(b *bench) {
		b.pass("a", func(p *watch.Pass) {
			ctx, cancel := context.WithCancel(b.t.Context())
			defer cancel()
			b.Expect(watch.List(ctx, p, shop, colourOf)).To(BeEmpty())
		})
		b.Expect(b.watches()).To(Equal(1))
	})
}

func TestAQuerySelects(t *testing.T) {
	play(t, func(b *bench) {
		elsewhere, global := toy("ball", "green"), toy("globe", "white")
		elsewhere.SetNamespace("other")
		global.SetNamespace("")
		for _, object := range []*unstructured.Unstructured{toy("ball", "red"), unlabelled(toy("kite", "blue")), elsewhere, global} {
			b.server.put(object)
		}
		b.pass("a", func(p *watch.Pass) {
			for query, colours := range map[watch.Query][]string{
				{Kind: toyKind}:                    {"red", "blue", "green", "white"},
				{Kind: toyKind, Namespace: "shop"}: {"red", "blue"},
				{Kind: toyKind, Name: "ball"}:      {"red", "green"},
				shop:                               {"red"},
			} {
				b.Expect(watch.List(b.t.Context(), p, query, colourOf)).To(ConsistOf(colours), "%+v", query)
			}
			colour, found, err := watch.Get(b.t.Context(), p, watch.Query{Kind: toyKind}, colourOf, types.NamespacedName{Name: "globe"})
			b.Expect([]any{colour, found, err}).To(Equal([]any{"white", true, nil}), "an object of no namespace")
		})
	})
}

func TestAChangeWakesThoseWhoReadIt(t *testing.T) {
	play(t, func(b *bench) {
		b.Expect(b.list("all")).To(BeEmpty())
		b.Expect(b.get("ball", "ball")).To(BeEmpty())
		b.Expect(b.get("kite", "kite")).To(BeEmpty())
		b.Expect(b.woken()).To(BeEmpty())

		for _, change := range []func(){
			func() { b.server.put(toy("ball", "red")) },
			func() { b.server.put(toy("ball", "blue")) },
			func() { b.server.put(unlabelled(toy("ball", "blue"))) },
			func() { b.server.put(toy("ball", "blue")) },
			func() { b.server.remove(inShop("ball")) },
		} {
			change()
			b.Expect(b.woken()).To(ConsistOf("all", "ball"))
		}
		b.Expect(b.list("all")).To(BeEmpty())
	})
}

func TestAChangeDuringAPassAsksForAnother(t *testing.T) {
	play(t, func(b *bench) {
		b.pass("a", func(p *watch.Pass) {
			b.Expect(watch.List(b.t.Context(), p, shop, colourOf)).To(BeEmpty())
			b.server.put(toy("ball", "red"))
			b.Expect(b.woken()).To(ConsistOf("a"))
		})
	})
}

func TestAWakerWorksAfterItsPass(t *testing.T) {
	play(t, func(b *bench) {
		b.pass("a", func(p *watch.Pass) { time.AfterFunc(time.Second, p.Waker()) })
		b.Expect(b.woken()).To(BeEmpty())
		elapse(time.Second)
		b.Expect(b.woken()).To(ConsistOf("a"))
	})
}

func TestAnObjectIsTransformedOnceForEachType(t *testing.T) {
	play(t, func(b *bench) {
		ball := toy("ball", "red")
		ball.SetManagedFields([]metav1.ManagedFieldsEntry{{Manager: "kubectl"}})
		b.server.put(ball)
		var calls atomic.Int32
		count := watch.Transform[int32](func(*unstructured.Unstructured) (int32, error) { return calls.Add(1), nil })
		for request := range 3 {
			b.pass(fmt.Sprint(request), func(p *watch.Pass) {
				b.Expect(watch.List(b.t.Context(), p, shop, count)).To(ConsistOf(int32(1)))
				b.Expect(watch.List(b.t.Context(), p, shop, watch.Whole)).To(ConsistOf(And(
					HaveField("Object", HaveKeyWithValue("colour", "red")),
					HaveField("GetManagedFields()", BeEmpty()),
				)))
			})
		}
	})
}

func TestATransformThatFailsIsAnErrorOfItsObject(t *testing.T) {
	play(t, func(b *bench) {
		b.server.put(toy("ball", "red"))
		b.server.put(toy("kite", ""))
		b.Expect(b.get("ball", "ball")).To(Equal("red"))
		b.Expect(b.list("all")).Error().To(And(MatchError(errNoColour), MatchError(ContainSubstring("Toy kite"))))

		b.server.put(toy("kite", "blue"))
		b.Expect(b.woken()).To(ContainElement("all"))
		b.Expect(b.list("all")).To(ConsistOf("red", "blue"))

		b.server.put(toy("ball", ""))
		b.Expect(b.woken()).To(ConsistOf("all", "ball"))
		b.Expect(b.get("ball", "ball")).Error().To(MatchError(errNoColour))
	})
}

func TestWatchesEndWithTheirController(t *testing.T) {
	play(t, func(b *bench) {
		other := b.newController()
		other.pass("a", func(p *watch.Pass) { b.Expect(watch.List(b.t.Context(), p, shop, colourOf)).To(BeEmpty()) })
		b.Expect(b.list("a")).To(BeEmpty())
		b.Expect(b.exists("b", "ball")).To(BeFalse())
		b.Expect(b.exists("running", "kite")).To(BeFalse())

		b.pass("running", func(p *watch.Pass) {
			b.stop()
			b.Expect(b.watches()).To(Equal(2), "the other controller's, and that of the pass")
			b.Expect(watch.Exists(b.t.Context(), p, toyKind, inShop("kite"))).To(BeFalse())
		})
		b.Expect(b.watches()).To(Equal(1))
		other.stop()
		b.Expect(b.watches()).To(BeZero())
	})
}
