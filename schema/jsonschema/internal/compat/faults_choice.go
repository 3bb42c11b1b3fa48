package compat

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/solve"
)

func isUnion(t *model.Term) bool { return t.Op == model.Any || t.Op == model.One }

// explainUnion takes the writer's branches one by one.
func (c *checker) explainUnion(at *place, t *model.Term, v *model.Value) (explained bool) {
	if len(t.Args) == 0 {
		return c.add(at, v, c.refusalFault(at, t, v))
	}
	if old := c.unionToSplit(at, t, v); old != nil {
		for _, branch := range old.Args {
			if !c.HasBranch(t, branch) {
				explained = c.explainNoBranch(at.narrowed(solve.Is(branch)), t, old, branch) || explained
			}
		}
	}
	if explained = explained || c.explainNoBranch(at, t, nil, nil); t.Op != model.One {
		return explained
	}
	if v = c.solve(at, solve.Overlap(t)); v == nil {
		return explained
	}
	return c.add(at, v, finding{
		cause:   cause{rule: schema.JSONOneOfBranchesOverlap, reader: t, writer: c.outright(at).find(isUnion)},
		message: c.contrast(at.route, "allows "+show(v), "refuses that, since it fits more than one branch of oneOf"),
		advice:  c.Either("Use anyOf, or tell the branches apart by a required property with a const.", "Keep the branches as they were."),
	}) || explained
}

// unionToSplit finds the writer's counterpart of t, among the unions of which
// the place has not yet been given a branch.
func (c *checker) unionToSplit(at *place, t *model.Term, v *model.Value) *model.Term {
	written := c.written(at)
	open := func(k *model.Term) bool {
		return isUnion(k) && !slices.ContainsFunc(written, func(branch *model.Term) bool { return c.HasBranch(k, branch) })
	}
	return cmp.Or(
		c.inForce(at, v).find(func(k *model.Term) bool { return k.Location == t.Location && open(k) }),
		c.outright(at).find(open))
}

// explainNoBranch explains the values that no branch of t takes. They come from
// a branch of the writer's union old, if that is set.
func (c *checker) explainNoBranch(at *place, t, old, branch *model.Term) (explained bool) {
	for kinds := at.kinds; kinds != 0; {
		here := at.narrowed(solve.NoBranch(t))
		here.kinds = kinds
		v := c.solve(here)
		if v == nil {
			break
		}
		if here.kinds = v.Kind; v.Kind&model.Number != 0 {
			here.kinds = kinds & model.Number
		}
		kinds &^= here.kinds
		if i := c.nearestBranch(here, t, old, branch, v); i >= 0 {
			here.route, here.offset = at.route.into(t, i), c.offsetOf(t.Args[i], branch, at.offset)
			if c.explain(here, t.Args[i]) {
				explained = true
				continue
			}
		}
		f := finding{
			cause:   cause{rule: schema.JSONSumTypeNarrowed, reader: t, writer: branch},
			message: c.contrast(at.route, "allows "+show(v), "has no branch of "+t.Keyword+" that takes it"),
			advice:  c.Either("Keep a branch for such values.", "Leave out such values: readers must get a new branch before writers do, as under BACKWARD."),
		}
		if f.writerUnion = old; old != nil && old.Keyword == t.Keyword && len(t.Args) >= len(old.Args) && at.under == "" && at.alias == "" {
			f.message += " Confluent reports this as COMBINED_TYPE_SUBSCHEMAS_CHANGED."
		}
		explained = c.add(at, v, f) || explained
	}
	return explained
}

// nearestBranch picks the branch of t that was meant for v, a value of the
// writer's branch written, or returns -1. A branch that the writer has too was
// meant for other values.
func (c *checker) nearestBranch(at *place, t, old, written *model.Term, v *model.Value) int {
	unfit := func(i int) bool { return t.Args[i].May&v.Kind == 0 || old != nil && c.HasBranch(old, t.Args[i]) }
	tagged := c.TaggedBranches(t, v)
	c.Spend(len(tagged))
	candidates := slices.DeleteFunc(slices.Clone(tagged), unfit)
	if len(candidates) == 0 && old != nil && len(t.Args) == len(old.Args) {
		// No branch is gone, so the one in the same position has lost a tag.
		c.Spend(len(old.Args) / 4)
		candidates = slices.DeleteFunc([]int{slices.Index(old.Args, written)}, unfit)
	}
	own := c.inForce(at, v)
	if written != nil {
		own = c.Conjuncts(written)
	}
	nearest, best := -1, math.MinInt
	for _, i := range candidates {
		score := c.likeness(t.Args[i], own)
		if written != nil && len(t.Args) == len(old.Args) && old.Args[i] == written {
			score++
		}
		if score > best {
			nearest, best = i, score
		}
	}
	return nearest
}

// likeness weighs what a branch has in common with the writer's keywords against what it has not.
func (c *checker) likeness(branch *model.Term, written keywords) (score int) {
	weigh := func(same, similar bool) {
		if same {
			score += 2
		} else if !similar {
			score -= 2
		}
	}
	for _, t := range c.Conjuncts(branch) {
		if !c.Spend(len(written) * (1 + len(t.Args))) {
			break
		}
		if t.Op != model.Properties {
			weigh(written.find(func(k *model.Term) bool { return k.Print == t.Print }) != nil, written.like(t) != nil)
			continue
		}
		for i, name := range t.Names.List {
			old := written.declaring(name)
			weigh(old != nil && old.Property(name).Print == t.Args[i].Print, old != nil)
		}
	}
	return score
}

func (c *checker) explainCondition(at *place, t *model.Term, v *model.Value) (explained bool) {
	if t.Names != nil {
		name := t.Names.List[0]
		old := c.inForce(at, v).find(func(k *model.Term) bool { return k.Op == model.If && k.Names.Has(name) })
		if old == nil || isNameList(t.Args[1]) {
			return c.add(at, v, c.dependencyFault(at, t, old, v))
		}
	}
	for i, test := range []solve.Literal{solve.Is(t.Args[0]), solve.Not(t.Args[0])} {
		here := at.narrowed(test)
		if here.route = at.route.into(t, i+1); t.Keyword == "if" {
			here.under = schema.JSONConditionalNarrowed
		}
		here.offset = c.offsetOf(t, nil, at.offset)
		explained = c.explain(here, t.Args[i+1]) || explained
	}
	return explained
}

// isNameList tells a dependency's list of names from its schema.
func isNameList(t *model.Term) bool { return t.Op == model.Required }

func (c *checker) dependencyFault(at *place, t, old *model.Term, v *model.Value) finding {
	name, then := t.Names.List[0], t.Args[1]
	f := finding{cause: cause{rule: schema.JSONDependencySchemaAdded, reader: t, writer: old}, route: at.route.into(t, 1)}
	asks := "asks more of an object that has " + quote(name)
	if isNameList(then) {
		missing := slices.IndexFunc(then.Names.List, func(needed string) bool { return !v.Names.Has(needed) })
		asks = fmt.Sprintf("requires %s beside %s", quote(then.Names.List[missing]), quote(name))
		switch {
		case old == nil || !isNameList(old.Args[1]):
			f.rule = schema.JSONDependencyArrayAdded
		case slices.ContainsFunc(old.Args[1].Names.List, func(needed string) bool { return !then.Names.Has(needed) }):
			f.rule = schema.JSONDependencyArrayChanged
		default:
			f.rule = schema.JSONDependencyArrayExtended
		}
	}
	f.message = c.contrast(at.route, "allows "+show(v), asks)
	f.advice = c.Either("Leave out the new dependency.", "Keep the dependency.")
	return f
}
