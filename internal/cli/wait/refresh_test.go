package wait

import (
	"errors"
	"strings"
	"testing"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/fleetroll/fleetroll/hub/observe"
)

func TestAResultAtTheFirstLookNeedsARefresh(t *testing.T) {
	const (
		old, oldCommit, flying = "v1 Healthy Completed", "git1 Healthy Completed/git1 git1=Completed", "v2 Progressing Soaking"
		// asking marks a look at which the hub has yet to answer.
		asking             = "?"
		noResult, anyError = Code(-1), Code(1)
	)
	forbidden := apierrors.NewForbidden(schema.GroupResource{}, "web", nil)
	for name, test := range map[string]struct {
		release   string
		looks     []string
		err       error
		want      Code
		refreshes int
	}{
		"the hub does not answer":              {"", []string{old, asking + old, asking + old}, nil, noResult, 1},
		"nothing else is on its way":           {"", []string{old, asking + old, old}, nil, Done, 1},
		"a change is":                          {"", []string{old, "v1 Pending AwaitingChange v1=Completed", flying, "v2 RolledBack Aborted"}, nil, RolledBack, 1},
		"beside an edit of the spec":           {"", []string{"v1 Healthy Stale", old, asking + old}, nil, noResult, 1},
		"a fix under the same name":            {"git1", []string{"git1 RolledBack Aborted", "git1 Paused AwaitingApproval", "git1 Healthy Completed"}, nil, Done, 1},
		"settings under that name":             {"git1", []string{oldCommit, "config-1 Paused AwaitingApproval git1=Completed config-1="}, nil, noResult, 1},
		"an end that it has watched":           {"", []string{flying, "v2 Healthy Completed"}, forbidden, Done, 0},
		"another wait's refresh":               {"", []string{asking + flying, asking + "v2 Healthy Completed"}, nil, Done, 0},
		"no right to ask":                      {"git1", []string{oldCommit}, forbidden, anyError, 1},
		"no right to ask of the hub's release": {"v1", []string{old}, forbidden, Done, 1},
		"nor a name for it":                    {"", []string{old}, forbidden, anyError, 1},
		"a request that does not get through":  {"", []string{old, old}, errors.New("timeout"), noResult, 2},
	} {
		w, got, refreshes := Tracker{Release: test.release}, noResult, 0
		for _, line := range test.looks {
			line, isAsking := strings.CutPrefix(line, asking)
			rollout, plans := look(line)
			if isAsking {
				rollout.Annotations = map[string]string{observe.RefreshAnnotation: "a"}
			}
			if end, err := w.Fleet(rollout, plans, func() error { refreshes++; return test.err }); err != nil {
				got = anyError
				break
			} else if end != nil {
				got = end.Code
				break
			}
		}
		if got != test.want || refreshes != test.refreshes {
			t.Errorf("%s: got %d after %d refreshes, want %d after %d", name, got, refreshes, test.want, test.refreshes)
		}
	}
}
