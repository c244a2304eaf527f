package setup

import (
	"net"
	"strconv"
	"testing"

	. "github.com/onsi/gomega"
)

func TestAnAddressGivesTheListenerAndTheCertificatesName(t *testing.T) {
	for address, want := range map[Address][2]string{
		{URL: "https://10.0.0.5:9443/"}:                              {"10.0.0.5:9443", "10.0.0.5"},
		{URL: "https://[::1]:9443"}:                                  {"[::1]:9443", "::1"},
		{URL: "https://agent.example:443", Bind: ":9443"}:            {":9443", "agent.example"},
		{Service: "agent:9443", Namespace: "ops"}:                    {":9443", "agent.ops.svc"},
		{Service: "agent:443", Namespace: "ops", Bind: "10.0.0.5:1"}: {"10.0.0.5:1", "agent.ops.svc"},
	} {
		g := NewWithT(t)
		e, err := address.endpoint()
		g.Expect(err).NotTo(HaveOccurred())
		host, port, err := address.listener(e)
		g.Expect([2]string{net.JoinHostPort(host, strconv.Itoa(int(port))), e.serverName()}, err).To(Equal(want))
	}
}

func TestABadAddressNamesItsFlag(t *testing.T) {
	for address, want := range map[Address]string{
		{}: "give either",
		{URL: "https://agent:1", Service: "agent:1"}: "give either",
		{URL: "http://agent:1"}:                      "--webhook-url",
		{URL: "https://agent"}:                       "--webhook-url",
		{URL: "https://agent:1/path"}:                "--webhook-url",
		{Service: "agent"}:                           "--webhook-service",
		{Service: "agent:70000"}:                     "--webhook-service",
		{Service: "ops/agent:443"}:                   "--webhook-service",
		{Service: "agent:443", Bind: "9443"}:         "--webhook-bind-address",
	} {
		NewWithT(t).Expect(NewServer(address)).Error().To(MatchError(HavePrefix(want)), "%+v", address)
	}
}
