package traffic

import (
	"os"
	"path/filepath"
	"testing"

	. "github.com/onsi/gomega"

	"github.com/fleetroll/fleetroll/test/checkout"
)

func TestExamples(t *testing.T) {
	nightly(t)
	inEach(t, routers, []style{partition}, func(s *shop, _ style) {
		root, err := checkout.Root()
		s.Expect(err).NotTo(HaveOccurred())
		example, err := os.ReadFile(filepath.Join(root, "examples", "traffic", s.router.name+".yaml"))
		s.Expect(err).NotTo(HaveOccurred())
		s.apply(string(example))
		s.awaitPods("v1", 4)
		s.awaitHold()
		s.open()

		s.setVersion("v2")
		s.awaitPause(1)
		s.expectTesters("v1", "v2")
		s.approve(1)
		s.awaitPause(2)
		s.expectWeight("v2", 20)
		s.approve(2)
		s.expectEnd("v2", 4)
	})
}
