package view

import (
	"regexp"
	"slices"
	"strings"
)

var needsNoQuotes = regexp.MustCompile(`^[-\w@%+=:,./]+$`)

// Command returns a command of the plugin, to paste into a POSIX shell. It ends with
// the flags that chose the cluster, so that it cannot act on another.
func Command(clusterFlags []string, words ...string) string {
	line := slices.Concat([]string{"kubectl", "fleetroll"}, words, clusterFlags)
	for i, word := range line {
		if !needsNoQuotes.MatchString(word) {
			line[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(line, " ")
}
