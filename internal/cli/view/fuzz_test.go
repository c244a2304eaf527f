package view

import (
	"regexp"
	"strings"
	"testing"
	"unicode"

	. "github.com/onsi/gomega"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/config"
	"github.com/fleetroll/fleetroll/hub/snapshot"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/board/boardtest"
	"github.com/fleetroll/fleetroll/test/fuzzing"
)

// FuzzBoard shows a fleet in which eu-1 reports anything that the schema accepts.
func FuzzBoard(f *testing.F) {
	schema := fuzzing.Schema(f, config.Hub, "hub/crd/fleetroll.io_assignments.yaml", fleet.GroupVersion.Version, "status")
	others := func(b board.Board) []board.Cluster {
		return []board.Cluster{b.Waves[0].Clusters[0], b.Waves[1].Clusters[1], b.Waves[2].Clusters[0]}
	}
	honest := board.Build(boardtest.AtStep(5, 2, unchanged))
	rows := regexp.MustCompile(`(?m)^(canary|eu|us)-\d `)

	fuzzing.Run(f, 25, func(t *testing.T, in *fuzzing.Input) {
		g := NewWithT(t)
		b := board.Build(boardtest.AtStep(5, 2, func(number int, _ *snapshot.Cluster, report *fleet.AssignmentStatus) {
			if number == 0 {
				words := fuzzing.Words{"attempt": {report.Attempt}, "observedGeneration": {nil}, "state": {fuzzing.Any{}}, "message": {fuzzing.Any{}, "a\neu-2 Done"}}
				*report = fuzzing.As[fleet.AssignmentStatus](t, in.Object(schema, words))
			}
		}))
		g.Expect(others(b)).To(Equal(others(honest)), "a member speaks only for itself")
		liar := b.Waves[1].Clusters[0]
		g.Expect(0 <= liar.Passed && liar.Passed <= liar.Step && liar.Step <= len(b.Waves[1].Steps)).To(BeTrue(), "%+v", liar)

		page := FleetRollout(b, style)
		g.Expect(strings.IndexFunc(page, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) })).To(Equal(-1), "%q", page)
		g.Expect(rows.FindAllString(page, -1)).To(HaveLen(5), "each cluster has one row:\n%s", page)
		g.Expect(len(page)).To(BeNumerically("<", 8<<10))
	})
}
