package compat

import (
	"slices"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/solve"
)

// place is a position in a message, and the values that the writer can put there.
type place struct {
	goal  []solve.Literal
	kinds model.Kinds
	// only, if set, is the one value to consider.
	only *model.Value
	// reader is the schema that is being taken apart.
	reader *model.Term

	// outer is a value of the parent place, and index this place in its Items.
	parent *place
	outer  *model.Value
	index  int
	// independent is set where outer can hold any of the place's values.
	independent bool

	route *route
	// offset is the nearest byte in the candidate's text.
	offset int
	// declared is set where the writer declares the property by name.
	declared bool
	// under is the rule of an enclosing keyword that Confluent does not compare.
	under schema.Rule
	// alias is Confluent's name for a fault here, if it stops further out.
	alias string
}

// route is a path through the reader's schema, last step first.
type route struct {
	before *route
	// pointer is the step in the schema, and member that in the message, if any.
	pointer, member string
	length          int
}

func (r *route) then(pointer, member string) *route {
	return &route{r, pointer, member, r.size() + len(pointer) + len(member)}
}

// size is the number of bytes that it takes to spell the route.
func (r *route) size() int {
	if r == nil {
		return 0
	}
	return r.length
}

func (r *route) join(step func(*route) string) string {
	var steps []string
	for ; r != nil; r = r.before {
		steps = append(steps, step(r))
	}
	slices.Reverse(steps)
	return strings.Join(steps, "")
}

func (r *route) path() string { return "#" + r.join(func(r *route) string { return r.pointer }) }

// subject names the position in a message, for use in a sentence.
func (r *route) subject() string {
	name := strings.TrimPrefix(r.join(func(r *route) string { return r.member }), ".")
	if name == "" {
		return "the top level"
	}
	return quote(name)
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

func pointer(keys ...string) (joined string) {
	for _, key := range keys {
		joined += "/" + pointerEscapes.Replace(key)
	}
	return joined
}

// into follows a term to its i-th argument.
func (r *route) into(t *model.Term, i int) *route {
	switch {
	case t.Op == model.Properties:
		return r.then(pointer(t.Keyword, t.Names.List[i]), "."+t.Names.List[i])
	case t.Op == model.Members && t.Keyword == "patternProperties":
		return r.then(pointer(t.Keyword, t.Args[0].Names.List[0]), ".*")
	case t.Op == model.Members:
		return r.then(pointer(t.Keyword), ".*")
	case t.Op == model.Item:
		index := strconv.FormatInt(t.Count, 10)
		return r.then(pointer(t.Keyword, index), "["+index+"]")
	case t.Op == model.Items, t.Op == model.MinContains, t.Op == model.MaxContains:
		return r.then(pointer(t.Keyword), "[]")
	case t.Op == model.Any, t.Op == model.One:
		return r.then(pointer(t.Keyword, strconv.Itoa(i)), "")
	case t.Op == model.If && t.Names != nil:
		return r.then(pointer(t.Keyword, t.Names.List[0]), "")
	case t.Keyword == "if":
		return r.then(pointer([...]string{"if", "then", "else"}[i]), "")
	default:
		return r
	}
}

// narrowed returns a copy of the place whose values satisfy further literals.
func (p *place) narrowed(further ...solve.Literal) *place {
	narrowed := *p
	narrowed.goal = append(slices.Clip(p.goal), further...)
	return &narrowed
}

// inside returns the place of one of outer's Items, which the writer gives some schemas.
func (c *checker) inside(at *place, outer *model.Value, index int, schemas []*model.Term, reader *model.Term) *place {
	inner := &place{kinds: model.AllKinds, parent: at, outer: outer, index: index, under: at.under, alias: at.alias}
	var writer *model.Term
	for _, writer = range schemas {
		inner.goal = append(inner.goal, solve.Is(writer))
	}
	if inner.offset = c.offsetOf(reader, writer, at.offset); at.only != nil {
		inner.only = outer.Items[index]
	}
	return inner
}

// offsetOf locates the candidate's term of the two, if its text has that.
func (r *report) offsetOf(reader, writer *model.Term, otherwise int) int {
	t := reader
	if r.Direction == schema.OldReadsNew {
		t = writer
	}
	if t == nil || t.Offset == schema.NoOffset {
		return otherwise
	}
	return t.Offset
}
