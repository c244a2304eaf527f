// Package upgrade proves that an upgrade from the last release disturbs no release, and that today's
// programs finish and undo what the released ones began. make builds those into bin/released.
package upgrade

import (
	"sync"
	"testing"
	"time"

	"github.com/go-logr/logr"
	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/log"
)

func TestMain(m *testing.M) {
	log.SetLogger(logr.Discard())
	SetDefaultEventuallyTimeout(90 * time.Second)
	SetDefaultEventuallyPollingInterval(200 * time.Millisecond)
	m.Run()
}

func TestUpgrade(t *testing.T) {
	w := startWorld(t)
	var releases []*release
	for _, s := range scenes {
		releases = append(releases, &release{scene: s, world: w})
	}
	stage := func(name string, test func(*release)) {
		if !t.Run(name, func(t *testing.T) { sideBySide(t, releases, test) }) {
			t.FailNow()
		}
	}

	stage("released programs", func(r *release) {
		r.begin()
		r.before(r)
		r.rest = r.position()
	})

	w.hub.Stop()
	stage("hub stopped", func(r *release) { r.save(hubName) })
	w.applyCRDs(t, hubName)
	stage("new hub CRDs", (*release).expectNothingLost)
	w.upgradeHub(t)
	stage("new hub", func(r *release) {
		r.expectStillValid()
		r.expectAtRest()
		if r.between != nil {
			r.between(r)
			r.rest = r.position()
		}
	})

	w.stopAgents()
	stage("agents stopped", func(r *release) { r.save(r.members()...) })
	w.applyCRDs(t, memberNames...)
	stage("new agent CRDs", (*release).expectNothingLost)
	w.upgradeAgents(t)
	stage("new agents", func(r *release) {
		r.expectStillValid()
		r.expectAtRest()
		r.after(r)
	})
}

// sideBySide runs a subtest for each release. They mostly wait, so -parallel does not limit them.
func sideBySide(t *testing.T, releases []*release, test func(*release)) {
	t.Helper()
	var running sync.WaitGroup
	for _, r := range releases {
		running.Go(func() {
			t.Run(r.name, func(t *testing.T) {
				r.t, r.WithT = t, NewWithT(t)
				defer r.describeIfFailed()
				test(r)
			})
		})
	}
	running.Wait()
}
