package server

import (
	"net/http"

	"github.com/stempel-registry/stempel/internal/registry"
)

// The paths that the server answers itself, in front of the APIs.
const livePath, readyPath, metricsPath = "/health/live", "/health/ready", "/metrics"

// Routes lists them as "METHOD /path".
func Routes() []string { return []string{"GET " + livePath, "GET " + readyPath, "GET " + metricsPath} }

// withHealth answers the probes. The port only opens once the data is loaded, so
// a server that answers is ready. It stays so while the store is away: a balancer
// would otherwise drop every node at once, and with them the schemas they can serve.
func withHealth(core *registry.Registry, next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asksReady := r.URL.Path == readyPath
		if !asksReady && r.URL.Path != livePath {
			next.ServeHTTP(w, r)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		body := `{"status":"up"}`
		if asksReady && core.StoreIsAway() {
			body = `{"status":"degraded"}`
			if r.URL.Query().Get("strict") == "true" {
				w.WriteHeader(http.StatusServiceUnavailable)
			}
		}
		_, _ = w.Write([]byte(body))
	})
}
