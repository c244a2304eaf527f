package cmd

import (
	"errors"

	"github.com/fleetroll/fleetroll/internal/cli/decision"
	"github.com/fleetroll/fleetroll/internal/cli/wait"
)

// resultError is a result other than done.
type resultError struct {
	*wait.Result
}

func (e resultError) Error() string {
	return e.String()
}

// ExitCode returns the code with which the plugin exits after a command's error.
func ExitCode(err error) int {
	if end, is := errors.AsType[resultError](err); is {
		return int(end.Code)
	}
	if _, is := errors.AsType[decision.UnansweredError](err); is {
		return int(wait.Unanswered)
	}
	if err != nil {
		return 1
	}
	return 0
}
