package kube

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestGiveBack(t *testing.T) {
	type entries = []metav1.ManagedFieldsEntry
	applied := func(fields string) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{Manager: "helm", Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(fields)}
	}
	all, some, other := applied(`{"f:a":{},"f:b":{}}`), applied(`{"f:a":{}}`), applied(`{"f:c":{}}`)
	edit := metav1.ManagedFieldsEntry{Manager: "helm", Operation: metav1.ManagedFieldsOperationUpdate}
	const second = "/metadata/managedFields/1"

	for name, test := range map[string]struct {
		before, written, latest entries
		want                    []operation
	}{
		"what was taken":                {entries{all}, entries{some}, entries{edit, some}, []operation{{"test", second, some}, {"replace", second, all}}},
		"also if that was all":          {entries{all}, nil, entries{edit}, []operation{{"add", "/metadata/managedFields/-", all}}},
		"nothing if nothing was":        {entries{all}, entries{all}, entries{all}, nil},
		"nothing after another apply":   {entries{all}, entries{some}, entries{other}, nil},
		"nothing to one who only edits": {entries{edit}, nil, nil, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, giveBack(test.before, test.written, test.latest)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
