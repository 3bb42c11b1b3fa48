package exchange

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A token can take a hundred times its size once decoded, so a body may hold
// one for every bytesPerToken of the size limit, and tokensAlways in any case.
const (
	bytesPerToken = 128
	tokensAlways  = 1 << 17
	// A folder of small schemas with references has a token for some 35 bytes.
	timesForManySchemas = 4
)

// Bodies from slowToDecode up take turns with the checks, or a few would hold up reads.
const slowToDecode = 128 << 10

// ReadJSON reads and decodes the body.
func ReadJSON[Body any](c *Call, options ...json.Options) (*Body, error) {
	raw := BorrowBuffer()
	defer ReturnBuffer(raw)
	if err := c.ReadBody(raw); err != nil {
		return nil, err
	}
	return DecodeJSON[Body](c, raw.Bytes(), options...)
}

// DecodeJSON honours a byte order mark. It fails with an [Error].
func DecodeJSON[Body any](c *Call, raw []byte, options ...json.Options) (*Body, error) {
	if len(raw) >= slowToDecode {
		leave, err := c.Registry.Work(c.Context())
		if err != nil {
			return nil, err
		}
		defer leave()
	}
	text := BorrowBuffer()
	defer ReturnBuffer(text)
	text.Grow(len(raw))
	decoded, _, err := transform.Append(unicode.BOMOverride(transform.Nop), text.AvailableBuffer(), raw)
	var body *Body
	if err == nil && len(decoded) > 0 {
		if err := c.checkTokens(decoded); err != nil {
			return nil, err
		}
		err = json.Unmarshal(decoded, &body, options...)
	}
	if err != nil {
		return nil, &Error{http.StatusBadRequest, "Invalid request body: " + describeJSONError(err)}
	}
	if body == nil {
		return nil, &Error{http.StatusUnprocessableEntity, "The request needs a JSON object as its body."}
	}
	return body, nil
}

// checkTokens leaves faults of syntax for decoding to report.
func (c *Call) checkTokens(text []byte) error {
	limit := max(c.maxRequestBytes/bytesPerToken, tokensAlways)
	if c.HasManySchemas {
		limit *= timesForManySchemas
	}
	if len(text) <= limit {
		return nil
	}
	tokens := jsontext.NewDecoder(bytes.NewBuffer(text), jsontext.AllowDuplicateNames(true))
	for range limit + 1 {
		if _, fault := tokens.ReadToken(); fault != nil {
			return nil
		}
	}
	return &Error{http.StatusRequestEntityTooLarge, fmt.Sprintf(
		"The request's lists and maps exceed the limit of %d JSON tokens, which rises with max-request-size.", limit)}
}

// describeJSONError words an error without the names of Go types.
func describeJSONError(err error) string {
	if syntax, ok := errors.AsType[*jsontext.SyntacticError](err); ok {
		return fmt.Sprintf("%v at byte %d.", syntax.Err, syntax.ByteOffset)
	}
	misfit, ok := errors.AsType[*json.SemanticError](err)
	if !ok {
		return err.Error()
	}
	field := strings.TrimPrefix(string(misfit.JSONPointer), "/")
	switch {
	case field == "":
		return "it must be a JSON object."
	case field == "schema", field == "SchemaDefinition":
		return fmt.Sprintf("%q must be a string that holds the schema's text.", field)
	case misfit.Err != nil:
		return fmt.Sprintf("%.200q: %v.", field, misfit.Err)
	}
	return fmt.Sprintf("%.200q holds the wrong kind of value.", field)
}
