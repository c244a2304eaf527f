package upgrade

import (
	"slices"
)

// scene is one release's story. Each part ends with the release at rest.
type scene struct {
	name string
	// written are the owner's objects in each member, the workload first. A plugin's scene has none.
	written []string
	// spec is that of the Rollout, or of the FleetRollout if isFleet, without its braces.
	spec    string
	isFleet bool
	// byTool has another tool change the members' workloads, in place of spec.release.
	byTool bool
	// before runs under the released programs, between under today's hub and the released agents
	// and kubectl plugin, and after under today's programs. Only between is optional.
	before, between, after func(*release)
}

var scenes = slices.Concat(soloScenes, fleetScenes)

func (s scene) members() []string {
	if s.isFleet {
		return memberNames
	}
	return []string{mainName}
}

func (s scene) isPlugin() bool {
	return len(s.written) == 0
}
