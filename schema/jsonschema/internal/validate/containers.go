package validate

import (
	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

func (b *builder) objectKeyword(s *library.Schema, t *model.Term) {
	switch t.Op {
	case model.MinSize:
		s.MinProperties = new(int(t.Count))
	case model.MaxSize:
		s.MaxProperties = new(int(t.Count))
	case model.Required:
		s.Required = t.Names.List
	case model.Properties:
		s.Properties = make(map[string]*library.Schema, len(t.Args))
		for i, name := range t.Names.List {
			s.Properties[name] = b.schema(t.Args[i])
		}
	case model.Members:
		b.members(s, t)
	case model.Unevaluated:
		s.UnevaluatedProperties = b.schema(t.Args[0])
	}
}

func (b *builder) members(s *library.Schema, t *model.Term) {
	switch names, values := t.Args[0], t.Args[1]; {
	case t.Keyword == "propertyNames":
		s.PropertyNames = b.schema(names.Args[0])
	case t.Keyword == "additionalProperties" && values.IsFalse():
		s.AdditionalProperties = false
	case t.Keyword == "additionalProperties":
		s.AdditionalProperties = b.schema(values)
	case names.Op == model.Opaque:
		b.unknown[s] = true
	default:
		if s.PatternProperties == nil {
			s.PatternProperties = map[library.Regexp]*library.Schema{}
		}
		s.PatternProperties[names.Pattern.Regexp()] = b.schema(values)
	}
}

func (b *builder) arrayKeyword(s *library.Schema, t *model.Term) {
	switch t.Op {
	case model.MinSize:
		s.MinItems = new(int(t.Count))
	case model.MaxSize:
		s.MaxItems = new(int(t.Count))
	case model.Unique:
		s.UniqueItems = true
	case model.Item:
		if int(t.Count) != len(s.PrefixItems) {
			// A stored schema may have two tuples.
			b.unknown[s] = true
		}
		s.PrefixItems, s.Extensions = append(s.PrefixItems, b.schema(t.Args[0])), []library.SchemaExt{itemMarker{s}}
	case model.Items:
		s.Items2020, s.Extensions = b.schema(t.Args[0]), []library.SchemaExt{itemMarker{s}}
	case model.MinContains:
		counter := beside(s, either(t.Evaluates, draft2020, draft2019))
		counter.Contains, counter.MinContains = b.schema(t.Args[0]), new(int(t.Count))
	case model.MaxContains:
		counter := beside(s, draft2019)
		counter.Contains, counter.MinContains, counter.MaxContains = b.schema(t.Args[0]), new(0), new(int(t.Count))
	case model.Unevaluated:
		s.UnevaluatedItems = b.schema(t.Args[0])
	}
}

// itemMarker tells unevaluatedItems which items a schema covers. The library's
// compiler notes that in fields of its own.
type itemMarker struct{ schema *library.Schema }

func (m itemMarker) Validate(context *library.ValidatorContext, v any) {
	items, _ := v.([]any)
	for i := range items {
		if m.schema.Items2020 == nil && i >= len(m.schema.PrefixItems) {
			return
		}
		context.EvaluatedItem(i)
	}
}
