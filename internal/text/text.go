// Package text shapes the sentences that go into statuses and onto terminals.
package text

import (
	"fmt"
	"strings"
	"unicode"
)

const ellipsis = "..."

// Line returns text as one printable line of at most limit bytes. Text from
// clusters goes through it, so that it cannot steer a terminal.
func Line(text string, limit int) string {
	words := strings.FieldsFunc(strings.ToValidUTF8(text, " "), func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
	line := strings.Join(words, " ")
	if len(line) <= limit {
		return line
	}
	return strings.ToValidUTF8(line[:limit-len(ellipsis)], "") + ellipsis
}

// Ends is Line, but takes what is too much from the middle.
func Ends(text string, limit int) string {
	line := Line(text, len(text))
	if len(line) <= limit {
		return line
	}
	end := (limit - len(ellipsis)) / 2
	return strings.ToValidUTF8(line[:end]+ellipsis+line[len(line)-end:], "")
}

// Count returns a number with a noun that takes a plain s in the plural.
func Count(number int, noun string) string {
	if number == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", number, noun)
}

// InBrackets returns a detail to append to a sentence, or nothing if there is none.
func InBrackets(detail string) string {
	if detail == "" {
		return ""
	}
	return " (" + detail + ")"
}

// Few lists the first three names, and counts the others.
func Few(names []string) string {
	const few = 3
	if len(names) > few {
		return strings.Join(names[:few], ", ") + " and " + Count(len(names)-few, "other")
	}
	return strings.Join(names, ", ")
}
