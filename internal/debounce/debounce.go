// Package debounce lets minor changes wait for each other, so that they share one write or one pass.
package debounce

import "time"

// Timer delays the writes of one object. The zero value is ready to use, and losing one only delays a write.
type Timer struct {
	// pendingSince is when the stored object first fell behind.
	pendingSince time.Time
}

// Change says how what a pass would write differs from what is stored.
type Change int

const (
	// None needs no write.
	None Change = iota
	// Minor may wait, as nothing depends on it.
	Minor
	// Urgent is written at once.
	Urgent
)

// Write calls write if the change is due, and otherwise returns how long it has yet to wait.
//
// Later changes do not extend the wait. With a delay of 500 ms, minor changes at 0, 200 and 400 ms
// make one write, at 500 ms. An urgent one at 300 ms is written then, and takes the first two along.
func (t *Timer) Write(change Change, delay time.Duration, now time.Time, write func() error) (time.Duration, error) {
	if change == Minor {
		if t.pendingSince.IsZero() {
			t.pendingSince = now
		}
		if left := t.pendingSince.Add(delay).Sub(now); left > 0 {
			return left, nil
		}
	}
	if change != None {
		if err := write(); err != nil {
			return 0, err
		}
	}
	t.pendingSince = time.Time{}
	return 0, nil
}
