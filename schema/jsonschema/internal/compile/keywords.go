package compile

import (
	"fmt"
	"slices"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// keywords compiles the keywords of one schema onto the compiler's pending list.
type keywords struct {
	*compiler
	place
	node  *jsontree.Node
	draft draft
	// first is where this schema's terms start in the pending list.
	first int
}

func (k *keywords) compile() {
	k.kinds = model.AllKinds
	if ref, ok := k.member("$ref"); ok && k.draft < draft2019 {
		k.reference(ref)
		return
	}
	if m, ok := k.member("type"); ok {
		k.types(m)
	}
	for _, m := range k.node.Members {
		k.keyword(m)
	}
	if m, ok := k.member("additionalProperties"); ok {
		k.additionalProperties(m)
	}
	if k.draft >= draft2019 {
		k.unevaluated()
	}
}

// since holds the first draft of each keyword that draft 4 lacks.
var since = map[string]draft{
	"const": draft6, "contains": draft6, "propertyNames": draft6, "if": draft7,
	"$recursiveRef": draft2019, "$defs": draft2019, "dependentRequired": draft2019, "dependentSchemas": draft2019,
	"$dynamicRef": draft2020, "prefixItems": draft2020,
}

func (k *keywords) keyword(m jsontree.Member) {
	if since[m.Key] > k.draft {
		return
	}
	switch m.Key {
	case "$ref", "$recursiveRef", "$dynamicRef":
		k.reference(m)
	case "$defs":
		k.definitions(m)
	case "title", "description":
		k.expect(m, jsontree.String, model.AllKinds)
	case "allOf":
		k.combination(m, model.All)
	case "anyOf":
		k.combination(m, model.Any)
	case "oneOf":
		k.combination(m, model.One)
	case "not":
		k.emit(m, model.Term{Op: model.Not, Args: []*model.Term{k.subschema(m)}})
	case "if":
		k.emit(m, model.Term{Op: model.If, Args: []*model.Term{k.subschema(m), k.optional("then"), k.optional("else")}})
	default:
		k.valueKeyword(m)
		k.objectKeyword(m)
		k.arrayKeyword(m)
	}
}

func (k *keywords) member(key string) (jsontree.Member, bool) {
	for _, m := range k.node.Members {
		if m.Key == key {
			return m, true
		}
	}
	return jsontree.Member{}, false
}

// part stores a term that is only an argument of another.
func (k *keywords) part(m jsontree.Member, term model.Term) *model.Term {
	return k.add(k.place, m, term)
}

// emit stores a term as one of the schema's conditions.
func (k *keywords) emit(m jsontree.Member, term model.Term) *model.Term {
	t := k.part(m, term)
	k.pending = append(k.pending, t)
	return t
}

// complain refuses a keyword's value, if the keyword matters to the schema's type.
func (k *keywords) complain(n *jsontree.Node, applies model.Kinds, format string, args ...any) {
	if k.kinds&applies != 0 && k.err == nil && k.isStrict(k.place) {
		k.refuse(k.place, n.Start, fmt.Sprintf(format, args...))
	}
}

func (k *keywords) expect(m jsontree.Member, kind jsontree.Kind, applies model.Kinds) bool {
	if m.Value.Kind != kind {
		k.complain(m.Value, applies, "%q must be %s, not %s", m.Key, kind, m.Value.Kind)
	}
	return m.Value.Kind == kind
}

func (k *keywords) subschema(m jsontree.Member) *model.Term {
	return k.schema(k.under(m.Key), m.Value)
}

func (k *keywords) optional(key string) *model.Term {
	if m, ok := k.member(key); ok {
		return k.subschema(m)
	}
	return k.graph.True
}

func (k *keywords) reference(m jsontree.Member) {
	if k.expect(m, jsontree.String, model.AllKinds) {
		t := k.emit(m, model.Term{Op: model.All})
		k.links = append(k.links, link{term: t, from: k.place, member: m})
	}
}

// definitions compiles even those that nothing refers to, to find their faults.
func (k *keywords) definitions(m jsontree.Member) {
	if k.isStrict(k.place) && k.expect(m, jsontree.Object, model.AllKinds) {
		for _, definition := range m.Value.Members {
			k.schema(k.under(m.Key).under(definition.Key), definition.Value)
		}
	}
}

func (k *keywords) combination(m jsontree.Member, op model.Op) {
	if !k.expect(m, jsontree.Array, model.AllKinds) {
		return
	}
	branches := make([]*model.Term, len(m.Value.Items))
	for i, item := range m.Value.Items {
		branches[i] = k.schema(k.under(m.Key).at(uint64(i)), item)
	}
	k.emit(m, model.Term{Op: op, Args: branches})
}

func (k *keywords) unevaluated() {
	var rest *model.Term
	for _, m := range k.node.Members {
		kinds := model.Object
		if m.Key == "unevaluatedItems" {
			kinds = model.Array
		} else if m.Key != "unevaluatedProperties" {
			continue
		}
		if rest == nil {
			rest = k.add(k.at(0), m, model.Term{Op: model.All, Args: slices.Clone(k.pending[k.first:])})
		}
		term := model.Term{Op: model.Unevaluated, Kinds: kinds, Args: []*model.Term{k.subschema(m), rest}}
		k.emit(m, term)
	}
}
