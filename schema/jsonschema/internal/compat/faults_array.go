package compat

import (
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/solve"
)

// explainItems takes the positions of the writer's tuple one by one, and then the rest.
func (c *checker) explainItems(at *place, t *model.Term) (explained bool) {
	rest := t.Count
	for _, k := range c.possible(at) {
		if k.Op == model.Item {
			rest = max(rest, k.Count+1)
		}
	}
	for index := t.Count; index < rest; index++ {
		explained = c.explainPositions(at, c.Item(t, index, t.Args[0]), t) || explained
	}
	return c.explainPositions(at, c.Derive(t, model.Term{Op: model.Items, Kinds: model.Array, Count: rest, Args: t.Args}), t) || explained
}

// explainPositions explains how an Item or Items term fails, in each of the
// writer's cases. The term is keyword itself, or a part of it.
func (c *checker) explainPositions(at *place, t, keyword *model.Term) (explained bool) {
	reader := t.Args[0]
	further := []solve.Literal{solve.Not(t)}
	for range mostRounds {
		v := c.solve(at, further...)
		if v == nil {
			break
		}
		index := min(int(t.Count), len(v.Items)-1)
		for index < len(v.Items)-1 && c.Satisfies(v.Items[index], solve.Is(reader)) != solve.No {
			index++
		}
		written := c.inForce(at, v)
		schemas := itemSchemas(written, int64(index))
		inner := c.inside(at, v, index, schemas, reader)
		inner.route, inner.declared = at.route.into(keyword, 0), at.declared && len(schemas) > 0
		if reader.IsFalse() || len(schemas) == 0 && written.find(isEnum) == nil {
			return c.add(at, v, c.positionFault(inner, t, keyword, written)) || explained
		}
		explained = c.explainInside(inner, reader) || explained
		if len(schemas) == 0 || !slices.ContainsFunc(written, isChoice) {
			break
		}
		further = append(further, solve.Is(c.Item(t, int64(index), c.Refusing(t, schemas))))
	}
	return explained
}

// positionFault words an item that the writer leaves free, or that the reader forbids.
func (c *checker) positionFault(at *place, t, keyword *model.Term, written keywords) finding {
	f := finding{cause: cause{reader: keyword, writer: written.like(t)}, route: at.route}
	forbids, unevaluated := t.Args[0].IsFalse(), keyword.Keyword == "unevaluatedItems"
	switch {
	case forbids && t.Op == model.Item:
		f.rule = schema.JSONItemRemovedFromClosed
	case forbids && unevaluated:
		f.rule = schema.JSONUnevaluatedItemsRemoved
	case forbids:
		f.rule = schema.JSONAdditionalItemsRemoved
	case unevaluated:
		f.rule = schema.JSONUnevaluatedItemsNarrowed
	case keyword.Op == model.Item:
		f.rule = schema.JSONItemAddedToOpen
	case keyword.Count == 0:
		f.rule = schema.JSONSchemaAdded
	default:
		f.rule = schema.JSONAdditionalItemsNarrowed
	}
	f.message = c.contrast(at.parent.route, "allows "+show(at.outer), "refuses its item "+show(at.outer.Items[at.index])+" under "+keyword.Keyword)
	f.advice = c.Either("Keep allowing the items that were allowed.", "Keep "+keyword.Keyword+" as it was.")
	return f
}
