package waves

import (
	"testing"

	"github.com/google/go-cmp/cmp"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
)

func TestDifferences(t *testing.T) {
	type fields = fleet.ReportedFields
	// The first wave has gone from v1 to v2 and from level 1 to 2, has dropped debug, and is in region eu.
	first := fields{Stable: "v2 level2 eu", Previous: "v1 level1 eu debug"}
	image := fleet.ChangedField{Path: "image", To: "v2"}
	for name, test := range map[string]struct {
		change   fleet.ChangedField
		finished []fields
		want     []string
	}{
		"the same value":                       {fleet.ChangedField{Path: "level", From: "level1", To: "level2"}, []fields{first}, nil},
		"the same value, from an older one":    {fleet.ChangedField{Path: "level", From: "level0", To: "level2"}, []fields{first}, nil},
		"another value":                        {fleet.ChangedField{Path: "level", From: "level1", To: "level3"}, []fields{first}, []string{"level"}},
		"a field that the first wave lacks":    {fleet.ChangedField{Path: "extra", To: "extra"}, []fields{first}, []string{"extra"}},
		"the same removal":                     {fleet.ChangedField{Path: "debug", From: "debug"}, []fields{first}, nil},
		"a removal that the first wave lacks":  {fleet.ChangedField{Path: "region", From: "eu"}, []fields{first}, []string{"region"}},
		"a value of the cluster's own":         {fleet.ChangedField{Path: "region", From: "us", To: "us-b"}, []fields{first}, nil},
		"a value that one of the wave has too": {fleet.ChangedField{Path: "region", From: "us", To: "us-b"}, []fields{first, {Stable: "v2 us"}}, []string{"region"}},
		"parts that ran, but never together":   {fleet.ChangedField{Path: "extra", To: "extra"}, []fields{first, {Stable: "v9 extra"}}, []string{"extra"}},
		"no finished member":                   {fleet.ChangedField{Path: "extra", To: "extra"}, nil, []string{"image", "extra"}},
		"an agent that reports no fields":      {fleet.ChangedField{Path: "extra", To: "extra"}, []fields{{}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			if diff := cmp.Diff(test.want, differences(fields{Changed: []fleet.ChangedField{image, test.change}}, test.finished)); diff != "" {
				t.Errorf("paths (-want +got):\n%s", diff)
			}
		})
	}
}
