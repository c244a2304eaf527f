package e2e

import (
	"strings"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	rbacv1 "k8s.io/api/rbac/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// decisionPolicy is the ValidatingAdmissionPolicy that checks a Decision's verb.
const decisionPolicy = "fleetroll-decisions"

var _ = Describe("A Decision", onFleet, func() {
	actions := []fleet.Action{
		fleet.ActionApprove, fleet.ActionPause, fleet.ActionResume, fleet.ActionAbort, fleet.ActionRetry, fleet.ActionSkip, fleet.ActionExpedite, fleet.ActionUndo,
	}
	var hub *app
	BeforeEach(func() { hub = newApp(theFleet().hub) })

	decision := func(action fleet.Action, by string) *fleet.Decision {
		spec := fleet.DecisionSpec{FleetRollout: appName, Attempt: "k3x9d", Action: action, By: by, Reason: "a test"}
		if action == fleet.ActionSkip {
			spec.ClusterSelector = &fleet.ClusterSelector{}
		}
		return &fleet.Decision{ObjectMeta: hub.meta(), Spec: spec}
	}

	It("needs the verb of its own action on its own FleetRollout, and its maker's name", func() {
		for _, allowed := range actions {
			verb := strings.ToLower(string(allowed))
			user := "may-" + verb
			role := &rbacv1.Role{ObjectMeta: hub.meta(), Rules: []rbacv1.PolicyRule{
				{APIGroups: []string{"fleetroll.io"}, Resources: []string{"fleetrollouts"}, ResourceNames: []string{appName}, Verbs: []string{verb}},
				{APIGroups: []string{"fleetroll.io"}, Resources: []string{"decisions"}, Verbs: []string{"create"}},
			}}
			role.Name = user
			binding := &rbacv1.RoleBinding{
				ObjectMeta: *role.ObjectMeta.DeepCopy(), RoleRef: rbacv1.RoleRef{Kind: "Role", Name: user}, Subjects: []rbacv1.Subject{{Kind: rbacv1.UserKind, Name: user}},
			}
			Expect(hub.Create(ctx, role)).To(Succeed())
			Expect(hub.Create(ctx, binding)).To(Succeed())
			config := rest.CopyConfig(hub.Config)
			config.Impersonate.UserName = user
			person, err := client.New(config, client.Options{Scheme: hub.Scheme(), Mapper: hub.RESTMapper(), DryRun: new(true)})
			Expect(err).NotTo(HaveOccurred())

			Eventually(func() error { return person.Create(ctx, decision(allowed, user)) }).Should(Succeed())
			Expect(person.Create(ctx, decision(allowed, "another"))).To(beRefused("spec.by"))
			elsewhere := decision(allowed, user)
			elsewhere.Spec.FleetRollout = "other"
			Expect(person.Create(ctx, elsewhere)).To(And(beForbidden, mention(decisionPolicy, verb, "other")))
			for _, other := range actions {
				if other != allowed {
					Expect(person.Create(ctx, decision(other, user))).To(And(beForbidden, mention(decisionPolicy, strings.ToLower(string(other)))))
				}
			}
		}
	})

	DescribeTable("is refused with the field named",
		func(action fleet.Action, edit func(*fleet.DecisionSpec), path string) {
			refused := decision(action, "anyone")
			edit(&refused.Spec)
			Expect(hub.Create(ctx, refused, client.DryRunAll)).To(beRefusedAt(path, field.ErrorTypeInvalid))
		},
		Entry("an approval of a step with no wave", fleet.ActionApprove, func(s *fleet.DecisionSpec) { s.Step = 1 }, "spec"),
		Entry("an abort of one wave", fleet.ActionAbort, func(s *fleet.DecisionSpec) { s.Wave, s.Step = "all", 1 }, "spec.wave"),
		Entry("a skip of nothing", fleet.ActionSkip, func(s *fleet.DecisionSpec) { s.ClusterSelector = nil }, "spec.clusterSelector"),
		Entry("an expedite with no reason", fleet.ActionExpedite, func(s *fleet.DecisionSpec) { s.Reason = "" }, "spec.reason"),
	)
})
