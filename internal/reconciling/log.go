package reconciling

import (
	"context"

	"sigs.k8s.io/controller-runtime/pkg/log"
)

// WithCause returns a context under which every write is logged with its attempt and its cause.
func WithCause(ctx context.Context, attempt, cause string) context.Context {
	return log.IntoContext(ctx, log.FromContext(ctx).WithValues("attempt", attempt, "cause", cause))
}
