// Package model is what a JSON Schema means, whatever its draft: a graph of
// terms, each a condition on a JSON value.
package model

import (
	"slices"
	"sync"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/stringset"
)

// Op says what a term asks of a value.
type Op uint8

// The operations. Those from Minimum on hold for every value outside Kinds.
const (
	// All, Any and One count the Args that hold. An empty All is the schema
	// true, and an empty Any is false.
	All Op = iota
	Any
	One
	Not
	// If asks for Args[1] where Args[0] holds, and for Args[2] elsewhere.
	If
	// Type asks for one of Kinds.
	Type
	// Enum asks for a value whose key is in Names. Values lists them, unless
	// they are the names themselves.
	Enum

	// Minimum, Maximum and MultipleOf compare a number with Values[0].
	Minimum
	Maximum
	MultipleOf
	// MinSize and MaxSize compare a value's size with Count.
	MinSize
	MaxSize
	Pattern
	// Required asks for a member under each of Names.
	Required
	// Properties applies each of Args to the member under the name in its place.
	Properties
	// Members applies Args[1] to each member whose name satisfies Args[0].
	Members
	// Item applies Args[0] to the item at index Count, and Items to all from there.
	Item
	Items
	// MinContains and MaxContains compare Count with the number of items that
	// satisfy Args[0].
	MinContains
	MaxContains
	Unique
	// Unevaluated applies Args[0] to the members or items that Args[1], the
	// rest of its schema, does not cover.
	Unevaluated
	// Opaque is a condition of which only the spelling, in Names, is known.
	Opaque
)

// InPlace reports whether the operation applies its arguments to the value itself.
func (o Op) InPlace() bool { return o <= If }

// Term is a condition on a value: a schema, a keyword, or a part of one.
type Term struct {
	Op        Op
	Kinds     Kinds
	Exclusive bool
	// Evaluates marks a MinContains whose items count as covered for Unevaluated.
	Evaluates bool
	// HasDefault marks a schema that gives a default, itself or by reference.
	HasDefault bool
	// Shared marks a term that may be reached along several paths.
	Shared bool
	// May and Must are the kinds of which some value may, and of which every
	// value is known to, satisfy the term.
	May, Must Kinds
	visit     visitState
	// Height is how deep choices nest in the term without leaving the value.
	Height int32
	ID     int32

	Args    []*Term
	Names   *Names
	Values  []*Value
	Count   int64
	Pattern *stringset.Pattern
	// Default is the default that a schema itself gives.
	Default *jsontree.Node

	Graph *Graph
	// Keyword is empty for a whole schema.
	Keyword string
	// Offset and Source locate the keyword and its value in the main text. In
	// an import they are schema.NoOffset and nil.
	Offset int
	Source *jsontree.Node
	// Location is a hash of the term's place, to find it in another version.
	Location uint64
	// Print is the same for terms that are built alike, through references and
	// recursion. It is set by [Graph.Fingerprint].
	Print Print

	plain *Term
}

// Plain returns the term without the references and schemas that only wrap it.
func (t *Term) Plain() *Term { return t.plain }

// IsTrue reports whether the term plainly accepts every value.
func (t *Term) IsTrue() bool { return t.Must == AllKinds }

// IsFalse reports whether the term plainly accepts no value.
func (t *Term) IsFalse() bool { return t.May == 0 }

// Property returns what a Properties term says of a name, or nil.
func (t *Term) Property(name string) *Term {
	if i := t.Names.Index(name); i >= 0 && t.Op == Properties {
		return t.Args[i]
	}
	return nil
}

// EnumValues yields the values of an Enum term.
func (t *Term) EnumValues(yield func(*Value) bool) {
	for i, key := range t.Names.List {
		if t.Values != nil && !yield(t.Values[i]) || t.Values == nil && !yield(StringValue(key)) {
			return
		}
	}
}

// Graph holds the terms of one schema and its imports. Once finished it does
// not change.
type Graph struct {
	Root, True, False *Term
	// HasDefaults reports whether any schema in the graph gives a default.
	HasDefaults bool

	terms       []*Term
	free        []Term
	fingerprint sync.Once
}

// NewGraph returns a graph that holds the schemas true and false.
func NewGraph() *Graph {
	g := new(Graph)
	g.True, g.False = g.Add(Term{Op: All, Offset: -1}), g.Add(Term{Op: Any, Offset: -1})
	return g
}

// Add stores a term.
func (g *Graph) Add(term Term) *Term {
	if len(g.free) == 0 {
		const smallestBlock, largestBlock = 16, 256
		g.free = make([]Term, min(max(len(g.terms)/2, smallestBlock), largestBlock))
	}
	t := &g.free[0]
	g.free = g.free[1:]
	*t = term
	t.Graph, t.ID = g, int32(len(g.terms))
	g.terms = append(g.terms, t)
	return t
}

// Size is the number of terms.
func (g *Graph) Size() int { return len(g.terms) }

type visitState uint8

const (
	unvisited visitState = iota
	visiting
	visited
)

// Finish works out what follows from the terms' arguments. A schema that
// applies itself to the same value again adds nothing by that, so such
// references become true.
func (g *Graph) Finish() {
	for _, t := range g.terms {
		g.finish(t)
	}
}

func (g *Graph) finish(t *Term) {
	if t.visit != unvisited {
		return
	}
	t.visit = visiting
	for i, arg := range t.Args {
		if t.Op.InPlace() || t.Op == Unevaluated && i == 1 {
			if g.finish(arg); arg.visit == visiting {
				t.Args[i] = g.True
			}
		}
	}
	t.summarize()
	t.plain.Shared = t.plain.Shared || t.Shared
	g.HasDefaults = g.HasDefaults || t.HasDefault
}

// Derive completes a term that is made, outside any graph, from terms that
// have their fingerprints.
func Derive(term Term) *Term {
	t := &term
	if t.summarize(); t.plain == t {
		t.Print = new(printer).digest(t)
	} else {
		t.Print = t.plain.Print
	}
	return t
}

func (t *Term) summarize() {
	t.visit, t.plain = visited, t
	t.May, t.Must = t.kinds()
	if !t.Op.InPlace() {
		return
	}
	for _, arg := range t.Args {
		t.Height = max(t.Height, arg.Height)
	}
	if t.Op != All {
		t.Height++
	} else if len(t.Args) == 1 {
		t.plain = t.Args[0].plain
	}
	if t.Op == All || len(t.Args) == 1 && t.Op != Not || t.IsNullable() {
		t.HasDefault = t.HasDefault || slices.ContainsFunc(t.Args, func(arg *Term) bool { return arg.HasDefault })
	}
}

// IsNullable reports whether t is a union of null and one other schema. Kafka
// Connect writes an optional field so, with its default inside the branch.
func (t *Term) IsNullable() bool {
	return (t.Op == Any || t.Op == One) && len(t.Args) == 2 && (t.Args[0].May == Null || t.Args[1].May == Null)
}

func (t *Term) kinds() (may, must Kinds) {
	switch t.Op {
	case All:
		may, must = AllKinds, AllKinds
		for _, arg := range t.Args {
			may, must = may&arg.May, must&arg.Must
		}
	case Any, One:
		var mayTwice, mustTwice Kinds
		for _, arg := range t.Args {
			mayTwice, mustTwice = mayTwice|may&arg.May, mustTwice|must&arg.Must
			may, must = may|arg.May, must|arg.Must
		}
		if t.Op == One {
			may, must = may&^mustTwice, must&^mayTwice
		}
	case Not:
		may, must = AllKinds&^t.Args[0].Must, AllKinds&^t.Args[0].May
	case If:
		test, then, otherwise := t.Args[0], t.Args[1], t.Args[2]
		may = test.May&then.May | otherwise.May&^test.Must
		must = (then.Must | AllKinds&^test.May) & (otherwise.Must | test.Must)
	case Type:
		may, must = t.Kinds, t.Kinds
	case Enum:
		if t.Values == nil && len(t.Names.List) > 0 {
			may = String
		}
		for _, v := range t.Values {
			may |= v.Kind
		}
		must = may & Null
	default:
		may, must = AllKinds, AllKinds&^t.Kinds
	}
	return may, must
}
