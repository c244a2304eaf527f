// Package conflict repeats a read and its write, when another write has come between them.
package conflict

import (
	"time"

	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"
)

// Backoff lasts about 10 seconds. That of client-go gives up after 0.3, and a workload in mid-release is written more often than that.
var Backoff = wait.Backoff{Steps: 20, Duration: 10 * time.Millisecond, Factor: 1.35, Jitter: 0.5}

// Retry calls write until it ends in no conflict.
func Retry(write func() error) error {
	return retry.RetryOnConflict(Backoff, write)
}
