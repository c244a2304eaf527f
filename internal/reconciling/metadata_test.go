package reconciling

import (
	"context"
	"testing"

	corev1 "k8s.io/api/core/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// patchRecorder keeps the options of the last patch.
type patchRecorder struct {
	client.Writer
	options client.PatchOptions
}

func (r *patchRecorder) Patch(_ context.Context, _ client.Object, _ client.Patch, options ...client.PatchOption) error {
	r.options.ApplyOptions(options)
	return nil
}

func TestNoReadWaitsForTheWriteThatRemovesAnObject(t *testing.T) {
	for _, deleted := range []*metav1.Time{nil, new(metav1.Now())} {
		writer := &patchRecorder{}
		object := &corev1.ConfigMap{ObjectMeta: metav1.ObjectMeta{Finalizers: []string{"last"}, DeletionTimestamp: deleted}}
		if err := EditMetadata(t.Context(), writer, object, func() { object.Finalizers = nil }); err != nil {
			t.Fatal(err)
		}
		if got := writer.options.DisableReadYourWritesConsistency; got != (deleted != nil) {
			t.Errorf("with the deletion time %v, the write is untracked: %t", deleted, got)
		}
	}
}
