package workload

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
)

const crashLoopBackOff = "CrashLoopBackOff"

// Exits tells how often one container of a pod has ended, and how it last did.
type Exits struct {
	Container string
	Restarts  int32
	// Down is true if it has not been started since its last exit.
	Down bool
	// BackingOff is true if the kubelet waits with that, as it does from the second exit within ten minutes.
	BackingOff bool
	// Last is empty if the node has since deleted that container.
	Last Exit
}

// Count is the number of exits, which is one ahead of the restarts while the container is down.
func (e Exits) Count() int32 {
	if e.Down {
		return e.Restarts + 1
	}
	return e.Restarts
}

// Exit is the end of one run of a container. Its times are by the node's clock.
type Exit struct {
	Code              int32
	Reason            string
	Started, Finished time.Time
	// message is the termination message, made short and printable.
	message string
}

// IsOOMKill reports whether the container was killed for memory.
func (e Exit) IsOOMKill() bool {
	return e.Reason == "OOMKilled"
}

// IsNodeRestart reports whether the container was lost with its node or its runtime, and did not end by itself.
func (e Exit) IsNodeRestart() bool {
	return e.Reason == "Unknown" || e.Reason == "ContainerStatusUnknown"
}

// String completes "container NAME ...".
func (e Exit) String() string {
	if e == (Exit{}) {
		return "ended"
	}
	return fmt.Sprintf("ended with exit code %d (%s)%s", e.Code, cmp.Or(e.Reason, "Error"), e.message)
}

func exitsOfPod(status *corev1.PodStatus) []Exits {
	var all []Exits
	for i, container := range slices.Concat(status.InitContainerStatuses, status.ContainerStatuses) {
		// An init container that succeeds runs again after each restart of its node.
		isInit := i < len(status.InitContainerStatuses)
		if exits := exitsOf(&container); exits.Count() > 0 && (!isInit || exits.Last.Code != 0) {
			all = append(all, exits)
		}
	}
	return all
}

func exitsOf(container *corev1.ContainerStatus) Exits {
	exits := Exits{Container: container.Name, Restarts: container.RestartCount}
	last := container.LastTerminationState.Terminated
	if ended := container.State.Terminated; ended != nil && ended.ExitCode != 0 {
		last, exits.Down = ended, true
	} else if waiting := container.State.Waiting; waiting != nil && last != nil {
		exits.Down, exits.BackingOff = true, waiting.Reason == crashLoopBackOff
	}
	if last == nil {
		return exits
	}
	exits.Last = Exit{Code: last.ExitCode, Reason: last.Reason, Started: last.StartedAt.Time, Finished: last.FinishedAt.Time, message: detail(last.Message)}
	if last.StartedAt.Unix() <= 0 {
		// A container that could not be started, as with a wrong command, says that it began in 1970.
		exits.Last.Started = exits.Last.Finished
	}
	return exits
}
