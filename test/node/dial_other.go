//go:build !linux

package node

import (
	"context"
	"errors"
	"net"
)

// Dial needs Linux.
func (c *Cluster) Dial(context.Context, string, string) (net.Conn, error) {
	return nil, errors.ErrUnsupported
}
