package podset

import (
	"fmt"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/hold"
	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
)

// toy is a kind whose one overridden field shows how many new pods it admits.
type toy struct{ Kind }

func (toy) Admit(_ *unstructured.Unstructured, target workload.Target, _ Census) kube.Fields {
	return kube.Fields{"admitted": target.Updated}
}

// podsOf reads pods such as "v1,v2!,v2~", oldest first, and names them p0, p1 and
// so on. "!" marks one that is not ready, and "~" one that is leaving.
func podsOf(text string) []workload.Pod {
	var pods []workload.Pod
	for i, word := range strings.FieldsFunc(text, func(r rune) bool { return r == ',' }) {
		revision := strings.TrimRight(word, "!~")
		pods = append(pods, workload.Pod{
			Name: fmt.Sprint("p", i), Created: time.Unix(int64(i), 0),
			Revision: revision, Ready: word == revision, Gone: strings.HasSuffix(word, "~"),
		})
	}
	return pods
}

// releasing returns a driver of four replicas on the way from v1 to v3.
func releasing(traits Traits, pods string, edits ...func(*driver)) *driver {
	d := &driver{
		object: &adapter.Object{Unstructured: &unstructured.Unstructured{Object: map[string]any{}}},
		owned:  &unstructured.Unstructured{Object: map[string]any{}},
		kind:   toy{}, traits: traits, hold: hold.Record{Hold: workload.Hold{From: "before"}},
		facts:  Facts{Counts: adapter.Counts{Replicas: 4, MaxUnavailable: 1}, Current: "v1"},
		latest: "v3", updated: "v3", stable: "v1",
	}
	if traits.PerNode {
		d.facts.Current = ""
	}
	for _, edit := range edits {
		edit(d)
	}
	d.pods = takeCensus(podsOf(pods), d.updated, d.stable)
	d.facts.Available = count(ready(d.pods.Live()))
	return d
}

func (m move) String() string {
	switch {
	case m.swapIn:
		return "swap in"
	case m.swapOut:
		return "swap out"
	}
	text := fmt.Sprint("admit ", m.overrides["admitted"])
	for _, pod := range m.deletions {
		text += ", delete " + pod.Name
	}
	return text
}

func TestPlan(t *testing.T) {
	var (
		replicated Traits
		daemons    = Traits{PerNode: true, ByDeletion: true}
		blueGreen  = Traits{Traits: workload.Traits{KeepsOld: true}}

		abort   = workload.Target{Drain: true, Abort: true}
		one     = workload.Target{Updated: 1}
		two     = workload.Target{Updated: 2}
		swapped = func(d *driver) { d.hold.Swap = &hold.TemplateSwap{} }
		movedOn = func(d *driver) { d.facts.Current = "v3" }
		atZero  = func(d *driver) { d.facts.Replicas = 0 }
		roomy   = func(d *driver) { d.facts.MaxUnavailable = 3 }
		inPlace = func(d *driver) { d.facts.InPlace = true }
		surging = func(d *driver) { d.facts.Surges = true }
		revert  = func(d *driver) { d.updated = "v1" }
		inPool  = func(d *driver) { d.history = history{{name: "v1", placement: workload.Template{}.Placement()}} }
		widened = func(d *driver) {
			d.hold.Swap.Template = workload.Template{"spec": map[string]any{"tolerations": []any{"any"}}}
		}
	)
	for name, test := range map[string]struct {
		driver *driver
		target workload.Target
		want   string
	}{
		"a step is left to the controller":      {releasing(replicated, "v1,v1,v1,v1"), two, "admit 2"},
		"abandoned pods stay":                   {releasing(replicated, "v1,v1,v2,v2"), one, "admit 1"},
		"unless they are drained, first":        {releasing(replicated, "v1,v1,v2,v2"), workload.Target{Updated: 1, Drain: true}, "admit 0, delete p3"},
		"a surplus from scaling goes":           {releasing(replicated, "v1,v3,v3,v3"), one, "admit 1, delete p3"},
		"but not while the controller scales":   {releasing(replicated, "v1,v1,v1,v3,v3"), one, "admit 1"},
		"an abort stays within the budget":      {releasing(replicated, "v1,v1,v3,v3"), abort, "admit 0, delete p3"},
		"and waits for each replacement":        {releasing(replicated, "v1,v1,v3,v1!"), abort, "admit 0"},
		"but not for a pod that was broken":     {releasing(replicated, "v1!,v1,v3,v3"), abort, "admit 0, delete p3"},
		"unready new pods cost nothing":         {releasing(replicated, "v1,v3,v3!,v3!"), abort, "admit 0, delete p3, delete p2"},
		"a rollback in batches keeps its steps": {releasing(replicated, "v1,v3,v3,v3", revert), workload.Target{Updated: 2, Exempt: 1}, "admit 2"},

		"a controller that has moved on needs the swap": {releasing(replicated, "v3,v3,v3,v3", movedOn), abort, "swap in"},
		"so do updates in place":                        {releasing(replicated, "v1,v1,v1,v3", inPlace), abort, "swap in"},
		"so does a workload that may lose no pod":       {releasing(replicated, "v1,v1,v1,v3", surging), abort, "swap in"},
		"unless the pod serves nobody":                  {releasing(replicated, "v1,v1,v1,v3!", surging), abort, "admit 0, delete p3"},
		"so does zero replicas":                         {releasing(replicated, "", movedOn, atZero), workload.Target{}, "swap in"},
		"the swap stays at zero replicas":               {releasing(replicated, "", swapped, atZero), workload.Target{}, "admit 0"},
		"it stays until the last pod is back":           {releasing(replicated, "v1,v1,v1,v3~", swapped), abort, "admit 4"},
		"and until the controller agrees":               {releasing(replicated, "v1,v1,v1,v1!", swapped, movedOn), abort, "admit 4"},
		"and no longer":                                 {releasing(replicated, "v1,v1,v1,v1", swapped), abort, "swap out"},

		"daemons go unready, abandoned, newest":             {releasing(daemons, "v1!,v2,v1,v1", roomy), workload.Target{Updated: 3}, "admit 3, delete p0, delete p1, delete p3"},
		"but a lone canary goes where a pod has run":        {releasing(daemons, "v1!,v1,v1,v1", roomy), one, "admit 1, delete p3"},
		"if the budget allows":                              {releasing(daemons, "v1!,v1,v1,v1"), one, "admit 1, delete p0"},
		"a daemon that is leaving comes back new":           {releasing(daemons, "v1,v1,v1,v1~", roomy), two, "admit 2, delete p2"},
		"an unready new daemon uses the budget":             {releasing(daemons, "v1,v1,v1,v3!"), two, "admit 2"},
		"a daemon on a new node stays":                      {releasing(daemons, "v1,v1,v3,v3"), one, "admit 1"},
		"daemons roll back under a swap":                    {releasing(daemons, "v1,v1,v1,v3"), abort, "swap in"},
		"which stays, as a lost daemon would come back new": {releasing(daemons, "v1,v1,v1,v1", swapped), abort, "admit 4"},
		"by deletion":                                    {releasing(daemons, "v1,v1,v3,v3", swapped), abort, "admit 4, delete p3"},
		"unless they surge":                              {releasing(daemons, "v1,v1,v3,v3", swapped, surging), abort, "admit 4"},
		"as in a step that had begun":                    {releasing(daemons, "v1,v1,v1,v3", surging), two, "admit 2"},
		"a template for other nodes stays swapped out":   {releasing(daemons, "v1,v1,v1,v1", swapped, widened), abort, "admit 4"},
		"until it is tried again":                        {releasing(daemons, "v1,v1,v1,v1", swapped, widened), one, "swap out"},
		"a step does not wait for a drain that is stuck": {releasing(daemons, "v2,v2,v2,v1!", swapped), one, "swap out"},
		"the first nodes get stable daemons":             {releasing(daemons, "", atZero, inPool), workload.Target{}, "swap in"},
		"however long they take to come":                 {releasing(daemons, "", atZero, inPool, swapped), workload.Target{}, "admit 0"},
		"unless the new template has left its nodes":     {releasing(daemons, "", atZero), workload.Target{}, "admit 0"},
		"blue-green aborts at once":                      {releasing(blueGreen, "v1,v1,v1,v1,v3,v3"), abort, "admit 0, delete p5, delete p4"},
		"blue-green scales both sets of pods down":       {releasing(blueGreen, "v1,v1,v1,v1,v1,v3,v3"), one, "admit 1, delete p6, delete p4"},
		"blue-green leaves promotion to a controller":    {releasing(blueGreen, "v1,v1,v1,v1,v3"), workload.Target{Updated: 4, Promote: true}, "admit 4"},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(test.driver.plan(test.target).String()).To(Equal(test.want))
		})
	}
}

func TestPickStable(t *testing.T) {
	for name, test := range map[string]struct {
		recorded, current, pods, want string
		fromIsStable                  bool
	}{
		"the record outlasts the controller's":     {recorded: "v1", current: "v3", pods: "v3,v3", want: "v1"},
		"the latest with ready pods":               {current: "v1", pods: "v1,v2", want: "v2"},
		"not one that never came up":               {current: "v1", pods: "v1,v2!", want: "v1"},
		"nor one that is being rolled back":        {current: "v1", pods: "v1,v2!", fromIsStable: true, want: "web-v2"},
		"unless none did":                          {current: "v1", pods: "v1!", want: "v1"},
		"with no pod, the controller's":            {current: "v1", want: "v1"},
		"or the one that the hold began with":      {want: "web-v2"},
		"a return to the controller's is a revert": {current: "v3", pods: "v3,v2", want: "v3"},
		"but a scale-up from zero is not":          {current: "v3", pods: "v3,v3", fromIsStable: true, want: "web-v2"},
	} {
		t.Run(name, func(t *testing.T) {
			d := releasing(Traits{}, "")
			d.hold.FromIsStable = test.fromIsStable
			d.facts.Current, d.history = test.current, history{{name: "web-v3"}, {name: "web-v2", template: "before"}, {name: "web-v1"}}
			NewWithT(t).Expect(d.pickStable(test.recorded, "now", podsOf(test.pods))).To(Equal(test.want))
		})
	}
}

func TestRevisionLabel(t *testing.T) {
	for want, pod := range map[string]workload.Pod{
		"controller-revision-hash": {Revision: "v1"},
		"pod-template-hash":        {Revision: "web-v1", TemplateHash: "v1"},
		"":                         {Revision: "web-v1"},
	} {
		d := releasing(Traits{}, "")
		d.pods.Stable = []workload.Pod{pod}
		NewWithT(t).Expect(d.revisionLabel()).To(Equal(want))
	}
}
