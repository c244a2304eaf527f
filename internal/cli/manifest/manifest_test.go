package manifest

import (
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

const (
	clean  = "apiVersion: fleetroll.io/v1alpha1\nkind: FleetRollout\nmetadata: {name: shop}\nspec:\n  progressDeadlineSeconds: 1000000\n"
	asJSON = `{"apiVersion": "fleetroll.io/v1alpha1", "kind": "FleetRollout", "metadata": {"name": "shop"}, "spec": {"progressDeadlineSeconds": 1000000}}`
)

func TestReadTakesAFileHoweverItWasSaved(t *testing.T) {
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	if err != nil {
		t.Fatal(err)
	}
	for name, file := range map[string]string{
		"clean":                  clean,
		"with a BOM and CRLF":    "\ufeff" + strings.ReplaceAll("---\n"+clean+"---\n", "\n", "\r\n"),
		"in UTF-16":              wide,
		"among other documents":  "# only a comment\n---\n---\nkind: Service\nitems: 3\n---\n- a list\n--- # next\n" + clean + "...\n",
		"as JSON":                asJSON,
		"in a list":              `{"kind": "List", "items": [{"kind": "Service"}, ` + asJSON + "]}",
		"after other JSON":       `{"kind": "Service"}` + "\n" + asJSON,
		"joined to another file": "kind: Service\n---\n\ufeff" + clean,
	} {
		documents, err := Read(strings.NewReader(file))
		if err != nil || len(documents) != 1 || documents[0].Name != "shop" || documents[0].Spec.ProgressDeadlineSeconds != 1000000 {
			t.Errorf("%s: got %+v, %v", name, documents, err)
		}
	}
}

func TestReadNamesWhatIsWrong(t *testing.T) {
	for want, file := range map[string]string{
		`document 2: unknown field "spec.waves[0].maxConcurent"`: "kind: Service\n---\n" + clean + "  waves: [{name: a, maxConcurent: 1}]\n",
		`unknown field "spec.Paused"`:                            clean + "  Paused: true\n",
		`key "progressDeadlineSeconds" already set`:              clean + "  progressDeadlineSeconds: 5\n",
		"spec.paused of type bool":                               clean + "  paused: maybe\n",
		`not "fleetrollout"`:                                     strings.Replace(clean, "FleetRollout", "fleetrollout", 1),
		`has no kind "FleetRolout"`:                              strings.Replace(clean, "FleetRollout", "FleetRolout", 1) + "---\n" + clean,
		"metadata.name is missing":                               strings.Replace(clean, "name: shop", "", 1),
		"line 6":                                                 clean + "\tpaused: true\n",
		"no document has kind: FleetRollout":                     "",
		"larger than 32 MiB":                                     strings.Repeat(" ", maxSize+1),
	} {
		if _, err := Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
