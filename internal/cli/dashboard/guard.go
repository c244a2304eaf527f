package dashboard

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/url"
	"strings"
)

const (
	maxBodySize   = 8 << 10
	contentPolicy = "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"
)

// guard keeps other people on the machine, and other sites open in the same browser, from using the person's rights.
func guard(options Options, next http.Handler) http.Handler {
	home := "/" + options.Secret + "/"
	next = http.MaxBytesHandler(http.StripPrefix("/"+options.Secret, next), maxBodySize)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", contentPolicy)
		w.Header().Set("X-Content-Type-Options", "nosniff")
		w.Header().Set("Cache-Control", "no-store")
		w.Header().Set("Referrer-Policy", "same-origin")
		switch secret, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/"); {
		case secret == "" || subtle.ConstantTimeCompare([]byte(secret), []byte(options.Secret)) != 1:
			http.Error(w, "open the whole address that kubectl fleetroll dashboard printed: it is new at each start", http.StatusForbidden)
		case !isOwnHost(r, options.Host):
			http.Error(w, "this dashboard answers only to localhost, and to the address that --listen names", http.StatusForbidden)
		case !strings.HasPrefix(r.URL.Path, home):
			http.Redirect(w, r, home, http.StatusFound)
		case !isOwnOrigin(r, home):
			http.Error(w, "this dashboard answers only its own page", http.StatusForbidden)
		default:
			next.ServeHTTP(w, r)
		}
	})
}

// isOwnHost refuses a name that someone else's DNS points here. Any port will do, as a tunnel has its own.
func isOwnHost(r *http.Request, host string) bool {
	asked := (&url.URL{Host: r.Host}).Hostname()
	if ip := net.ParseIP(asked); ip != nil {
		local, _ := r.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
		return ip.IsLoopback() || ip.IsUnspecified() || local != nil && ip.Equal(local.IP)
	}
	return strings.EqualFold(asked, "localhost") || asked != "" && strings.EqualFold(asked, host)
}

// isOwnOrigin lets another site link to the page, and do nothing else.
func isOwnOrigin(r *http.Request, home string) bool {
	if origin := r.Header.Get("Origin"); origin != "" && origin != "http://"+r.Host {
		return false
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return site == "" || site == "none" || site == "same-origin" || r.Method == http.MethodGet && r.URL.Path == home
}
