package confluent

import "github.com/stempel-registry/stempel/internal/registry"

// Stempel's own API has the same clients, so it takes its error codes and its
// reading of paths from here.

// ErrorBody is an error as clients see it.
type ErrorBody = errorBody

// Status is the HTTP status that goes with the error's code.
func (e *errorBody) Status() int { return e.status() }

// RefusalBody gives a refusal its code and wording.
func RefusalBody(refusal *registry.Error) *ErrorBody { return refusalBody(refusal) }

// CutContext takes a leading /contexts/NAME off a path, and returns the context
// that it names, if any.
func CutContext(segments []string) (context string, rest []string, err error) {
	return cutContext(segments)
}

// ParseSubject reads a name that lies in a path's context, unless it has its own.
func ParseSubject(context, text string) registry.Name {
	return registry.ParseName(qualify(context, text))
}
