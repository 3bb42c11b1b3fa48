package jsonschema

import (
	"cmp"
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compile"
)

var sharedKinds = map[string]schema.Kind{
	"null": schema.KindNull, "boolean": schema.KindBoolean, "integer": schema.KindInt, "number": schema.KindDouble,
	"string": schema.KindString, "array": schema.KindArray, "object": schema.KindRecord,
}

// Structure describes the properties, through references.
func (s *Schema) Structure() *schema.Structure {
	d := describer{schema: s, types: map[*jsontree.Node]*schema.Type{}}
	root := d.typeOf(compile.Subschema{Node: s.tree})
	for ; len(d.queue) > 0; d.queue = d.queue[1:] {
		d.fill(d.queue[0])
	}
	return &schema.Structure{Roots: []*schema.Type{root}}
}

type describer struct {
	schema *Schema
	// targets is worked out at the first reference.
	targets map[*jsontree.Node]compile.Subschema
	types   map[*jsontree.Node]*schema.Type
	// queue holds the subschemas whose types are still empty: a chain can be of any length.
	queue []compile.Subschema
}

func (d *describer) target(n *jsontree.Node) compile.Subschema {
	reference := cmp.Or(n.Get("$ref"), n.Get("$dynamicRef"), n.Get("$recursiveRef"))
	if reference != nil && d.targets == nil {
		d.targets = compile.Targets(d.schema.tree, d.schema.source, d.schema.options)
	}
	return d.targets[reference]
}

// addsShape takes in all that could hold a tag, which must not be lost beside a reference.
func addsShape(m jsontree.Member) bool {
	switch m.Key {
	case "additionalProperties", "unevaluatedProperties", "additionalItems", "unevaluatedItems":
		return m.Value.Is(jsontree.Object)
	case "properties", "patternProperties", "items", "prefixItems", "allOf", "anyOf", "oneOf", "then", "else",
		"dependencies", "dependentSchemas", tagsKeyword:
		return true
	}
	return false
}

// subschemasAt lists those of the keywords that hold one object.
func subschemasAt(n *jsontree.Node, keywords ...string) (held []*jsontree.Node) {
	for _, keyword := range keywords {
		if subschema := n.Get(keyword); subschema.Is(jsontree.Object) {
			held = append(held, subschema)
		}
	}
	return held
}

// otherProperties lists the subschemas for properties that are not named.
func otherProperties(n *jsontree.Node) (others []*jsontree.Node) {
	if patterns := n.Get("patternProperties"); patterns != nil {
		for _, pattern := range patterns.Members {
			others = append(others, pattern.Value)
		}
	}
	return append(others, subschemasAt(n, "additionalProperties", "unevaluatedProperties")...)
}

func itemSchemas(n *jsontree.Node) []*jsontree.Node {
	return slices.Concat(itemsOf(n.Get("prefixItems")), itemsOf(n.Get("items")), subschemasAt(n, "items", "additionalItems", "unevaluatedItems"))
}

// typeOf gives a bare reference the type of its target.
func (d *describer) typeOf(at compile.Subschema) *schema.Type {
	fresh := new(schema.Type)
	var chain []*jsontree.Node
	for d.types[at.Node] == nil {
		d.types[at.Node], chain = fresh, append(chain, at.Node)
		if target := d.target(at.Node); target.Node != nil && !slices.ContainsFunc(at.Members, addsShape) {
			at = target
		}
	}
	described := d.types[at.Node]
	if described == fresh {
		d.queue = append(d.queue, at)
	}
	for _, n := range chain {
		d.types[n] = described
	}
	return described
}

func (d *describer) under(parent compile.Subschema, n *jsontree.Node) *schema.Type {
	return d.typeOf(compile.Subschema{Node: n, Imported: parent.Imported})
}

func (d *describer) fill(at compile.Subschema) {
	var branches []*schema.Type
	for _, name := range typeNames(at.Node) {
		branches = append(branches, d.ofType(at, name))
	}
	own := len(branches)
	for _, member := range at.Members {
		switch member.Key {
		case "allOf", "anyOf", "oneOf":
			for _, branch := range member.Value.Items {
				branches = append(branches, d.under(at, branch))
			}
		case "then", "else":
			branches = append(branches, d.under(at, member.Value))
		case "dependencies", "dependentSchemas":
			for _, dependent := range member.Value.Members {
				if dependent.Value.Kind == jsontree.Object {
					branches = append(branches, d.under(at, dependent.Value))
				}
			}
		}
	}
	if target := d.target(at.Node); target.Node != nil {
		branches = append(branches, d.typeOf(target))
	}
	described := d.types[at.Node]
	switch {
	case len(branches) == 0:
		*described = schema.Type{Kind: schema.KindAny, Name: "any"}
	case len(branches) == 1 && own == 1:
		*described = *branches[0]
	default:
		*described = schema.Type{Kind: schema.KindUnion, Name: "union", Branches: branches}
	}
	described.Doc, described.Tags = at.Get("description").StringValue(), tagsIn(at.Node)
}

// typeNames lists the types that a subschema names, or else those that its keywords suggest.
func typeNames(n *jsontree.Node) (names []string) {
	if named := n.Get("type"); named != nil {
		for _, name := range append([]*jsontree.Node{named}, named.Items...) {
			if sharedKinds[name.StringValue()] != "" && !slices.Contains(names, name.Text) {
				names = append(names, name.Text)
			}
		}
		return names
	}
	if n.Get("properties") != nil || otherProperties(n) != nil {
		names = append(names, "object")
	}
	if n.Get("items") != nil || len(itemSchemas(n)) > 0 {
		names = append(names, "array")
	}
	if symbolsOf(n) != nil {
		names = append(names, "string")
	}
	return names
}

// symbolsOf lists the values of an enum that holds only strings.
func symbolsOf(n *jsontree.Node) (symbols []string) {
	for _, value := range itemsOf(n.Get("enum")) {
		if value.Kind != jsontree.String {
			return nil
		}
		symbols = append(symbols, value.Text)
	}
	return symbols
}

func itemsOf(list *jsontree.Node) []*jsontree.Node {
	if list == nil {
		return nil
	}
	return list.Items
}

func (d *describer) ofType(at compile.Subschema, name string) *schema.Type {
	described := &schema.Type{Kind: sharedKinds[name], Name: name}
	switch name {
	case "string":
		if described.Logical, described.Symbols = at.Get("format").StringValue(), symbolsOf(at.Node); described.Symbols != nil {
			described.Kind = schema.KindEnum
		}
	case "array":
		described.Element = cmp.Or(d.anyOf(at, itemSchemas(at.Node)), &schema.Type{Kind: schema.KindAny, Name: "any"})
	case "object":
		d.describeObject(at, described)
	}
	return described
}

// anyOf is nil for no choices.
func (d *describer) anyOf(at compile.Subschema, choices []*jsontree.Node) *schema.Type {
	switch len(choices) {
	case 0:
		return nil
	case 1:
		return d.under(at, choices[0])
	}
	union := &schema.Type{Kind: schema.KindUnion, Name: "union"}
	for _, choice := range choices {
		union.Branches = append(union.Branches, d.under(at, choice))
	}
	return union
}

func (d *describer) describeObject(at compile.Subschema, object *schema.Type) {
	others, additional := otherProperties(at.Node), at.Get("additionalProperties")
	object.Element, object.Open = d.anyOf(at, others), len(others) > 0 || additional == nil || additional.IsTrue()
	properties, unevaluated := at.Get("properties"), at.Get("unevaluatedProperties")
	invites := len(others) > 0 || additional != nil || unevaluated != nil && unevaluated.IsTrue()
	lists := properties != nil && len(properties.Members) > 0
	object.OpenByDefault = !invites && (lists || cmp.Or(at.Get("allOf"), at.Get("anyOf"), at.Get("oneOf"), at.Get("$ref")) != nil)
	for _, name := range itemsOf(at.Get("required")) {
		object.Required = append(object.Required, name.StringValue())
	}
	if properties == nil {
		if object.Element != nil {
			object.Kind = schema.KindMap
		}
		return
	}
	for _, property := range properties.Members {
		field := &schema.Field{
			Name: property.Key, Type: d.under(at, property.Value), Doc: property.Value.Get("description").StringValue(),
			Tags: tagsIn(property.Value), Offset: property.Start,
		}
		if at.Imported {
			field.Offset = schema.NoOffset
		}
		if defaultValue := property.Value.Get("default"); defaultValue != nil {
			field.Default = string(jsontree.Printer{}.Append(nil, defaultValue))
		}
		object.Fields = append(object.Fields, field)
	}
}
