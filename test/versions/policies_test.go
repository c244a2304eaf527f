package versions_test

import (
	"testing"
	"time"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	apitypes "k8s.io/apimachinery/pkg/types"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/link/credential"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

const day = 24 * time.Hour

func beDeniedBy(policy string) types.GomegaMatcher {
	return And(MatchError(ContainSubstring("ValidatingAdmissionPolicy '%s'", policy)), Not(MatchError(ContainSubstring("resulted in error"))))
}

// testPolicies plays the agent of a second member. The releases show what else the policies let through.
func (s *site) testPolicies(t *testing.T) {
	const name = "guest"
	g, ctx, clock := NewWithT(t), t.Context(), testingclock.NewFakePassiveClock(time.Now())
	own := metav1.ObjectMeta{Namespace: fleet.ClusterNamespace(name), Name: fleet.AgentName}
	join := func() string {
		file, err := s.programs.Join(ctx, s.Kubeconfig, name, map[string]string{"env": name})
		g.Expect(err).NotTo(HaveOccurred())
		return file
	}
	keeperIn := func(namespace, file string) *credential.Keeper {
		keeper, err := credential.Load(file, clock)
		g.Expect(err).NotTo(HaveOccurred())
		return keeper.In(s, namespace)
	}

	file := join()
	keeper := keeperIn(metav1.NamespaceDefault, file)
	g.Eventually(keeper.Sync).WithContext(ctx).Should(Succeed())
	g.Expect(keeperIn(metav1.NamespacePublic, file).Sync(ctx)).To(beDeniedBy("fleetroll-member-claims"))
	agent, err := client.New(keeper.Config(), client.Options{Scheme: s.Scheme(), Mapper: s.RESTMapper()})
	g.Expect(err).NotTo(HaveOccurred())

	lease := &coordinationv1.Lease{ObjectMeta: own}
	g.Eventually(agent.Patch).WithArguments(ctx, lease, mergePatch(g, `spec: {renewTime: "2030-01-01T00:00:00.000000Z"}`)).Should(Succeed())
	g.Expect(agent.Patch(ctx, lease, mergePatch(g, "spec: {leaseDurationSeconds: 99999}"))).To(beDeniedBy("fleetroll-member-heartbeats"))

	rollout := fleetRollout(g, name, "canary: {steps: [{replicas: 1}]}", "clusterSelector: {matchLabels: {env: guest}}")
	g.Expect(s.Create(ctx, rollout)).To(Succeed())
	report := func(replicas int64) error {
		assignment := manifest(g, "{apiVersion: fleetroll.io/v1alpha1, kind: Assignment}")
		if err := agent.Get(ctx, client.ObjectKey{Namespace: own.Namespace, Name: string(rollout.GetUID())}, assignment); err != nil {
			return err
		}
		assignment.Object["status"] = map[string]any{"replicas": replicas}
		return agent.Status().Update(ctx, assignment)
	}
	g.Eventually(report).WithArguments(int64(1)).Should(Succeed())
	g.Eventually(report).WithArguments(int64(1 << 31)).Should(beDeniedBy("fleetroll-member-reports"))

	g.Expect(s.Create(ctx, manifest(g, `{apiVersion: fleetroll.io/v1alpha1, kind: Decision, metadata: {namespace: default, name: a},
		spec: {fleetRollout: guest, attempt: a, action: Abort, by: another}}`))).To(beDeniedBy("fleetroll-decisions"))

	// Before 1.34, the API server drops the UID from a request for a token.
	stored := func() []byte {
		secret := &corev1.Secret{}
		g.Expect(s.Get(ctx, client.ObjectKey{Namespace: metav1.NamespaceDefault, Name: "fleetroll-agent-credential"}, secret)).To(Succeed())
		return secret.Data["token"]
	}
	first := stored()
	clock.SetTime(clock.Now().Add(2 * day))
	g.Expect(keeper.Sync(ctx)).To(Succeed())
	g.Expect(stored()).NotTo(Equal(first), "the token is renewed")

	accountUID := func() apitypes.UID {
		account := &corev1.ServiceAccount{ObjectMeta: own}
		g.Expect(s.Get(ctx, client.ObjectKeyFromObject(account), account)).To(Succeed())
		return account.UID
	}
	renew := func(uid apitypes.UID, life time.Duration) error {
		return agent.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: own}, &authenticationv1.TokenRequest{
			ObjectMeta: metav1.ObjectMeta{UID: uid},
			Spec:       authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(life.Seconds()))},
		})
	}
	oldUID, successor := accountUID(), keeperIn(metav1.NamespacePublic, join())
	g.Expect(renew(oldUID, 31*day)).To(beDeniedBy("fleetroll-member-tokens"))
	g.Eventually(successor.Sync).WithContext(ctx).Should(Succeed())
	// The API server remembers the old token for 10 seconds, and then refuses it by itself.
	for _, uid := range []apitypes.UID{oldUID, accountUID(), ""} {
		g.Expect(renew(uid, day)).To(Or(beDeniedBy("fleetroll-member-renewals"), MatchError("Unauthorized")), "with the UID %q", uid)
	}
}
