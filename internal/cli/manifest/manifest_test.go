package manifest

import (
	"runtime"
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
		"with such text inside":  clean + "  rollout:\n    template:\n      note: |\n        ```\n        \ta\u00a0b\n",
		"as JSON":                asJSON,
		"with JSON's escapes":    strings.Replace(asJSON, `"shop"`, `"shop", "annotations": {"a\/b": "\ud83d\ude80"}`, 1),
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
		`document 2: unknown field "spec.waves[0].maxConcurent"`:           "kind: Service\n---\n" + clean + "  waves: [{name: a, maxConcurent: 1}]\n",
		`unknown field "spec.Paused"`:                                      clean + "  Paused: true\n",
		`key "progressDeadlineSeconds" already set`:                        clean + "  progressDeadlineSeconds: 5\n",
		"spec.paused: write true or false":                                 clean + "  paused: maybe\n",
		`not "fleetrollout"`:                                               strings.Replace(clean, "FleetRollout", "fleetrollout", 1),
		`has no kind "FleetRolout"`:                                        strings.Replace(clean, "FleetRollout", "FleetRolout", 1) + "---\n" + clean,
		"metadata.name is missing":                                         strings.Replace(clean, "name: shop", "", 1),
		"line 6":                                                           clean + "\tpaused: true\n",
		`unknown field "spec.waves[0].pause.duraton"`:                      clean + "  waves: [{name: a, pause: {duraton: 5}}]\n",
		`unknown field "spec.analysis[0].maks"`:                            clean + "  analysis: [{name: a, maks: 5}]\n",
		`unknown field "metadata.lables"`:                                  strings.Replace(clean, "name: shop", "name: shop, lables: {}", 1),
		`"ten" is no duration for a pause`:                                 clean + "  waves: [{name: a, pause: {duration: ten}}]\n",
		": spec.rollout.strategy.canary.steps.traffic: write a percentage": clean + "  rollout: {strategy: {canary: {steps: [{traffic: 20}]}}}\n",
		": spec.analysis.successes: write a whole number":                  clean + "  analysis: [{name: a, successes: many}]\n",
		": metadata.labels: put the value in quotes":                       strings.Replace(clean, "name: shop", "name: shop, labels: {version: 1.10}", 1),
		": spec.waves.windows.days: write a list":                          clean + "  waves: [{windows: [{days: Mon}]}]\n",
		"yaml: line 10:":                                                   "kind: Service\r\n---\r\nkind: Service\r\n--- # next\r\n" + clean + "  paused: a: b\n",
		"line 1 is a Markdown fence":                                       "```yaml\n" + clean + "```\n",
		"line 8 is a Markdown fence":                                       "kind: Service\n---\n" + clean + "```",
		"line 8 is indented with a tab":                                    "kind: Service\n---\n" + clean + "\tpaused: true\n",
		"line 5 has a no-break":                                            strings.Replace(clean, "  ", "\u00a0\u00a0", 1),
		"line 2 has a no-break":                                            strings.Replace(clean, "kind: ", "kind:\u00a0", 1),
		"line 2 has an invisible character":                                strings.Replace(clean, "kind: ", "\u200bkind: ", 1),
		`duplicate field "metadata.name"`:                                  strings.Replace(asJSON, `"shop"`, `"shop", "name": "other"`, 1),
		"no document has kind: FleetRollout":                               "",
		"larger than 32 MiB":                                               strings.Repeat(" ", maxSize+1),
	} {
		if _, err := Read(strings.NewReader(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestReadNeedsLittleMemoryForALongList(t *testing.T) {
	const size = 3 << 20
	for _, list := range []string{strings.Repeat("- a\n", size/4), "[" + strings.Repeat("0,", size/2) + "0]\n"} {
		for file, isRead := range map[string]bool{list + "---\n" + clean: true, "kind: FleetRollout\nspec:\n " + list: false} {
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Read(strings.NewReader(file))
			runtime.ReadMemStats(&after)
			if allocated := after.TotalAlloc - before.TotalAlloc; allocated > 40*size || isRead != (err == nil) {
				t.Errorf("%.30q: allocated %d MiB, with the error %v", file, allocated>>20, err)
			}
		}
	}
}
