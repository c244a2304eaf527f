package main

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	apiextensionsv1 "k8s.io/apiextensions-apiserver/pkg/apis/apiextensions/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/util/wait"
	clientgoscheme "k8s.io/client-go/kubernetes/scheme"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/test/bench/measure"
	"github.com/fleetroll/fleetroll/test/cluster"
	programs "github.com/fleetroll/fleetroll/test/fleet"
)

const (
	hubAccount = "fleetroll-hub"
	// timeout bounds every wait.
	timeout = 10 * time.Minute
	// quietTime is longer than the hub and the links put any write off.
	quietTime = 2500 * time.Millisecond
)

// bench is a hub, its members, and the figures so far.
type bench struct {
	options
	dir    string
	report measure.Report
	// fail ends the run, from any goroutine.
	fail context.CancelCauseFunc

	environment *cluster.Environment
	control     *cluster.Cluster
	programs    *programs.Fleet
	hub         *programs.Server
	admin       client.WithWatch
	// seen has the FleetRollouts.
	seen cache.Cache

	members  []*site
	aborts   arrivals
	releases int
	// smallCPU is the hub's CPU per cluster and step in the small fleet.
	smallCPU time.Duration
}

// start runs the hub with just the rights that it installs for itself.
func (b *bench) start(ctx context.Context) (err error) {
	if b.environment, err = cluster.NewEnvironment(ctx, filepath.Join(b.dir, "clusters")); err != nil {
		return err
	}
	if b.control, err = b.environment.Start(ctx, "hub", cluster.Options{Large: true}); err != nil {
		return err
	}
	if b.programs, err = programs.New(filepath.Join(b.dir, "programs")); err != nil {
		return err
	}
	if b.hub, err = b.programs.StartHub(ctx, "hub", programs.Options{Kubeconfig: b.control.Kubeconfig, Install: true}); err != nil {
		return err
	}
	kubeconfig, err := b.control.KubeconfigFor(ctx, "fleetroll-system", hubAccount)
	if err != nil {
		return err
	}
	b.hub.Options = programs.Options{Kubeconfig: kubeconfig, Flags: b.hubFlags}
	return errors.Join(b.hub.Restart(ctx), b.connect(ctx))
}

func (b *bench) connect(ctx context.Context) (err error) {
	scheme := runtime.NewScheme()
	err = errors.Join(clientgoscheme.AddToScheme(scheme), apiextensionsv1.AddToScheme(scheme), rollouts.AddToScheme(scheme), fleet.AddToScheme(scheme))
	if err != nil {
		return err
	}
	if b.admin, err = client.NewWithWatch(b.control.Config, client.Options{Scheme: scheme}); err != nil {
		return err
	}
	if b.seen, err = cache.New(b.control.Config, cache.Options{Scheme: scheme}); err != nil {
		return err
	}
	go func() { b.fail(b.seen.Start(ctx)) }()
	return b.prepareFloors(ctx)
}

func (b *bench) stop() {
	b.fail(nil)
	if b.programs != nil {
		b.programs.Stop()
	}
	if b.environment != nil {
		b.environment.Stop()
	}
}

// await returns once a check no longer says what is missing.
func (b *bench) await(ctx context.Context, interval time.Duration, check func() error) error {
	var missing error
	err := wait.PollUntilContextTimeout(ctx, interval, timeout, true, func(context.Context) (bool, error) {
		missing = check()
		return missing == nil, b.hub.Err()
	})
	if err != nil {
		return errors.Join(err, missing)
	}
	return nil
}

// awaitQuiet returns once nothing but heartbeats is written.
func (b *bench) awaitQuiet(ctx context.Context) error {
	var mark *cluster.AuditMark
	return b.await(ctx, quietTime, func() error {
		since := mark
		now, err := b.control.MarkAudit()
		if mark = &now; since == nil || err != nil {
			return errors.Join(err, errors.New("no time has passed"))
		}
		writes, err := b.writes(*since)
		if len(writes) > 0 {
			return fmt.Errorf("the writes go on, such as %s %s", writes[0].Verb, writes[0].RequestURI)
		}
		return err
	})
}

// writes returns those of the hub and the members since a mark, but for heartbeats.
func (b *bench) writes(since cluster.AuditMark) ([]cluster.Request, error) {
	requests, err := b.control.Requests(since)
	return slices.DeleteFunc(requests, func(request cluster.Request) bool {
		return !request.IsWrite() || request.IsBy(fleet.AgentName) && request.ObjectRef.Resource == "leases"
	}), err
}

func countBy(account string, requests []cluster.Request) (count int) {
	for _, request := range requests {
		if request.IsBy(account) {
			count++
		}
	}
	return count
}

// forEach calls a function for all items, with a limit on how many at once, or -1 for none.
func forEach[T any](items []T, limit int, call func(T) error) error {
	var group errgroup.Group
	group.SetLimit(limit)
	for _, item := range items {
		group.Go(func() error { return call(item) })
	}
	return group.Wait()
}

func ratio(figure, floor time.Duration) float64 {
	return figure.Seconds() / floor.Seconds()
}

func rounded(duration time.Duration) time.Duration {
	return duration.Round(time.Millisecond)
}
