package statefulset

import (
	"testing"

	. "github.com/onsi/gomega"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/workload"
	"github.com/fleetroll/fleetroll/agent/workload/podset"
)

func ofFive(fields kube.Fields) *unstructured.Unstructured {
	object := &unstructured.Unstructured{Object: map[string]any{}}
	kube.Fields{"metadata.name": "web", "spec.replicas": int64(5), "status.currentRevision": "web-v1"}.ApplyTo(object)
	fields.ApplyTo(object)
	return object
}

func pods(revision string, ready bool, ordinals ...string) []workload.Pod {
	var list []workload.Pod
	for _, ordinal := range ordinals {
		list = append(list, workload.Pod{Name: "web-" + ordinal, Revision: revision, Ready: ready})
	}
	return list
}

func TestAdmit(t *testing.T) {
	for name, test := range map[string]struct {
		spec    kube.Fields
		updated []string
		wanted  int32
		want    int64
	}{
		"a step of no pods holds at any size":   {want: 32767},
		"the highest ordinals go first":         {wanted: 2, want: 3},
		"a finished step keeps its partition":   {updated: []string{"3", "4"}, wanted: 2, want: 3},
		"every pod":                             {wanted: 5, want: 0},
		"pods that a revert never left count":   {updated: []string{"0", "1", "2"}, wanted: 4, want: 4},
		"a pod that scaling left lower counts":  {updated: []string{"2"}, wanted: 1, want: 5},
		"a pod that is scaled away does not":    {updated: []string{"5"}, wanted: 1, want: 4},
		"the partition is relative to start":    {spec: kube.Fields{"spec.ordinals.start": int64(7)}, updated: []string{"11"}, wanted: 2, want: 3},
		"reserved ordinals do not count":        {spec: kube.Fields{"spec.reserveOrdinals": []any{int64(0), "2-3"}}, updated: []string{"7"}, wanted: 2, want: 3},
		"without an order it is a count of old": {spec: kube.Fields{rollingUpdateField + ".unorderedUpdate": map[string]any{}}, updated: []string{"0"}, wanted: 2, want: 3},
	} {
		t.Run(name, func(t *testing.T) {
			got := kind{}.Admit(ofFive(test.spec), workload.Target{Updated: test.wanted}, podset.Census{Updated: pods("web-v2", true, test.updated...)})
			NewWithT(t).Expect(got).To(Equal(kube.Fields{partitionField: test.want}))
		})
	}
}

func TestStuck(t *testing.T) {
	lower := pods("web-v1", true, "0", "1", "2")
	for name, test := range map[string]struct {
		partition int64
		pods      podset.Census
		want      []workload.Pod
	}{
		"a broken pod of the template is left alone": {3, podset.Census{Stable: lower, Updated: pods("web-v3", false, "3")}, nil},
		"broken abandoned pods go, wherever they are": {
			4, podset.Census{Stable: lower, Abandoned: pods("web-v2", false, "3", "4")}, pods("web-v2", false, "3", "4"),
		},
		"unless they would come back the same":           {4, podset.Census{Abandoned: pods("web-v1", false, "0")}, nil},
		"a broken stable pod within the step goes":       {3, podset.Census{Stable: append(pods("web-v1", false, "3", "4"), lower...)}, pods("web-v1", false, "3")},
		"one that is about to be updated in place stays": {3, podset.Census{Stable: append([]workload.Pod{{Name: "web-3", Revision: "web-v1", AboutToUpdate: true}}, lower...)}, nil},
		"one outside the step stays":                     {4, podset.Census{Stable: append(pods("web-v1", false, "3", "4"), lower...)}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			NewWithT(t).Expect(kind{}.Stuck(ofFive(kube.Fields{partitionField: test.partition}), test.pods)).To(Equal(test.want))
		})
	}
}

func TestOverridesRefuseWhatCouldNotBeHandedBack(t *testing.T) {
	for refusal, spec := range map[string]kube.Fields{
		"neither RollingUpdate nor OnDelete": {typeField: "Sometimes"},
		"may not be set":                     {typeField: onDelete, partitionField: int64(1)},
		"not a number or a percentage":       {partitionField: int64(-1)},
	} {
		NewWithT(t).Expect(kind{}.Overrides(ofFive(spec))).Error().To(MatchError(ContainSubstring(refusal)))
	}
}
