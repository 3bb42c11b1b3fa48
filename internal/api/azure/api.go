// Package azure serves the REST API of Azure Event Hubs Schema Registry. It holds
// wire shapes and error codes only; every rule is in package registry.
package azure

import (
	"net/http"
	"strings"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// API answers the requests under /$schemaGroups.
type API struct {
	host  *exchange.Host
	calls exchange.Pool[call]
	// The same bytes can mean another text as a Custom schema: see [unwrap].
	schemaBodies, customBodies exchange.Requests[schemaBody]
}

// New returns the API over a registry.
func New(host *exchange.Host) *API {
	return &API{host: host, schemaBodies: exchange.NewRequests[schemaBody](), customBodies: exchange.NewRequests[schemaBody]()}
}

// root is as Azure writes it in links. Its SDKs write $schemaGroups.
const root = "$schemagroups"

// Before returns a handler that passes to next what is not this API's.
func (a *API) Before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if first, _, _ := strings.Cut(strings.TrimLeft(r.URL.Path, "/"), "/"); !strings.EqualFold(first, root) {
			next.ServeHTTP(w, r)
			return
		}
		c := a.calls.Get()
		defer a.calls.Put(c)
		c.API, c.Call = a, a.host.Begin(w, r, registry.AzureAPI, "X-Ms-Request-Id")
		defer c.End(c.fail)
		if err := c.Admit(); err != nil {
			c.fail(err)
		} else if err := c.dispatch(); err != nil {
			c.fail(err)
		}
	})
}

// call is one request.
type call struct {
	*API
	exchange.Call
	path pathValues
	// apiVersion is one of apiVersions.
	apiVersion string
}
