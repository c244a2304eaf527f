package cluster

import (
	"context"
	"io"
	"net"
	"strings"
	"sync"

	"k8s.io/client-go/tools/clientcmd"
)

// Cable is a TCP relay on loopback that can be cut. It is safe for concurrent use.
type Cable struct {
	mu    sync.Mutex
	isCut bool
	open  []net.Conn
}

// LayCable rewrites a kubeconfig so that its server is reached through a new cable, until the context ends.
func LayCable(ctx context.Context, kubeconfig string) (*Cable, error) {
	config, err := clientcmd.LoadFromFile(kubeconfig)
	if err != nil {
		return nil, err
	}
	listener, err := (&net.ListenConfig{}).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	context.AfterFunc(ctx, func() { listener.Close() })
	c, server := &Cable{}, config.Clusters[config.Contexts[config.CurrentContext].Cluster]
	go c.serve(ctx, listener, strings.TrimPrefix(server.Server, "https://"))
	server.Server = "https://" + listener.Addr().String()
	return c, clientcmd.WriteToFile(*config, kubeconfig)
}

// Cut drops every connection, and each new one until Reconnect.
func (c *Cable) Cut() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isCut = true
	for _, connection := range c.open {
		connection.Close()
	}
	c.open = nil
}

// Reconnect lets connections through again.
func (c *Cable) Reconnect() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isCut = false
}

func (c *Cable) serve(ctx context.Context, listener net.Listener, target string) {
	for {
		near, err := listener.Accept()
		if err != nil {
			return
		}
		far, err := (&net.Dialer{}).DialContext(ctx, "tcp", target)
		c.mu.Lock()
		switch {
		case err != nil:
			near.Close()
		case c.isCut:
			near.Close()
			far.Close()
		default:
			c.open = append(c.open, near, far)
			Splice(near, far)
		}
		c.mu.Unlock()
	}
}

// Splice copies between two connections, in the background, until either ends.
func Splice(near, far net.Conn) {
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		to.Close()
	}
	go relay(near, far)
	go relay(far, near)
}
