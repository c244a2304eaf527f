//go:build !linux

package netns

import "fmt"

// Rerun works only on Linux.
func Rerun([]string) (exitCode int, err error) { return 0, SetUp() }

// SetUp works only on Linux.
func SetUp() error { return fmt.Errorf("%w, which only Linux has", ErrUnavailable) }
