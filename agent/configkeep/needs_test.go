package configkeep

import (
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetroll/fleetroll/agent/configref"
)

func TestWhatFollowsADeletion(t *testing.T) {
	ref := func(name string) configref.Ref { return configref.Ref{Kind: configref.ConfigMapKind, Name: name} }
	v1, v2, v3, shared, extra := ref("v1"), ref("v2"), ref("v3"), ref("shared"), ref("extra")
	type outcome struct {
		do     response
		atOnce bool
	}
	restored, left, forgotten := outcome{restore, false}, outcome{leave, true}, outcome{forget, false}
	for name, c := range map[string]struct {
		usage usage
		want  map[configref.Ref]outcome
	}{
		"what the owner's template names is the owner's to delete": {
			usage{latest: references{v3: true, extra: false}, isLatestOwners: true},
			map[configref.Ref]outcome{v3: left, extra: forgotten},
		},
		"what only the stable template names comes back, optional or not": {
			usage{latest: references{v3: true, shared: true}, isLatestOwners: true, earlier: []references{{v1: true, extra: false, shared: true}}},
			map[configref.Ref]outcome{v1: restored, extra: restored, v3: left, shared: left},
		},
		"nothing is dropped while a superseded revision has pods": {
			usage{latest: references{v3: true}, isLatestOwners: true, hasOtherPods: true},
			map[configref.Ref]outcome{v1: restored, v2: restored, v3: left},
		},
		"a template that the agent has stored needs what Git no longer has": {
			usage{latest: references{v1: true}, earlier: []references{{v1: true}}},
			map[configref.Ref]outcome{v1: restored},
		},
		"nothing is kept once nothing can go back": {
			usage{latest: references{v3: true}, isOver: true},
			map[configref.Ref]outcome{},
		},
	} {
		t.Run(name, func(t *testing.T) {
			got := map[configref.Ref]outcome{}
			for ref, wanted := range c.usage.needs([]configref.Ref{v1, v2}) {
				do, after := wanted.whenMissing()
				got[ref] = outcome{do, after == 0}
			}
			NewWithT(t).Expect(got).To(Equal(c.want))
		})
	}
}
