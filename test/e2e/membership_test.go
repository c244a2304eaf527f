package e2e

import (
	"context"
	"errors"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	"k8s.io/client-go/util/cert"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/client/interceptor"

	"github.com/fleetroll/fleetroll/agent/link/credential"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/enrolment"
	"github.com/fleetroll/fleetroll/test/cluster"
	programs "github.com/fleetroll/fleetroll/test/fleet"
)

const agentNamespace = "fleetroll-system"

var _ = Describe("Membership", onFleet, func() {
	It("begins with a private file that is good for an hour, and reads nothing", func() {
		g := newGuest()
		Expect(os.Chmod(g.file, 0o644)).To(Succeed())
		replaced := g.hub.clientFrom(g.file)
		Expect(g.hub.plugin("join", g.name, "--labels", "region=ap", "--output", g.file)).NotTo(BeEmpty())
		Expect(os.Stat(g.file)).To(WithTransform(os.FileInfo.Mode, Equal(os.FileMode(0o600))))
		Expect(os.ReadFile(g.file)).NotTo(ContainSubstring(g.hub.Config.BearerToken))
		member := &fleet.FleetCluster{}
		Expect(g.hub.Get(ctx, client.ObjectKey{Name: g.name}, member)).To(Succeed())
		Expect(member.Labels).To(And(HaveKeyWithValue("guest", g.name), HaveKeyWithValue("region", "ap")))
		Expect(member.Status.Conditions).To(ContainElement(And(HaveField("Status", metav1.ConditionFalse), HaveField("Reason", fleet.ReasonAwaitingAgent))))

		printed, err := g.hub.plugin("join", g.name, "--output", g.file)
		Expect(err).NotTo(HaveOccurred())
		Expect(printed).NotTo(ContainSubstring("joined"), "no agent has connected")
		Expect(time.Parse(time.RFC3339, regexp.MustCompile(`\S+T\S+Z`).FindString(printed))).To(BeTemporally("~", time.Now().Add(time.Hour), time.Minute))

		invited := g.hub.clientFrom(g.file)
		claim := func(as client.Client, edit func(*corev1.ServiceAccount)) error {
			account := enrolment.Account(g.name)
			account.Annotations = map[string]string{enrolment.KeyAnnotation: strings.Repeat("a", 64)}
			edit(account)
			return as.Update(ctx, account)
		}
		Expect(claim(replaced, func(*corev1.ServiceAccount) {})).To(beLockedOut)
		Expect([]error{
			g.reads(invited)(),
			invited.List(ctx, &fleet.GateList{}),
			invited.Patch(ctx, leaseIn(g.namespace()), mergePatch("{}")),
			invited.Get(ctx, client.ObjectKeyFromObject(enrolment.Account(g.name)), &corev1.ServiceAccount{}),
			invited.SubResource("token").Create(ctx, g.account(), tokenRequest(day)),
			claim(invited, func(a *corev1.ServiceAccount) { a.Annotations = nil }),
			claim(invited, func(a *corev1.ServiceAccount) { a.Labels = nil }),
			claim(invited, func(a *corev1.ServiceAccount) { a.Finalizers = []string{"example.com/stay"} }),
		}).To(HaveEach(beForbidden))
		Expect(claim(invited, func(*corev1.ServiceAccount) {})).To(Succeed())
	})

	It("gives the agent an address of the hub that join itself cannot reach", func() {
		const address = "https://hub.invalid:6443"
		g := newGuest()
		Expect(g.hub.plugin("join", g.name, "--output", g.file)).To(And(ContainSubstring(g.hub.Config.Host), ContainSubstring("--advertise-url")), "it warns of loopback")
		advertise := func(flags ...string) (*rest.Config, error) {
			Expect(g.hub.plugin(append([]string{"join", g.name, "--output", g.file, "--advertise-url", address}, flags...)...)).NotTo(ContainSubstring("--advertise-url"))
			return clientcmd.BuildConfigFromFlags("", g.file)
		}
		Expect(advertise()).To(And(HaveField("Host", address), HaveField("CAData", g.hub.Config.CAData)))

		authority, _, err := cert.GenerateSelfSignedCertKey("hub.example", nil, nil)
		Expect(err).NotTo(HaveOccurred())
		Expect(os.WriteFile(g.file+".crt", authority, 0o600)).To(Succeed())
		Expect(advertise("--advertise-ca-file", g.file+".crt")).To(And(HaveField("Host", address), HaveField("CAData", authority)))
	})

	It("names what is wrong with the arguments, and overwrites no other file", func() {
		hub, file := theFleet().hub, filepath.Join(GinkgoT().TempDir(), "member.kubeconfig")
		Expect(hub.plugin("join", "Not_A_Name", "--output", file)).Error().To(MatchError(ContainSubstring("metadata.name")))
		Expect(hub.plugin("join", "a.b", "--output", file)).Error().To(MatchError(ContainSubstring(`"a.b"`)))
		Expect(hub.plugin("join", "guest", "--labels", "env", "--output", file)).Error().To(MatchError(ContainSubstring("--labels")))
		Expect(hub.plugin("join", "guest", "--ttl", "48h", "--output", file)).Error().To(MatchError(ContainSubstring("--ttl")))
		Expect(hub.plugin("join", "guest", "--advertise-url", "127.0.0.1:1", "--output", file)).Error().To(MatchError(ContainSubstring("--advertise-url")))
		Expect(hub.plugin("join", "guest", "--advertise-ca-file", "ca.crt", "--output", file)).Error().To(MatchError(ContainSubstring("--advertise-url")))
		Expect(hub.plugin("join", "guest", "--output", hub.Kubeconfig)).Error().To(MatchError(ContainSubstring("--output")))
		Expect(hub.plugin("join", "guest", "--output", theFleet().eu.server.Options.HubKubeconfig)).Error().To(MatchError(ContainSubstring("--output")))
		Expect(theFleet().eu.plugin("join", "guest", "--output", file)).Error().To(MatchError(ContainSubstring(theFleet().eu.Config.Host)))
		Expect(theFleet().eu.plugin("leave", "guest")).Error().To(MatchError(ContainSubstring(theFleet().eu.Config.Host)))
		Expect(hub.plugin("leave", "nobody")).Error().To(MatchError(ContainSubstring(`"nobody"`)))
		Expect(file).NotTo(BeAnExistingFile())
	})

	It("enrols one cluster, whichever write its agent dies after, and renews by itself", func() {
		g, member := newGuest(), solo()
		DeferCleanup(member.forgetCredential)
		asAgent := member.clientFrom(member.server.Options.Kubeconfig)
		link, err := cluster.LayCable(ctx, g.file)
		Expect(err).NotTo(HaveOccurred())
		// Each call is an agent that starts, makes one pass and dies.
		live := func(local client.Client) error { return g.keeper(local, agentNamespace).Sync(ctx) }

		By("dying after it has made its Secret")
		link.Cut()
		Expect(live(asAgent)).To(MatchError(isNetworkError, "isNetworkError"))
		link.Reconnect()

		By("dying after its claim")
		restartHub := g.hub.crash()
		Expect(live(asAgent)).NotTo(Succeed())
		invitation := enrolment.Account(g.name)
		Expect(g.hub.Get(ctx, client.ObjectKeyFromObject(invitation), invitation)).To(Succeed())
		Expect(invitation.Annotations).To(HaveKey(enrolment.KeyAnnotation))
		restartHub()

		By("dying with a token that it has not saved")
		killed := errors.New("killed")
		cannotSave := interceptor.NewClient(asAgent, interceptor.Funcs{
			Apply: func(context.Context, client.WithWatch, runtime.ApplyConfiguration, ...client.ApplyOption) error {
				return killed
			},
		})
		Eventually(live).WithArguments(cannotSave).Should(MatchError(killed))

		By("refusing the same file to anyone else")
		elsewhere := newApp(g.hub)
		Expect(g.keeper(elsewhere, elsewhere.namespace).Sync(ctx)).To(beForbidden)
		Expect(g.hub.clientFrom(g.file).SubResource("token").Create(ctx, g.account(), tokenRequest(day))).To(beForbidden)

		Expect(live(asAgent)).To(Succeed())
		first := member.storedToken()

		By("starting a second replica from the Secret, with the hub cut off")
		link.Cut()
		replica := g.keeper(asAgent, agentNamespace)
		Expect(replica.Sync(ctx)).To(Succeed())
		issued, expires, _ := replica.Validity()
		Expect(expires.Sub(issued)).To(Equal(30 * day))

		By("renewing after weeks, though the invitation is long gone")
		g.clock.SetTime(issued.Add(20 * day))
		Expect(g.hub.Delete(ctx, enrolment.Account(g.name))).To(Succeed())
		Expect(replica.Sync(ctx)).To(MatchError(isNetworkError, "isNetworkError"))
		link.Reconnect()
		Expect(replica.Sync(ctx)).To(Succeed())
		second := member.storedToken()
		Expect(second).NotTo(Equal(first))
		Expect(g.reads(g.hub.clientWith(replica.Config()))()).To(Succeed())

		By("renewing only once, though its clock is weeks ahead of the hub's")
		Expect(replica.Sync(ctx)).To(Succeed())
		Expect(member.storedToken()).To(Equal(second))

		By("writing its Secret again when that is deleted")
		g.clock.SetTime(issued)
		restarted := g.keeper(asAgent, agentNamespace)
		Expect(restarted.Sync(ctx)).To(Succeed())
		member.forgetCredential()
		Expect(restarted.Sync(ctx)).To(Succeed())
		Expect(member.storedToken()).To(Equal(second))
	})

	It("revokes the old credential only when a new invitation is used", func() {
		g := newGuest()
		home := newApp(g.hub)
		agent := g.keeper(home, home.namespace)
		Eventually(agent.Sync).WithContext(ctx).Should(Succeed())
		old := g.keeper(home, home.namespace)
		Expect(old.Sync(ctx)).To(Succeed())
		account := g.account()
		Expect(g.hub.Get(ctx, client.ObjectKeyFromObject(account), account)).To(Succeed())
		renew := func() error {
			request := tokenRequest(day)
			request.UID = account.UID
			return g.hub.clientWith(old.Config()).SubResource("token").Create(ctx, g.account(), request)
		}

		By("keeping its credential when its file has an invitation that is void")
		g.rejoin()
		Expect(g.hub.Delete(ctx, enrolment.Account(g.name))).To(Succeed())
		restarted := g.keeper(home, home.namespace)
		Expect(restarted.Sync(ctx)).To(MatchError(ContainSubstring("kubectl fleetroll join")))
		Expect(g.reads(g.hub.clientWith(restarted.Config()))()).To(Succeed())
		Expect(renew()).To(Succeed())

		By("taking a new file with no restart")
		g.rejoin()
		Eventually(agent.Sync).WithContext(ctx).Should(Succeed())
		Eventually(g.reads(g.hub.clientWith(agent.Config()))).Should(Succeed())
		// The API server remembers the old token for a few seconds, in which it must not get a new one.
		Expect(renew()).NotTo(Succeed())
		Expect(g.hub.Get(ctx, client.ObjectKeyFromObject(account), account)).To(Succeed())
		Expect(renew()).To(beLockedOut)
		account.UID = ""
		Expect(renew()).To(beLockedOut)
	})

	It("lets an agent write well-formed reports and heartbeats of its own, and nothing else", func() {
		g, s := newGuest(), newService()
		agent := g.enrol()
		Expect(s.hub.Create(ctx, s.manifest(canary(twoSteps), "clusterSelector: {}"))).To(Succeed())
		assignmentIn := func(namespace string) *fleet.Assignment {
			assignment := &fleet.Assignment{}
			Eventually(g.hub.Get).WithArguments(ctx, client.ObjectKey{Namespace: namespace, Name: string(s.fleetRollout().UID)}, assignment).Should(Succeed())
			return assignment
		}
		own, other := g.namespace(), fleet.ClusterNamespace("eu-1")
		nothing := mergePatch("{}")

		Eventually(g.reads(agent)).Should(Succeed())
		Expect(agent.List(ctx, &fleet.GateList{})).To(Succeed())
		Expect(agent.Patch(ctx, leaseIn(own), mergePatch(`{spec: {renewTime: "2030-01-01T00:00:00.000000Z"}}`))).To(Succeed())
		Expect([]error{
			agent.List(ctx, &fleet.AssignmentList{}, client.InNamespace(other)),
			agent.Status().Update(ctx, assignmentIn(other)),
			agent.Patch(ctx, leaseIn(other), nothing),
			agent.SubResource("token").Create(ctx, &corev1.ServiceAccount{ObjectMeta: leaseIn(other).ObjectMeta}, tokenRequest(day)),
			agent.SubResource("token").Create(ctx, enrolment.Account(g.name), tokenRequest(day)),
			agent.Update(ctx, enrolment.Account(g.name)),
			agent.Update(ctx, assignmentIn(own)),
			agent.Delete(ctx, assignmentIn(own)),
			agent.Patch(ctx, leaseIn(own), mergePatch("{metadata: {labels: null}}")),
			agent.Patch(ctx, leaseIn(own), mergePatch("{metadata: {finalizers: [example.com/stay]}}")),
			agent.Patch(ctx, leaseIn(own), mergePatch("{spec: {leaseDurationSeconds: 99999}}")),
			agent.Patch(ctx, &fleet.Gate{ObjectMeta: metav1.ObjectMeta{Name: assignmentIn(own).Name}}, nothing),
			agent.Patch(ctx, &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: g.name}}, mergePatch("{metadata: {labels: {env: prod}}}")),
			agent.Status().Update(ctx, &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: g.name}}),
			agent.Create(ctx, &fleet.Decision{ObjectMeta: s.hub.meta()}),
			agent.List(ctx, &fleet.FleetRolloutList{}),
			agent.List(ctx, &corev1.SecretList{}, client.InNamespace(own)),
		}).To(HaveEach(beForbidden))
		Expect(agent.SubResource("token").Create(ctx, g.account(), tokenRequest(31*day))).To(beForbidden)

		By("taking nothing but the status from a report")
		forged := assignmentIn(own)
		forged.Labels, forged.Spec.Seat = map[string]string{fleet.ClusterLabel: "eu-1"}, &fleet.Seat{Group: 7}
		forged.Status = fleet.AssignmentStatus{ObservedGeneration: forged.Generation, State: fleet.MemberBlocked, Message: "a\x1b[2J\nb"}
		Expect(agent.Status().Update(ctx, forged)).To(Succeed())
		Expect(assignmentIn(own)).To(And(HaveField("Spec.Seat", BeNil()), HaveField("Labels", Not(ContainElement("eu-1")))))
		Eventually(s.status).Should(HaveField("Blockers", ContainElement(fleet.Blocker{Cluster: g.name, Message: "a [2J b"})))

		By("refusing a report that the hub could not read, or that has no bounds")
		for _, status := range unreadableReports(reflect.TypeFor[fleet.AssignmentStatus]()) {
			content, err := runtime.DefaultUnstructuredConverter.ToUnstructured(assignmentIn(own))
			Expect(err).NotTo(HaveOccurred())
			content["status"] = status
			report := &unstructured.Unstructured{Object: content}
			report.SetGroupVersionKind(fleet.GroupVersion.WithKind("Assignment"))
			Expect(agent.Status().Update(ctx, report)).To(MatchError(apierrors.IsInvalid, "IsInvalid"), "%.100v", status)
		}

		By("revoking it on leave, though it has not let go")
		Expect(g.hub.plugin("leave", g.name, "--timeout", "0")).To(ContainSubstring(fleet.FleetRolloutLabel), "it says how to let go by hand")
		Expect(g.hub.kubectl("", "get", "rolebindings,serviceaccounts", "-n", own, "-o", "name")).To(BeEmpty())
		Eventually(g.reads(agent)).Should(beLockedOut)
		Eventually(agent.List).WithArguments(ctx, &fleet.GateList{}).Should(beLockedOut)
	})

	It("gives an agent time to let go, also when its FleetCluster is gone already", func() {
		g, s := newGuest(), &service{hub: newApp(theFleet().hub)}
		agent := g.enrol()
		Expect(s.hub.Create(ctx, s.manifest(canary(twoSteps), g.selector()))).To(Succeed())
		assignment := &fleet.Assignment{}
		Eventually(g.hub.Get).WithArguments(ctx, client.ObjectKey{Namespace: g.namespace(), Name: string(s.fleetRollout().UID)}, assignment).Should(Succeed())
		Expect(g.hub.Delete(ctx, &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: g.name}})).To(Succeed())

		printed := make(chan string, 1)
		go func() {
			output, _ := g.hub.plugin("leave", g.name)
			printed <- output
		}()
		Consistently(printed).ShouldNot(Receive())
		Eventually(func(must Gomega) {
			must.Expect(agent.Get(ctx, client.ObjectKeyFromObject(assignment), assignment)).To(Succeed())
			must.Expect(assignment.Spec.Withdrawn).To(BeTrue())
			assignment.Status = fleet.AssignmentStatus{ObservedGeneration: assignment.Generation, State: fleet.MemberWithdrawn}
			must.Expect(agent.Status().Update(ctx, assignment)).To(Succeed())
		}).Should(Succeed())
		Eventually(printed).Should(Receive(haveLetGo(g)))
		Eventually(g.reads(agent)).Should(beLockedOut)
	})

	It("keeps a year's token working, stays within the member's namespaces, and lets go on leave", func() {
		g, member := newGuest(), solo()
		g.useYearToken()
		open := &service{hub: newApp(g.hub)}
		local := newAppIn(member, open.hub.namespace)
		local.deploy(2)
		member.restartWith(func(options *programs.Options) {
			options.HubKubeconfig, options.Flags = g.file, []string{"--allowed-namespaces", "kube-*," + local.namespace}
		})
		open.adopt(canary(twoSteps), g.selector())
		DeferCleanup(g.hub.Delete, ctx, open.fleetRollout())

		for _, namespace := range []string{"default", "kube-system"} {
			closed := &service{hub: &app{site: g.hub, namespace: namespace}}
			Expect(g.hub.Create(ctx, closed.manifest(canary(twoSteps), g.selector(), releaseOf("v2")))).To(Succeed())
			DeferCleanup(g.hub.Delete, ctx, closed.fleetRollout())
			Eventually(closed.status).Should(And(HaveField("Reason", fleet.ReasonClusterBlocked), beClosed(namespace)))
		}

		By("holding a release whose namespace is closed meanwhile, and still rolling it back")
		open.release("v2")
		open.awaitApproval("all", 1)
		approval := open.approval()
		member.server.Options.Flags = []string{"--allowed-namespaces", ""}
		Expect(member.server.Restart(ctx)).To(Succeed())
		Eventually(open.status).Should(beClosed(local.namespace))
		Expect(g.hub.Create(ctx, approval)).To(Succeed())
		Consistently(local.pods).Should(Equal(census{"v1": 1, "v2": 1}))

		Expect(g.hub.plugin("leave", g.name)).To(haveLetGo(g))
		Expect(member.Get(ctx, local.key(), &rollouts.Rollout{})).To(MatchError(apierrors.IsNotFound, "IsNotFound"))
		Eventually(local.pods).Should(Equal(census{"v1": 2}))
		Eventually(g.reads(g.hub.clientFrom(g.file))).Should(beLockedOut)
	})
})

// haveLetGo matches the output of a leave that has nothing for the operator to delete.
func haveLetGo(g *guest) OmegaMatcher {
	return And(ContainSubstring(g.name), Not(ContainSubstring(fleet.FleetRolloutLabel)))
}

// beClosed matches a status that names a namespace, and the flag that would open it.
func beClosed(namespace string) OmegaMatcher {
	return HaveField("Blockers", ContainElement(HaveField("Message", And(ContainSubstring(namespace), ContainSubstring("--allowed-namespaces")))))
}

func isNetworkError(err error) bool {
	return errors.As(err, new(*url.Error))
}

// unreadableReports returns a value of a type for each field in it, at any depth, that is
// too large or in a form that Go does not read. A field that is added later is tried too.
func unreadableReports(t reflect.Type) (values []any) {
	switch {
	case t == reflect.TypeFor[metav1.Time]():
		return []any{"2030-01-01t00:00:00z"}
	case t.Kind() == reflect.Pointer:
		return unreadableReports(t.Elem())
	case t.Kind() == reflect.String:
		return []any{strings.Repeat("x", 10_000)}
	case t.Kind() == reflect.Int32:
		return []any{int64(1) << 40, -int64(1) << 40}
	case t.Kind() == reflect.Int64:
		return []any{1e19}
	case t.Kind() == reflect.Slice:
		for _, value := range unreadableReports(t.Elem()) {
			values = append(values, []any{value})
		}
	case t.Kind() == reflect.Struct:
		for field := range t.Fields() {
			name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
			for _, value := range unreadableReports(field.Type) {
				values = append(values, map[string]any{name: value})
			}
		}
	}
	return values
}

func credentialSecret() *corev1.Secret {
	return &corev1.Secret{ObjectMeta: metav1.ObjectMeta{Namespace: agentNamespace, Name: credential.SecretName}}
}

func (s *site) storedToken() string {
	GinkgoHelper()
	secret := credentialSecret()
	Expect(s.Get(ctx, client.ObjectKeyFromObject(secret), secret)).To(Succeed())
	return string(secret.Data["token"])
}

func (s *site) forgetCredential() {
	GinkgoHelper()
	Expect(client.IgnoreNotFound(s.Delete(ctx, credentialSecret()))).To(Succeed())
}
