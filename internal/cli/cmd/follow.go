package cmd

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime/schema"
	utilwait "k8s.io/apimachinery/pkg/util/wait"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/view"
	"github.com/fleetroll/fleetroll/internal/cli/wait"
	"github.com/fleetroll/fleetroll/internal/text"
)

const (
	refreshInterval = 500 * time.Millisecond
	lookTimeout     = 10 * time.Second
)

// follower shows one object again and again. It asks for that object each time, and
// watches only the rest, because a watch does not tell when its server has gone.
type follower struct {
	*cluster
	statusOptions
	command *cobra.Command
	object  client.Object
	source  board.Source
	screen  view.Screen
	awaited wait.Tracker
	// page is the last that could be made, and staleness says why there is no newer one.
	page, staleness string
	// printed is the last resource version that -o has shown.
	printed string
}

func (c *cluster) follow(command *cobra.Command, object client.Object, options statusOptions) (err error) {
	ctx, out := command.Context(), command.OutOrStdout()
	if options.timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, options.timeout)
		defer cancel()
	}
	f := &follower{
		cluster: c, statusOptions: options, command: command, object: object, awaited: wait.Tracker{Release: options.release},
		screen: view.Screen{Out: out, Size: func() (int, int) { return terminalSize(out) }},
	}
	if rollout, isFleet := object.(*fleet.FleetRollout); isFleet && !f.format.isSet() {
		f.source, err = board.Watched(ctx, c.config, c, rollout)
	}
	var end *wait.Result
	if err == nil {
		err = utilwait.PollUntilContextCancel(ctx, refreshInterval, true, func(ctx context.Context) (_ bool, err error) {
			end, err = f.refresh(ctx)
			return end != nil, err
		})
	}
	switch {
	case end != nil:
		return f.finish(end)
	case command.Context().Err() != nil && options.wait:
		return errors.New("interrupted before the release had ended")
	case command.Context().Err() != nil:
		// An interrupt is how a watch is meant to end. What it leaves on the screen is whole and fresh.
		last, cancel := context.WithTimeout(context.WithoutCancel(ctx), refreshInterval)
		defer cancel()
		_, _ = f.refresh(last)
		return f.show(true)
	case ctx.Err() != nil:
		return f.finish(f.awaited.End(wait.TimedOut))
	default:
		return err
	}
}

// finish shows the last page, and returns an error for any result but Done.
func (f *follower) finish(end *wait.Result) error {
	if err := f.show(true); err != nil || end.Code == wait.Done {
		return err
	}
	return resultError{end}
}

// refresh takes one look, and returns the result if there is one. A server that is
// out of reach is no error: the page then says that it may be out of date.
func (f *follower) refresh(ctx context.Context) (*wait.Result, error) {
	look, cancel := context.WithTimeout(ctx, lookTimeout)
	defer cancel()
	generation, err := f.read(look)
	switch {
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case apierrors.IsNotFound(err):
		return nil, fmt.Errorf("%s was deleted", f.object.GetName())
	case apierrors.IsForbidden(err), apierrors.IsUnauthorized(err):
		return nil, err
	case err != nil:
		f.staleness = "This may be out of date: " + text.Line(err.Error(), fleet.MaxReportLength) + "\n"
		return nil, f.show(false)
	}
	page, err := render(look, f.source, f.object, f.styleFor(f.screen.Out))
	if err != nil {
		return nil, err
	}
	f.page, f.staleness = page, ""
	if err := f.show(false); err != nil || !f.wait {
		return nil, err
	}
	if rollout, isPlain := f.object.(*rollouts.Rollout); isPlain {
		return f.awaited.Rollout(rollout, generation)
	}
	rollout := f.object.(*fleet.FleetRollout)
	return f.awaited.Fleet(rollout, func() ([]fleet.Plan, error) { return observe.Plans(look, f, rollout) }, func() error { return f.askHub(look, rollout) })
}

// askHub requests a refresh. Its value is new each time, so that the hub asks the members again after this moment.
func (f *follower) askHub(ctx context.Context, rollout *fleet.FleetRollout) error {
	asking := rollout.DeepCopy()
	metav1.SetMetaDataAnnotation(&asking.ObjectMeta, observe.RefreshAnnotation, rand.Text())
	return f.Patch(ctx, asking, client.MergeFrom(rollout))
}

// read gets the object anew. For a wait on a plain Rollout, it returns the generation of the workload.
func (f *follower) read(ctx context.Context) (int64, error) {
	workload := &metav1.PartialObjectMetadata{}
	if rollout, isPlain := f.object.(*rollouts.Rollout); isPlain && f.wait && rollout.Spec.ResourcePlugin == nil {
		workload.SetGroupVersionKind(rollout.Spec.WorkloadRef.GroupVersionKind())
		if err := f.Get(ctx, client.ObjectKey{Namespace: rollout.Namespace, Name: rollout.Spec.WorkloadRef.Name}, workload); client.IgnoreNotFound(err) != nil {
			return 0, err
		}
	}
	next := f.object.DeepCopyObject().(client.Object)
	if err := f.Get(ctx, client.ObjectKeyFromObject(next), next); err != nil {
		return 0, err
	}
	if next.GetUID() != f.object.GetUID() {
		return 0, apierrors.NewNotFound(schema.GroupResource{}, next.GetName())
	}
	f.object = next
	return workload.Generation, nil
}

// show draws the page. With -o it prints the object instead: each version for a watch, and only the last for a wait.
func (f *follower) show(last bool) error {
	if !f.format.isSet() {
		return f.screen.Show(f.staleness+f.page, last)
	}
	if f.printed == f.object.GetResourceVersion() || !f.watch && !last {
		return nil
	}
	f.printed = f.object.GetResourceVersion()
	return f.print(f.command, f.format, f.object, "")
}
