package web

import (
	"errors"
	"net/http"

	"github.com/stempel-registry/stempel/internal/auth"
	"github.com/stempel-registry/stempel/internal/registry"
)

// problem is an error as a page shows it.
type problem struct {
	Status  int
	Message string
}

func (p problem) title() string {
	switch p.Status {
	case http.StatusNotFound:
		return "Not found"
	case http.StatusUnauthorized:
		return "Not signed in"
	case http.StatusForbidden:
		return "Not allowed"
	case http.StatusServiceUnavailable:
		return "Not available just now"
	case http.StatusInternalServerError:
		return "Something went wrong"
	}
	return "Refused"
}

// explain also counts and logs the error, as the APIs do.
func (c *call) explain(err error) problem {
	refusal, fault := c.Explain(err)
	if c.Writer.Header().Get("Www-Authenticate") != "" {
		// A Basic challenge would put the browser's own dialog before the page.
		c.Writer.Header().Set("Www-Authenticate", `Bearer realm="stempel"`)
	}
	if fault != nil {
		return problem{fault.Status, fault.Message}
	}
	return problem{statusOf(refusal.Kind), refusal.Message}
}

func statusOf(kind registry.Kind) int {
	switch kind {
	case registry.SubjectNotFound, registry.VersionNotFound, registry.SchemaNotFound, registry.ContextNotFound, registry.KeyNotFound:
		return http.StatusNotFound
	case registry.Forbidden:
		return http.StatusForbidden
	case registry.Incompatible, registry.Referenced, registry.AlreadyExists, registry.KeyExists:
		return http.StatusConflict
	case registry.SchemaTooLarge:
		return http.StatusRequestEntityTooLarge
	case registry.Unavailable:
		return http.StatusServiceUnavailable
	}
	return http.StatusUnprocessableEntity
}

func (c *call) fail(err error) {
	denial, isDenial := errors.AsType[*auth.Denial](err)
	if isDenial && denial.Reason == auth.NoCredentials && c.Request.Method == http.MethodGet && !c.wantsFragment() {
		// It cannot fail.
		_ = c.redirect(pageURL("sign-in", "next", c.Request.URL.RequestURI()), "")
		return
	}
	p := c.explain(err)
	content := notice(toneBad, p.Message)
	if !c.wantsFragment() {
		content = layout(frame{Title: p.title()}, c.surroundings(), problemPage(p))
	}
	// Only a client that has left makes this fail.
	_ = c.send(p.Status, content)
}
