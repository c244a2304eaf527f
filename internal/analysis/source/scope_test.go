package source

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/spf13/pflag"
)

// echo answers with the query that it got, as the name of a series.
func echo(w http.ResponseWriter, r *http.Request) {
	fmt.Fprint(w, vector(fmt.Sprintf(`{"metric": {"__name__": %q}, "value": [1, "1"]}`, r.FormValue("query")), ""))
}

func haveSent(query string) OmegaMatcher {
	return HaveField("Series", ConsistOf(HaveField("Detail", query)))
}

func fromFlags(t *testing.T, args ...string) (Sources, error) {
	t.Helper()
	var flags Flags
	set := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.AddFlags(set)
	NewWithT(t).Expect(set.Parse(args)).To(Succeed())
	return flags.Load()
}

func TestAQuerySeesOnlyItsNamespace(t *testing.T) {
	g := NewWithT(t)
	sources, err := load(t, t.TempDir(), strings.ReplaceAll(`sources:
- {name: plain, address: URL}
- {name: blank, address: URL, namespaceLabel: }
- {name: other, address: URL, namespaceLabel: tenant}
- {name: whole, address: URL, namespaceLabel: "", namespaces: [ops]}`, "URL", serve(t, echo)))
	g.Expect(err).NotTo(HaveOccurred())
	g.Expect(sources.Query(t.Context(), ask("plain", "shop"))).To(haveSent(`up{namespace="shop"}`))
	g.Expect(sources.Query(t.Context(), ask("blank", "bank"))).To(haveSent(`up{namespace="bank"}`))
	g.Expect(sources.Query(t.Context(), ask("other", "shop"))).To(haveSent(`up{tenant="shop"}`))
	g.Expect(sources.Query(t.Context(), ask("whole", "ops"))).To(haveSent("up"))
	g.Expect(sources.Query(t.Context(), ask("plain", "")).Error).To(ContainSubstring("no namespace"))

	absent := sources.Query(t.Context(), ask("absent", "shop")).Error
	g.Expect(absent).To(HaveSuffix("only blank, other, plain"))
	g.Expect(sources.Query(t.Context(), ask("whole", "shop")).Error).To(Equal(strings.Replace(absent, "absent", "whole", 1)))
}

func TestTheFlagsLimitTheDefaultSource(t *testing.T) {
	g, address := NewWithT(t), "--prometheus-address="+serve(t, echo)
	for flag, want := range map[string]OmegaMatcher{
		address:                               haveSent(`up{namespace="shop"}`),
		"--prometheus-namespace-label=tenant": haveSent(`up{tenant="shop"}`),
		"--prometheus-namespace-label=":       haveSent("up"),
		"--prometheus-namespaces=ops,shop":    haveSent(`up{namespace="shop"}`),
		"--prometheus-namespaces=ops":         HaveField("Error", "the server has no sources for the namespace shop"),
	} {
		sources, err := fromFlags(t, address, flag)
		g.Expect(err).NotTo(HaveOccurred())
		g.Expect(sources.Query(t.Context(), probe)).To(want, flag)
		if flag != address {
			g.Expect(fromFlags(t, flag)).Error().To(MatchError(ContainSubstring("need --prometheus-address")), flag)
		}
	}
}
