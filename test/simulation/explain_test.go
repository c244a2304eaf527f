package simulation

import (
	"slices"
	"testing"
)

// knownFault is a fault of the product that has yet to be fixed. known_test.go lists them.
type knownFault struct {
	name string
	// breaks are the checks that it fails. The script fails the first.
	breaks []check
	// script is the shortest history that shows it.
	script func(*world)
	// explains reports whether a failure of such a check has this fault's own circumstances, in the cluster and the attempt that failed.
	explains func(*violation) bool
}

// explain returns the name of the first known fault that explains a failure, if any does.
func explain(v *violation) string {
	for _, fault := range knownFaults {
		if slices.Contains(fault.breaks, v.check) && fault.explains(v) {
			return fault.name
		}
	}
	return ""
}

// TestKnownFaultsStillFail lets the list only shrink. With -v it prints each script's history.
func TestKnownFaultsStillFail(t *testing.T) {
	for _, fault := range knownFaults {
		t.Run(fault.name, func(t *testing.T) {
			result := playScript(fault.script)
			t.Log("\n" + result.Transcript)
			switch v := result.violation; {
			case v == nil:
				t.Error("its script passes: move that to regression_test.go, and delete the rest of the entry")
			case v.check != fault.breaks[0] || explain(v) != fault.name:
				t.Errorf("its script fails in another way, as known fault %q: %s: %s", explain(v), v.check, v.detail)
			default:
				t.Logf("%s: %s", v.check, v.detail)
			}
		})
	}
}
