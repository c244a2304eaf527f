package simulation

const stateDeleted = "a member's state is deleted"

// toggleAgent stops a member's agent, or starts it again. Its Lease runs out, or has yet to.
func toggleAgent(w *world, c *cluster) {
	c.setAgentDown(!c.engine.isDown)
	if !c.engine.isDown || w.chance(0.7) {
		w.setLive(c, !c.engine.isDown && !c.isCut())
	}
}

func (c *cluster) setAgentDown(isDown bool) {
	c.world.tell(c.name, "has its agent down=%t", isDown)
	c.world.reach("an agent is down")
	for _, p := range []*process{c.link, c.engine} {
		p.crash()
		p.isDown = isDown
	}
}

// refusesChanges reports whether the API server calls the webhook for a change of the template, and gets no answer.
func (c *cluster) refusesChanges() bool {
	return c.engine.isDown && c.incidents.since(epoch, adopted)
}

// deleteState is a member's operator, who deletes the ReleaseState, and perhaps the Rollout too.
// A history has either this or a restore of the hub. After both, no record is left of what a member has done.
func deleteState(w *world, c *cluster) {
	if c.state.latest() == nil || w.hub.incidents.since(epoch, hubRestored) {
		return
	}
	w.tell(c.name+"/admin", "deletes the state")
	w.reach(stateDeleted)
	w.writer = "admin"
	if c.state.set(nil); w.chance(0.3) {
		deleteRollout(w, c)
	}
}
