package exchange

import (
	"errors"
	"net/http"

	"github.com/stempel-registry/stempel/internal/auth"
	"github.com/stempel-registry/stempel/internal/registry"
)

// Error is a fault of the request as HTTP, or of the server. Each API gives it
// its own shape.
type Error struct {
	Status  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// ErrInternal stands for any failure whose cause is only for the log.
var ErrInternal = &Error{http.StatusInternalServerError, "Internal error; the registry's log has the cause."}

// Explain sorts an error that is not an API's own: exactly one result is set.
// A not-found that the call's view cannot vouch for becomes Unavailable, and an
// unexpected error is logged.
func (c *Call) Explain(err error) (*registry.Error, *Error) {
	if denial, ok := errors.AsType[*auth.Denial](err); ok {
		return nil, c.explainDenial(denial)
	}
	err = c.Seen.Vouch(err)
	if refusal, ok := errors.AsType[*registry.Error](err); ok {
		if outcome, ok := c.Writer.(*Outcome); ok {
			outcome.Refusal = refusal.Kind
		}
		if refusal.Kind == registry.Forbidden {
			c.noteDenial(forbidden, refusal.Message)
		}
		return refusal, nil
	}
	if fault, ok := errors.AsType[*Error](err); ok {
		return nil, fault
	}
	if c.Context().Err() == nil {
		c.Log.Error("a request failed", "request", c.ID, "error", err)
	}
	return nil, ErrInternal
}
