package confluent

import (
	"net/url"

	"github.com/stempel-registry/stempel/internal/registry"
)

// Stempel's own API has the same clients, so it takes its error codes and its
// reading of paths from here.

// ErrorBody is an error as clients see it.
type ErrorBody = errorBody

// Status is the HTTP status that goes with the error's code.
func (e *errorBody) Status() int { return e.status() }

// RefusalBody gives a refusal its code and wording.
func RefusalBody(refusal *registry.Error) *ErrorBody { return refusalBody(refusal) }

// SplitPath returns the decoded segments of a path, less a leading
// /contexts/NAME, and the context that this names, if any.
func SplitPath(address *url.URL) (context string, segments []string, err error) {
	if segments, err = splitPath(nil, address); err != nil {
		return "", nil, err
	}
	return cutContext(segments)
}

// ParseSubject reads a name that lies in a path's context, unless it has its own.
func ParseSubject(context, text string) registry.Name {
	return registry.ParseName(qualify(context, text))
}
