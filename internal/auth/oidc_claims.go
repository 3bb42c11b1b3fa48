package auth

import (
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

type claims map[string]jsontext.Value

// values returns a claim's value, or the items of its list. Dots lead into
// objects, unless a claim has the whole name.
func (c claims) values(name string) []string {
	value, found := c[name]
	if outer, rest, nested := strings.Cut(name, "."); !found && nested {
		var inner claims
		if json.Unmarshal(c[outer], &inner) != nil {
			return nil
		}
		return inner.values(rest)
	}
	// Some providers let users type in any address.
	if name == "email" && strings.Trim(string(c["email_verified"]), `"`) == "false" {
		return nil
	}
	var items []jsontext.Value
	if json.Unmarshal(value, &items) != nil {
		items = []jsontext.Value{value}
	}
	var values []string
	for _, item := range items {
		var text string
		switch kind := item.Kind(); {
		case kind == 't' || kind == 'f' || kind == '0':
			values = append(values, string(item))
		case kind != '"' || json.Unmarshal(item, &text) != nil:
		case name == "scope" || name == "scp":
			values = append(values, strings.Fields(text)...)
		default:
			values = append(values, text)
		}
	}
	return values
}
