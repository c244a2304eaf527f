package link

import (
	"testing"

	"github.com/fleetroll/fleetroll/agent/workload"
)

func TestStrays(t *testing.T) {
	before, other := workload.Template{"spec": "v1"}, workload.Template{"spec": "v2"}
	for name, test := range map[string]struct {
		pods   workload.Progress
		stable workload.Template
		want   bool
	}{
		"none if all pods are back":                   {workload.Progress{StableHash: "a"}, before, false},
		"nor if a custom kind's template is not kept": {workload.Progress{StableHash: "a"}, nil, false},
		"the stable ones, if they run another":        {workload.Progress{StableHash: "a"}, other, true},
		"all, if none is stable":                      {workload.Progress{}, nil, true},
		"those that an extra canary leaves alone":     {workload.Progress{StableHash: "a", OtherRevisionPods: 1}, before, true},
	} {
		t.Run(name, func(t *testing.T) {
			if got := hasStrays(test.pods, test.stable, before.Digest()); got != test.want {
				t.Errorf("got %t", got)
			}
		})
	}
}
