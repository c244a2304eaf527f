package waves

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

// In these tests a field's path has five letters and is its key, so that "level2" is the digest of level 2.

func ran(before, after string) edit {
	return finishedEdit(fleet.ReportedFields{Previous: before, Stable: after})
}

func holding(before, after string) fleet.ReportedFields {
	held, e := fleet.ReportedFields{Held: after}, ran(before, after)
	for _, key := range e.changed {
		held.Changed = append(held.Changed, fleet.ChangedField{Path: key, From: e.before[key], To: e.after[key], Image: key == "image"})
	}
	return held
}

func TestDifferences(t *testing.T) {
	first := []edit{ran("image1 level1 debug1 placeEU", "image2 level2 placeEU")}
	hashed := []edit{ran("image1 filesEU1", "image2 filesEU2")}
	for name, test := range map[string]struct {
		before, after string
		finished      []edit
		want          []string
	}{
		"the same change, in another region":   {"image1 level1 debug1 placeUS", "image2 level2 placeUS", first, nil},
		"the same values, from older ones":     {"image0 level0 placeUS", "image2 level2 placeUS", first, nil},
		"another value":                        {"image1 level1 debug1", "image2 level3", first, []string{"level"}},
		"another image, after another":         {"image0 level1 debug1", "image3 level2", first, []string{"image"}},
		"a new field":                          {"image1 level1 debug1", "image2 level2 extra1", first, []string{"extra"}},
		"a removal that the first wave lacks":  {"image1 level1 debug1 placeEU", "image2 level2", first, []string{"place"}},
		"only a part of the change":            {"image1 level1 debug1", "image2 level1", first, []string{missedField}},
		"without a field that the change adds": {"image1", "image2", []edit{ran("image1", "image2 store1")}, []string{missedField}},
		"a field that only this cluster has":   {"image1 level1 debug1 proxy1", "image2 level2 proxy2", first, nil},
		"a field that only the other has":      {"image1", "image2", hashed, nil},
		"a value of its own, changed in both":  {"image1 filesUS1", "image2 filesUS2", hashed, nil},
		"from where the other has ended":       {"image2 level2 placeEU", "image2 level3 placeEU", first, []string{"level"}},
		"changed only here":                    {"image1 level1 debug1 placeUS", "image2 level2 placeUS2", first, []string{"place"}},
		"changed only there":                   {"image1 filesUS1", "image2 filesUS1", hashed, []string{missedField}},
		"parts that ran, but never together":   {"image1", "image2 extra1", []edit{ran("image1", "image2"), ran("image1", "image9 extra1")}, []string{"extra"}},
		"what the second finished member ran":  {"image1", "image2 extra1", []edit{ran("image1", "image2"), ran("image1", "image2 extra1")}, nil},
		"a member that was adopted with it":    {"image1 placeUS", "image2 placeUS", []edit{ran("", "image2 placeEU")}, nil},
		"no finished member":                   {"image1", "image2 extra1", nil, []string{"extra", "image"}},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, differences(holding(test.before, test.after), test.finished)); diff != "" {
				t.Errorf("paths (-want +got):\n%s", diff)
			}
		})
	}
}

// BenchmarkDifferences compares one change with 1,000 members that each have a ConfigMap of their own, and 40 other fields.
func BenchmarkDifferences(b *testing.B) {
	common := fields{}
	for i := range 40 {
		common[fmt.Sprintf("f%04d", i)] = fmt.Sprintf("f%04d1", i)
	}
	rest := " " + strings.Join(slices.Collect(maps.Values(common)), " ")
	var finished []edit
	for i := range 1000 {
		finished = append(finished, ran(fmt.Sprintf("image1 files%d-1", i)+rest, fmt.Sprintf("image2 files%d-2", i)+rest))
	}
	for name, after := range map[string]string{"alike": "image2 filesUS2", "different": "image2 filesUS2 extra1"} {
		held := holding("image1 filesUS1"+rest, after+rest)
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				differences(held, finished)
			}
		})
	}
}
