package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"crypto/x509"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http/httptest"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-containerregistry/pkg/name"
	"github.com/google/go-containerregistry/pkg/registry"
	v1 "github.com/google/go-containerregistry/pkg/v1"
	"github.com/google/go-containerregistry/pkg/v1/mutate"
	"github.com/google/go-containerregistry/pkg/v1/remote"
	"github.com/google/go-containerregistry/pkg/v1/tarball"
	"github.com/google/go-containerregistry/pkg/v1/validate"
	. "github.com/onsi/gomega"
)

// stubbed returns a release whose programs hold the name of their platform, which saves cross-compiling.
func stubbed(t *testing.T, report io.Writer) release {
	t.Helper()
	return release{
		root: "../..", version: "v1.2.3", output: t.TempDir(), platforms: "linux/amd64,linux/arm64", registry: "registry.example/team", report: report,
		compile: func(_ context.Context, _, pattern, folder string, platform v1.Platform) error {
			return os.WriteFile(filepath.Join(folder, strings.ReplaceAll(path.Base(pattern), "...", "all")), []byte(platform.String()), 0o600)
		},
	}
}

func unpack(g Gomega, archive io.Reader) map[string]file {
	files := map[string]file{}
	for reader := tar.NewReader(archive); ; {
		header, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return files
		}
		g.Expect(err).NotTo(HaveOccurred())
		content, err := io.ReadAll(reader)
		g.Expect(err).NotTo(HaveOccurred())
		files[path.Clean(header.Name)] = file{mode: header.Mode, content: content, link: header.Linkname}
	}
}

func TestAPushedIndexHasARunnableImageForEachPlatform(t *testing.T) {
	g := NewWithT(t)
	server := httptest.NewServer(registry.New(registry.Logger(log.New(io.Discard, "", 0))))
	defer server.Close()
	var report strings.Builder
	r := stubbed(t, &report)
	r.registry, r.push = server.Listener.Addr().String()+"/team", true
	g.Expect(r.images(t.Context())).To(Succeed())

	references := strings.Fields(report.String())
	g.Expect(references).To(HaveLen(2))
	for i, program := range []string{"fleetroll-hub", "fleetroll-agent"} {
		tag, digest, _ := strings.Cut(references[i], "@")
		g.Expect(tag).To(Equal(r.registry + "/" + program + ":v1.2.3"))
		reference, err := name.NewTag(tag)
		g.Expect(err).NotTo(HaveOccurred())
		index, err := remote.Index(reference)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(validate.Index(index)).To(Succeed())
		g.Expect(index.Digest()).To(HaveField("String()", digest))

		for _, architecture := range []string{"amd64", "arm64"} {
			image, err := remote.Image(reference, remote.WithPlatform(v1.Platform{OS: "linux", Architecture: architecture}))
			g.Expect(err).NotTo(HaveOccurred())
			config, err := image.ConfigFile()
			g.Expect(config, err).To(And(HaveField("Config.User", "65532:65532"), HaveField("Config.Entrypoint", ConsistOf(HaveSuffix(program)))))
			files := unpack(g, mutate.Extract(image))
			g.Expect(files).To(HaveKeyWithValue(config.Config.Entrypoint[0][1:], file{mode: 0o755, content: []byte("linux/" + architecture)}))
			g.Expect(files["tmp"].link).To(Equal("dev/shm"))
			g.Expect(string(files["etc/passwd"].content)).To(ContainSubstring(":" + config.Config.User + ":"))
			g.Expect(x509.NewCertPool().AppendCertsFromPEM(files["etc/ssl/certs/ca-certificates.crt"].content)).To(BeTrue())
		}
	}
}

func TestTwoCheckoutsOfATagGiveTheSameImagesOfThatVersion(t *testing.T) {
	g := NewWithT(t)
	t.Setenv("GOFLAGS", "-buildvcs=false")
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		t.Setenv(role+"NAME", "test")
		t.Setenv(role+"EMAIL", "test@example.com")
		t.Setenv(role+"DATE", "2020-01-01T00:00:00Z")
	}
	var reports [2]strings.Builder
	for i := range reports {
		r := stubbed(t, &reports[i])
		r.root, r.compile, r.platforms = t.TempDir(), goBuild, "linux/"+runtime.GOARCH
		sources := map[string]string{"go.mod": "module example.com/m\n", "LICENSE": "text"}
		for _, server := range servers {
			for pattern := range server.folders {
				sources[strings.ReplaceAll(pattern, "...", "one")+"/main.go"] = "package main\nfunc main() {}\n"
			}
		}
		for file, text := range sources {
			g.Expect(os.MkdirAll(filepath.Dir(filepath.Join(r.root, file)), 0o700)).To(Succeed())
			g.Expect(os.WriteFile(filepath.Join(r.root, file), []byte(text), 0o600)).To(Succeed())
		}
		for _, args := range []string{"init", "add .", "commit -m all", "tag v1.2.3"} {
			g.Expect(exec.CommandContext(t.Context(), "git", append([]string{"-C", r.root}, strings.Fields(args)...)...).Run()).To(Succeed())
		}
		g.Expect(r.images(t.Context())).To(Succeed())

		tag := name.MustParseReference("registry.example/team/fleetroll-agent:v1.2.3").(name.Tag)
		saved, err := tarball.ImageFromPath(filepath.Join(r.output, "fleetroll-agent-"+runtime.GOARCH+".tar"), &tag)
		g.Expect(err).NotTo(HaveOccurred())
		files := unpack(g, mutate.Extract(saved))
		for _, program := range []string{programFolder + "/fleetroll-agent", pluginFolder + "/one"} {
			g.Expect(buildinfo.Read(bytes.NewReader(files[program].content))).To(HaveField("Main.Version", "v1.2.3"))
		}
	}
	g.Expect(reports[0].String()).To(And(ContainSubstring("@sha256:"), Equal(reports[1].String())))
	g.Expect(os.ReadFile("../../charts/fleetroll-agent/templates/server.yaml")).To(ContainSubstring("%q", "/"+pluginFolder))
}

func TestAnArchiveHoldsThePluginAndMatchesItsChecksum(t *testing.T) {
	g, r := NewWithT(t), stubbed(t, io.Discard)
	r.platforms = "linux/amd64, darwin/arm64"
	g.Expect(r.archives(t.Context())).To(Succeed())

	const archiveName = "kubectl-fleetroll_v1.2.3_darwin_arm64.tar.gz"
	archive, err := os.ReadFile(filepath.Join(r.output, archiveName))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(os.ReadFile(filepath.Join(r.output, "checksums.txt"))).To(HaveSuffix(fmt.Sprintf("\n%x  %s\n", sha256.Sum256(archive), archiveName)))
	content, err := gzip.NewReader(bytes.NewReader(archive))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(unpack(g, content)).To(And(HaveLen(2), HaveKey("LICENSE"), HaveKeyWithValue("kubectl-fleetroll", file{mode: 0o755, content: []byte("darwin/arm64")})))
}

func TestABadFlagIsNamed(t *testing.T) {
	for flag, args := range map[string][]string{
		"usage":       {"pictures"},
		"--platforms": {"images", "--platforms=amd64"},
		"--registry":  {"images", "--platforms=linux/amd64", "--registry=Not A Host"},
	} {
		NewWithT(t).Expect(run(t.Context(), args)).To(MatchError(HavePrefix(flag)))
	}
}
