package simulation

func backUpOrRestore(w *world, _ *cluster) {
	switch {
	case w.hub.isDeleted() || w.result.Reached[stateDeleted]:
	case w.hub.backup == nil || w.chance(0.3):
		w.hub.takeBackup()
	default:
		w.hub.restore()
	}
}

// restoreLater takes the hub back past all that has ended since its backup. Members may be out of reach at first.
func (w *world) restoreLater() {
	if w.hub.backup == nil || w.hub.isDeleted() || w.result.Reached[stateDeleted] {
		return
	}
	share := pick(w, 0, 0.3, 1)
	for _, c := range w.clusters {
		if w.chance(share) {
			toggleLink(w, c)
		}
	}
	w.hub.restore()
	// Until a member says that it is ahead, each write counts the Gate's serial up.
	writes := pick(w, 0, 0, 20)
	if share == 1 {
		// With every member out of reach, it can count past all that the backup lacks.
		writes = 60
	}
	for range writes {
		togglePause(w, nil)
		for w.hub.process.isDue() {
			w.step()
		}
	}
	w.disturb(false)
	w.end()
}

func (h *hub) takeBackup() {
	h.world.tell("operator", "backs the hub up")
	h.backup = map[*kind]int{}
	for _, a := range h.world.ledger.attempts {
		a.movedAtBackup = a.movedAt
	}
	for _, c := range h.process.caches {
		h.backup[c.kind] = c.kind.revision
	}
}

// restore puts back all but the inventory, and restarts the hub.
func (h *hub) restore() {
	w, lost := h.world, h.gate.latest()
	w.tell("operator", "restores the hub")
	h.process.crash()
	rewind(h, h.rollout)
	rewind(h, h.gate)
	rewind(h, h.decisions)
	for _, plan := range h.plans {
		rewind(h, plan)
	}
	for _, c := range w.clusters {
		rewind(h, c.assignment)
	}
	h.process.restart()
	h.backup = nil
	w.noteRestore()

	gate := h.gate.latest()
	switch {
	case gate == nil || lost == nil || gate.Serial == lost.Serial:
	case gate.Attempt == lost.Attempt:
		w.reach("a restore loses part of a release")
	case w.ledger.attempts[lost.Attempt].status.Outcome.Kept():
		w.reach("a restore loses a completed release")
	}
}

// rewind is no write of the product's, so no check sees it.
func rewind[T any](h *hub, o *object[T]) {
	onWrite := o.onWrite
	o.onWrite = nil
	o.set(o.at(h.backup[o.kind]))
	o.onWrite = onWrite
}
