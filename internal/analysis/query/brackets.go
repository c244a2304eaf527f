package query

import (
	"fmt"
	"strings"
)

const openers, closers = "([{", ")]}"

// checkBrackets finds the one kind of mistake that is one in every dialect of PromQL.
func checkBrackets(query string) error {
	var at position
	var open []int
	for i := range len(query) {
		at.pass(query[i])
		switch closes, last := strings.IndexByte(closers, query[i]), len(open)-1; {
		case at.isInString() || at.isInComment():
		case strings.IndexByte(openers, query[i]) >= 0:
			open = append(open, i)
		case closes < 0:
		case last < 0:
			return fmt.Errorf("the %c at %.24q closes nothing", query[i], query[i:])
		case query[open[last]] != openers[closes]:
			return unclosed(query[open[last]:])
		default:
			open = open[:last]
		}
	}
	if len(open) > 0 {
		return unclosed(query[open[len(open)-1]:])
	}
	return nil
}

func unclosed(rest string) error {
	return fmt.Errorf("the %c at %.24q is never closed", rest[0], rest)
}
