package exchange

import (
	"net/http"

	"github.com/stempel-registry/stempel/internal/registry"
)

// Outcome is a writer that notes what became of a request, for the metrics and
// the log. None of its fields holds text from the request.
type Outcome struct {
	http.ResponseWriter
	API, Route string
	// Status is 0 unless it was set, which means 200.
	Status int
	// Refusal is 0 unless the registry refused.
	Refusal registry.Kind
	// Denial is empty unless credentials or grants fell short.
	Denial    string
	RequestID string
}

func (o *Outcome) Unwrap() http.ResponseWriter { return o.ResponseWriter }

func (o *Outcome) WriteHeader(status int) {
	o.Status = status
	o.ResponseWriter.WriteHeader(status)
}

// Routed notes the request's route: its entry in the API's table, never its path.
func (c *Call) Routed(route string) {
	if outcome, ok := c.Writer.(*Outcome); ok {
		outcome.Route = route
	}
}
