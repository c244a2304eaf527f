package simulation

import "slices"

// kind is what one watch covers. Its objects share an order of writes.
type kind struct {
	name     string
	revision int
	// isPooled is true of what the agent reads through package watch, which lists again after a write that got no answer.
	isPooled bool
}

// object is a stored object with all its versions. A version is never changed,
// so its address serves as its resource version. Nil means absent.
type object[T any] struct {
	kind     *kind
	versions []version[T]
	// onWrite, if set, sees each write as it is stored.
	onWrite func(before, after *T)
}

type version[T any] struct {
	revision int
	value    *T
}

func newObject[T any](k *kind, onWrite func(before, after *T)) *object[T] {
	return &object[T]{kind: k, onWrite: onWrite}
}

func (o *object[T]) latest() *T {
	if len(o.versions) == 0 {
		return nil
	}
	return o.versions[len(o.versions)-1].value
}

func (o *object[T]) at(revision int) *T {
	for _, v := range slices.Backward(o.versions) {
		if v.revision <= revision {
			return v.value
		}
	}
	return nil
}

func (o *object[T]) changedBetween(from, to int) bool {
	for _, v := range slices.Backward(o.versions) {
		if v.revision <= to {
			return v.revision > from
		}
	}
	return false
}

func (o *object[T]) set(value *T) {
	before := o.latest()
	o.kind.revision++
	o.versions = append(o.versions, version[T]{o.kind.revision, value})
	if o.onWrite != nil {
		o.onWrite(before, value)
	}
}

// cache is a process's view of one kind. It lags, but never goes back.
type cache struct {
	kind     *kind
	revision int
	// handled is the revision that the last pass saw.
	handled int
	// frozenUntil is the move before which the cache takes in nothing.
	frozenUntil int
	// cut is true while the server is out of reach.
	cut bool
	// concerns, if set, reports whether the process watches any write between two revisions.
	concerns func(from, to int) bool
}

func (c *cache) hasNews() bool {
	newest := c.kind.revision
	if c.cut {
		newest = c.revision
	}
	return c.handled < newest && (c.concerns == nil || c.concerns(c.handled, newest))
}
