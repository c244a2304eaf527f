// Package reconciling holds the habits that all of Fleetroll's controllers share.
package reconciling

import (
	"errors"
	"fmt"
	"strings"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/client-go/tools/events"
	"k8s.io/client-go/util/workqueue"
	"sigs.k8s.io/controller-runtime/pkg/controller"
	"sigs.k8s.io/controller-runtime/pkg/reconcile"

	"github.com/fleetroll/fleetroll/internal/text"
)

// Soon is the wait before a pass that is due now, but that no event will cause.
const Soon = 10 * time.Millisecond

const (
	// longestBackoff keeps a fixed error, or a deadline behind one, from going unnoticed.
	longestBackoff = 10 * time.Second
	// conflictDelay is a fallback: the write that caused a conflict also causes a pass.
	conflictDelay = 200 * time.Millisecond
	passTimeout   = 2 * time.Minute
	// MaxEventLength is the API server's limit.
	MaxEventLength = 1024
)

// Options returns the options of a controller with a number of workers.
func Options(workers int) controller.Options {
	return controller.Options{
		MaxConcurrentReconciles: workers,
		RateLimiter:             workqueue.NewTypedItemExponentialFailureRateLimiter[reconcile.Request](10*time.Millisecond, longestBackoff),
		ReconciliationTimeout:   passTimeout,
	}
}

// Retry returns the result of a pass that ended in an error. A conflict is not
// a failure: it means to decide again.
func Retry(err error) (reconcile.Result, error) {
	if apierrors.IsConflict(err) {
		return reconcile.Result{RequeueAfter: conflictDelay}, nil
	}
	return reconcile.Result{}, err
}

// ErrorText returns an error as a planner shows it, or "" for nil. Of a refusal it keeps the first
// cause, without the API server's preamble, so that the remedy at its end fits in a report.
func ErrorText(err error) string {
	if err == nil {
		return ""
	}
	refusal, is := errors.AsType[*apierrors.StatusError](err)
	if !is || !apierrors.IsInvalid(err) || refusal.ErrStatus.Details == nil {
		return err.Error()
	}
	causes := refusal.ErrStatus.Details.Causes
	if len(causes) == 0 || causes[0].Field == "" {
		return err.Error()
	}
	first := causes[0].Field + ": " + causes[0].Message
	if len(causes) > 1 {
		first += fmt.Sprintf(" (and %d more)", len(causes)-1)
	}
	return strings.Replace(err.Error(), refusal.Error(), first, 1)
}

// Announce records an Event. The recorder folds Events that share a reason and
// an object's version, so the object must be the result of the status write.
func Announce(recorder events.EventRecorder, object runtime.Object, eventType, reason, message string) {
	recorder.Eventf(object, nil, eventType, reason, "Release", "%s", text.Line(message, MaxEventLength))
}

// Untracked is the value that clears an object's managed fields, after which the API server stops keeping
// them. For objects that are written often and never applied, they are much of the cost of each write and watch event.
func Untracked() []metav1.ManagedFieldsEntry {
	return []metav1.ManagedFieldsEntry{{}}
}
