package manifest

import (
	"bytes"
	"fmt"
	"regexp"
)

// leftovers are what pasting leaves in a file. They are hard to see, and a parser's error seldom names them.
// Some are fine inside a text, so they only ever explain an error.
var leftovers = []struct {
	line   *regexp.Regexp
	remedy string
}{
	{regexp.MustCompile("(?m)^ {0,3}(```|~~~)"), "is a Markdown fence: remove it"},
	{regexp.MustCompile(`(?m)^[ -]*\t[ \t]*[^\s#]`), "is indented with a tab: use spaces"},
	{regexp.MustCompile(`(?m)^[^#\n]*[\x{a0}\x{2000}-\x{200a}\x{202f}\x{3000}]`), "has a no-break or other special space: use a plain one"},
	{regexp.MustCompile(`(?m)^[^#\n]*[\x{200b}-\x{200f}\x{2060}]`), "has an invisible character: type the line anew"},
	{regexp.MustCompile(`(?m)^[^#\n]*[“”‘’]`), `has curly quotes: use " or '`},
}

// explain adds its likely cause to an error in a text, which has a number of the file's lines before it.
func explain(err error, text []byte, linesBefore int) error {
	for _, leftover := range leftovers {
		if at := leftover.line.FindIndex(text); at != nil {
			return fmt.Errorf("%w\nline %d %s", err, linesBefore+countLines(text[:at[0]])+1, leftover.remedy)
		}
	}
	return err
}

func countLines(text []byte) int {
	return bytes.Count(text, []byte("\n"))
}
