// Package web serves the pages under /ui/. Like an API it holds no rule: a page
// asks the registry as the request's caller, and shows what it is told.
package web

import (
	"net/http"
	"strings"

	"github.com/stempel-registry/stempel/internal/api/exchange"
)

const root = "/ui/"

// apiName is what the audit log and versions call the pages.
const apiName = "web"

// Options are what the pages know of the server beyond its registry.
type Options struct {
	Version string
}

// Site is the pages of one server.
type Site struct {
	host    *exchange.Host
	options Options
}

// New returns the pages over a host's registry, behind the host's door.
func New(host *exchange.Host, options Options) *Site {
	return &Site{host: host, options: options}
}

// Before returns a handler that passes to next what is not a page.
func (s *Site) Before(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch path := r.URL.Path; {
		case strings.HasPrefix(path, root):
			s.serve(w, r)
			return
		case path == "/":
			w.Header().Add("Vary", "Accept")
			if !isBrowser(r) {
				break
			}
			fallthrough
		case path == strings.TrimSuffix(root, "/"):
			s.host.Begin(w, r, apiName, exchange.RequestIDHeader)
			http.Redirect(w, r, root, http.StatusFound)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// isBrowser goes by XHTML, since Java's HTTP client also puts text/html first by default.
func isBrowser(r *http.Request) bool {
	accepted := r.Header.Get("Accept")
	return r.Method == http.MethodGet && strings.HasPrefix(accepted, "text/html") && strings.Contains(accepted, "application/xhtml+xml")
}

func (s *Site) serve(w http.ResponseWriter, r *http.Request) {
	c := &call{Site: s, Call: s.host.Begin(w, r, apiName, exchange.RequestIDHeader)}
	defer c.End(c.fail)
	protect(w.Header())
	if err := c.dispatch(); err != nil {
		c.fail(err)
	}
}

var errNoPage = &exchange.Error{Status: http.StatusNotFound, Message: "There is no page at this address."}

func (c *call) dispatch() error {
	segments, err := exchange.SplitPath(nil, c.Request.URL)
	if err != nil {
		return err
	}
	segments = segments[1:]
	if len(segments) == 2 && segments[0] == "static" {
		return c.serveStatic(segments[1])
	}
	found, allowed := exchange.FindRoute(routes, c.Request.Method, func(r *route) (string, bool) { return r.method, exchange.Pattern(r.path).Fits(segments) })
	if found != nil {
		c.Routed(root + found.path)
	}
	if err := c.enter(found != nil && found.isOpen); err != nil {
		return err
	}
	switch {
	case len(allowed) > 0:
		c.Writer.Header().Set("Allow", strings.Join(allowed, ", "))
		return &exchange.Error{Status: http.StatusMethodNotAllowed, Message: "This address takes only " + strings.Join(allowed, " and ") + "."}
	case found == nil:
		return errNoPage
	}
	if segment, ok := exchange.Pattern(found.path).Params(segments)["subject"]; ok {
		c.subject = nameOfSegment(segment)
	}
	if c.Request.Method == http.MethodPost {
		if err := c.readForm(); err != nil {
			return err
		}
	}
	return found.serve(c)
}

const contentPolicy = "default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; connect-src 'self'; " +
	"form-action 'self'; base-uri 'none'; frame-ancestors 'none'"

func protect(header http.Header) {
	header.Set("Content-Security-Policy", contentPolicy)
	header.Set("X-Content-Type-Options", "nosniff")
	// With no-referrer, a form's Origin would be "null".
	header.Set("Referrer-Policy", "same-origin")
	header.Set("Cross-Origin-Resource-Policy", "same-origin")
	header.Set("Cache-Control", "no-store")
}
