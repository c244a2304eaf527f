package dashboard

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

// With no client, a request that got as far as the hub would panic.
func TestRequestsThatNeverReachTheHub(t *testing.T) {
	const (
		origin    = "http://localhost:8377"
		own       = origin + "/hush"
		decisions = "/api/releases/shop/shop/decisions"
		abort     = `{"action": "Abort", "attempt": "k3x9d"}`
	)
	for name, test := range map[string]struct {
		options           Options
		url, header, body string
		want              int
	}{
		"the page":                     {url: own + "/", want: http.StatusOK},
		"the page, by address":         {url: "http://[::1]:9000/hush/", want: http.StatusOK},
		"the page, by its listed name": {options: Options{Host: "ops.example"}, url: "http://OPS.example:8377/hush/", want: http.StatusOK},
		"a link from another site":     {url: own + "/", header: "Sec-Fetch-Site: cross-site", want: http.StatusOK},
		"the page, with no last slash": {url: own, want: http.StatusFound},
		"the page, with no secret":     {url: origin + "/", want: http.StatusForbidden},
		"a read with no secret":        {url: origin + "/api/clusters", want: http.StatusForbidden},
		"a read with part of it":       {url: origin + "/hus/api/clusters", want: http.StatusForbidden},
		"a decision with no secret":    {url: origin + decisions, body: abort, want: http.StatusForbidden},
		"a decision with another":      {url: own + "2" + decisions, body: abort, want: http.StatusForbidden},
		"another host":                 {url: "http://localhost.example:8377/hush/", want: http.StatusForbidden},
		"another address":              {url: "http://192.0.2.1:8377/hush/", want: http.StatusForbidden},
		"a read by another site":       {url: own + "/api/clusters", header: "Sec-Fetch-Site: same-site", want: http.StatusForbidden},
		"a decision by another origin": {url: own + decisions, header: "Origin: http://localhost:3000", body: abort, want: http.StatusForbidden},
		"a decision when read-only":    {options: Options{ReadOnly: true}, url: own + decisions, body: abort, want: http.StatusForbidden},
		"another namespace":            {options: Options{Namespace: "web"}, url: own + decisions, body: abort, want: http.StatusForbidden},
		"a decision on no attempt":     {url: own + decisions, header: "Origin: " + origin, body: `{"action": "Abort"}`, want: http.StatusBadRequest},
		"an action with no button":     {url: own + decisions, body: strings.Replace(abort, "Abort", "Undo", 1), want: http.StatusBadRequest},
		"too large a body":             {url: own + decisions, body: strings.Repeat(" ", maxBodySize) + abort, want: http.StatusBadRequest},
	} {
		method := http.MethodGet
		if test.body != "" {
			method = http.MethodPost
		}
		request, response := httptest.NewRequestWithContext(t.Context(), method, test.url, strings.NewReader(test.body)), httptest.NewRecorder()
		if key, value, has := strings.Cut(test.header, ": "); has {
			request.Header.Set(key, value)
		}
		test.options.Secret = "hush"
		New(t.Context(), nil, test.options).ServeHTTP(response, request)
		if strings.Contains(response.Body.String(), "hush") && !strings.Contains(test.url, "hush") {
			t.Errorf("%s: the answer tells the secret", name)
		}
		if response.Code != test.want {
			t.Errorf("%s: got %d, want %d: %s", name, response.Code, test.want, response.Body)
		}
	}
}
