package native

import (
	"errors"
	"net/http"

	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/registry"
)

// httpError is an error with a code: an HTTP status, or one and two more digits.
func httpError(code int, message string) error {
	return &confluent.ErrorBody{Code: code, Message: message}
}

var errInternal = &confluent.ErrorBody{Code: http.StatusInternalServerError, Message: "Internal error; the registry's log has the cause."}

func (c *call) fail(err error) {
	body, isBody := errors.AsType[*confluent.ErrorBody](err)
	if refusal, isRefusal := errors.AsType[*registry.Error](err); isRefusal {
		body = confluent.RefusalBody(refusal)
	} else if !isBody {
		body = errInternal
		if c.request.Context().Err() == nil {
			c.options.Log.Error("a request failed", "request", c.writer.Header().Get(requestIDHeader), "error", err)
		}
	}
	if err := replyWithStatus(c, body.Status(), body); err != nil {
		c.fail(err)
	}
}
