package e2e

import (
	"errors"
	"fmt"
	"os/exec"
	"reflect"
	"regexp"

	. "github.com/onsi/gomega"
	"github.com/onsi/gomega/types"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/util/validation/field"

	fleet "github.com/fleetroll/fleetroll/apis/fleet/v1alpha1"
	rollouts "github.com/fleetroll/fleetroll/apis/rollouts/v1beta1"
)

// mention matches a text, an error or a struct's Message that holds each datum: a name, a field's path,
// a flag, a number, or what another program has said. Never give it Fleetroll's own words, which may change.
func mention(data ...string) types.GomegaMatcher {
	var each []types.GomegaMatcher
	for _, datum := range data {
		each = append(each, ContainSubstring(datum))
	}
	return WithTransform(messageOf, And(each...))
}

func messageOf(actual any) (string, error) {
	switch actual := actual.(type) {
	case string:
		return actual, nil
	case error:
		return actual.Error(), nil
	}
	if value := reflect.ValueOf(actual); value.Kind() == reflect.Struct && value.FieldByName("Message").IsValid() {
		return value.FieldByName("Message").String(), nil
	}
	return "", fmt.Errorf("%#v has no message", actual)
}

// beAt matches a Rollout's status or sub-status.
func beAt(step int32, state rollouts.StepState) types.GomegaMatcher {
	return And(HaveField("CurrentStepIndex", step), HaveField("CurrentStepState", state))
}

// beIn matches a FleetRollout's status.
func beIn(phase fleet.Phase, reason string) types.GomegaMatcher {
	return And(HaveField("Phase", phase), HaveField("Reason", reason))
}

// haveCondition matches the status of either kind.
func haveCondition[T ~string](conditionType T, status metav1.ConditionStatus, further ...types.GomegaMatcher) types.GomegaMatcher {
	return HaveField("Conditions", ContainElement(And(
		HaveField("Type", BeEquivalentTo(conditionType)), HaveField("Status", BeEquivalentTo(status)), And(further...))))
}

// beStalledBy matches a Rollout's status.
func beStalledBy(reason string) types.GomegaMatcher {
	return haveCondition(rollouts.ConditionStalled, metav1.ConditionTrue, HaveField("Reason", reason))
}

// bePausedBySpec matches the status of a Rollout that has seen spec.strategy.paused.
func bePausedBySpec() types.GomegaMatcher {
	return haveCondition(rollouts.ConditionProgressing, metav1.ConditionTrue, HaveField("Reason", rollouts.ReasonPaused))
}

// haveBlockers matches a FleetRollout's status that lists just these.
func haveBlockers(blockers ...any) types.GomegaMatcher {
	return HaveField("Blockers", ConsistOf(blockers...))
}

// blocker matches the entry of a cluster, whose message mentions the data.
func blocker(cluster string, data ...string) types.GomegaMatcher {
	return And(HaveField("Cluster", cluster), mention(data...))
}

// beRefused matches an API server's refusal of an invalid object, which mentions the data.
func beRefused(data ...string) types.GomegaMatcher {
	return And(MatchError(apierrors.IsInvalid, "IsInvalid"), mention(data...))
}

// beRefusedAt matches such a refusal by one of its causes.
func beRefusedAt(path string, cause field.ErrorType) types.GomegaMatcher {
	return And(beRefused(), WithTransform(causesOf, ContainElement(And(HaveField("Field", path), HaveField("Type", BeEquivalentTo(cause))))))
}

func causesOf(err error) []metav1.StatusCause {
	if refusal, ok := errors.AsType[*apierrors.StatusError](err); ok && refusal.ErrStatus.Details != nil {
		return refusal.ErrStatus.Details.Causes
	}
	return nil
}

// exitWith matches the error of a command that has ended with a code, and has mentioned the data.
func exitWith(code int, data ...string) types.GomegaMatcher {
	hasCode := func(err error) bool {
		exit, ok := errors.AsType[*exec.ExitError](err)
		return ok && exit.ExitCode() == code
	}
	return And(MatchError(hasCode, fmt.Sprintf("exit code %d", code)), mention(data...))
}

// warnOf matches the output of kubectl, if the API server has sent a warning that mentions the data.
func warnOf(data ...string) types.GomegaMatcher {
	return WithTransform(func(output string) []string { return warning.FindAllString(output, -1) }, ContainElement(mention(data...)))
}

var warning = regexp.MustCompile(`(?m)^Warning: .*`)
