package compile

import (
	"math/big"
	"strings"

	"github.com/go-json-experiment/json"
	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
)

// metaSchema finds a part of a draft's own meta-schema. The validator library
// carries them, though only compiled, so each part is written out again.
func (c *compiler) metaSchema(address, fragment string) target {
	if !strings.HasPrefix(withoutScheme(address), "json-schema.org/") {
		return target{}
	}
	if draftsByAddress[withoutScheme(address)] == draft4 {
		address = "http://json-schema.org/draft-04/schema"
	}
	location := address + "#" + fragment
	return memo.Cached(&c.metaSchemas, location, func() target {
		if c.metaCompiler == nil {
			c.metaCompiler = library.NewCompiler()
			c.metaCompiler.UseLoader(library.SchemeURLLoader{})
		}
		compiled, err := c.metaCompiler.Compile(location)
		if err != nil {
			return target{}
		}
		text, err := json.Marshal(outlineOf(compiled), json.Deterministic(true))
		if err != nil {
			return target{}
		}
		tree, parseErr := ParseTree(string(text), schema.ParseOptions{})
		if parseErr != nil {
			return target{}
		}
		return target{newDocument(location, string(text), tree, draft2019).root, tree}
	})
}

// outline has the keywords that the meta-schemas use.
type outline struct {
	Ref                  string              `json:"$ref,omitzero"`
	Type                 []string            `json:"type,omitzero"`
	Enum                 []any               `json:"enum,omitzero"`
	Minimum              schema.RawJSON      `json:"minimum,omitzero"`
	ExclusiveMinimum     schema.RawJSON      `json:"exclusiveMinimum,omitzero"`
	Pattern              string              `json:"pattern,omitzero"`
	MinItems             *int                `json:"minItems,omitzero"`
	UniqueItems          bool                `json:"uniqueItems,omitzero"`
	Items                *outline            `json:"items,omitzero"`
	Properties           map[string]*outline `json:"properties,omitempty"`
	AdditionalProperties *outline            `json:"additionalProperties,omitzero"`
	PropertyNames        *outline            `json:"propertyNames,omitzero"`
	Dependencies         map[string]any      `json:"dependencies,omitempty"`
	AllOf                []*outline          `json:"allOf,omitzero"`
	AnyOf                []*outline          `json:"anyOf,omitzero"`
}

func outlineOf(s *library.Schema) *outline {
	if s == nil {
		return nil
	}
	items, _ := s.Items.(*library.Schema)
	if s.Items2020 != nil {
		items = s.Items2020
	}
	additional, _ := s.AdditionalProperties.(*library.Schema)
	o := &outline{
		Minimum: integerText(s.Minimum), ExclusiveMinimum: integerText(s.ExclusiveMinimum),
		MinItems: s.MinItems, UniqueItems: s.UniqueItems, Items: outlineOf(items),
		Properties: map[string]*outline{}, AdditionalProperties: outlineOf(additional),
		PropertyNames: outlineOf(s.PropertyNames), Dependencies: s.Dependencies,
		AllOf: outlinesOf(s.AllOf), AnyOf: outlinesOf(s.AnyOf),
	}
	for name, property := range s.Properties {
		o.Properties[name] = outlineOf(property)
	}
	switch {
	case s.Ref != nil:
		o.Ref = s.Ref.Location
	case s.RecursiveRef != nil:
		o.Ref = "https://json-schema.org/draft/2019-09/schema"
	case s.DynamicRef != nil:
		o.Ref = "https://json-schema.org/draft/2020-12/schema"
	}
	if s.Types != nil {
		o.Type = s.Types.ToStrings()
	}
	if s.Enum != nil {
		o.Enum = s.Enum.Values
	}
	if s.Pattern != nil {
		o.Pattern = s.Pattern.String()
	}
	return o
}

func outlinesOf(schemas []*library.Schema) (outlines []*outline) {
	for _, s := range schemas {
		outlines = append(outlines, outlineOf(s))
	}
	return outlines
}

func integerText(n *big.Rat) schema.RawJSON {
	if n == nil {
		return ""
	}
	return schema.RawJSON(n.RatString())
}
