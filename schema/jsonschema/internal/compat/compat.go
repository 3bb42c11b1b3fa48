// Package compat decides whether a reader's schema accepts every value of a
// writer's, and names the causes if it does not.
//
// The verdict is one question to the solver. Only after a refusal is the reader
// taken apart, to ask the same question of each of its keywords.
package compat

import (
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sides"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/solve"
)

// The budgets of a verdict and of its explanation. Each grows by stepsPerTerm
// for every term of the two schemas.
const (
	verdictSteps     = 15_000_000
	explanationSteps = 4_000_000
	stepsPerTerm     = 60
)

type checker struct {
	*solve.Solver
	report
	writer, reader *model.Graph
	// explained says of each question that was taken up whether it led to a fault.
	explained map[question]bool
	// misfits counts the values that showed a fault but fitted in no whole message.
	misfits int
}

type question struct {
	goal   string
	kinds  model.Kinds
	only   *model.Value
	reader *model.Term
	under  schema.Rule
	// declared only matters under a rule.
	declared bool
}

// Compare lists the faults that keep reader from reading all that writer writes.
func Compare(writer, reader *model.Graph, comparison schema.Comparison) []Fault {
	c, verdict := decide(writer, reader, comparison)
	if c == nil {
		return nil
	}
	switch verdict.Answer {
	case solve.Found:
		c.explainRefusal(verdict.Value)
	case solve.Unknown:
		c.undecided(c.Exhausted())
		return c.faults
	}
	c.warnOfAssumptions()
	return c.finish()
}

// Includes is the verdict of a strict [Compare], without the cost of its causes.
func Includes(writer, reader *model.Graph) bool {
	c, verdict := decide(writer, reader, schema.Comparison{Policy: schema.Strict})
	return c == nil || verdict.Answer == solve.Empty
}

// decide looks for a value that breaks. The checker is nil if the schemas are the same.
func decide(writer, reader *model.Graph, comparison schema.Comparison) (*checker, solve.Result) {
	writer.Fingerprint()
	reader.Fingerprint()
	if writer.Root.Print == reader.Root.Print {
		return nil, solve.Result{}
	}
	c := &checker{
		Solver: solve.New(writer, reader, comparison.Policy != schema.Strict && reader.HasDefaults),
		report: report{Of: sides.Of{Comparison: comparison}}, writer: writer, reader: reader,
	}
	c.allow(verdictSteps)
	return c, c.Solve([]solve.Literal{solve.Is(writer.Root), solve.Not(reader.Root)}, model.AllKinds)
}

func (c *checker) allow(steps int) { c.Allow(steps + stepsPerTerm*(c.writer.Size()+c.reader.Size())) }

func (c *checker) explainRefusal(example *model.Value) {
	c.allow(explanationSteps)
	c.explained = map[question]bool{}
	root := &place{goal: []solve.Literal{solve.Is(c.writer.Root)}, kinds: model.AllKinds, offset: c.offsetOf(c.reader.Root, c.writer.Root, 0)}
	c.explain(root, c.reader.Root)
	if c.refuses() {
		return
	}
	// The example may show what the search of all values had no steps left for.
	exhausted := c.Exhausted()
	if exhausted || len(c.faults) == 0 {
		c.allow(explanationSteps / 2)
		root.only = example
		c.explain(root, c.reader.Root)
	}
	if len(c.faults) == 0 || exhausted && !c.refuses() {
		c.undecided(true)
		c.faults[len(c.faults)-1].Example = example
	}
}

// solve looks for a value that the writer can write at a place, and that
// satisfies further literals.
func (c *checker) solve(at *place, further ...solve.Literal) *model.Value {
	if c.isFull(schema.Error) || c.Exhausted() {
		return nil
	}
	goal := slices.Concat(further, at.goal)
	if at.only == nil {
		return c.Solve(goal, at.kinds).Value
	}
	if at.only.Kind&at.kinds != 0 && c.Satisfies(at.only, goal...) == solve.Yes {
		return at.only
	}
	return nil
}

// explain reports each keyword of the reader's schema that a value at the place
// can break, and tells whether there is one.
func (c *checker) explain(at *place, reader *model.Term) bool {
	q := question{c.Key(at.goal), at.kinds, at.only, reader.Plain(), at.under, at.declared && at.under != ""}
	if explained, ok := c.explained[q]; ok {
		return explained
	}
	c.explained[q] = true
	at = at.narrowed()
	at.reader = reader
	given := map[model.Print]bool{}
	for _, t := range c.outright(at) {
		given[t.Print] = true
	}
	keywords := slices.Clone(c.Conjuncts(reader))
	c.Spend(len(keywords) + len(given))
	slices.SortStableFunc(keywords, func(a, b *model.Term) int { return rank(a) - rank(b) })
	explained, misfits := false, c.misfits
	for _, t := range keywords {
		if !given[t.Print] && c.explainKeyword(at, t) {
			explained = true
		}
		if t.Op == model.Type {
			at.kinds &= t.Kinds
		}
	}
	if c.explained[q] = explained; !explained && c.misfits > misfits {
		// The same question may show a fault in another message.
		delete(c.explained, q)
	}
	return explained
}

// rank puts first the keywords whose faults make others not worth a mention.
func rank(t *model.Term) int {
	switch t.Op {
	case model.Type:
		return 0
	case model.Required:
		return 1
	default:
		return 2
	}
}

func (c *checker) explainKeyword(at *place, t *model.Term) bool {
	if at.only != nil && c.Satisfies(at.only, solve.Not(t)) != solve.Yes {
		return false
	}
	switch t.Op {
	case model.Required:
		return c.explainRequired(at, t)
	case model.Properties:
		return c.explainProperties(at, t)
	case model.Item:
		return c.explainPositions(at, t, t)
	case model.Unevaluated:
		lowered := c.Lower(t)
		if lowered.Height > 0 {
			// Where a branch fails, that is the cause, not what it leaves unevaluated.
			at = at.narrowed(solve.Is(t.Args[1]))
		}
		return c.explain(at, lowered)
	}
	v := c.solve(at, solve.Not(t))
	if v == nil {
		return false
	}
	switch t.Op {
	case model.Members:
		return c.explainMembers(at, t, v)
	case model.Items:
		return c.explainItems(at, t)
	case model.Any, model.One:
		return c.explainUnion(at, t, v)
	case model.If:
		return c.explainCondition(at, t, v)
	default:
		return c.add(at, v, c.valueFault(at, t, v))
	}
}

// explainInside explains why the reader refuses a member or an item of outer.
func (c *checker) explainInside(inner *place, reader *model.Term) bool {
	if c.explain(inner, reader) {
		return true
	}
	// The writer limits the value from further out, so go by the one at hand.
	inner.only = inner.outer.Items[inner.index]
	return c.explain(inner, reader)
}

// whole puts a value in its place in a message. It returns nil if the writer
// cannot write that message.
func (c *checker) whole(at *place, v *model.Value) *model.Value {
	for ; at.parent != nil && v != nil; at = at.parent {
		v = c.enclose(at, v)
	}
	return v
}

// enclose returns a value of the parent place that has v at this one, or nil.
func (c *checker) enclose(at *place, v *model.Value) *model.Value {
	if held := at.outer.Items[at.index]; v == held || at.independent && v.Key() == held.Key() {
		return at.outer
	}
	outer := at.outer.With(at.index, v)
	if at.independent {
		c.Spend(len(outer.Items) / 8)
		return outer
	}
	if c.Spend(len(outer.Items)) && c.Satisfies(outer, at.parent.goal...) == solve.Yes {
		return outer
	}
	// The other parts may have to change with this one.
	parent := at.parent.narrowed(solve.Is(c.Holding(at.outer, at.index, v)))
	parent.kinds = outer.Kind
	return c.solve(parent)
}
