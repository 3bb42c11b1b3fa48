package confluent

import (
	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// answerKey is all that a schemaBody without extras is made from.
type answerKey struct {
	schema                   *registry.Schema
	subject                  string
	version                  int
	timestamp                int64
	hasID, hasState, deleted bool
}

// schemaRequest reads the body. Its maps and slices are shared between requests.
func (c *call) schemaRequest() (schemaRequest, error) {
	if err := checkContentType(c.Request.Header.Get("Content-Type")); err != nil {
		return schemaRequest{}, err
	}
	return c.requests.Read(&c.Call, decodeSchemaRequest)
}

func decodeSchemaRequest(c *exchange.Call, raw []byte) (*schemaRequest, error) {
	decoded, err := exchange.DecodeJSON[schemaRequest](c, raw, decodeOptions)
	if err == nil {
		decoded.digest = registry.DigestText(decoded.Schema)
	}
	return decoded, err
}

// plainAnswer encodes a body that holds a stored schema as it stands.
func (a *API) plainAnswer(stored *registry.Schema, body schemaBody) ([]byte, error) {
	key := answerKey{stored, body.Subject, body.Version, body.Timestamp, body.ID != nil, body.Deleted != nil, body.Deleted != nil && *body.Deleted}
	return a.answers.Get(key, func() ([]byte, error) {
		whole := body
		whole.Schema = stored.Text()
		return json.Marshal(&whole, exchange.EncodeOptions)
	})
}
