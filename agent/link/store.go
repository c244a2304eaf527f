package link

import (
	"context"
	"fmt"
	"reflect"
	"slices"

	appsv1 "k8s.io/api/apps/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/json"
	"sigs.k8s.io/controller-runtime/pkg/cache"
	"sigs.k8s.io/controller-runtime/pkg/client"
	"sigs.k8s.io/controller-runtime/pkg/handler"
	"sigs.k8s.io/controller-runtime/pkg/source"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/reconciling"
)

// +kubebuilder:rbac:groups=agent.fleetroll.io,resources=releasestates,verbs=get;list;watch;create;update;delete
// +kubebuilder:rbac:groups=apps,resources=controllerrevisions,verbs=get;create;delete

// store keeps an Assignment's ReleaseState, and the templates that it names. The workload's own history may be pruned at any time.
// The link is the only writer, so the state is read once, and again after a write has failed or someone has deleted it.
type store struct {
	// client is not cached.
	client     client.Client
	name       types.NamespacedName
	assignment string
	// stored has no UID if there is none.
	stored *state.ReleaseState
	// coOwners own the templates too, so that those outlast a state that someone deletes.
	coOwners []metav1.OwnerReference
	// checked is the attempt and the stable template that update has last made sure of.
	checked [2]string
	// inHand holds the templates that this pass has seen or made, by digest.
	inHand map[string]workload.Template
}

func openStore(ctx context.Context, direct client.Client, assignment *fleet.Assignment) (*store, error) {
	s := &store{
		client: direct, assignment: assignment.Name, stored: &state.ReleaseState{},
		name: types.NamespacedName{Namespace: assignment.Spec.Namespace, Name: assignment.Spec.Name},
	}
	if err := direct.Get(ctx, s.name, s.stored); client.IgnoreNotFound(err) != nil {
		return nil, fmt.Errorf("reading ReleaseState %s: %w", s.name.Name, err)
	}
	if format := s.stored.Spec.Format; format > state.Format {
		return nil, fmt.Errorf("ReleaseState %s has format %d, which only a later agent can read", s.name.Name, format)
	}
	return s, nil
}

// seemsDeleted is also true while a cache has yet to show a new state.
func (s *store) seemsDeleted(ctx context.Context, cached client.Reader) bool {
	return s.stored.UID != "" && apierrors.IsNotFound(cached.Get(ctx, s.name, stateMetadata()))
}

// deletedStates does not make the controller wait for its first list. With the CRD missing, that would end the agent, and its webhook with it.
func deletedStates(informers cache.Cache, enqueue handler.EventHandler) source.Source {
	return source.Func(source.Kind[client.Object](informers, stateMetadata(), enqueue, reconciling.OnlyDeletions).Start)
}

func stateMetadata() *metav1.PartialObjectMetadata {
	object := &metav1.PartialObjectMetadata{}
	object.SetGroupVersionKind(state.Kind)
	return object
}

// spec leaves out what an earlier FleetRollout of the same name has left.
func (s *store) spec() state.Spec {
	if !s.isOwn() {
		return state.Spec{Format: state.Format, Assignment: s.assignment}
	}
	return s.stored.Spec
}

func (s *store) isOwn() bool {
	return s.stored.Spec.Assignment == s.assignment
}

// update saves a target's state if it has changed. While the stable template is in hand, it also makes sure, once for each
// attempt, that a copy is saved. Someone may have deleted that.
func (s *store) update(ctx context.Context, before, after state.Target) error {
	check := [2]string{after.Attempt.ID, after.BeforeAttempt().Template}
	if _, isInHand := s.inHand[check[1]]; isInHand && check != s.checked && slices.Contains(s.spec().Templates(), check[1]) {
		if err := s.saveTemplate(ctx, check[1]); err != nil {
			return err
		}
		s.checked = check
	}
	if reflect.DeepEqual(before, after) {
		return nil
	}
	return s.save(ctx, after)
}

// save stores a target's state, after the templates that it names.
func (s *store) save(ctx context.Context, target state.Target) error {
	before := s.spec()
	if err := s.create(ctx); err != nil {
		return fmt.Errorf("creating ReleaseState %s: %w", s.name.Name, err)
	}
	next := s.stored.DeepCopy()
	next.Spec, next.ManagedFields = before.With(target), reconciling.Untracked()
	for _, digest := range without(next.Spec.Templates(), before.Templates()) {
		if err := s.saveTemplate(ctx, digest); err != nil {
			return fmt.Errorf("saving template %s: %w", digest, err)
		}
	}
	if err := s.client.Update(ctx, next); err != nil {
		return fmt.Errorf("updating ReleaseState %s: %w", s.name.Name, err)
	}
	s.stored = next
	return s.deleteTemplates(ctx, s.assignment, without(before.Templates(), next.Spec.Templates()))
}

// create makes an empty state if there is none, as templates need their owner first.
func (s *store) create(ctx context.Context) error {
	if s.isOwn() {
		return nil
	}
	empty := &state.ReleaseState{ObjectMeta: metav1.ObjectMeta{Namespace: s.name.Namespace, Name: s.name.Name}, Spec: s.spec()}
	if err := s.delete(ctx); err != nil {
		return err
	}
	if err := s.client.Create(ctx, empty); err != nil {
		return err
	}
	s.stored = empty
	return nil
}

// delete removes the templates first, as the workload would keep them.
func (s *store) delete(ctx context.Context) error {
	if s.stored.UID == "" {
		return nil
	}
	if err := s.deleteTemplates(ctx, s.stored.Spec.Assignment, s.stored.Spec.Templates()); err != nil {
		return err
	}
	if err := s.client.Delete(ctx, s.stored, client.Preconditions{UID: &s.stored.UID}); client.IgnoreNotFound(err) != nil {
		return fmt.Errorf("deleting ReleaseState %s: %w", s.name.Name, err)
	}
	s.stored = &state.ReleaseState{}
	return nil
}

// add puts a template in hand, and returns its digest.
func (s *store) add(template workload.Template) string {
	digest := template.Digest()
	s.inHand[digest] = template
	return digest
}

// template returns one that is in hand or saved, or nil for no digest.
func (s *store) template(ctx context.Context, digest string) (workload.Template, error) {
	if template, found := s.inHand[digest]; found || digest == "" {
		return template, nil
	}
	return s.readTemplate(ctx, s.assignment, digest)
}

func (s *store) readTemplate(ctx context.Context, uid, digest string) (workload.Template, error) {
	revision := s.revisionOf(uid, digest)
	if err := s.client.Get(ctx, client.ObjectKeyFromObject(revision), revision); err != nil {
		return nil, fmt.Errorf("reading a saved template: %w", err)
	}
	var template map[string]any
	if err := json.Unmarshal(revision.Data.Raw, &template); err != nil {
		return nil, fmt.Errorf("reading ControllerRevision %s: %w", revision.Name, err)
	}
	s.inHand[digest] = template
	return template, nil
}

// saveTemplate skips one that someone has deleted. That matters only once it has to be written.
func (s *store) saveTemplate(ctx context.Context, digest string) error {
	template, err := s.template(ctx, digest)
	if apierrors.IsNotFound(err) {
		return nil
	} else if err != nil {
		return err
	}
	revision := s.revisionOf(s.assignment, digest)
	revision.OwnerReferences = []metav1.OwnerReference{{
		APIVersion: state.Kind.GroupVersion().String(), Kind: state.Kind.Kind, Name: s.stored.Name, UID: s.stored.UID, Controller: new(true),
	}}
	revision.OwnerReferences = append(revision.OwnerReferences, s.coOwners...)
	if revision.Data.Raw, err = json.Marshal(template); err != nil {
		return err
	}
	return client.IgnoreAlreadyExists(s.client.Create(ctx, revision))
}

func (s *store) deleteTemplates(ctx context.Context, uid string, digests []string) error {
	for _, digest := range digests {
		if err := s.client.Delete(ctx, s.revisionOf(uid, digest)); client.IgnoreNotFound(err) != nil {
			return fmt.Errorf("deleting a saved template: %w", err)
		}
	}
	return nil
}

// revisionOf has the FleetRollout's UID in its name, so that the garbage of a deleted one is never
// taken for a template of its successor. In format 1 it is the local Rollout's.
func (s *store) revisionOf(uid, digest string) *appsv1.ControllerRevision {
	name := fmt.Sprintf("%s-%.8s-%s", s.name.Name, uid, digest)
	return &appsv1.ControllerRevision{ObjectMeta: metav1.ObjectMeta{Namespace: s.name.Namespace, Name: name}}
}

func without(digests, others []string) []string {
	return slices.DeleteFunc(digests, func(digest string) bool { return slices.Contains(others, digest) })
}
