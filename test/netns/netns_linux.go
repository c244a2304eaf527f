package netns

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/fleetroll/fleetroll/test/cluster"
)

// Rerun runs the test binary again in a new network namespace, until it ends.
func Rerun(args []string) (exitCode int, err error) {
	// The parent-death signal follows the thread that forked.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	var refusal error
	for _, attributes := range []*syscall.SysProcAttr{
		{Pdeathsig: syscall.SIGKILL, Cloneflags: syscall.CLONE_NEWNET},
		// Who lacks the right to make one has it as root of a user namespace.
		{
			Pdeathsig:   syscall.SIGKILL,
			Cloneflags:  syscall.CLONE_NEWNET | syscall.CLONE_NEWUSER,
			UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
			GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		},
	} {
		suite := exec.Command("/proc/self/exe", args...) //nolint:noctx // It has go test's own timeout.
		suite.Env = append(os.Environ(), insideVariable+"=true", "NO_PROXY=*")
		suite.Stdout, suite.Stderr, suite.SysProcAttr = os.Stdout, os.Stderr, attributes
		if refusal = suite.Start(); refusal == nil {
			_ = suite.Wait() // ProcessState has the outcome.
			return suite.ProcessState.ExitCode(), nil
		}
	}
	return 0, fmt.Errorf("%w: %w", ErrUnavailable, refusal)
}

// SetUp brings the loopback interface up, with an address in the pods' range.
// Linux takes the whole subnet of such an address as local, so no route is needed.
func SetUp() error {
	loopback, err := net.InterfaceByName("lo")
	if err != nil {
		return err
	}
	if loopback.Flags&net.FlagUp != 0 {
		return fmt.Errorf("%s is set, but this network namespace is already in use", insideVariable)
	}
	_, pods, err := net.ParseCIDR(cluster.PodCIDR)
	if err != nil {
		return err
	}
	err = errors.Join(
		configureInterface("lo", unix.SIOCSIFFLAGS, func(r *unix.Ifreq) error { r.SetUint16(unix.IFF_UP); return nil }),
		configureInterface("lo:pods", unix.SIOCSIFADDR, func(r *unix.Ifreq) error { return r.SetInet4Addr(pods.IP) }),
		configureInterface("lo:pods", unix.SIOCSIFNETMASK, func(r *unix.Ifreq) error { return r.SetInet4Addr(pods.Mask) }),
	)
	// Some systems let anyone make a namespace, and grant no rights in it.
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w: %w", ErrUnavailable, err)
	}
	return err
}

func configureInterface(name string, operation uint, fill func(*unix.Ifreq) error) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)

	request, err := unix.NewIfreq(name)
	if err != nil {
		return err
	}
	if err := fill(request); err != nil {
		return err
	}
	return os.NewSyscallError("configuring "+name, unix.IoctlIfreq(socket, operation, request))
}
