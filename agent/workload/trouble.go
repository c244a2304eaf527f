package workload

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"

	corev1 "k8s.io/api/core/v1"

	"github.com/fleetroll/fleetroll/internal/text"
)

// maxDetail keeps a cause, with its pod's name, within what a member may report to its hub.
const maxDetail = 150

// Outlook says whether what keeps a pod from starting will pass.
type Outlook int

const (
	// MayPass is for trouble that can end by itself, such as a full cluster or a registry that is down.
	MayPass Outlook = iota
	// CauseHidden is for a back-off that does not say what it is for, as before Kubernetes 1.32.
	CauseHidden
	// NeedsFix is for trouble that ends only if someone supplies an image, an object or a right.
	NeedsFix
	// NeverStarts is for trouble that only another template ends.
	NeverStarts
)

// Kubernetes gives these causes no reason of their own, so they are known by their words.
var (
	// The answers of a registry that works, and the name of one that does not exist.
	imageRefused = regexp.MustCompile(`(?i)not found|(manifest|name) unknown|no match(ing manifest)? for|access denied|denied:|unauthorized|` +
		`forbidden|authorization failed|no basic auth credentials|no such host`)
	// The kubelet, the scheduler and admission, on what a template names or asks for.
	templateRefused = regexp.MustCompile(`(?i)(configmap|secret|persistentvolumeclaim|serviceaccount|runtimeclass) "[^"]+" not found|` +
		`references non-existent|couldn't find key|no PriorityClass with name|non-root|runAsNonRoot|no command specified|` +
		`violates PodSecurity|denied (the )?request|is invalid:`)
)

// OutlookOf judges why a pod was not created, scheduled or set up.
func OutlookOf(message string) Outlook {
	if templateRefused.MatchString(message) {
		return NeedsFix
	}
	return MayPass
}

// troubleOf completes "pod NAME ..." for a pod whose status gives a cause to be unready.
func troubleOf(status *corev1.PodStatus, images func() map[string]string) (string, Outlook) {
	if scheduled := podCondition(status, corev1.PodScheduled); scheduled.Reason == corev1.PodReasonUnschedulable {
		return "is unschedulable: " + scheduled.Message, OutlookOf(scheduled.Message)
	}
	var trouble string
	var worst Outlook
	for _, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		if found, outlook := containerTrouble(&container, images); trouble == "" || outlook > worst {
			trouble, worst = found, outlook
		}
	}
	return trouble, worst
}

func containerTrouble(container *corev1.ContainerStatus, images func() map[string]string) (string, Outlook) {
	waiting := cmp.Or(container.State.Waiting, &corev1.ContainerStateWaiting{})
	// The status may still name the image of the container before.
	cannotPull := func() string {
		return fmt.Sprintf("cannot pull image %s (%s)", images()[container.Name], waiting.Reason)
	}
	switch waiting.Reason {
	case "InvalidImageName":
		return cannotPull(), NeverStarts
	case "ErrImageNeverPull":
		return cannotPull(), NeedsFix
	case "ErrImagePull", "ImagePullBackOff":
		return pullTrouble(cannotPull(), waiting.Message)
	case "", "ContainerCreating", "PodInitializing", crashLoopBackOff:
		exits := exitsOf(container)
		if !exits.Down {
			return "", MayPass
		}
		return fmt.Sprintf("has container %s %s%s", container.Name, exits.Last, text.InBrackets(waiting.Reason)), MayPass
	default:
		return fmt.Sprintf("has container %s in %s%s", container.Name, waiting.Reason, detail(waiting.Message)), OutlookOf(waiting.Message)
	}
}

// pullCause is what follows the last mention of the image, which a runtime repeats at each level of its error.
var pullCause = regexp.MustCompile(`(?s)^(?:Back-off pulling image "[^"]*"$|.*(?:image|reference) "[^"]*": )?(.*)$`)

func pullTrouble(cannotPull, message string) (string, Outlook) {
	cause := pullCause.FindStringSubmatch(message)[1]
	switch {
	case cause == "":
		return cannotPull, CauseHidden
	case imageRefused.MatchString(cause):
		return cannotPull + detail(cause), NeedsFix
	default:
		return cannotPull + detail(cause), MayPass
	}
}

// detail keeps both ends of a long message: a panic has its cause at the top, and a log at the bottom.
func detail(message string) string {
	if message = text.Ends(message, maxDetail); message == "" {
		return ""
	}
	return ": " + message
}
