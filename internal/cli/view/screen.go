package view

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"
)

var colourCode = regexp.MustCompile("\x1b\\[[0-9]*m")

// Screen shows one page after another: in place on a terminal, and else each below the last.
type Screen struct {
	Out io.Writer
	// Size returns the terminal's, or zeros if Out is none.
	Size func() (width, height int)

	shown string
	// rows is what the shown page takes of a terminal.
	rows int
}

// Show cuts a page to the terminal, as what has scrolled away cannot be drawn again. The last page stays whole.
func (s *Screen) Show(page string, last bool) error {
	width, height := s.Size()
	var prefix string
	rows := 0
	switch {
	case width > 0 && height > 0:
		if !last {
			page, rows = fit(page, width, height-1)
		}
		if s.rows > 0 {
			prefix = fmt.Sprintf("\r\x1b[%dA\x1b[J", s.rows)
		}
	case s.shown != "":
		prefix = "\n"
	}
	if page == s.shown {
		return nil
	}
	s.shown, s.rows = page, rows
	_, err := io.WriteString(s.Out, prefix+page)
	return err
}

// fit gives up the middle of a long page, as its last table says what to type next.
func fit(page string, width, height int) (string, int) {
	kept, rows := cut(page, width, height)
	end := strings.LastIndex(page, "\n\n")
	if kept == page || end < 0 {
		return kept, rows
	}
	tail, tailRows := cut("..."+page[end:], width, height/2)
	kept, rows = cut(page[:end+1], width, height-tailRows)
	return kept + tail, rows + tailRows
}

func cut(page string, width, height int) (string, int) {
	var kept strings.Builder
	var rows int
	for line := range strings.Lines(page) {
		length := utf8.RuneCountInString(colourCode.ReplaceAllString(line, "")) - len("\n")
		needed := max(1, (length+width-1)/width)
		if rows+needed > height {
			break
		}
		rows += needed
		kept.WriteString(line)
	}
	return kept.String(), rows
}
