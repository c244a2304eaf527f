package cmd

import (
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"github.com/fleetroll/fleetroll/internal/cli/view"
)

// terminalSize returns zeros for a pipe, a file, or a terminal that cannot move its cursor.
func terminalSize(out io.Writer) (width, height int) {
	if file, isFile := out.(*os.File); isFile && os.Getenv("TERM") != "dumb" {
		if width, height, err := term.GetSize(int(file.Fd())); err == nil {
			return width, height
		}
	}
	return 0, 0
}

// styleFor turns colour and countdowns on only for a terminal: in a log, a countdown would print a page each second.
func (c *cluster) styleFor(out io.Writer) view.Style {
	style := view.Style{ClusterFlags: c.flags}
	if width, _ := terminalSize(out); width > 0 {
		style.Colour, style.Now = os.Getenv("NO_COLOR") == "", time.Now()
	}
	return style
}
