package azure

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/api/exchange"
)

// route is a method and the segments of a path, in which {name} takes any one.
type route struct {
	method   string
	path     string
	segments []string
	handle   func(*call) error
}

func on(method, path string, handle func(*call) error) route {
	return route{method, "/" + root + path, strings.Split(root+path, "/"), handle}
}

var routes = []route{
	on("GET", "/$schemas/{id}", (*call).schemaByID),
	on("POST", "/{group}/schemas/{name}", (*call).lookup),
	on("PUT", "/{group}/schemas/{name}", (*call).register),
	on("GET", "/{group}/schemas/{name}/versions/{version}", (*call).schemaByVersion),
	on("GET", "/{group}/schemas/{name}/versions", (*call).versions),
	on("GET", "/$schemas", (*call).schemaByID),
	on("GET", "", (*call).groups),
	on("PUT", "/{group}", (*call).putGroup),
	on("GET", "/{group}", (*call).getGroup),
	on("DELETE", "/{group}", (*call).deleteGroup),
}

// Routes lists each route as "METHOD /path", in the order in which they are tried.
func Routes() (all []string) {
	for _, r := range routes {
		all = append(all, r.method+" "+r.path)
	}
	return all
}

// pathValues are the decoded segments that a route has names for.
type pathValues struct{ id, group, name, version string }

func (r route) valuesOf(segments []string) (values pathValues) {
	for i, wanted := range r.segments {
		switch wanted {
		case "{id}":
			values.id = segments[i]
		case "{group}":
			values.group = segments[i]
		case "{name}":
			values.name = segments[i]
		case "{version}":
			values.version = segments[i]
		}
	}
	return values
}

func (r route) matches(segments []string) bool {
	return slices.EqualFunc(r.segments, segments, func(wanted, given string) bool {
		return wanted[0] == '{' && given != "" || strings.EqualFold(wanted, given)
	})
}

func (c *call) dispatch() error {
	segments, err := exchange.SplitPath(make([]string, 0, 8), c.Request.URL)
	if err != nil {
		return err
	}
	if err := c.readAPIVersion(); err != nil {
		return err
	}
	r, allowed := exchange.FindRoute(routes, c.Request.Method, func(r *route) (string, bool) { return r.method, r.matches(segments) })
	if r != nil {
		c.path = r.valuesOf(segments)
		c.Routed(r.path)
		return r.handle(c)
	}
	if allowed == nil {
		return notFound("There is no operation at %.200q. A slash in a name must be written as %%2F.", c.Request.URL.EscapedPath())
	}
	return c.refuseMethod(allowed...)
}

func (c *call) refuseMethod(allowed ...string) error {
	c.Writer.Header().Set("Allow", strings.Join(allowed, ", "))
	return &exchange.Error{Status: http.StatusMethodNotAllowed, Message: "This path takes " + strings.Join(allowed, " or ") + ", not " + c.Request.Method + "."}
}

const (
	firstAPIVersion  = "2021-10"
	newestAPIVersion = "2023-07-01"
)

var apiVersions = []string{firstAPIVersion, "2022-10", newestAPIVersion}

func (c *call) readAPIVersion() error {
	// An SDK's query has nothing else, and needs no parsing.
	version, isFirst := strings.CutPrefix(c.Request.URL.RawQuery, "api-version=")
	if !isFirst || !slices.Contains(apiVersions, version) {
		version = cmp.Or(c.Request.URL.Query().Get("api-version"), newestAPIVersion)
	}
	if !slices.Contains(apiVersions, version) {
		return invalid("The api-version %.100q is not supported: use %s.", version, strings.Join(apiVersions, ", "))
	}
	c.apiVersion = version
	return nil
}
