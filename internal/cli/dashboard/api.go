package dashboard

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
)

const maxMoments = 60

// offered are the actions that the page has buttons for.
var offered = []fleet.Action{fleet.ActionApprove, fleet.ActionAbort, fleet.ActionRetry, fleet.ActionResume}

func (s *server) releases(r *http.Request) (any, error) {
	list := &fleet.FleetRolloutList{}
	err := s.hub.List(r.Context(), list, client.InNamespace(s.Namespace))
	boards := make([]board.Board, len(list.Items))
	for i, rollout := range list.Items {
		boards[i] = board.Board{Namespace: rollout.Namespace, Name: rollout.Name, Status: rollout.Status}
	}
	return boards, err
}

// requestedRollout asks the hub each time, so that the page learns when it is out of reach.
func (s *server) requestedRollout(r *http.Request) (*fleet.FleetRollout, error) {
	key, rollout := client.ObjectKey{Namespace: r.PathValue("namespace"), Name: r.PathValue("name")}, &fleet.FleetRollout{}
	if s.Namespace != "" && key.Namespace != s.Namespace {
		return nil, forbidden("this dashboard shows only the namespace " + s.Namespace)
	}
	return rollout, s.hub.Get(r.Context(), key, rollout)
}

func (s *server) release(r *http.Request) (any, error) {
	rollout, err := s.requestedRollout(r)
	if err != nil {
		return nil, err
	}
	b, err := s.sources.board(r.Context(), rollout)
	if err != nil {
		return nil, err
	}
	if s.ReadOnly {
		b.Actions = nil
	}
	events := &corev1.EventList{}
	err = s.hub.List(r.Context(), events, client.InNamespace(rollout.Namespace), client.MatchingFields{"involvedObject.uid": string(rollout.UID)})
	if err != nil && !apierrors.IsForbidden(err) {
		return nil, err
	}
	b.Timeline = withEvents(b.Timeline, events.Items)
	return b, nil
}

// withEvents adds the steps between what the Plans record, for as long as Kubernetes keeps them. The newest comes first.
func withEvents(moments []board.Moment, events []corev1.Event) []board.Moment {
	for _, event := range events {
		if !strings.HasPrefix(event.Reason, "Decision") {
			moments = append(moments, board.Moment{Time: event.EventTime.Time, Title: event.Reason, Detail: event.Message, Warning: event.Type == corev1.EventTypeWarning})
		}
	}
	slices.SortStableFunc(moments, func(a, b board.Moment) int { return a.Time.Compare(b.Time) })
	slices.Reverse(moments)
	return moments[:min(len(moments), maxMoments)]
}

func (s *server) decide(r *http.Request) (any, error) {
	if s.ReadOnly {
		return nil, forbidden("this dashboard is read-only")
	}
	var request decision.Request
	if err := json.NewDecoder(r.Body).Decode(&request); err != nil {
		return nil, apierrors.NewBadRequest("the body is not a decision: " + err.Error())
	}
	if !slices.Contains(offered, request.Action) || request.Attempt == "" {
		return nil, apierrors.NewBadRequest("give the attempt, and one of the actions Approve, Abort, Retry and Resume")
	}
	rollout, err := s.requestedRollout(r)
	if err != nil {
		return nil, err
	}
	// The person may have looked at the question for a long time.
	request.Exact = true
	done, err := decision.Make(r.Context(), s.hub, rollout, request, decision.DefaultPatience)
	return map[string]string{"message": done}, err
}

type member struct {
	Name      string            `json:"name"`
	Labels    map[string]string `json:"labels,omitempty"`
	Ready     bool              `json:"ready"`
	Suspended bool              `json:"suspended"`
	Message   string            `json:"message"`
}

func (s *server) clusters(r *http.Request) (any, error) {
	list := &fleet.FleetClusterList{}
	err := s.hub.List(r.Context(), list)
	members := make([]member, len(list.Items))
	for i, cluster := range list.Items {
		members[i] = member{Name: cluster.Name, Labels: cluster.Labels, Suspended: cluster.Spec.Suspended}
		if ready := meta.FindStatusCondition(cluster.Status.Conditions, fleet.ConditionReady); ready != nil {
			members[i].Ready, members[i].Message = ready.Status == metav1.ConditionTrue, ready.Message
		}
	}
	return members, err
}

func forbidden(message string) error {
	return &apierrors.StatusError{ErrStatus: metav1.Status{Code: http.StatusForbidden, Message: message}}
}
