package glue

import (
	"errors"
	"net/http"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// answerKey is all that one of the frequent answers is made from.
type answerKey struct {
	version *registry.Version
	shape   answerShape
}

type answerShape int

const (
	asFetched answerShape = iota
	asFound
	asRegistered
)

// errOnlyForNow goes with a body that may be sent, but not kept.
var errOnlyForNow = errors.New("the answer holds only for this request")

// replyAbout calls build only if the answer is not known.
func replyAbout[Body any](c *call, key answerKey, build func() (Body, error)) error {
	answer, err := c.answers.Get(key, func() ([]byte, error) {
		body, err := build()
		encoded, unwritable := json.Marshal(&body, exchange.EncodeOptions)
		if unwritable != nil {
			return nil, unwritable
		}
		return encoded, err
	})
	if err != nil && !errors.Is(err, errOnlyForNow) {
		return err
	}
	c.Send(http.StatusOK, contentType, answer)
	return nil
}
