package cmd

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/selection"
	"k8s.io/cli-runtime/pkg/genericclioptions"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
	"github.com/fleetroll/fleetroll/internal/cli/decision"
)

// action is a command that decides something about a release.
type action struct {
	name                   fleet.Action
	arguments, short, long string
	examples               []string
}

var actions = []action{
	{
		name: fleet.ActionApprove, short: "Approve the pause that a FleetRollout or a Rollout waits at",
		long:     "On a FleetRollout it holds for the whole wave. It also starts another tool's change that has no new name, and a wave that asks before its first step.",
		examples: []string{"", "--attempt k3x9d --wave canary --step 2   # only if it still waits there"},
	},
	{
		name: fleet.ActionAbort, short: "Roll back the release in flight",
		long:     "Pods and traffic return to what ran before. The spec stays as it is.",
		examples: []string{`--reason "checkout errors are up"`},
	},
	{
		name: fleet.ActionRetry, short: "Try the latest release again",
		long:     "A FleetRollout starts a new attempt, with its spec as it is now. A Rollout goes on after a failure, and starts over after an abort.",
		examples: []string{""},
	},
	{
		name: fleet.ActionPause, short: "Open no further step until resumed",
		long:     "The step that is open finishes, and a failure still rolls the release back.",
		examples: []string{`--reason "database maintenance"`},
	},
	{name: fleet.ActionResume, short: "Go on after a pause command", long: "It approves nothing.", examples: []string{""}},
	{
		name: fleet.ActionUndo, short: "Roll back the last release that a FleetRollout completed",
		long:     "Each cluster returns to what it ran before that release. A second undo in a row is refused.",
		examples: []string{`--reason "slow memory leak"`},
	},
	{
		name: fleet.ActionSkip, arguments: " -l SELECTOR", short: "Leave some clusters out of a FleetRollout's release",
		long:     "Nothing waits for them, and they count in no budget. They get the release by a retry.\nBesides its own labels, each cluster matches " + fleet.ClusterLabel + "=NAME.",
		examples: []string{"-l " + fleet.ClusterLabel + "=eu-1   # one cluster", "-l region=eu", "-l 'zone in (eu-a,eu-b)' --reason 'power cut'"},
	},
	{
		name: fleet.ActionExpedite, arguments: " --reason TEXT", short: "Lift the timed pauses and windows of a FleetRollout's release",
		long:     "Readiness, metric gates and approvals still apply.",
		examples: []string{`--reason "fixes the outage"`},
	},
}

func (a action) command(flags *genericclioptions.ConfigFlags) *cobra.Command {
	request, verb := decision.Request{Action: a.name}, strings.ToLower(string(a.name))
	var selector string
	var timeout time.Duration
	command := &cobra.Command{
		Use:               verb + " NAME" + a.arguments,
		Short:             a.short,
		Long:              a.short + ".\n\n" + a.long + "\nOn a FleetRollout it is stored as a Decision under your name, and needs the verb " + verb + ".",
		Example:           examples(verb+" shop -n shop", a.examples...),
		Args:              oneName,
		ValidArgsFunction: completeRollouts(flags),
		RunE: func(command *cobra.Command, args []string) (err error) {
			if request.Clusters, err = a.check(command, request, selector); err != nil {
				return err
			}
			c, object, err := open(command.Context(), flags, args[0])
			var done string
			switch object := object.(type) {
			case *fleet.FleetRollout:
				done, err = decision.Make(command.Context(), c, object, request, timeout)
			case *rollouts.Rollout:
				done, err = c.steer(command.Context(), object, request, timeout)
			}
			return report(command, done, err)
		},
	}
	own := command.Flags()
	own.StringVar(&request.Attempt, "attempt", "", "Do nothing unless this is the latest attempt, as status shows it. For a Rollout, the revision.")
	own.StringVar(&request.Reason, "reason", "", "Why, for the record.")
	addTimeout(command, &timeout)
	if a.name == fleet.ActionSkip {
		own.StringVarP(&selector, "selector", "l", "", "The clusters to skip, by their labels, or one by "+fleet.ClusterLabel+"=NAME. Required.")
	}
	if a.name == fleet.ActionApprove {
		own.StringVar(&request.Wave, "wave", "", "Do nothing unless a FleetRollout waits in this wave.")
		own.Func("step", "Do nothing unless it waits at this `step`: a number, or for a FleetRollout start or end, which are before and after the steps.", request.SetStep)
		own.BoolVar(&request.Early, "early", false, "Also end a FleetRollout's timed pause.")
	}
	return command
}

// check refuses bad flags before any server is asked, and returns the clusters to skip.
func (a action) check(command *cobra.Command, request decision.Request, selector string) (*fleet.ClusterSelector, error) {
	if err := refuseEmpty(command, "attempt", "wave"); err != nil {
		return nil, err
	}
	if a.name == fleet.ActionExpedite && strings.TrimSpace(request.Reason) == "" {
		return nil, errors.New("--reason: say why this release cannot wait")
	}
	if a.name != fleet.ActionSkip {
		return nil, nil
	}
	clusters, err := parseSelector(selector)
	if err != nil {
		return nil, fmt.Errorf("--selector: %w", err)
	}
	return clusters, nil
}

// parseSelector takes all that kubectl's -l does but numeric comparisons.
func parseSelector(selector string) (*fleet.ClusterSelector, error) {
	requirements, err := labels.ParseToRequirements(selector)
	if err != nil {
		return nil, err
	}
	if len(requirements) == 0 {
		return nil, errors.New("name the clusters by their labels, such as -l region=eu, or one with -l " + fleet.ClusterLabel + "=NAME")
	}
	operators := map[selection.Operator]metav1.LabelSelectorOperator{
		selection.Equals: metav1.LabelSelectorOpIn, selection.DoubleEquals: metav1.LabelSelectorOpIn, selection.In: metav1.LabelSelectorOpIn,
		selection.NotEquals: metav1.LabelSelectorOpNotIn, selection.NotIn: metav1.LabelSelectorOpNotIn,
		selection.Exists: metav1.LabelSelectorOpExists, selection.DoesNotExist: metav1.LabelSelectorOpDoesNotExist,
	}
	parsed := &fleet.ClusterSelector{}
	for _, requirement := range requirements {
		next := fleet.LabelRequirement{Key: requirement.Key(), Operator: operators[requirement.Operator()]}
		if next.Operator == "" {
			return nil, fmt.Errorf("%s: labels cannot be compared as numbers", &requirement)
		}
		for _, value := range requirement.ValuesUnsorted() {
			next.Values = append(next.Values, fleet.LabelValue(value))
		}
		parsed.MatchExpressions = append(parsed.MatchExpressions, next)
	}
	return parsed, nil
}
