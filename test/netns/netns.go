// Package netns runs a suite in a network namespace of its own, where the programs of other
// projects may bind every address and reach nothing but each other.
package netns

import (
	"errors"
	"os"
)

// insideVariable is set for the copy of the suite that runs inside the namespace.
const insideVariable = "FLEETROLL_INSIDE_NETNS"

// ErrUnavailable means that this system or user cannot have a namespace.
var ErrUnavailable = errors.New("the suite needs a network namespace")

// Inside reports whether this process was started by Rerun. It must then call SetUp.
func Inside() bool {
	return os.Getenv(insideVariable) != ""
}
