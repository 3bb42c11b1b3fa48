package web

import (
	"net/http"
	"slices"
	"strings"
)

// route is a page or a form's target.
type route struct {
	method string
	// path follows /ui/, and may hold one subjectSegment.
	path  string
	serve func(*call) error
	// isOpen lets in someone who has not signed in, to whom the registry shows nothing.
	isOpen bool
}

const subjectSegment = "{subject}"

var routes = []route{
	get("", (*call).listSubjects),
}

func get(path string, serve func(*call) error) route {
	return route{method: http.MethodGet, path: path, serve: serve}
}

func post(path string, serve func(*call) error) route {
	return route{method: http.MethodPost, path: path, serve: serve}
}

func (r route) open() route {
	r.isOpen = true
	return r
}

func (r *route) fits(segments []string) bool {
	parts := strings.FieldsFunc(r.path, func(c rune) bool { return c == '/' })
	return slices.EqualFunc(parts, segments, func(part, segment string) bool { return part == segment || part == subjectSegment })
}

// Routes lists each route as its method and path.
func Routes() []string {
	var listed []string
	for _, r := range routes {
		listed = append(listed, r.method+" "+root+r.path)
	}
	return listed
}
