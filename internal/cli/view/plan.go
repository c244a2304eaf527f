package view

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	"github.com/fleetroll/fleetroll/internal/cli/board"
	"github.com/fleetroll/fleetroll/internal/cli/preview"
	"github.com/fleetroll/fleetroll/internal/text"
)

// namesPerLine keeps a large group from making one endless line.
const namesPerLine = 8

// Plan shows what a FleetRollout would do.
func Plan(rollout *fleet.FleetRollout, plan preview.Preview) string {
	p := &page{}
	var total int
	for _, wave := range plan.Waves {
		total += len(wave.Clusters())
	}
	p.row("FleetRollout:", rollout.Namespace+"/"+rollout.Name)
	p.row("Workload:", rollout.Spec.Rollout.Subject())
	p.row("Clusters:", fmt.Sprintf("%d in %s", total, text.Count(len(plan.Waves), "wave")))
	p.row("Approvals:", approvals(plan.Approvals))
	p.row("Least time:", (time.Duration(plan.LeastSeconds)*time.Second).String()+" from now, in pauses, metric gates and windows")

	if len(plan.Waves) > 0 {
		p.table("WAVE", "STEPS (PAUSE)", "THEN", "MAY FAIL", "MAY BE UNREACHABLE", "WINDOWS")
		for _, wave := range plan.Waves {
			then := "-"
			if wave.Pause != nil {
				then = board.Pause(*wave.Pause)
			}
			p.row(wave.Name, stepList(rollout, wave), then, number(wave.MaxFailed), number(wave.MaxUnreachable), windows(wave.Windows))
		}
		p.table("WAVE", "GROUP", "CLUSTERS")
	}
	for _, wave := range plan.Waves {
		for i, group := range wave.Groups {
			p.names(wave.Name, number(i+1), group.Members)
		}
	}
	if len(plan.Overrides) > 0 {
		p.table("OVERRIDE", "CLUSTERS")
	}
	for _, override := range plan.Overrides {
		for _, difference := range differences(override.Differences, rollout.Spec.Release) {
			p.row(difference, few(override.Members))
		}
	}
	if notes := warnings(plan); len(notes) > 0 {
		p.table("NOTES")
		for _, note := range notes {
			p.row(note)
		}
	}
	return p.String()
}

func (p *page) names(wave, group string, members []string) {
	for line := range slices.Chunk(members, namesPerLine) {
		p.row(wave, group, strings.Join(line, " "))
	}
}

func approvals(list []preview.Approval) string {
	var places []string
	for _, approval := range list {
		if approval.Step == 0 {
			places = append(places, "after "+approval.Wave)
		} else {
			places = append(places, fmt.Sprintf("step %d of %s", approval.Step, approval.Wave))
		}
	}
	return number(len(list)) + text.InBrackets(few(places))
}

func stepList(rollout *fleet.FleetRollout, wave fleet.PlannedWave) string {
	var words []string
	for _, step := range board.Steps(&fleet.WithSteps(rollout.Spec.Rollout, wave.Steps).Strategy) {
		word := step.Replicas
		if step.Traffic != "" {
			word += ", traffic " + step.Traffic
		}
		if step.Pause != "0s" {
			word += text.InBrackets(step.Pause)
		}
		words = append(words, word)
	}
	return strings.Join(words, " > ")
}

func windows(list []fleet.Window) string {
	if len(list) == 0 {
		return "always"
	}
	var words []string
	for _, window := range list {
		var days []string
		for _, day := range window.Days {
			days = append(days, string(day))
		}
		words = append(words, fmt.Sprintf("%s %s-%s %s", strings.Join(days, ","), window.From, window.To, cmp.Or(window.TimeZone, "UTC")))
	}
	return strings.Join(words, "; ")
}

func differences(d fleet.Differences, release *fleet.Release) (words []string) {
	if release != nil {
		rewritten := d.Release(*release).Images
		for _, container := range slices.Sorted(maps.Keys(rewritten)) {
			if rewritten[container] != release.Images[container] {
				words = append(words, fmt.Sprintf("image %s=%s", container, rewritten[container]))
			}
		}
	}
	if len(words) == 0 {
		for _, rewrite := range d.ImageRewrites {
			words = append(words, fmt.Sprintf("images %s* become %s*", rewrite.From, rewrite.To))
		}
	}
	if d.ProgressDeadlineSeconds != nil {
		words = append(words, fmt.Sprintf("deadline %ds", *d.ProgressDeadlineSeconds))
	}
	if d.WorkloadRef != nil {
		words = append(words, "workload "+d.WorkloadRef.String())
	}
	if len(d.TrafficRoutings) > 0 {
		words = append(words, "own trafficRoutings")
	}
	return words
}

func warnings(plan preview.Preview) (notes []string) {
	add := func(what string, names []string) {
		if len(names) > 0 {
			notes = append(notes, what+": "+few(names))
		}
	}
	if len(plan.Waves) == 0 {
		notes = append(notes, "No cluster is in any wave, so no release could start.")
	}
	add("Selected, but in no wave, so left out", plan.InNoWave)
	overlaps := map[string][]string{}
	for _, name := range slices.Sorted(maps.Keys(plan.InSeveralWaves)) {
		key := strings.Join(plan.InSeveralWaves[name], " and ")
		overlaps[key] = append(overlaps[key], name)
	}
	for _, waves := range slices.Sorted(maps.Keys(overlaps)) {
		add("Matched by waves "+waves+", and placed in the first", overlaps[waves])
	}
	add("Waves that match no cluster", plan.EmptyWaves)
	for _, wave := range plan.Waves {
		away := slices.DeleteFunc(wave.Clusters(), func(name string) bool { return !slices.Contains(plan.Unreachable, name) })
		if len(away) > int(wave.MaxUnreachable) {
			add("Unreachable, and would hold up wave "+wave.Name, away)
		} else {
			add("Unreachable, and within the budget of wave "+wave.Name, away)
		}
	}
	add("Suspended, so passed over", plan.Suspended)
	add("Not selected", plan.NotSelected)
	return notes
}
