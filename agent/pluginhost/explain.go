package pluginhost

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// explainStart says why a program did not start. For one whose dynamic linker is missing,
// Linux reports "no such file or directory", as if the program itself were.
func explainStart(path string, cause error) error {
	if !errors.Is(cause, fs.ErrNotExist) {
		return cause
	}
	program, err := elf.Open(path)
	if err != nil {
		return cause
	}
	defer program.Close()
	i := slices.IndexFunc(program.Progs, func(segment *elf.Prog) bool { return segment.Type == elf.PT_INTERP })
	if i < 0 {
		return cause
	}
	linker, err := io.ReadAll(program.Progs[i].Open())
	if err != nil {
		return cause
	}
	return fmt.Errorf("%s is dynamically linked, and the agent has no %s: build a static program, in Go with CGO_ENABLED=0",
		path, strings.TrimRight(string(linker), "\x00"))
}
