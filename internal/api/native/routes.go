package native

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/stempel-registry/stempel/internal/api/exchange"
)

// route is a method and a path below /stempel/v1, spelt as in openapi.yaml.
type route struct {
	method, path string
	handle       func(*call) error
}

// routes is not an http.ServeMux, which redirects paths with "." or ".." in
// them; both are legal names here.
var routes = []route{
	{http.MethodGet, "/openapi.yaml", (*call).describe},
	{http.MethodGet, "/backup", (*call).backup},
	{http.MethodPost, "/restore", (*call).restore},
	{http.MethodPost, "/apply", (*call).apply},
	{http.MethodPost, "/import", (*call).importRecords},
	{http.MethodGet, "/export", (*call).export},
	{http.MethodGet, "/refused-history", (*call).refusedHistory},
	{http.MethodGet, "/migration", (*call).migration},
	{http.MethodPut, "/migration", (*call).setMigration},
	{http.MethodGet, "/keys", (*call).listKeys},
	{http.MethodPost, "/keys", (*call).createKey},
	{http.MethodDelete, "/keys/{name}", (*call).revokeKey},
	{http.MethodGet, "/audit", (*call).audit},
	{http.MethodGet, "/search", (*call).search},
	{http.MethodGet, "/changes", (*call).changes},
	{http.MethodGet, "/versions/{uuid}", (*call).versionByUUID},
	{http.MethodGet, "/subjects/{subject}/versions/{version}", (*call).versionOfSubject},
	{http.MethodPost, "/subjects/{subject}/undelete", (*call).undeleteSubject},
	{http.MethodPost, "/subjects/{subject}/versions/{version}/undelete", (*call).undeleteVersion},
}

// Routes lists the table as "METHOD /path".
func Routes() (all []string) {
	for _, r := range routes {
		all = append(all, r.method+" "+r.path)
	}
	return all
}

func (c *call) dispatch(segments []string) (err error) {
	if c.query, err = url.ParseQuery(c.Request.URL.RawQuery); err != nil {
		return httpError(http.StatusBadRequest, "Invalid query: "+err.Error())
	}
	found, allowed := exchange.FindRoute(routes, c.Request.Method, func(r *route) (string, bool) { return r.method, exchange.Pattern(r.path).Fits(segments) })
	if found != nil {
		c.params = exchange.Pattern(found.path).Params(segments)
		c.Routed(found.path)
		return found.handle(c)
	}
	if allowed == nil {
		return httpError(http.StatusNotFound, "No such path: /stempel/v1/openapi.yaml lists them.")
	}
	c.Writer.Header().Set("Allow", strings.Join(allowed, ", "))
	return httpError(http.StatusMethodNotAllowed, "This path takes "+strings.Join(allowed, " or ")+".")
}
