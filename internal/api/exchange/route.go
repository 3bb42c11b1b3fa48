package exchange

import (
	"net/http"
	"strings"
)

// FindRoute returns the first route whose path fits and that has the method; HEAD
// counts as GET. If there is none, it returns the methods that the path does take.
func FindRoute[Route any](routes []Route, method string, match func(*Route) (method string, fits bool)) (found *Route, allowed []string) {
	if method == http.MethodHead {
		method = http.MethodGet
	}
	for i := range routes {
		switch takes, fits := match(&routes[i]); {
		case fits && takes == method:
			return &routes[i], nil
		case fits:
			allowed = append(allowed, takes)
		}
	}
	return nil, allowed
}

// Pattern is a path in which a segment such as {name} stands for any that is not empty.
type Pattern string

func isSlash(c rune) bool { return c == '/' }

// Fits takes the segments that [SplitPath] gives. It is asked of route after route,
// so it makes no list of its own segments.
func (p Pattern) Fits(segments []string) bool {
	for wanted := range strings.FieldsFuncSeq(string(p), isSlash) {
		if len(segments) == 0 || wanted != segments[0] && (wanted[0] != '{' || segments[0] == "") {
			return false
		}
		segments = segments[1:]
	}
	return len(segments) == 0
}

// Params returns by name what stands for each {name}, in segments that fit.
func (p Pattern) Params(segments []string) map[string]string {
	params := map[string]string{}
	for i, wanted := range strings.FieldsFunc(string(p), isSlash) {
		if wanted[0] == '{' {
			params[strings.Trim(wanted, "{}")] = segments[i]
		}
	}
	return params
}
