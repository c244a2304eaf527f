package watch_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	. "github.com/onsi/gomega"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
)

// behind starts a watch on a red ball, and silences it. Then a pass that reads nothing writes.
func (b *bench) behind(write func(p *watch.Pass, ball *unstructured.Unstructured)) {
	ball := b.server.put(toy("ball", "red"))
	b.Expect(b.list("reader")).To(ConsistOf("red"))
	synctest.Wait()
	b.server.hold(true)
	b.pass("writer", func(p *watch.Pass) { write(p, ball) })
}

func (b *bench) paintBlue(p *watch.Pass, _ *unstructured.Unstructured) {
	p.Wrote(b.server.put(toy("ball", "blue")))
}

func (b *bench) delete(p *watch.Pass, object *unstructured.Unstructured) {
	b.server.remove(nameOf(object))
	p.Deleted(object, object.GetUID())
}

var writes = map[string]struct {
	write func(*bench, *watch.Pass, *unstructured.Unstructured)
	want  []string
}{
	"an update": {(*bench).paintBlue, []string{"blue"}},
	"a create": {func(b *bench, p *watch.Pass, _ *unstructured.Unstructured) {
		p.Wrote(b.server.put(toy("kite", "blue")))
	}, []string{"red", "blue"}},
	"the loss of a label": {func(b *bench, p *watch.Pass, _ *unstructured.Unstructured) {
		p.Wrote(b.server.put(unlabelled(toy("ball", "red"))))
	}, nil},
	"a delete": {(*bench).delete, nil},
	"a delete that a finalizer holds up": {func(b *bench, p *watch.Pass, ball *unstructured.Unstructured) {
		going := toy("ball", "grey")
		going.SetDeletionTimestamp(new(metav1.Now()))
		b.server.put(going)
		p.Deleted(ball, ball.GetUID())
	}, []string{"grey"}},
	"an update of what another then deletes": {func(b *bench, p *watch.Pass, ball *unstructured.Unstructured) {
		b.paintBlue(p, ball)
		b.server.remove(nameOf(ball))
	}, nil},
	"a create and its delete": {func(b *bench, p *watch.Pass, _ *unstructured.Unstructured) {
		kite := b.server.put(toy("kite", "blue"))
		p.Wrote(kite)
		b.delete(p, kite)
	}, []string{"red"}},
}

func TestAReadWaitsForTheEventOfAWrite(t *testing.T) {
	for name, test := range writes {
		t.Run(name, func(t *testing.T) {
			play(t, func(b *bench) {
				b.behind(func(p *watch.Pass, ball *unstructured.Unstructured) { test.write(b, p, ball) })
				start := time.Now()
				time.AfterFunc(time.Second, func() { b.server.hold(false) })
				b.Expect(b.list("reader")).Error().NotTo(HaveOccurred())
				b.Expect(time.Since(start)).To(Equal(time.Second))
				synctest.Wait()
				b.Expect(b.list("reader")).To(ConsistOf(test.want))
				b.Expect(b.server.listCount()).To(Equal(1))
			})
		})
	}
}

func TestAReadListsAgainIfTheEventNeverComes(t *testing.T) {
	for name, test := range writes {
		t.Run(name, func(t *testing.T) {
			play(t, func(b *bench) {
				b.behind(func(p *watch.Pass, ball *unstructured.Unstructured) { test.write(b, p, ball) })
				b.Expect(b.list("reader")).To(ConsistOf(test.want))
				b.Expect(b.server.listCount()).To(Equal(2))
				b.Expect(b.watches()).To(Equal(1))
			})
		})
	}
}

func TestAReadShowsAWriteThatFailedAndWasStored(t *testing.T) {
	for name, test := range map[string]struct {
		err  error
		want string
	}{
		"no answer":         {context.DeadlineExceeded, "blue"},
		"a timeout":         {apierrors.NewTimeoutError("the request did not complete", 0), "blue"},
		"a timeout in etcd": {apierrors.NewInternalError(errors.New("etcdserver: request timed out")), "blue"},
		// Nothing is stored after a refusal, so the cache is trusted.
		"a refusal": {errForbidden, "red"},
	} {
		t.Run(name, func(t *testing.T) {
			play(t, func(b *bench) {
				b.behind(func(p *watch.Pass, ball *unstructured.Unstructured) {
					access := kube.Access{Pass: p, Client: failingClient{err: test.err}}
					b.Expect(access.Patch(b.t.Context(), ball, b.server.put(toy("ball", "blue")))).To(MatchError(test.err))
				})
				start := time.Now()
				b.Expect(b.list("reader")).To(ConsistOf(test.want))
				b.Expect(time.Since(start)).To(BeZero())
			})
		})
	}
}

type failingClient struct {
	client.Client
	err error
}

func (c failingClient) Patch(context.Context, client.Object, client.Patch, ...client.PatchOption) error {
	return c.err
}

func TestAReadDoesNotWaitForWhatItWillNotSee(t *testing.T) {
	play(t, func(b *bench) {
		byName := func() (colours []string, err error) {
			b.pass("by name", func(p *watch.Pass) {
				colours, err = watch.List(b.t.Context(), p, watch.Query{Kind: toyKind, Namespace: "shop", Name: "doll"}, colourOf)
			})
			return colours, err
		}
		b.Expect(byName()).To(BeEmpty())
		b.behind(func(p *watch.Pass, ball *unstructured.Unstructured) {
			p.Wrote(ball)
			p.Wrote(b.server.put(unlabelled(toy("kite", "blue"))))
			p.Deleted(ball, "of an earlier ball")

			elsewhere := toy("ball", "blue")
			elsewhere.SetNamespace("other")
			otherKind := b.server.put(elsewhere)
			p.Wrote(otherKind)
			otherKind.SetNamespace("shop")
			otherKind.SetKind("Game")
			p.Wrote(otherKind)
		})
		start := time.Now()
		b.Expect(b.list("reader")).To(ConsistOf("red"))
		b.Expect(byName()).To(BeEmpty())
		b.Expect(time.Since(start)).To(BeZero())
	})
}

func TestAReadFailsRatherThanMissAWrite(t *testing.T) {
	play(t, func(b *bench) {
		b.behind(b.paintBlue)
		b.server.refuse(errForbidden)
		b.Expect(b.list("reader")).Error().To(MatchError(errForbidden))
		b.Expect(b.list("reader")).Error().To(MatchError(errForbidden))

		b.woken()
		b.server.refuse(nil)
		elapse(longestPause)
		b.Expect(b.woken()).To(ConsistOf("reader"))
		b.Expect(b.list("reader")).To(ConsistOf("blue"))
	})
}

func TestAWriteDoesNotWaitOutThePauseAfterAFailedList(t *testing.T) {
	play(t, func(b *bench) {
		// The pauses grow while the feed can list but not watch.
		b.server.with(func() { b.server.watchError = errForbidden })
		b.Expect(b.list("reader")).To(BeEmpty())
		for i := range 20 {
			synctest.Wait()
			colour, start := fmt.Sprint(i), time.Now()
			b.pass("writer", func(p *watch.Pass) { p.Wrote(b.server.put(toy("ball", colour))) })
			b.Expect(b.list("reader")).To(ConsistOf(colour))
			b.Expect(time.Since(start)).To(BeNumerically("<=", 5*time.Second))
		}
	})
}

func TestAReadThatIsCutShortDoesNotForgetTheWrite(t *testing.T) {
	play(t, func(b *bench) {
		b.behind(b.paintBlue)
		b.pass("reader", func(p *watch.Pass) {
			ctx, cancel := context.WithTimeout(b.t.Context(), time.Second)
			defer cancel()
			b.Expect(watch.List(ctx, p, shop, colourOf)).Error().To(MatchError(context.DeadlineExceeded))
		})
		b.Expect(b.list("reader")).To(ConsistOf("blue"))
	})
}

func TestASlowListIsLeftToFinish(t *testing.T) {
	play(t, func(b *bench) {
		b.behind(b.paintBlue)
		time.AfterFunc(22*time.Second, b.server.delay(&b.server.listGate))
		b.Expect(b.list("reader")).To(ConsistOf("blue"))
		b.Expect(b.server.listCount()).To(Equal(2))
	})
}

func TestAListFromBeforeAWriteDoesNotShowIt(t *testing.T) {
	play(t, func(b *bench) {
		b.server.put(toy("ball", "red"))
		b.Expect(b.list("reader")).To(ConsistOf("red"))
		synctest.Wait()
		answer := b.server.delay(&b.server.listGate)
		b.server.expire()
		elapse(longestPause)

		b.pass("writer", func(p *watch.Pass) { b.paintBlue(p, nil) })
		b.server.with(func() { b.server.lags = true })
		answer()
		synctest.Wait()
		b.Expect(b.list("reader")).To(ConsistOf("blue"))
	})
}

func TestAWatchThatStartsAfterAWriteShowsIt(t *testing.T) {
	play(t, func(b *bench) {
		b.server.with(func() { b.server.lags = true })
		b.pass("a", func(p *watch.Pass) { b.paintBlue(p, nil) })
		b.Expect(b.list("a")).To(ConsistOf("blue"))
	})
}

func TestWritesShowAfterVersionsHaveGoneBack(t *testing.T) {
	play(t, func(b *bench) {
		b.behind(func(p *watch.Pass, ball *unstructured.Unstructured) {
			for range 10 {
				b.paintBlue(p, ball)
			}
		})
		b.server.restore()
		b.Expect(b.list("reader")).To(BeEmpty())

		synctest.Wait()
		b.server.hold(true)
		b.pass("writer", func(p *watch.Pass) { p.Wrote(b.server.put(toy("kite", "green"))) })
		b.Expect(b.list("reader")).To(ConsistOf("green"))
	})
}

// This one is for the race detector too.
func TestManyWorkersEachSeeTheirWrites(t *testing.T) {
	play(t, func(b *bench) {
		var workers sync.WaitGroup
		for worker := range 8 {
			workers.Go(func() {
				name := fmt.Sprint(worker)
				for round := range 10 {
					colour := fmt.Sprint(round)
					b.pass(name, func(p *watch.Pass) { p.Wrote(b.server.put(toy(name, colour))) })
					if got, err := b.get(name, name); got != colour || err != nil {
						b.t.Errorf("worker %d wrote %s, and read %q with the error %v", worker, colour, got, err)
					}
					switch (worker + round) % 7 {
					case 0:
						b.server.expire()
					case 1:
						b.server.hold(true)
					}
				}
				b.idle(name)
			})
		}
		workers.Wait()
		b.Expect(b.watches()).To(BeZero())
	})
}
