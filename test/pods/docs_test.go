package pods

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
)

var shellBlock = regexp.MustCompile("(?s)```sh\n(.*?)\n```")

// documented returns the one block of commands in a page of docs/ that has some text.
func (w *world) documented(t *testing.T, page, text string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join(w.root, "docs", page))
	expect(t).Expect(err).NotTo(HaveOccurred())
	var blocks []string
	for _, match := range shellBlock.FindAllStringSubmatch(string(content), -1) {
		if strings.Contains(match[1], text) {
			blocks = append(blocks, match[1])
		}
	}
	expect(t).Expect(blocks).To(HaveLen(1), "the blocks of docs/%s that have %q", page, text)
	return blocks[0]
}
