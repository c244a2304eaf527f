package source

import (
	"context"
	"errors"
	"fmt"
	"maps"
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
	httpClient := &http.Client{Transport: limited{transport}, CheckRedirect: staysAtSource}
	if !with.HTTP.FollowRedirects {
		httpClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	}
	client, err := api.NewClient(api.Config{Address: with.Address, Client: httpClient})
	s[with.Name] = source{api: promv1.NewAPI(client), timeout: with.Timeout}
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
	source, found := s[query.Source]
	switch {
	case len(s) == 0:
		return analysis.Result{Error: "the server has no sources: start it with --prometheus-address or --prometheus-sources"}
	case !found:
		return analysis.Result{Error: fmt.Sprintf("the server has no source %s, only %s", query.Source, strings.Join(slices.Sorted(maps.Keys(s)), ", "))}
	}
	series, err := source.query(ctx, query.Expr)
	if err != nil {
		return analysis.Result{Error: fmt.Sprintf("source %s: %v", query.Source, err)}
	}
	// Their order is not fixed, and a message should name the same one each time.
	slices.SortFunc(series, func(a, b analysis.Series) int { return strings.Compare(a.Detail, b.Detail) })
	return analysis.Result{Series: series}
}

func (s source) query(ctx context.Context, query string) ([]analysis.Series, error) {
	ctx, cancel := context.WithTimeout(ctx, s.timeout)
	defer cancel()
	// Prometheus refuses a timeout such as 1.5s.
	roundedUp := (s.timeout + time.Second - 1).Truncate(time.Second)
	// With no time given the source uses its own clock, so ours may be wrong.
	value, warnings, err := s.api.Query(ctx, query, time.Time{}, promv1.WithTimeout(roundedUp))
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
	if failed, is := errors.AsType[*url.Error](err); is {
		// The URL is the operator's business, and would crowd out the cause.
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
