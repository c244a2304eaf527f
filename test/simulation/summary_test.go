package simulation

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
)

// floor is the least that a run must make of a check, or it proves too little.
type floor struct {
	// judged is the least number of occasions in 100 histories, and excused the greatest percentage of them that is excused.
	judged, excused float64
}

// floors are about half of what a run gives, and twice what it excuses. Never move one to make a run pass.
var floors = map[check]floor{
	stepIsOpen:         {1500, 0.2},
	podsAreGranted:     {330, 0.3},
	templateIsDue:      {140, 0},
	templateIsProven:   {200, 2},
	groupIsReady:       {650, 0.1},
	pausesAreKept:      {130, 7},
	budgetsAreKept:     {260, 0},
	waveIsProven:       {70, 20},
	openingIsDue:       {400, 0.3},
	fewAreInFlight:     {220, 0},
	stepIsMeasured:     {100, 10},
	failureHasCause:    {30, 2},
	rollbackHasCause:   {20, 10},
	rollbackIsInOrder:  {55, 4},
	rollbackIsFinal:    {390, 0},
	noReplay:           {45, 0},
	finishedStays:      {2, 10},
	fixStays:           {0.2, 0},
	managesAlone:       {40, 2},
	floorIsKept:        {170, 0.3},
	routesFindPods:     {250, 0.5},
	requestsLeaveFirst: {350, 0.1},
	statusExplains:     {6000, 0},
	statusIsSmall:      {600, 0},
	runEnds:            {80, 10},
	endIsQuiet:         {80, 3},
	endMatchesStatus:   {550, 4},
	lastWriterWins:     {12, 1},
	allIsHandedBack:    {380, 0},
	fixShips:           {23, 0},
}

// summary adds up the histories of a run.
type summary struct {
	played, moves, failures int
	// shortest is among the failures.
	shortest history
	scores   map[check]*Score
	reached  map[string]int
}

func newSummary() *summary {
	s := &summary{scores: map[check]*Score{}, reached: map[string]int{}}
	for rule := range floors {
		s.scores[rule] = &Score{Excused: map[excuse]int{}}
	}
	return s
}

func (s *summary) add(h history) {
	s.played, s.moves = s.played+1, s.moves+h.Moves
	for situation := range h.Reached {
		s.reached[situation]++
	}
	for rule, score := range h.Scores {
		if s.scores[rule] == nil {
			s.scores[rule] = &Score{Excused: map[excuse]int{}}
		}
		s.scores[rule].Judged += score.Judged
		for why, count := range score.Excused {
			s.scores[rule].Excused[why] += count
		}
	}
	if h.failed != "" {
		if s.failures++; s.failures == 1 || h.Moves < s.shortest.Moves {
			s.shortest = h
		}
	}
}

func excusedShare(scores ...*Score) (percent float64) {
	var judged, excused int
	for _, score := range scores {
		judged += score.Judged
		for _, count := range score.Excused {
			excused += count
		}
	}
	return 100 * float64(excused) / float64(max(1, judged))
}

// shortfalls says where the run has looked away.
func (s *summary) shortfalls() (found []string) {
	for _, rule := range slices.Sorted(maps.Keys(s.scores)) {
		least, isSet := floors[rule]
		score := s.scores[rule]
		switch judged := 100 * float64(score.Judged) / float64(s.played); {
		case !isSet:
			found = append(found, fmt.Sprintf("%q has no floor", rule))
		case judged < least.judged:
			found = append(found, fmt.Sprintf("%q was judged %.1f times in 100 histories, below its floor of %g", rule, judged, least.judged))
		case excusedShare(score) > least.excused:
			found = append(found, fmt.Sprintf("%q was excused in %.2f%% of its occasions, above its limit of %g%%", rule, excusedShare(score), least.excused))
		}
	}
	for _, situation := range expected {
		if s.reached[situation] == 0 {
			found = append(found, "no history reached: "+situation)
		}
	}
	return found
}

func (s *summary) String() string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', tabwriter.AlignRight)
	fmt.Fprintln(table, "reached\t  situation")
	for _, situation := range expected {
		fmt.Fprintf(table, "%d\t  %s\n", s.reached[situation], situation)
	}
	fmt.Fprintln(table, "\njudged\texcused\t  check, and each excuse")
	for _, rule := range slices.Sorted(maps.Keys(s.scores)) {
		score := s.scores[rule]
		fmt.Fprintf(table, "%d\t%.2f%%\t  %s\n", score.Judged, excusedShare(score), rule)
		for _, why := range slices.Sorted(maps.Keys(score.Excused)) {
			fmt.Fprintf(table, "\t%d\t      %s\n", score.Excused[why], why)
		}
	}
	fmt.Fprintf(table, "\t%.2f%%\t  of all\n", excusedShare(slices.Collect(maps.Values(s.scores))...))
	table.Flush()
	return text.String()
}
