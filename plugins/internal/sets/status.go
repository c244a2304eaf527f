package sets

import (
	"encoding/json"

	"github.com/fleetroll/fleetroll/apis/plugin"
)

// status is what the plugin leaves in the Rollout's.
type status struct {
	// Sets has the name of the set of each revision. A StatefulSet's name is part of its volume claims' names, and after a change
	// of style it does not follow from the revision. So one that someone deletes must come back under the same.
	Sets map[string]string `json:"sets,omitempty"`
}

// formerName returns the name of the set that last ran a revision, or nothing.
func (c *call) formerName(revision plugin.Revision) string {
	var last status
	// There is none before the first answer.
	_ = json.Unmarshal(c.Status, &last)
	return last.Sets[revision.Name]
}

func (c *call) status() json.RawMessage {
	next := status{Sets: map[string]string{}}
	for _, revision := range []plugin.Revision{c.Stable, c.Updated} {
		switch s, found := c.find(revision.Name); {
		case found:
			next.Sets[revision.Name] = s.name
		case len(c.sets) > 0 && !c.isBlueGreen():
			next.Sets[revision.Name] = c.onlySet().name
		case c.formerName(revision) != "":
			next.Sets[revision.Name] = c.formerName(revision)
		}
	}
	encoded, _ := json.Marshal(next) //nolint:errchkjson // It has only strings.
	return encoded
}
