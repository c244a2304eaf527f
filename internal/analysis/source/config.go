// Package source talks to the Prometheus servers that an operator has named. Specs
// know a source only by its name, so their authors choose no address and see no credential.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/prometheus/common/config"
	"github.com/prometheus/sigv4"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v2"
	"k8s.io/apimachinery/pkg/util/validation"
	"k8s.io/utils/ptr"

	"github.com/fleetroll/fleetroll/internal/analysis"
)

const (
	defaultTimeout        = 10 * time.Second
	defaultNamespaceLabel = "namespace"
)

// Flags name a server's sources.
type Flags struct {
	// Address is that of the source named default.
	Address string
	// NamespaceLabel, Namespaces and SigV4Region are that source's too. A label that is nil is the default one.
	NamespaceLabel *string
	Namespaces     []string
	SigV4Region    string
	// File is the path of a file of sources.
	File string
}

// AddFlags registers the flags.
func (f *Flags) AddFlags(flags *pflag.FlagSet) {
	flags.StringVar(&f.Address, "prometheus-address", "", "URL of the Prometheus that metric gates know as the source default.")
	f.NamespaceLabel = flags.String("prometheus-namespace-label", defaultNamespaceLabel, "The label that limits each query at --prometheus-address to its own namespace. If empty, queries see every series.")
	flags.StringSliceVar(&f.Namespaces, "prometheus-namespaces", nil, "The namespaces that may query --prometheus-address. The default is all.")
	flags.StringVar(&f.SigV4Region, "prometheus-sigv4-region", "", "Sign requests to --prometheus-address for this AWS region, with the credentials of the environment.")
	flags.StringVar(&f.File, "prometheus-sources", "", "Path to a YAML file of named sources for metric gates, with their credentials, TLS settings and headers.")
}

// Load returns the sources. It contacts none of them.
func (f *Flags) Load() (Sources, error) {
	sources := Sources{}
	if f.File != "" {
		if err := sources.addFile(f.File); err != nil {
			return nil, fmt.Errorf("--prometheus-sources: %w", err)
		}
	}
	plain := defaultSettings()
	plain.Name, plain.Address, plain.NamespaceLabel, plain.Namespaces = analysis.DefaultSource, f.Address, f.NamespaceLabel, f.Namespaces
	if f.SigV4Region != "" {
		plain.SigV4 = &sigv4.SigV4Config{Region: f.SigV4Region}
	}
	if f.Address != "" {
		if err := sources.add(plain); err != nil {
			return nil, fmt.Errorf("--prometheus-address: %w", err)
		}
	} else if plain.namespaceLabel() != defaultNamespaceLabel || plain.Namespaces != nil || plain.SigV4 != nil {
		return nil, errors.New("--prometheus-namespace-label, --prometheus-namespaces and --prometheus-sigv4-region need --prometheus-address: a source in a file has fields of its own")
	}
	return sources, nil
}

// settings describe one source.
type settings struct {
	Name    string        `yaml:"name"`
	Address string        `yaml:"address"`
	Timeout time.Duration `yaml:"timeout"`
	// NamespaceLabel is a pointer so that only "" turns it off, and a value left blank does not.
	NamespaceLabel *string `yaml:"namespaceLabel"`
	// Namespaces may query it. Nil is all.
	Namespaces []string `yaml:"namespaces"`
	// SigV4 and HTTP are Prometheus's own sigv4 and http_config.
	SigV4 *sigv4.SigV4Config      `yaml:"sigv4"`
	HTTP  config.HTTPClientConfig `yaml:",inline"`
}

func (s *settings) namespaceLabel() string {
	return ptr.Deref(s.NamespaceLabel, defaultNamespaceLabel)
}

func defaultSettings() settings {
	return settings{Timeout: defaultTimeout, HTTP: config.DefaultHTTPClientConfig}
}

// UnmarshalYAML fills in the defaults.
func (s *settings) UnmarshalYAML(unmarshal func(any) error) error {
	type source settings
	*s = defaultSettings()
	return unmarshal((*source)(s))
}

func (s *settings) validate() error {
	address, err := url.Parse(s.Address)
	switch {
	case s.Name == "":
		return errors.New("name is required")
	case err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https":
		// It is not quoted, as it may hold a password.
		return errors.New("the address must be a URL such as http://prometheus.monitoring:9090")
	case s.Timeout < time.Millisecond || s.Timeout > analysis.LongestWait:
		return errors.New("timeout must be a time of at most 1m, such as 30s")
	case s.SigV4 != nil && s.hasAuthorization():
		return errors.New("sigv4 cannot go with basic_auth, authorization, oauth2 or a bearer token")
	default:
		return cmp.Or(s.validateScope(), s.HTTP.Validate())
	}
}

func (s *settings) hasAuthorization() bool {
	return s.HTTP.BasicAuth != nil || s.HTTP.Authorization != nil || s.HTTP.OAuth2 != nil || s.HTTP.BearerToken != "" || s.HTTP.BearerTokenFile != ""
}

func (s *settings) validateScope() error {
	if label := s.namespaceLabel(); strings.HasPrefix(label, "__") || strings.ContainsFunc(label, unicode.IsSpace) {
		return fmt.Errorf("namespaceLabel: %q is no label of a series", label)
	}
	if s.Namespaces != nil && len(s.Namespaces) == 0 {
		return errors.New("namespaces is empty: name some, or leave it out for all")
	}
	for _, namespace := range s.Namespaces {
		if len(validation.IsDNS1123Label(namespace)) > 0 {
			return fmt.Errorf("namespaces: %q is not the name of a namespace", namespace)
		}
	}
	return nil
}

func (s Sources) addFile(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()

	type sourcesFile struct {
		Sources []settings `yaml:"sources"`
	}
	decoder := yaml.NewDecoder(file)
	decoder.SetStrict(true)
	for {
		var document sourcesFile
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		for i, source := range document.Sources {
			source.HTTP.SetDirectory(filepath.Dir(path))
			if err := s.add(source); err != nil {
				return fmt.Errorf("%s: sources[%d]: %w", path, i, err)
			}
		}
	}
}
