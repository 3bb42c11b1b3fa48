package native

import (
	"fmt"
	"net/http"
	"net/url"
	"strconv"

	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/api/confluent"
	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// call is one request.
type call struct {
	*API
	exchange.Call
	// context is set by a path that starts with /contexts/NAME.
	context string
	params  map[string]string
	query   url.Values
}

func (c *call) subject() registry.Name { return confluent.ParseSubject(c.context, c.params["subject"]) }

// flag reads a query parameter that is false unless given.
func (c *call) flag(name string) (bool, error) {
	if !c.query.Has(name) {
		return false, nil
	}
	set, err := strconv.ParseBool(c.query.Get(name))
	if err != nil {
		return false, httpError(http.StatusBadRequest, name+" must be true or false.")
	}
	return set, nil
}

// number reads a query parameter, which is fallback unless given.
func (c *call) number(name string, fallback, least, most int64) (int64, error) {
	if !c.query.Has(name) {
		return fallback, nil
	}
	number, err := strconv.ParseInt(c.query.Get(name), 10, 64)
	if err != nil || number < least || number > most {
		return 0, httpError(http.StatusBadRequest, fmt.Sprintf("%s must be a whole number from %d to %d.", name, least, most))
	}
	return number, nil
}

// readStrictly refuses unknown fields: a misspelt dryRun must not write, and what
// a newer client sends must not be dropped.
func readStrictly[Body any](c *call) (*Body, error) {
	return exchange.ReadJSON[Body](&c.Call, json.RejectUnknownMembers(true))
}

// versionNumber reads the one in the path. The hint says what is taken.
func (c *call) versionNumber(hint string) (int, error) {
	number, err := strconv.ParseUint(c.params["version"], 10, 31)
	if err != nil || number == 0 {
		return 0, httpError(codeInvalidVersion, fmt.Sprintf("%.100q is not a version: give %s.", c.params["version"], hint))
	}
	return int(number), nil
}

var contentType = []string{"application/json"}

func reply[Body any](c *call, body Body) error { return replyWithStatus(c, http.StatusOK, body) }

func replyWithStatus[Body any](c *call, status int, body Body) error {
	return exchange.SendJSON(&c.Call, status, contentType, &body)
}

// replyWithMany is for a page, which may have megabytes.
func replyWithMany[Body any](c *call, body Body) error {
	exchange.StreamJSON(&c.Call, contentType, &body)
	return nil
}
