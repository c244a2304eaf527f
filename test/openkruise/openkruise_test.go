package openkruise

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetroll/fleetroll/test/netns"
)

// TestKinds gives its arguments after -- to the e2e suite, which make test-openkruise has built.
func TestKinds(t *testing.T) {
	if testing.Short() {
		t.Skip("it starts clusters")
	}
	if err := checkPaths(); err != nil {
		t.Skip(err)
	}
	g := NewWithT(t)
	if !netns.Inside() {
		exitCode, err := netns.Rerun(os.Args[1:])
		if errors.Is(err, netns.ErrUnavailable) {
			t.Skip(err)
		}
		g.Expect(exitCode, err).To(BeZero())
		return
	}

	g.Expect(netns.SetUp()).To(Succeed())
	suite := exec.CommandContext(t.Context(), "./e2e.test", append([]string{"-ginkgo.label-filter=openkruise", "-ginkgo.fail-on-empty", "-ginkgo.silence-skips"}, flag.Args()...)...)
	suite.Dir, suite.Stdout, suite.Stderr = "../e2e", os.Stdout, os.Stderr
	g.Expect(suite.Run()).To(Succeed())
}
