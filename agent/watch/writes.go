package watch

import "k8s.io/apimachinery/pkg/types"

// write is one of the agent's own, which a feed has to show before it is read again.
type write struct {
	name types.NamespacedName
	// version is the result's, and selected says whether the feed's selector matches the result.
	version  string
	selected bool
	// deleted is set instead for a deletion, whose answer need not have a version.
	deleted types.UID
	// isUnanswered is set instead if it may or may not have been stored. Only a list can tell.
	isUnanswered bool
}

// writeLog numbers a feed's writes in order.
type writeLog struct {
	// shown counts those that the cache shows, and pending has the rest.
	shown   int
	pending []write
	// listed counts those that came before the latest list began.
	listed int
}

func (l *writeLog) count() int {
	return l.shown + len(l.pending)
}

// dropShown goes in order. After a create and a delete, an object that is absent may be one that has yet to appear.
func (l *writeLog) dropShown(shows func(write) bool) {
	for len(l.pending) > 0 && shows(l.pending[0]) {
		l.shown, l.pending = l.shown+1, l.pending[1:]
	}
}

// dropListed follows a list, which shows all that came before it.
func (l *writeLog) dropListed() {
	l.dropShown(func(write) bool { return l.shown < l.listed })
}

// expect makes later reads wait for a write.
func (f *feed) expect(w write) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.writes.pending = append(f.writes.pending, w)
	f.writes.dropShown(f.shows)
	if w.isUnanswered && !f.listing {
		f.relist()
	}
}

func (f *feed) shows(w write) bool {
	kept := f.entries[w.name]
	switch {
	case f.entries == nil || w.isUnanswered:
		return false
	case w.deleted != "":
		return kept == nil || kept.UID != w.deleted || kept.DeletionTimestamp != nil
	default:
		// No event comes for an object that the selector matches neither before nor after.
		return !isNewer(w.version, f.version) || !w.selected && kept == nil
	}
}
