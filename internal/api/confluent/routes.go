package confluent

import (
	"net/http"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/api/exchange"
)

// route is a method and the segments of a path, in which * takes any one.
type route struct {
	method   string
	path     string
	segments []string
	handle   func(*call) error
}

func on(pattern string, handle func(*call) error) route {
	method, path, _ := strings.Cut(pattern, " /")
	return route{method, "/" + path, strings.FieldsFunc(path, func(r rune) bool { return r == '/' }), handle}
}

// routes is not an http.ServeMux, which redirects paths with "." or ".." in
// them; both are legal names here.
var routes = []route{
	on("GET /schemas/ids/*", (*call).schemaByID),
	on("GET /subjects/*/versions/*", (*call).version),
	on("POST /subjects/*", (*call).lookup),
	on("POST /subjects/*/versions", (*call).register),
	on("POST /compatibility/subjects/*/versions/*", (*call).testAgainstVersion),
	on("POST /compatibility/subjects/*/versions", (*call).testAgainstLevel),

	on("GET /schemas", (*call).searchSchemas),
	on("GET /schemas/types", (*call).schemaTypes),
	on("GET /schemas/ids/*/schema", (*call).textByID),
	on("GET /schemas/ids/*/subjects", (*call).subjectsByID),
	on("GET /schemas/ids/*/versions", (*call).versionsByID),
	on("GET /schemas/guids/*", (*call).schemaByGUID),
	on("GET /schemas/guids/*/ids", (*call).idsByGUID),

	on("GET /subjects", (*call).subjects),
	on("DELETE /subjects/*", (*call).deleteSubject),
	on("GET /subjects/*/metadata", (*call).latestWithMetadata),
	on("GET /subjects/*/versions", (*call).versions),
	on("DELETE /subjects/*/versions/*", (*call).deleteVersion),
	on("GET /subjects/*/versions/*/schema", (*call).versionText),
	on("GET /subjects/*/versions/*/referencedby", (*call).referencedBy),
	on("POST /subjects/*/versions/*/tags", (*call).editTags),

	on("GET /config", (*call).config),
	on("GET /config/*", (*call).config),
	on("PUT /config", (*call).updateConfig),
	on("PUT /config/*", (*call).updateConfig),
	on("DELETE /config", (*call).deleteConfig),
	on("DELETE /config/*", (*call).deleteConfig),
	on("GET /mode", (*call).mode),
	on("GET /mode/*", (*call).mode),
	on("PUT /mode", (*call).setMode),
	on("PUT /mode/*", (*call).setMode),
	on("DELETE /mode", (*call).deleteMode),
	on("DELETE /mode/*", (*call).deleteMode),

	on("GET /contexts", (*call).contexts),
	on("GET /contexts/*", (*call).root),
	on("DELETE /contexts/*", (*call).deleteContext),

	on("GET /associations/resources/*", (*call).associations),
	on("GET /associations/resources/*/*", (*call).associations),
	on("GET /associations/subjects/*", (*call).associations),

	on("GET /dek-registry/v1/keks", (*call).keks),
	on("POST /dek-registry/v1/keks", (*call).createKEK),
	on("GET /dek-registry/v1/keks/*", (*call).kek),
	on("PUT /dek-registry/v1/keks/*", (*call).updateKEK),
	on("DELETE /dek-registry/v1/keks/*", (*call).deleteKEK),
	on("POST /dek-registry/v1/keks/*/undelete", (*call).undeleteKEK),
	on("POST /dek-registry/v1/keks/*/test", (*call).testKEK),
	on("GET /dek-registry/v1/keks/*/deks", (*call).dekSubjects),
	on("POST /dek-registry/v1/keks/*/deks", (*call).createDEK),
	on("POST /dek-registry/v1/keks/*/deks/*", (*call).createDEK),
	on("GET /dek-registry/v1/keks/*/deks/*", (*call).dek),
	on("DELETE /dek-registry/v1/keks/*/deks/*", (*call).deleteDEKs),
	on("POST /dek-registry/v1/keks/*/deks/*/undelete", (*call).undeleteDEKs),
	on("GET /dek-registry/v1/keks/*/deks/*/versions", (*call).dekVersions),
	on("GET /dek-registry/v1/keks/*/deks/*/versions/*", (*call).dek),
	on("DELETE /dek-registry/v1/keks/*/deks/*/versions/*", (*call).deleteDEKs),
	on("POST /dek-registry/v1/keks/*/deks/*/versions/*/undelete", (*call).undeleteDEKs),

	on("GET /", (*call).root),
	on("POST /", (*call).root),
	on("GET /v1/metadata/id", (*call).clusterID),
	on("GET /v1/metadata/version", (*call).serverVersion),
	on("GET /v1/metadata/deployment", (*call).deployment),
}

func (r route) matches(segments []string) bool {
	return slices.EqualFunc(r.segments, segments, func(wanted, given string) bool {
		return wanted == given || wanted == "*" && given != ""
	})
}

func (c *call) dispatch() error {
	segments, err := exchange.SplitPath(make([]string, 0, 8), c.Request.URL)
	if err != nil {
		return err
	}
	if c.context, segments, err = cutContext(segments); err != nil {
		return err
	}
	if err := c.parseQuery(); err != nil {
		return err
	}
	r, allowed := exchange.FindRoute(routes, c.Request.Method, func(r *route) (string, bool) { return r.method, r.matches(segments) })
	if r != nil {
		found := 0
		for i, segment := range r.segments {
			if segment == "*" {
				c.params[found] = segments[i]
				found++
			}
		}
		c.Routed(r.path)
		return r.handle(c)
	}
	if allowed == nil {
		return errNoRoute
	}
	c.Writer.Header().Set("Allow", strings.Join(allowed, ", "))
	return httpError(http.StatusMethodNotAllowed, "HTTP 405 Method Not Allowed")
}

// cutContext takes /contexts/NAME off the start of a longer path.
func cutContext(segments []string) (context string, rest []string, err error) {
	if len(segments) <= 2 || segments[0] != "contexts" {
		return "", segments, nil
	}
	// A base URL that ends in a slash leaves an empty segment.
	if rest = segments[2:]; rest[0] == "" {
		rest = rest[1:]
	}
	context, err = parseContext(segments[1])
	return context, rest, err
}

// parseContext takes "dev", ".dev" or ":.dev:", and returns ".dev".
func parseContext(text string) (string, error) {
	name := strings.TrimSuffix(strings.TrimPrefix(text, ":"), ":")
	if strings.Contains(name, ":") {
		return "", httpError(http.StatusBadRequest, "A context's name cannot contain a colon.")
	}
	return "." + strings.TrimPrefix(name, "."), nil
}

// Routes lists each route as "METHOD /path", in the order in which they are tried.
func Routes() (all []string) {
	for _, r := range routes {
		all = append(all, r.method+" "+r.path)
	}
	return all
}
