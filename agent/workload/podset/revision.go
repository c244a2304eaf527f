package podset

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	appsv1 "k8s.io/api/apps/v1"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/validation"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/watch"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/adapter"
)

var revisionKind = appsv1.SchemeGroupVersion.WithKind("ControllerRevision")

// revision is what the agent keeps of a ControllerRevision.
type revision struct {
	name   string
	owner  types.UID
	number int64
	// template and placement are the template's Digest and Placement.
	template, placement string
}

// history holds a workload's revisions, latest first.
type history []revision

// SameRevision reports whether two names or labels mean one revision. Controllers
// label pods with a revision's whole name or with the hash at its end.
func SameRevision(a, b string) bool {
	return a != "" && b != "" && (a == b || strings.HasSuffix(a, "-"+b) || strings.HasSuffix(b, "-"+a))
}

// labelValue returns the form in which the kind's pods show a revision.
func (t Traits) labelValue(name string) string {
	if t.ShortHash || len(name) > validation.LabelValueMaxLength {
		return name[strings.LastIndex(name, "-")+1:]
	}
	return name
}

func readHistory(ctx context.Context, object *adapter.Object) (history, error) {
	query, err := object.Children(revisionKind)
	if err != nil {
		return nil, err
	}
	revisions, err := watch.List(ctx, object.Access.Pass, query, parseRevision)
	revisions = slices.DeleteFunc(revisions, func(r revision) bool { return r.owner != object.GetUID() })
	slices.SortFunc(revisions, func(a, b revision) int {
		return cmp.Or(cmp.Compare(b.number, a.number), cmp.Compare(a.name, b.name))
	})
	return revisions, err
}

func parseRevision(object *unstructured.Unstructured) (revision, error) {
	number, _ := kube.Field(object, "revision").(int64)
	template := templateIn(object)
	return revision{name: object.GetName(), owner: kube.OwnerOf(object), number: number, template: template.Digest(), placement: template.Placement()}, nil
}

// templateIn reads a ControllerRevision, whose data is a patch that replaces the template.
func templateIn(object *unstructured.Unstructured) workload.Template {
	patch, _ := kube.Field(object, "data").(map[string]any)
	template := workload.TemplateInForce(&unstructured.Unstructured{Object: patch})
	delete(template, "$patch")
	return template
}

// withTemplate returns the name of the latest revision with a template, or nothing.
func (h history) withTemplate(digest string) string {
	for _, r := range h {
		if r.template == digest {
			return r.name
		}
	}
	return ""
}

// age is a revision's place in the history. One that is not in it is the oldest.
func (h history) age(name string) int {
	if i := slices.IndexFunc(h, func(r revision) bool { return SameRevision(r.name, name) }); i >= 0 {
		return i
	}
	return len(h)
}

// placement returns a revision's, or nothing if it is not in the history.
func (h history) placement(name string) string {
	if age := h.age(name); age < len(h) {
		return h[age].placement
	}
	return ""
}

// StableTemplate implements adapter.Driver.
func (d *driver) StableTemplate(ctx context.Context) (workload.Template, error) {
	return d.templateOf(ctx, d.stable)
}

// RunningTemplate implements adapter.Driver.
func (d *driver) RunningTemplate(ctx context.Context, preferred string) (workload.Template, error) {
	if d.hold.From != "" && SameRevision(d.stable, d.history.withTemplate(preferred)) {
		// The engine keeps it or brings it back, even if only other pods are ready for a moment.
		return d.StableTemplate(ctx)
	}
	pods, counts := ready(d.pods.Live()), map[string]int{}
	if len(pods) == 0 {
		pods = d.pods.Live()
	}
	isPreferred := func(pod workload.Pod) bool { return SameRevision(pod.Revision, d.history.withTemplate(preferred)) }
	left := workload.Where(pods, func(pod workload.Pod) bool { return isPreferred(pod) || !SameRevision(pod.Revision, d.updated) })
	if len(left) == 0 || d.isSwapped() {
		return d.StableTemplate(ctx)
	}
	for _, pod := range left {
		counts[pod.Revision]++
	}
	return d.templateOf(ctx, slices.MinFunc(left, func(a, b workload.Pod) int {
		return cmp.Or(adapter.TrueFirst(isPreferred(a), isPreferred(b)), cmp.Compare(counts[b.Revision], counts[a.Revision]), a.Created.Compare(b.Created))
	}).Revision)
}

func (d *driver) templateOf(ctx context.Context, name string) (workload.Template, error) {
	age := d.history.age(name)
	// Until the controller has seen a new template, the revision that status calls updated is the one before.
	mayBeEarlier := !kube.IsObserved(d.object.Unstructured) && age < len(d.history)
	switch {
	case name == "":
		return nil, nil
	case d.isSwapped() || name == d.updated && !mayBeEarlier:
		return workload.TemplateInForce(d.object.Unstructured), nil
	}
	if age < len(d.history) {
		stored := kube.Stub(revisionKind, d.object.GetNamespace(), d.history[age].name)
		if err := d.object.Access.Client.Get(ctx, client.ObjectKeyFromObject(stored), stored); err != nil {
			return nil, fmt.Errorf("reading %s: %w", kube.Describe(stored), err)
		}
		if template := templateIn(stored); len(template) > 0 {
			return template, nil
		}
	}
	return d.hold.Origin, nil
}
