package exchange

import "net/http"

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
