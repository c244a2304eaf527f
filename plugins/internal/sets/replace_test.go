package sets

import (
	"strconv"
	"strings"
	"testing"
	"time"
)

// podsFrom reads pods from the highest ordinal down: s is stable, u updated and a
// abandoned. A ! follows one that is not ready, and a - one that is leaving. Stable ones are the oldest.
func podsFrom(picture string) []pod {
	words := strings.Split(picture, ",")
	pods := make([]pod, len(words))
	for i, word := range words {
		pods[i] = pod{name: strconv.Itoa(len(words) - 1 - i), revision: word[:1], leaving: word[1:] == "-", ready: len(word) == 1, available: len(word) == 1}
		if word[0] != 's' {
			pods[i].created = time.Unix(1, 0)
		}
	}
	return pods
}

func TestPlan(t *testing.T) {
	for name, tc := range map[string]struct {
		pods string
		replacement
		// next is the template in force, and the pods to delete.
		next string
	}{
		"the highest ordinal goes first":          {"s,s,s", replacement{total: 3, want: 2}, "u 2"},
		"as many go as may be unavailable":        {"s,s,s", replacement{total: 3, want: 3, maxUnavailable: 2}, "u 2 1"},
		"but no more than the step has":           {"s,s,s", replacement{total: 3, want: 1, maxUnavailable: 2}, "u 2"},
		"a leaving pod comes back as a new one":   {"s-,s,s", replacement{total: 3, want: 1, maxUnavailable: 2}, "u"},
		"a broken new pod stops the rest":         {"u!,s,s", replacement{total: 3, want: 3}, "u"},
		"an unready old pod costs nothing":        {"s,s,s!", replacement{total: 3, want: 1}, "u 0"},
		"at a step, a lost pod comes back stable": {"u,s", replacement{total: 3, want: 1}, "s"},
		"growth comes before the step":            {"s,s", replacement{total: 5, want: 1}, "s"},
		"unless a broken pod blocks it":           {"s!", replacement{total: 3, want: 1, ordered: true}, "u 0"},
		"a surplus rolls back":                    {"u,u,s", replacement{total: 3, want: 1}, "s 2"},
		"abandoned pods are replaced first":       {"s,a,s", replacement{total: 3, want: 1}, "u 1"},
		"and otherwise stay":                      {"u,a,s", replacement{total: 3, want: 1}, "s"},
		"unless they are drained":                 {"u,a,s", replacement{total: 3, want: 1, drain: true}, "s 1"},
		"a rollback passes an older breakage":     {"u,s,s!", replacement{total: 3}, "s 2"},
		"but not if the pod would stay away":      {"u,s,s!", replacement{total: 3, ordered: true}, "s"},
		"a stranded pod is no canary":             {"s,s", replacement{total: 3, stranded: 1, want: 1, maxUnavailable: 2}, "u 1"},
		"but it counts as unavailable":            {"s,s", replacement{total: 3, stranded: 1, want: 1}, "u"},
		"and blocks an ordered set":               {"s,s", replacement{total: 3, stranded: 1, want: 1, maxUnavailable: 2, ordered: true}, "u"},
		"a rollback passes it":                    {"u,s", replacement{total: 3, stranded: 1}, "s 1"},
		"a template with no node stays in force":  {"s-", replacement{movesNodes: true}, "u"},
		"outside a release all become stable":     {"a!,a,s", replacement{total: 3, want: 3, updated: "s"}, "s 2"},
	} {
		t.Run(name, func(t *testing.T) {
			r := tc.replacement
			r.pods, r.stable, r.maxUnavailable = podsFrom(tc.pods), "s", max(1, r.maxUnavailable)
			r.available = len(where(r.pods, isAvailable))
			if r.updated == "" {
				r.updated = "u"
			}
			forward, doomed := r.plan()
			got := map[bool]string{true: "u", false: "s"}[forward]
			for _, p := range doomed {
				got += " " + p.name
			}
			if got != tc.next {
				t.Errorf("got %q, want %q", got, tc.next)
			}
		})
	}
}
