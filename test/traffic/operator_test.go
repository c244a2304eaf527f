package traffic

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
)

// operatedManifest takes a Rollout's spec, and waves.
const operatedManifest = `
apiVersion: fleetroll.io/v1alpha1
kind: FleetRollout
metadata: {name: shop}
spec:
  clusterSelector: {}
  rollout: %s
  release: {images: {app: "shop/app:v1"}}
  waves: %s`

// releasePatch takes an image, the member that cannot run what is under bad/, and that member's deadline.
const releasePatch = `{"spec": {"release": {"images": {"app": %q}}, "overrides": [{
  "clusterSelector": {"matchLabels": {"name": %q}}, "imageRewrites": [{"from": "bad/", "to": "broken/"}], "progressDeadlineSeconds": %d}]}}`

// operator sees one service's release through, by the runbook.
type operator struct {
	// shop is that of the first member. The hub's namespace has its name.
	*shop
	watcher *watcher
	// image is what spec.release should have.
	image string
	// seen and answered are resource versions of the FleetRollout.
	seen, answered string
}

// layout is the kind of a release to two members. They go in lockstep unless it has two waves. A bad one fails in the last.
type layout struct{ isGood, hasTwoWaves bool }

// newOperator deploys a shop in each of two members, and releases v1 to them. The seed picks the style, and who is last.
func newOperator(t *testing.T, members []*site, random *rand.Rand, l layout) *operator {
	t.Helper()
	namespace, in := newNamespace(), styles[random.IntN(len(styles))]
	w := &watcher{waves: []int{0, 0}, isGood: l.isGood}
	for _, i := range random.Perm(len(members)) {
		s := newShopIn(t, members[i], namespace, gateway)
		s.deploy(watchedReplicas)
		w.shops = append(w.shops, s)
	}
	first, last := w.shops[0].memberName(), w.shops[1].memberName()
	waves := `[{name: "0"}]`
	if l.hasTwoWaves {
		waves, w.waves = fmt.Sprintf(`[{name: "0", clusterSelector: {matchLabels: {name: %s}}}, {name: "1"}]`, first), []int{0, 1}
	}
	o := &operator{shop: w.shops[0], watcher: w, image: "shop/app:v2"}
	if !l.isGood {
		o.image = "bad/app:v2"
	}
	o.note("%s: %s goes to %s and %s in waves %v, in %s style", namespace, o.image, first, last, w.waves, in.name)
	o.applyOnHub(fmt.Sprintf(operatedManifest, o.rolloutSpec(in, watchedSteps), waves))
	return o
}

// open starts the loads and the watcher, once the release of v1 is complete.
func (o *operator) open() {
	o.t.Helper()
	o.Eventually(o.fleetStatus).Should(HaveField("Reason", fleet.ReasonCompleted))
	for _, s := range o.watcher.shops {
		s.open()
	}
	o.watcher.start()
	o.t.Cleanup(o.closeBooks)
}

// memberName is also right for a shop that is seen through a witness.
func (s *shop) memberName() string {
	return strings.TrimSuffix(s.site.Name, witnessSuffix)
}

// closeBooks fails the test if a promise was broken, and leaves the hub.
func (o *operator) closeBooks() {
	v := o.watcher.judge()
	if len(v.broken) > 0 {
		o.t.Errorf("%s broke its promises:\n%s", o.namespace, strings.Join(v.broken, "\n"))
	}
	// The test's own context has ended by now.
	ctx := context.Background()
	if o.t.Failed() {
		objects, _ := theBench.hub.Kubectl(ctx, "", "get", "-n", o.namespace, "fleetrollouts,plans", "-o", "yaml")
		listing, _ := theBench.hub.Kubectl(ctx, "", "get", "-A", "gates,assignments,fleetclusters,decisions")
		o.t.Logf("In %s:\n%s\nOn the hub:\n%s\n%s", o.namespace, v.story, objects, listing)
	}
	o.Expect(theBench.hub.Delete(ctx, &fleet.FleetRollout{ObjectMeta: o.meta()})).To(Succeed())
}

func (o *operator) setRelease() error {
	deadline := 600
	if strings.HasPrefix(o.image, "bad/") {
		deadline = 5
	}
	patch := mergePatch(releasePatch, o.image, o.watcher.shops[1].memberName(), deadline)
	return theBench.hub.Patch(o.t.Context(), &fleet.FleetRollout{ObjectMeta: o.meta()}, patch)
}

// attend does what the status asks for, and returns what the release still waits for, or nothing at its end.
// Unless it may finish, a good release does not get its last approval.
func (o *operator) attend(mayFinish bool) string {
	rollout, err := o.fleetRollout()
	if err != nil {
		return err.Error()
	}
	status, isCurrent := rollout.Status, rollout.Status.ObservedGeneration == rollout.Generation
	// A person acts on a status that has stood for a moment, in which a member could jump the gate.
	hasStood := rollout.ResourceVersion == o.seen && o.seen != o.answered && isCurrent
	if o.seen = rollout.ResourceVersion; hasStood && o.answer(rollout, mayFinish) {
		o.answered = o.seen
	}
	isBack := slices.Contains([]fleet.Phase{fleet.PhaseRollingBack, fleet.PhaseRolledBack, fleet.PhaseFailed}, status.Phase)
	if isBack && !o.watcher.isGood {
		o.image = "shop/app:v1"
	}

	hasEnded := status.Reason == fleet.ReasonCompleted && strings.HasSuffix(o.image, ":"+status.Release) ||
		isBack && !o.watcher.isGood && status.Phase != fleet.PhaseRollingBack
	if hasEnded && isCurrent && o.watcher.judge().restsOn(o.watcher.isGood) {
		return ""
	}
	return fmt.Sprintf("%s is %s/%s at %s: %s", o.namespace, status.Phase, status.Reason, status.Release, status.Message)
}

// answer reports whether the hub was given what it asks for.
func (o *operator) answer(rollout *fleet.FleetRollout, mayFinish bool) bool {
	var action fleet.Action
	switch wave, _ := strconv.Atoi(rollout.Status.Wave); rollout.Status.Reason {
	case fleet.ReasonAwaitingApproval:
		if o.watcher.isGood && !mayFinish && wave == slices.Max(o.watcher.waves) {
			return false
		}
		action = fleet.ActionApprove
		o.watcher.noteDeed(fmt.Sprintf("approving wave %d", wave), func(l *ledger) { l.approved[wave] = true })
	case fleet.ReasonClusterAhead:
		action = fleet.ActionRetry
		o.watcher.noteDeed("members are ahead of the hub: going on with "+o.image, func(l *ledger) { l.retries++ })
		if string(rollout.Spec.Release.Images["app"]) != o.image {
			return o.setRelease() == nil
		}
	default:
		return false
	}
	_, err := decision.Make(o.t.Context(), theBench.hub, rollout, decision.Request{Action: action}, time.Second)
	_, isStored := errors.AsType[decision.UnansweredError](err)
	return err == nil || isStored
}

// reports returns the state that each member reports to the hub.
func (o *operator) reports() (states []fleet.MemberState, err error) {
	rollout, err := o.fleetRollout()
	if err != nil {
		return nil, err
	}
	assignments := &fleet.AssignmentList{}
	err = theBench.hub.List(o.t.Context(), assignments, client.MatchingFields{"metadata.name": string(rollout.UID)})
	for i := range assignments.Items {
		states = append(states, assignments.Items[i].Status.State)
	}
	return states, err
}
