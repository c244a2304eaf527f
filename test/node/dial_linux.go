package node

import (
	"context"
	"net"
	"os"
	"runtime"

	"golang.org/x/sys/unix"
)

// Dial connects to an IP address and port inside the cluster's network.
func (c *Cluster) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	// A namespace belongs to a thread, and a socket stays in the one where it was made.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	own, err := os.Open("/proc/thread-self/ns/net")
	if err != nil {
		return nil, err
	}
	defer own.Close()
	inner, err := os.Open(c.namespace("net"))
	if err != nil {
		return nil, err
	}
	defer inner.Close()

	if err := unix.Setns(int(inner.Fd()), unix.CLONE_NEWNET); err != nil {
		return nil, os.NewSyscallError("setns", err)
	}
	defer func() {
		if err := unix.Setns(int(own.Fd()), unix.CLONE_NEWNET); err != nil {
			panic(err) // Other goroutines would run on this thread.
		}
	}()
	return (&net.Dialer{}).DialContext(ctx, network, address)
}
