package v1alpha1

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestOrphansAreBoundedUIDs(t *testing.T) {
	var uids []string
	for i := range MaxOrphans + 5 {
		uids = append(uids, fmt.Sprintf("00000000-0000-0000-0000-%012d", i))
	}
	for value, want := range map[string][]string{
		"":                              nil,
		"../x," + uids[0] + ",,":        uids[:1],
		uids[0] + "," + uids[0]:         uids[:1],
		strings.Join(uids, ","):         uids[:MaxOrphans],
		FormatOrphans(append(uids, "")): uids[:MaxOrphans],
	} {
		if got := ParseOrphans(value); !slices.Equal(got, want) {
			t.Errorf("%q: got %v, want %v", value, got, want)
		}
	}
}
