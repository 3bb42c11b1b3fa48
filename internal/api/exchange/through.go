package exchange

import (
	"net/http"

	"github.com/stempel-registry/stempel/internal/registry"
)

// Through names the API of a request for the audit log. A GET writes nothing, and is spared the copy.
func Through(api string, r *http.Request) *http.Request {
	if r.Method == http.MethodGet {
		return r
	}
	return r.WithContext(registry.WithAPI(r.Context(), api))
}
