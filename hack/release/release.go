package main

import (
	"archive/tar"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	v1 "github.com/google/go-containerregistry/pkg/v1"
)

// epoch is the time of everything, so that no build differs from another by its clock.
var epoch = time.Unix(0, 0).UTC()

// release is what to build, and where it goes.
type release struct {
	root, version, output, platforms, registry string
	push                                       bool
	// compile writes the programs that a pattern of packages names into a folder.
	compile func(ctx context.Context, root, pattern, folder string, platform v1.Platform) error
	report  io.Writer
}

// file is an entry of a layer or an archive. A folder's path ends in a slash.
type file struct {
	mode    int64
	content []byte
	// link is the target of a symbolic link.
	link string
}

func (r release) targets() ([]v1.Platform, error) {
	var targets []v1.Platform
	for pair := range strings.SplitSeq(r.platforms, ",") {
		system, architecture, _ := strings.Cut(strings.TrimSpace(pair), "/")
		if system == "" || architecture == "" || strings.Contains(architecture, "/") {
			return nil, fmt.Errorf("--platforms: %q is not of the form OS/ARCH", pair)
		}
		targets = append(targets, v1.Platform{OS: system, Architecture: architecture})
	}
	return targets, nil
}

// programs returns the licence, and the programs of each pattern of packages in the folder that is its value.
func (r release) programs(ctx context.Context, platform v1.Platform, folders map[string]string) (map[string]file, error) {
	licence, err := os.ReadFile(filepath.Join(r.root, "LICENSE"))
	if err != nil {
		return nil, err
	}
	scratch, err := os.MkdirTemp("", "fleetroll-release-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)

	files := map[string]file{"LICENSE": {mode: 0o644, content: licence}}
	for pattern, folder := range folders {
		built, err := os.MkdirTemp(scratch, "")
		if err == nil {
			err = r.compile(ctx, r.root, pattern, built, platform)
		}
		if err != nil {
			return nil, fmt.Errorf("building %s for %s: %w", pattern, platform, err)
		}
		entries, err := os.ReadDir(built)
		for _, entry := range entries {
			content, readErr := os.ReadFile(filepath.Join(built, entry.Name()))
			files[path.Join(folder, entry.Name())], err = file{mode: 0o755, content: content}, errors.Join(err, readErr)
		}
		if err != nil {
			return nil, err
		}
	}
	return files, nil
}

// goBuild makes static programs, as the images have no system beneath them.
func goBuild(ctx context.Context, root, pattern, folder string, platform v1.Platform) error {
	command := exec.CommandContext(ctx, "go", "build", "-trimpath", "-ldflags=-s -w", "-o", folder, pattern)
	command.Dir, command.Stderr = root, os.Stderr
	// The builder's own GOFLAGS must not change the result, nor turn off the stamp that holds the version.
	command.Env = append(os.Environ(), "GOFLAGS=-buildvcs=auto", "CGO_ENABLED=0",
		"GOOS="+platform.OS, "GOARCH="+platform.Architecture, "GOAMD64=v1", "GOARM64=v8.0")
	return command.Run()
}

// writeTar adds the folders that lead to each file.
func writeTar(writer io.Writer, files map[string]file) error {
	entries := maps.Clone(files)
	for name := range files {
		for folder := path.Dir(name); folder != "."; folder = path.Dir(folder) {
			entries[folder+"/"] = file{mode: 0o755}
		}
	}
	archive := tar.NewWriter(writer)
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name]
		header := &tar.Header{Name: name, Mode: entry.mode, Size: int64(len(entry.content)), ModTime: epoch}
		if entry.link != "" {
			header.Typeflag, header.Linkname = tar.TypeSymlink, entry.link
		}
		if err := archive.WriteHeader(header); err != nil {
			return err
		}
		if _, err := archive.Write(entry.content); err != nil {
			return err
		}
	}
	return archive.Close()
}
