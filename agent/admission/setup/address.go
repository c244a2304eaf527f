package setup

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"

	"k8s.io/apimachinery/pkg/util/validation"
	admissionapply "k8s.io/client-go/applyconfigurations/admissionregistration/v1"
	metaapply "k8s.io/client-go/applyconfigurations/meta/v1"
)

// Address is how the API server reaches the agent, as its flags say. It has either URL or Service.
type Address struct {
	// URL is https://HOST:PORT, for an agent outside its cluster.
	URL string
	// Service is NAME:PORT in Namespace, for replicas inside it.
	Service, Namespace string
	// Bind is [HOST]:PORT to listen on. The default follows from URL or Service.
	Bind string
}

// endpoint is where the API server finds the webhooks, and how it knows them.
type endpoint struct {
	// url is empty behind a Service.
	url string
	// host is the URL's, or the name of the Service.
	host, namespace string
	port            uint16
	caBundle        []byte
	// owners take the configurations along when they are deleted. There are none at a URL.
	owners []*metaapply.OwnerReferenceApplyConfiguration
}

func (a Address) endpoint() (endpoint, error) {
	switch {
	case (a.URL == "") == (a.Service == ""):
		return endpoint{}, errors.New("give either --webhook-url or --webhook-service")
	case a.Service != "":
		name, port := splitHostPort(a.Service)
		if port == 0 || len(validation.IsDNS1123Label(name)) > 0 {
			return endpoint{}, fmt.Errorf("--webhook-service: %q is not of the form NAME:PORT", a.Service)
		}
		return endpoint{host: name, namespace: a.Namespace, port: port}, nil
	}
	parsed, err := url.Parse(a.URL)
	if err != nil {
		return endpoint{}, fmt.Errorf("--webhook-url: %w", err)
	}
	host, port := splitHostPort(parsed.Host)
	base := "https://" + parsed.Host
	if port == 0 || host == "" || a.URL != base && a.URL != base+"/" {
		return endpoint{}, fmt.Errorf("--webhook-url: %q is not of the form https://HOST:PORT", a.URL)
	}
	return endpoint{url: base, host: host, port: port}, nil
}

func (a Address) listener(e endpoint) (host string, port uint16, err error) {
	switch {
	case a.Bind != "":
		if host, port = splitHostPort(a.Bind); port == 0 {
			return "", 0, fmt.Errorf("--webhook-bind-address: %q is not of the form HOST:PORT or :PORT", a.Bind)
		}
		return host, port, nil
	case e.isService():
		return "", e.port, nil
	default:
		return e.host, e.port, nil
	}
}

// splitHostPort returns port 0 for an address that has no usable one.
func splitHostPort(address string) (string, uint16) {
	host, digits, splitErr := net.SplitHostPort(address)
	port, err := strconv.ParseUint(digits, 10, 16)
	if splitErr != nil || err != nil {
		return "", 0
	}
	return host, uint16(port)
}

func (e endpoint) isService() bool {
	return e.url == ""
}

// serverName is the name that the API server wants in the certificate.
func (e endpoint) serverName() string {
	if e.isService() {
		return e.host + "." + e.namespace + ".svc"
	}
	return e.host
}

func (e endpoint) clientConfig(path string) *admissionapply.WebhookClientConfigApplyConfiguration {
	config := admissionapply.WebhookClientConfig().WithCABundle(e.caBundle...)
	if e.isService() {
		return config.WithService(admissionapply.ServiceReference().WithNamespace(e.namespace).WithName(e.host).WithPort(int32(e.port)).WithPath(path))
	}
	return config.WithURL(e.url + path)
}
