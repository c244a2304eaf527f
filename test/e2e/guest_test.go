package e2e

import (
	"path/filepath"
	"time"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	authenticationv1 "k8s.io/api/authentication/v1"
	coordinationv1 "k8s.io/api/coordination/v1"
	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/rand"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"
	testingclock "k8s.io/utils/clock/testing"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/link/credential"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/enrolment"
)

const day = 24 * time.Hour

// guest is a member that one spec adds to the hub. Its label guest has its name.
type guest struct {
	hub  *site
	name string
	// file is what join has written.
	file  string
	clock *testingclock.FakePassiveClock
}

func newGuest() *guest {
	GinkgoHelper()
	g := &guest{
		hub:   theFleet().hub,
		name:  "guest-" + rand.String(5),
		file:  filepath.Join(GinkgoT().TempDir(), "member.kubeconfig"),
		clock: testingclock.NewFakePassiveClock(time.Now()),
	}
	Expect(g.hub.plugin("join", g.name, "--labels", "guest="+g.name, "--output", g.file)).To(mention(g.name))
	DeferCleanup(func() {
		Expect(client.IgnoreNotFound(g.hub.Delete(ctx, &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: g.name}}))).To(Succeed())
	})
	return g
}

// rejoin puts a new invitation in the file.
func (g *guest) rejoin() {
	GinkgoHelper()
	Expect(g.hub.plugin("join", g.name, "--output", g.file)).To(mention(g.name))
}

// useYearToken puts in the file what join wrote before there were invitations.
func (g *guest) useYearToken() {
	GinkgoHelper()
	request := tokenRequest(365 * day)
	Expect(g.hub.SubResource("token").Create(ctx, g.account(), request)).To(Succeed())
	kubeconfig, err := enrolment.Kubeconfig(g.hub.Config, g.name, request.Status.Token)
	Expect(err).NotTo(HaveOccurred())
	Expect(clientcmd.WriteToFile(*kubeconfig, g.file)).To(Succeed())
}

// keeper returns the part of an agent that keeps its credential, as it is after a start.
func (g *guest) keeper(member client.Client, namespace string) *credential.Keeper {
	GinkgoHelper()
	keeper, err := credential.Load(g.file, g.clock)
	Expect(err).NotTo(HaveOccurred())
	return keeper.In(member, namespace)
}

// enrol returns a client of the hub with the member's own credential.
func (g *guest) enrol() client.Client {
	GinkgoHelper()
	home := newApp(g.hub)
	keeper := g.keeper(home, home.namespace)
	Eventually(keeper.Sync).WithContext(ctx).Should(Succeed())
	return g.hub.clientWith(keeper.Config())
}

func (g *guest) namespace() string {
	return fleet.ClusterNamespace(g.name)
}

func (g *guest) account() *corev1.ServiceAccount {
	return &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: g.namespace(), Name: fleet.AgentName}}
}

// reads returns a call that succeeds for a credential of the member.
func (g *guest) reads(as client.Client) func() error {
	return func() error { return as.List(ctx, &fleet.AssignmentList{}, client.InNamespace(g.namespace())) }
}

// selector returns the line of a FleetRollout's spec that selects the guest alone.
func (g *guest) selector() string {
	return "clusterSelector: {matchLabels: {guest: " + g.name + "}}"
}

func (s *site) clientWith(config *rest.Config) client.WithWatch {
	GinkgoHelper()
	c, err := client.NewWithWatch(config, client.Options{Scheme: s.Scheme(), Mapper: s.RESTMapper()})
	Expect(err).NotTo(HaveOccurred())
	return c
}

func (s *site) clientFrom(kubeconfig string) client.WithWatch {
	GinkgoHelper()
	config, err := clientcmd.BuildConfigFromFlags("", kubeconfig)
	Expect(err).NotTo(HaveOccurred())
	config.QPS = -1
	return s.clientWith(config)
}

func tokenRequest(life time.Duration) *authenticationv1.TokenRequest {
	return &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(life.Seconds()))}}
}

func leaseIn(namespace string) *coordinationv1.Lease {
	return &coordinationv1.Lease{ObjectMeta: metav1.ObjectMeta{Namespace: namespace, Name: fleet.AgentName}}
}

var (
	beForbidden = MatchError(apierrors.IsForbidden, "IsForbidden")
	beLockedOut = Or(beForbidden, MatchError(apierrors.IsUnauthorized, "IsUnauthorized"))
)
