package waves

import (
	"slices"
	"strings"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/imageref"
)

// defaultID joins the images' tags.
func defaultID(images map[string]fleet.Image) string {
	var tags []string
	for _, image := range images {
		tags = append(tags, imageref.Version(string(image)))
	}
	slices.Sort(tags)
	id := idCharacters(strings.Join(slices.Compact(tags), fleet.NameSeparator))
	if id = strings.TrimLeft(id, "-_.+"); id == "" {
		return "untagged"
	}
	return id[:min(len(id), fleet.MaxNameLength)]
}

// idCharacters drops the characters that an id should not have.
func idCharacters(id string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune("-_.+", r) || r >= '0' && r <= '9' || r >= 'a' && r <= 'z' || r >= 'A' && r <= 'Z' {
			return r
		}
		return -1
	}, id)
}
