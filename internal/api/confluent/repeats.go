package confluent

import (
	"github.com/go-json-experiment/json"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// answerKey is all that a schemaBody without extras is made from.
type answerKey struct {
	version *registry.Version
	shown   parts
}

// schemaRequest reads the body. Its maps and slices are shared between requests.
func (c *call) schemaRequest() (schemaRequest, error) {
	if err := checkContentType(c.Header("Content-Type")); err != nil {
		return schemaRequest{}, err
	}
	return c.requests.Read(&c.Call, decodeSchemaRequest)
}

func decodeSchemaRequest(c *exchange.Call, raw []byte) (*schemaRequest, error) {
	decoded, err := exchange.DecodeJSON[schemaRequest](c, raw, decodeOptions)
	if err == nil {
		decoded.digest = registry.DigestText(decoded.SchemaType, decoded.Schema)
	}
	return decoded, err
}

// plainAnswer encodes a body that holds a version's schema as it stands.
func (a *API) plainAnswer(v *registry.Version, shown parts) ([]byte, error) {
	return a.answers.Get(answerKey{v, shown}, func() ([]byte, error) {
		body := bodyOf(v, shown)
		body.Schema = v.Schema.Text()
		return json.Marshal(&body, exchange.EncodeOptions)
	})
}
