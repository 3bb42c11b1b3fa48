package azure

import (
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/stempel-registry/stempel/internal/api/exchange"
	"github.com/stempel-registry/stempel/internal/registry"
)

// schemaBody is the text that a request's body holds.
type schemaBody struct {
	text   string
	digest registry.TextDigest
}

// definition reads the schema that a request carries.
func (c *call) definition() (registry.Definition, error) {
	format, err := formatOfContentType(c.Request.Header.Get("Content-Type"))
	if err != nil {
		return registry.Definition{}, err
	}
	bodies, decode := c.schemaBodies, decodeSchema
	if format == registry.Custom {
		bodies, decode = c.customBodies, decodeCustom
	}
	body, err := bodies.Read(&c.Call, decode)
	return registry.Definition{Subject: c.subject(), Format: format, Text: body.text, Digest: body.digest}, err
}

func decodeCustom(_ *exchange.Call, raw []byte) (*schemaBody, error) {
	return newSchemaBody(decodeText(raw))
}

func decodeSchema(_ *exchange.Call, raw []byte) (*schemaBody, error) {
	return newSchemaBody(unwrap(decodeText(raw)))
}

func decodeText(raw []byte) string {
	// It cannot fail: UTF-16 that is malformed gives replacement characters.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), raw)
	return string(text)
}

func newSchemaBody(text string) (*schemaBody, error) {
	switch {
	case strings.TrimSpace(text) == "":
		return nil, invalid("The request's body is empty: it must hold the schema.")
	case !utf8.ValidString(text):
		return nil, invalid("The schema is not valid UTF-8. Save it as UTF-8, or as UTF-16 with a byte order mark.")
	}
	return &schemaBody{text, registry.DigestText("", text)}, nil
}

// unwrap undoes the quoting that the JavaScript SDK gives a definition to look up.
// The only schema that is a JSON string itself is the name of an Avro type. That is
// not the same as content that is no JSON: "null" is a name.
func unwrap(text string) string {
	var content string
	if !strings.HasPrefix(strings.TrimSpace(text), `"`) || json.Unmarshal([]byte(text), &content) != nil {
		return text
	}
	content = strings.TrimPrefix(content, "\ufeff")
	if bare := strings.TrimSpace(content); bare == "" || bare == "true" || bare == "false" || strings.ContainsAny(bare, `{[";`) {
		return content
	}
	return text
}
