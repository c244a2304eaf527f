package view

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
)

var gateTones = map[rollouts.AnalysisPhase]tone{
	rollouts.AnalysisMeasuring: moving, rollouts.AnalysisInconclusive: waiting, rollouts.AnalysisPassed: good, rollouts.AnalysisFailed: bad,
}

func (p *page) gates(gates []board.MetricGate) {
	if len(gates) > 0 {
		p.table("GATE", "STATE", "VALUE", "LIMIT", "GOOD", "BAD", "RECENT", "NOTE")
	}
	for _, gate := range gates {
		value, limit := "-", ""
		if count := len(gate.Measurements); count > 0 {
			value = cmp.Or(gate.Measurements[count-1].Value, string(gate.Measurements[count-1].Outcome))
		}
		if gate.Min != "" {
			limit = "min " + gate.Min
		}
		if gate.Max != "" {
			limit += " max " + gate.Max
		}
		p.row(gate.Name, cell{string(gate.Phase), gateTones[gate.Phase]}, value, limit, number(gate.Successes), alarm(gate.Failures), sparkline(gate), gate.Message)
	}
}

// sparkline draws the recent values. Its scale includes the limits, so that values far from them look calm.
func sparkline(gate board.MetricGate) string {
	levels, scale := []rune("▁▂▃▄▅▆▇█"), []float64{}
	written := []string{gate.Min, gate.Max}
	for _, measurement := range gate.Measurements {
		written = append(written, measurement.Value)
	}
	for _, text := range written {
		if value, isNumber := finite(text); isNumber {
			scale = append(scale, value)
		}
	}
	var line strings.Builder
	for _, measurement := range gate.Measurements {
		value, isNumber := finite(measurement.Value)
		if !isNumber {
			line.WriteString("?")
			continue
		}
		low, high := slices.Min(scale), slices.Max(scale)
		level := int((value - low) / cmp.Or(high-low, 1) * float64(len(levels)-1))
		line.WriteRune(levels[max(0, min(level, len(levels)-1))])
	}
	return line.String()
}

func finite(text string) (float64, bool) {
	value, err := strconv.ParseFloat(text, 64)
	return value, err == nil && !math.IsNaN(value) && !math.IsInf(value, 0)
}
