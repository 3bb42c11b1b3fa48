package compat

import (
	"slices"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/solve"
)

// keywords are terms that apply to one value.
type keywords []*model.Term

func (k keywords) find(match func(*model.Term) bool) *model.Term {
	if i := slices.IndexFunc(k, match); i >= 0 {
		return k[i]
	}
	return nil
}

// declaring returns the Properties term that declares a name, or nil.
func (k keywords) declaring(name string) *model.Term {
	return k.find(func(t *model.Term) bool { return t.Property(name) != nil })
}

func (k keywords) require(name string) bool {
	return slices.ContainsFunc(k, func(t *model.Term) bool { return t.Op == model.Required && t.Names.Has(name) })
}

// like returns the term that does the same job as t, or nil.
func (k keywords) like(t *model.Term) *model.Term {
	return k.find(func(other *model.Term) bool {
		return other.Op == t.Op && (t.Op == model.Type || other.Kinds == t.Kinds) && (t.Op != model.Pattern || other.Keyword == t.Keyword)
	})
}

// written yields the writer's schemas at a place.
func (c *checker) written(at *place) (schemas []*model.Term) {
	for _, l := range at.goal {
		if l.Term.Graph == c.writer && !l.Negated {
			schemas = append(schemas, l.Term)
		}
	}
	return schemas
}

// outright lists what the writer asks of every value at a place.
func (c *checker) outright(at *place) (all keywords) {
	for _, t := range c.written(at) {
		all = append(all, c.Conjuncts(t)...)
	}
	return all
}

// possible lists all that the writer may ask of a value at a place.
func (c *checker) possible(at *place) (all keywords) {
	for _, t := range c.written(at) {
		all = append(all, c.Closure(t)...)
	}
	c.Spend(len(all))
	return all
}

// inForce lists what the writer asks of one value, in the branches that it takes.
func (c *checker) inForce(at *place, v *model.Value) (all keywords) {
	seen := map[*model.Term]bool{}
	holds := func(t *model.Term) bool { return c.Satisfies(v, solve.Is(t)) == solve.Yes }
	var visit func(t *model.Term)
	visit = func(t *model.Term) {
		if t = t.Plain(); seen[t] {
			return
		}
		c.Spend(2)
		seen[t], all = true, append(all, t)
		switch t.Op {
		case model.All:
			for _, arg := range t.Args {
				visit(arg)
			}
		case model.Any, model.One:
			branches := c.Branches(t, v)
			if i := slices.IndexFunc(branches, func(i int) bool { return holds(t.Args[i]) }); i >= 0 {
				visit(t.Args[branches[i]])
			}
		case model.If:
			if holds(t.Args[0]) {
				visit(t.Args[1])
			} else {
				visit(t.Args[2])
			}
		case model.Unevaluated:
			visit(c.Lower(t))
		}
	}
	// The last literals name the branch that the place was narrowed to.
	for _, t := range slices.Backward(c.written(at)) {
		visit(t)
	}
	return all
}

// isChoice reports whether other values may come under other keywords.
func isChoice(t *model.Term) bool { return t.Op == model.Any || t.Op == model.One || t.Op == model.If }

// memberSchemas lists the schemas that limit the member of that name.
func (c *checker) memberSchemas(k keywords, name string) (schemas []*model.Term) {
	for _, t := range k {
		if schema, applies := c.Applied(t, name); applies == solve.Yes && !schema.IsTrue() {
			schemas = append(schemas, schema)
		}
	}
	return schemas
}

// itemSchemas lists the schemas that limit the item at an index.
func itemSchemas(k keywords, index int64) (schemas []*model.Term) {
	for _, t := range k {
		if (t.Op == model.Item && t.Count == index || t.Op == model.Items && t.Count <= index) && !t.Args[0].IsTrue() {
			schemas = append(schemas, t.Args[0])
		}
	}
	return schemas
}

// isEnum reports whether t lists values.
func isEnum(t *model.Term) bool { return t.Op == model.Enum }

func isProperties(t *model.Term) bool { return t.Op == model.Properties }
