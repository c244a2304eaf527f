package source

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/client_golang/api"
	promv1 "github.com/prometheus/client_golang/api/prometheus/v1"
	"github.com/prometheus/common/config"
	"github.com/prometheus/common/model"

	"github.com/fleetroll/fleetroll/internal/analysis"
	"github.com/fleetroll/fleetroll/internal/analysis/scope"
)

const (
	// maxAnswerSize is room for some thousands of series.
	maxAnswerSize = 4 << 20
	maxRedirects  = 10
)

// Sources are by name.
type Sources map[string]source

type source struct {
	api     promv1.API
	timeout time.Duration
	// namespaceLabel is empty if queries see every series.
	namespaceLabel string
	// namespaces is nil if all may ask.
	namespaces []string
}

func (s Sources) add(with settings) error {
	if err := with.validate(); err != nil {
		return err
	}
	if _, taken := s[with.Name]; taken {
		return fmt.Errorf("the source %s is named twice", with.Name)
	}
	transport, err := config.NewRoundTripperFromConfig(with.HTTP, with.Name, config.WithUserAgent("fleetroll"))
	if err != nil {
		return err
	}
	if with.SigV4 != nil {
		transport = &signed{config: with.SigV4, next: transport}
	}
	httpClient := &http.Client{Transport: limited{transport}, CheckRedirect: staysAtSource}
	if !with.HTTP.FollowRedirects {
		httpClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	client, err := api.NewClient(api.Config{Address: with.Address, Client: httpClient})
	s[with.Name] = source{api: promv1.NewAPI(complete{client}), timeout: with.Timeout, namespaceLabel: with.namespaceLabel(), namespaces: with.Namespaces}
	return err
}

// staysAtSource refuses a redirect that would take the source's headers and client
// certificate to another server, or its credentials out of TLS.
func staysAtSource(next *http.Request, earlier []*http.Request) error {
	switch origin := earlier[0].URL; {
	case next.URL.Scheme != origin.Scheme || next.URL.Host != origin.Host:
		return fmt.Errorf("it redirects to %s://%s, which is not its address", next.URL.Scheme, next.URL.Host)
	case len(earlier) > maxRedirects:
		return fmt.Errorf("it redirects more than %d times", maxRedirects)
	default:
		return nil
	}
}

// Query runs a query, and returns within its source's timeout.
func (s Sources) Query(ctx context.Context, query analysis.Query) analysis.Result {
	// A namespace does not learn which sources others have.
	allowed := maps.Clone(s)
	maps.DeleteFunc(allowed, func(_ string, s source) bool {
		return s.namespaces != nil && !slices.Contains(s.namespaces, query.Namespace)
	})
	source, found := allowed[query.Source]
	switch {
	case len(s) == 0:
		return analysis.Result{Error: "the server has no sources: start it with --prometheus-address or --prometheus-sources"}
	case len(allowed) == 0:
		return analysis.Result{Error: "the server has no sources for the namespace " + query.Namespace}
	case !found:
		names := strings.Join(slices.Sorted(maps.Keys(allowed)), ", ")
		return analysis.Result{Error: fmt.Sprintf("the server has no source %s for the namespace %s, only %s", query.Source, query.Namespace, names)}
	}
	series, err := source.query(ctx, query)
	if err != nil {
		return analysis.Result{Error: fmt.Sprintf("source %s: %v", query.Source, err)}
	}
	// Their order is not fixed, and a message should name the same one each time.
	slices.SortFunc(series, func(a, b analysis.Series) int { return strings.Compare(a.Detail, b.Detail) })
	return analysis.Result{Series: series}
}

func (s source) query(ctx context.Context, query analysis.Query) (_ []analysis.Series, err error) {
	if s.namespaceLabel != "" {
		if query.Expr, err = scope.Limit(query.Expr, s.namespaceLabel, query.Namespace); err != nil {
			return nil, err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	// Prometheus refuses a timeout such as 1.5s.
	roundedUp := (s.timeout + time.Second - 1).Truncate(time.Second)
	// With no time given the source uses its own clock, so ours may be wrong.
	value, warnings, err := s.api.Query(ctx, query.Expr, time.Time{}, promv1.WithTimeout(roundedUp))
	if err != nil {
		return nil, s.explain(ctx, err)
	}
	for _, warning := range warnings {
		// Some versions of Prometheus send hints on style among the warnings.
		if !strings.HasPrefix(warning, "PromQL info:") {
			return nil, fmt.Errorf("the answer may be partial: %s", warning)
		}
	}
	return seriesOf(value)
}

func (s source) explain(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return fmt.Errorf("no answer within %s", s.timeout)
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return fmt.Errorf("the answer is larger than %d MiB: aggregate the query", maxAnswerSize>>20)
	}
	// The address is the operator's business, and would crowd out the cause.
	if failed, is := errors.AsType[*net.DNSError](err); is {
		return fmt.Errorf("looking up its address: %s", failed.Err)
	}
	if failed, is := errors.AsType[*net.OpError](err); is {
		return failed.Err
	}
	if failed, is := errors.AsType[*url.Error](err); is {
		return failed.Err
	}
	return err
}

func seriesOf(value model.Value) ([]analysis.Series, error) {
	if scalar, is := value.(*model.Scalar); is {
		value = model.Vector{{Value: scalar.Value, Timestamp: scalar.Timestamp}}
	}
	vector, is := value.(model.Vector)
	if !is {
		return nil, errors.New("the query must give an instant vector or a scalar")
	}
	series := make([]analysis.Series, len(vector))
	for i, sample := range vector {
		// The client reads a value that is absent as 0, which would pass most gates.
		if sample == nil || sample.Timestamp == 0 || sample.Histogram != nil {
			return nil, errors.New("a series has no number as its value")
		}
		series[i].Value = float64(sample.Value)
		if len(sample.Metric) > 0 {
			series[i].Detail = sample.Metric.String()
		}
	}
	return series, nil
}

// complete refuses an answer that VictoriaMetrics marks as partial. It sends no warning, and the client drops the mark.
type complete struct {
	api.Client
}

func (c complete) Do(ctx context.Context, request *http.Request) (*http.Response, []byte, error) {
	response, body, err := c.Client.Do(ctx, request)
	var answer struct {
		IsPartial bool `json:"isPartial"`
	}
	if err == nil && json.Unmarshal(body, &answer) == nil && answer.IsPartial {
		err = errors.New("the answer is partial: some of its storage is out of reach")
	}
	return response, body, err
}

// limited stops reading an answer that is too large. The client would hold all of it in memory.
type limited struct {
	next http.RoundTripper
}

func (l limited) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.next.RoundTrip(request)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxAnswerSize)
	}
	return response, err
}
