// Package view renders releases for a terminal. It is pure: what it shows, and the
// time, are passed in. No text from a cluster can steer the terminal.
package view

import (
	"strings"
	"time"
	"unicode/utf8"

	"k8s.io/apimachinery/pkg/util/duration"

	"github.com/fleetroll/fleetroll/internal/text"
)

const maxCellLength = 2048

// Style says how to draw.
type Style struct {
	Colour bool
	// Now is the time that countdowns run from. Unset, there are none.
	Now time.Time
	// ClusterFlags are those by which the person chose the cluster. Suggested commands repeat them.
	ClusterFlags []string
}

// tone is the ANSI code of a colour. It only stresses what the words say too.
type tone string

const (
	plain   tone = ""
	strong  tone = "1"
	faint   tone = "2"
	bad     tone = "31"
	good    tone = "32"
	waiting tone = "33"
	moving  tone = "36"
)

type cell struct {
	text string
	tone tone
}

// page is a series of tables. Tabwriter would count colour codes as width.
type page struct {
	colour bool
	rows   [][]cell
	out    strings.Builder
}

// row adds strings and cells to the open table. A row's last cell widens no column.
func (p *page) row(values ...any) {
	cells := make([]cell, len(values))
	for i, value := range values {
		switch value := value.(type) {
		case cell:
			cells[i] = value
		case string:
			cells[i].text = value
		}
		cells[i].text = text.Line(cells[i].text, maxCellLength)
	}
	p.rows = append(p.rows, cells)
}

// table ends the open table, and starts one with these headings.
func (p *page) table(headings ...string) {
	p.flush()
	if p.out.Len() > 0 {
		p.out.WriteString("\n")
	}
	if len(headings) > 0 {
		cells := make([]any, len(headings))
		for i, heading := range headings {
			cells[i] = cell{heading, faint}
		}
		p.row(cells...)
	}
}

func (p *page) flush() {
	widths := map[int]int{}
	for _, row := range p.rows {
		for i, c := range row[:len(row)-1] {
			widths[i] = max(widths[i], utf8.RuneCountInString(c.text))
		}
	}
	for _, row := range p.rows {
		var line strings.Builder
		for i, c := range row {
			if p.colour && c.tone != plain && c.text != "" {
				line.WriteString("\x1b[" + string(c.tone) + "m" + c.text + "\x1b[0m")
			} else {
				line.WriteString(c.text)
			}
			line.WriteString(strings.Repeat(" ", max(0, widths[i]-utf8.RuneCountInString(c.text))+2))
		}
		p.out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	p.rows = nil
}

func (p *page) String() string {
	p.flush()
	return p.out.String()
}

// span is kubectl's way to write an age.
func span(from, to time.Time) string {
	return duration.HumanDuration(max(0, to.Sub(from)))
}

func (p *page) countdown(style Style, end time.Time, of string) {
	if !style.Now.IsZero() && !end.IsZero() {
		p.row("Time left:", span(style.Now, end)+" "+of)
	}
}
