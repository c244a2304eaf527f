// Package dashboard serves a live page of a hub's releases, with the rights of whoever starts it.
// The page is embedded, and loads nothing from elsewhere.
package dashboard

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"net/http"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/client-go/rest"
	"sigs.k8s.io/controller-runtime/pkg/client"
)

// requestTimeout leaves room for the wait that follows a Decision.
const requestTimeout = 20 * time.Second

//go:embed page
var files embed.FS

// Options say what a dashboard shows, and to whom.
type Options struct {
	Config *rest.Config
	// Namespace is empty for all.
	Namespace string
	// Host is a name by which browsers may ask for it, besides localhost and its own address.
	Host string
	// Secret is the first part of every path. A cookie would also go to other people's servers on this machine, whatever their port.
	Secret   string
	ReadOnly bool
}

type server struct {
	Options
	hub     client.Client
	sources *sources
}

// New returns the page and its API. The watches that it starts end with the context.
func New(ctx context.Context, hub client.Client, options Options) http.Handler {
	s := &server{Options: options, hub: hub, sources: newSources(ctx, options.Config, hub)}
	page, _ := fs.Sub(files, "page")
	mux := http.NewServeMux()
	mux.Handle("GET /", http.FileServerFS(page))
	mux.Handle("GET /api/releases", answer(s.releases))
	mux.Handle("GET /api/releases/{namespace}/{name}", answer(s.release))
	mux.Handle("POST /api/releases/{namespace}/{name}/decisions", answer(s.decide))
	mux.Handle("GET /api/clusters", answer(s.clusters))
	return guard(options, mux)
}

// answer sends a result or an error as JSON.
func answer(handle func(*http.Request) (any, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		ctx, cancel := context.WithTimeout(r.Context(), requestTimeout)
		defer cancel()
		result, err := handle(r.WithContext(ctx))
		w.Header().Set("Content-Type", "application/json")
		if err != nil {
			code := http.StatusConflict
			if r.Method == http.MethodGet {
				code = http.StatusBadGateway
			}
			if status, has := errors.AsType[*apierrors.StatusError](err); has && status.Status().Code >= http.StatusBadRequest {
				code = int(status.Status().Code)
			}
			w.WriteHeader(code)
			result = map[string]string{"error": err.Error()}
		}
		// It fails only if the browser has gone.
		_ = json.NewEncoder(w).Encode(result)
	}
}
