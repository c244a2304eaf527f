package debounce

import (
	"errors"
	"testing"
	"time"
)

func TestWrite(t *testing.T) {
	type pass struct {
		at      int
		change  Change
		refused bool
		writes  bool
		left    int
	}
	for name, passes := range map[string][]pass{
		"minor changes share a write": {
			{at: 0, change: Minor, left: 500},
			{at: 400, change: Minor, left: 100},
			{at: 500, change: Minor, writes: true},
			{at: 600, change: Minor, left: 500},
		},
		"an urgent change takes minor ones along": {
			{at: 0, change: Minor, left: 500},
			{at: 300, change: Urgent, writes: true},
			{at: 500, change: Minor, left: 500},
		},
		"a change that is taken back is forgotten": {
			{at: 0, change: Minor, left: 500},
			{at: 100, change: None},
			{at: 900, change: Minor, left: 500},
		},
		"a failed write stays due": {
			{at: 0, change: Minor, left: 500},
			{at: 500, change: Minor, refused: true, writes: true},
			{at: 510, change: Minor, writes: true},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var timer Timer
			for _, p := range passes {
				var wrote bool
				left, err := timer.Write(p.change, 500*time.Millisecond, time.Unix(1, 0).Add(time.Duration(p.at)*time.Millisecond), func() error {
					wrote = true
					if p.refused {
						return errors.New("refused")
					}
					return nil
				})
				if wrote != p.writes || left != time.Duration(p.left)*time.Millisecond || (err != nil) != p.refused {
					t.Errorf("%+v: wrote %t, %s left, error %v", p, wrote, left, err)
				}
			}
		})
	}
}
