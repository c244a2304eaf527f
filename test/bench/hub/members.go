package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/prometheus/procfs"
	authenticationv1 "k8s.io/api/authentication/v1"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/client-go/rest"
	"k8s.io/client-go/tools/clientcmd"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/enrolment"
	"github.com/fleetroll/fleetroll/test/bench/hub/member"
)

// heartbeatSpacing starts a thousand links evenly over the time between two heartbeats, so that these are as spread as in a real fleet.
const heartbeatSpacing = 20 * time.Millisecond

// site is a member, and the bare client that has its credential.
type site struct {
	name string
	*member.Member
	bare *bareClient
}

func memberName(number int) string {
	return fmt.Sprintf("member-%04d", number)
}

// grow joins members until there are so many, and returns once the first FleetRollout holds all their workloads.
func (b *bench) grow(ctx context.Context, size int) error {
	joined := len(b.members)
	for i := joined; i < size; i++ {
		b.members = append(b.members, &site{name: memberName(i)})
	}
	joining := b.members[joined:]
	if err := forEach(joining, 16, func(s *site) error { return b.join(ctx, s) }); err != nil {
		return err
	}
	spacing := time.NewTicker(heartbeatSpacing)
	defer spacing.Stop()
	for _, s := range joining {
		<-spacing.C
		go func() { b.fail(s.Run(ctx)) }()
	}
	if joined == 0 {
		if err := b.createFleetRollout(ctx, mainNamespace, nil); err != nil {
			return err
		}
	}
	err := b.awaitStatus(ctx, mainNamespace, func(status *fleet.FleetRolloutStatus) bool {
		counts := status.Clusters
		return int(counts.Total) == size && counts.Unreachable == 0 && meta.IsStatusConditionTrue(status.Conditions, fleet.ConditionArmed)
	})
	if err != nil {
		return err
	}
	return b.awaitQuiet(ctx)
}

// join gives a member the token that it would have traded its invitation for.
func (b *bench) join(ctx context.Context, s *site) error {
	labels := map[string]string{waveLabel: waveOf(s.name)}
	if err := b.admin.Create(ctx, &fleet.FleetCluster{ObjectMeta: metav1.ObjectMeta{Name: s.name, Labels: labels}}); err != nil {
		return err
	}
	account := &corev1.ServiceAccount{ObjectMeta: metav1.ObjectMeta{Namespace: fleet.ClusterNamespace(s.name), Name: fleet.AgentName}}
	request := &authenticationv1.TokenRequest{Spec: authenticationv1.TokenRequestSpec{ExpirationSeconds: new(int64(24 * 3600))}}
	if err := b.await(ctx, 100*time.Millisecond, func() error { return b.admin.SubResource("token").Create(ctx, account, request) }); err != nil {
		return err
	}

	kubeconfig, err := enrolment.Kubeconfig(b.ownConnection("link of "+s.name), s.name, request.Status.Token)
	if err != nil {
		return err
	}
	path := filepath.Join(b.dir, "members", s.name+".kubeconfig")
	if err := clientcmd.WriteToFile(*kubeconfig, path); err != nil {
		return err
	}
	if s.Member, err = member.New(ctx, member.Options{HubKubeconfig: path, Namespaces: b.namespaces(), Scheme: b.admin.Scheme(), OnAbort: b.aborts.note}); err != nil {
		return err
	}
	config := b.ownConnection("bare client of " + s.name)
	config.BearerToken = request.Status.Token
	s.bare, err = newBareClient(config)
	return err
}

// ownConnection returns a way to the hub that client-go shares with no other: it tells them apart by their CA data.
func (b *bench) ownConnection(owner string) *rest.Config {
	config := rest.AnonymousClientConfig(b.control.Config)
	config.CAData = fmt.Appendf(nil, "%s\n%s", owner, config.CAData)
	return config
}

// checkConnections fails if clients share connections, which would spare the API server work.
func checkConnections(least int) error {
	self, err := procfs.NewProc(os.Getpid())
	if err != nil {
		return err
	}
	open, err := self.FileDescriptorsLen()
	if err == nil && open < least {
		return fmt.Errorf("%d clients have only %d connections", least, open)
	}
	return err
}
