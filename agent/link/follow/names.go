package follow

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/fleetroll/fleetroll/agent/link/state"
	"github.com/fleetroll/fleetroll/agent/workload"
	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/imageref"
)

// maxRunning is the schema's limit on the parts of names in a report.
const maxRunning = 32

var unfitForName = regexp.MustCompile(`^[^A-Za-z0-9]+|[^-A-Za-z0-9_.+:/@]`)

// nameOf returns the name of another tool's template. It is empty if neither the
// rollout id nor an image tells it from an earlier revision.
func (f facts) nameOf(template string, earlier state.Revision) string {
	if id := f.rolloutID(); id != "" {
		if id == earlier.RolloutID {
			return ""
		}
		return id
	}
	changed, before := maps.Clone(f.Templates[template].Images), f.Templates[earlier.Template].Images
	maps.DeleteFunc(changed, func(container, image string) bool { return partOf(before[container]) == partOf(image) })
	return fitName(strings.Join(partsOf(changed), fleet.NameSeparator))
}

// stableNames returns what a name can be made of, for the revision that has passed its steps here.
func (f facts) stableNames() []string {
	stable := f.State.Stable()
	parts := partsOf(f.Templates[stable.Template].Images)
	if stable.RolloutID != "" {
		parts = slices.Insert(parts, 0, stable.RolloutID)
	}
	return parts[:min(len(parts), maxRunning)]
}

func (f facts) rolloutID() string {
	return fitName(f.Workload.RolloutID)
}

func partsOf(images map[string]string) []string {
	var parts []string
	for _, image := range images {
		parts = append(parts, partOf(image))
	}
	slices.Sort(parts)
	return slices.Compact(parts)
}

func partOf(image string) string {
	return fitName(imageref.Base(image))
}

// fitName returns a name that the schema takes. Names that differ still do.
func fitName(name string) string {
	fit := unfitForName.ReplaceAllString(name, "")
	if fit == name && len(name) <= fleet.MaxNameLength {
		return name
	}
	digest := workload.Digest(name)
	return fit[:min(len(fit), fleet.MaxNameLength-len(digest))] + digest
}
