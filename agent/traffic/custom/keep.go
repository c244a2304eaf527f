package custom

import (
	"context"

	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"sigs.k8s.io/controller-runtime/pkg/client"

	"github.com/fleetroll/fleetroll/agent/kube"
	"github.com/fleetroll/fleetroll/agent/traffic"
	"github.com/fleetroll/fleetroll/agent/traffic/script"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// Keep puts the splits that a stored object has into another's write of it. After an error, that has only their history.
func Keep(ctx context.Context, direct client.Client, stored, incoming *unstructured.Unstructured) error {
	last, err := historyOf(stored)
	if err != nil || len(last.Shares) == 0 {
		return nil //nolint:nilerr // This write may be the one that repairs a damaged history.
	}
	r := router{
		scope:   traffic.Scope{Access: kube.Access{Client: direct}, Namespace: stored.GetNamespace()},
		ref:     rollouts.ObjectRef{APIVersion: stored.GetAPIVersion(), Kind: stored.GetKind(), Name: stored.GetName()},
		scripts: script.Direct(direct),
	}
	// In a second call for one write, the content is that of the first call's history.
	carried, unreadable := historyOf(incoming)
	if unreadable != nil || len(carried.Shares) == 0 {
		carried = last
	}
	kept := last.written
	// A manifest that is only applied again needs no script.
	if owners := r.revert(contentOf(incoming), carried, nil); !owners.equal(*last.original) {
		var rewritten *unstructured.Unstructured
		if rewritten, err = r.rewrite(ctx, stored, owners, last, last.rewriteState); err == nil {
			stored, kept = rewritten, contentOf(rewritten)
		} else {
			kept = contentOf(incoming)
		}
	}
	incoming.Object = kept.in(incoming).Object
	for _, key := range []string{originalAnnotation, RewriteAnnotation} {
		kube.SetAnnotation(incoming, key, kube.Annotation(stored, key))
	}
	return err
}
