package native

import (
	"errors"

	"github.com/stempel-registry/stempel/internal/api/confluent"
)

// httpError is an error with a code: an HTTP status, or one and two more digits.
func httpError(code int, message string) error {
	return &confluent.ErrorBody{Code: code, Message: message}
}

func (c *call) fail(err error) {
	body, isBody := errors.AsType[*confluent.ErrorBody](err)
	if !isBody {
		if refusal, fault := c.Explain(err); refusal != nil {
			body = confluent.RefusalBody(refusal)
		} else {
			body = &confluent.ErrorBody{Code: fault.Status, Message: fault.Message}
		}
	}
	if err := replyWithStatus(c, body.Status(), body); err != nil {
		c.fail(err)
	}
}
