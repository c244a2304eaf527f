package kube

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
)

func TestReturned(t *testing.T) {
	const rules, hosts, both = `{"f:rules":{}}`, `{"f:hosts":{}}`, `{"f:hosts":{},"f:rules":{}}`
	applied := func(manager, fields string) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationApply, FieldsV1: metav1.NewFieldsV1(fields)}
	}
	updated := func(manager, fields string) metav1.ManagedFieldsEntry {
		return metav1.ManagedFieldsEntry{Manager: manager, Operation: metav1.ManagedFieldsOperationUpdate, FieldsV1: metav1.NewFieldsV1(fields)}
	}
	engine := updated(EngineManager, rules)
	for name, tc := range map[string]struct{ before, after, want Owners }{
		"the tool has its field again": {
			Owners{applied("helm", both)}, Owners{applied("helm", hosts), engine}, Owners{applied("helm", both)},
		},
		"even if that was its only one": {
			Owners{applied("mesh", hosts), applied("helm", rules)}, Owners{applied("mesh", hosts), engine}, Owners{applied("mesh", hosts), applied("helm", rules)},
		},
		"an editor that shared it would conflict with the tool": {
			Owners{applied("helm", both), updated("kubectl-edit", rules)}, Owners{applied("helm", hosts), engine}, Owners{applied("helm", both)},
		},
		"and so would a second tool": {
			Owners{applied("helm", both), applied("kubectl", both)},
			Owners{applied("helm", hosts), applied("kubectl", hosts), engine},
			Owners{applied("helm", hosts), applied("kubectl", hosts)},
		},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(tc.want, tc.after.Returned(tc.before)); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
