package board

import (
	"context"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/fields"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/client-go/rest"
	toolscache "k8s.io/client-go/tools/cache"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/hub/observe"
	"github.com/fleetroll/fleetroll/hub/snapshot"
)

const hiddenNote = "to see every cluster, you need list and watch on Plans, Gates, Assignments and FleetClusters"

// Source reads what lies behind one FleetRollout's status.
type Source struct {
	// reader is nil if the person may not.
	reader client.Reader
}

// Direct returns a Source that asks the hub each time.
func Direct(hub client.Reader) Source {
	return Source{hub}
}

// Watched returns a Source that watches until the context ends, so that a look
// at a thousand clusters costs the hub nothing.
func Watched(ctx context.Context, config *rest.Config, hub client.Client, rollout *fleet.FleetRollout) (Source, error) {
	// A watch that is forbidden would be tried for ever.
	if _, err := Direct(hub).read(ctx, rollout, client.Limit(1)); apierrors.IsForbidden(err) {
		return Source{}, nil
	} else if err != nil {
		return Source{}, err
	}
	named := cache.ByObject{Field: fields.OneTermEqualSelector(metav1.ObjectNameField, string(rollout.UID))}
	watched, err := cache.New(config, cache.Options{
		Scheme: hub.Scheme(), Mapper: hub.RESTMapper(),
		DefaultTransform: cache.TransformStripManagedFields(), DefaultUnsafeDisableDeepCopy: new(true),
		// Whoever reads the FleetRollout sees the same error, and tells of it.
		DefaultWatchErrorHandler: func(context.Context, *toolscache.Reflector, error) {},
		ByObject: map[client.Object]cache.ByObject{
			&fleet.Gate{}: named, &fleet.Assignment{}: named,
			&fleet.Plan{}: {
				Namespaces: map[string]cache.Config{rollout.Namespace: {}},
				Label:      labels.SelectorFromSet(labels.Set{fleet.FleetRolloutLabel: string(rollout.UID)}),
			},
		},
	})
	if err != nil {
		return Source{}, err
	}
	for _, kind := range []client.Object{&fleet.Gate{}, &fleet.Assignment{}, &fleet.Plan{}, &fleet.FleetCluster{}} {
		if err := watched.IndexField(ctx, kind, metav1.ObjectNameField, func(object client.Object) []string { return []string{object.GetName()} }); err != nil {
			return Source{}, err
		}
	}
	go watched.Start(ctx) //nolint:errcheck // It fails only if started twice.
	if !watched.WaitForCacheSync(ctx) {
		return Source{}, ctx.Err()
	}
	return Source{watched}, nil
}

// Board takes one look.
func (s Source) Board(ctx context.Context, rollout *fleet.FleetRollout) (Board, error) {
	if s.reader != nil {
		if in, err := s.read(ctx, rollout); err == nil {
			return Build(in), nil
		} else if !apierrors.IsForbidden(err) {
			return Board{}, err
		}
	}
	b := Build(snapshot.Input{FleetRollout: rollout})
	b.Notes = append(b.Notes, hiddenNote)
	return b, nil
}

func (s Source) read(ctx context.Context, rollout *fleet.FleetRollout, options ...client.ListOption) (snapshot.Input, error) {
	in, _, err := observe.Read(ctx, s.reader, rollout, isLive, options...)
	return in, err
}
