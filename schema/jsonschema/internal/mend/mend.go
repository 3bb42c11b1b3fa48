// Package mend finds the edits to a candidate's text that mend its faults. It
// only keeps what was there, or relaxes what is new; it takes back no new limit.
package mend

import (
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compat"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/solve"
)

type planner struct {
	layout
	schema.Comparison
	// holders finds an object by the offset of one of its keys.
	holders map[int]*jsontree.Node
	// fault is the index of the fault at hand.
	fault     int
	edits     [][]schema.Edit
	revisions []*revision
	revised   map[*jsontree.Node]*revision
	replaced  map[*jsontree.Node]bool
	solver    *solve.Solver
}

// Plan returns edits for each fault. Those of all faults in one array or object
// are listed under the first.
func Plan(text string, tree *jsontree.Node, c schema.Comparison, faults []compat.Fault) [][]schema.Edit {
	p := &planner{
		layout: layoutOf(text, tree), Comparison: c, holders: map[int]*jsontree.Node{},
		edits: make([][]schema.Edit, len(faults)), revised: map[*jsontree.Node]*revision{}, replaced: map[*jsontree.Node]bool{},
	}
	p.index(tree)
	for p.fault = range faults {
		switch f := &faults[p.fault]; {
		case f.Reader == nil || f.Rule.Severity(c.Policy) != schema.Error:
		case c.Direction == schema.OldReadsNew:
			p.mendWriter(f)
		default:
			p.mendReader(f)
		}
	}
	for _, r := range p.revisions {
		p.edits[r.fault] = append(p.edits[r.fault], r.edits(p.layout)...)
	}
	return p.edits
}

func (p *planner) index(n *jsontree.Node) {
	for _, item := range n.Items {
		p.index(item)
	}
	for _, member := range n.Members {
		switch member.Key {
		case "required", "properties", "additionalProperties", "unevaluatedProperties", "const":
			p.holders[member.Start] = n
		}
		p.index(member.Value)
	}
}

func (p *planner) revise(n *jsontree.Node) *revision {
	if p.revised[n] == nil {
		p.revised[n] = &revision{node: n, fault: p.fault, removed: map[int]bool{}, keys: map[string]bool{}}
		p.revisions = append(p.revisions, p.revised[n])
	}
	return p.revised[n]
}

// replace rewrites a value and what precedes it from start, once.
func (p *planner) replace(start int, n *jsontree.Node, text string) {
	if !p.replaced[n] {
		p.replaced[n] = true
		p.edits[p.fault] = append(p.edits[p.fault], schema.Edit{Start: start, End: n.End, Text: text})
	}
}

func (p *planner) addMember(object *jsontree.Node, key, value string) {
	p.revise(object).add(len(object.Members), key, p.member(key, value))
}

// mendReader makes the candidate take what the old version writes.
func (p *planner) mendReader(f *compat.Fault) {
	switch t := f.Reader; {
	case t.Op == model.Required && t.Keyword == "required":
		p.makeOptional(t, f.Name)
		if f.Writer == nil {
			p.giveDefault(f.ReaderProperties, f.Name)
		}
	case t.Op == model.Properties && f.Writer == nil:
		p.giveDefault(t, f.Name)
	case t.Op == model.Members && f.Name != "" && t.Args[1].IsFalse():
		p.keepProperty(p.holders[t.Offset], f.Writer, f.Name)
	case t.Source == nil || f.Writer == nil:
	case f.WriterUnion != nil:
		p.keepBranch(t, f.WriterUnion, f.Writer)
	case t.Op == model.Enum:
		p.keepValues(t, f.Writer)
	case t.Op == model.Type && t.Keyword == "type":
		p.keepType(t, f.Writer)
	}
}

// mendWriter makes the candidate keep a property that the old version relies on.
func (p *planner) mendWriter(f *compat.Fault) {
	if f.WriterProperties == nil || p.holders[f.WriterProperties.Offset] == nil {
		return
	}
	object := p.holders[f.WriterProperties.Offset]
	if f.Writer == nil {
		p.keepProperty(object, f.ReaderProperties, f.Name)
	}
	if f.Reader.Op == model.Required {
		p.keepRequired(object, f.Reader, f.Name)
	}
}

func (p *planner) makeOptional(required *model.Term, name string) {
	object := p.holders[required.Offset]
	if object == nil || required.Source == nil {
		return
	}
	list := p.revise(required.Source)
	for i, item := range required.Source.Items {
		if item.Text == name {
			list.removed[i] = true
		}
	}
	if len(list.removed) == len(required.Source.Items) {
		// Draft 4 takes no empty list.
		clear(list.removed)
		p.revise(object).removed[slices.IndexFunc(object.Members, func(m jsontree.Member) bool { return m.Value == required.Source })] = true
	}
}

// declaration returns the member of "properties" for a name, unless an import holds it.
func declaration(properties *model.Term, name string) (jsontree.Member, bool) {
	if properties == nil || properties.Source == nil || properties.Property(name) == nil {
		return jsontree.Member{}, false
	}
	return properties.Source.Members[properties.Names.Index(name)], true
}

func (p *planner) giveDefault(properties *model.Term, name string) {
	member, ok := declaration(properties, name)
	if !ok || p.Policy != schema.Standard || len(member.Value.Members) == 0 || properties.Property(name).HasDefault {
		return
	}
	if value := p.emptiest(properties.Property(name)); value != "" {
		p.addMember(member.Value, "default", value)
	}
}

// emptiest returns a valid value that says as little as can be, or "".
func (p *planner) emptiest(t *model.Term) string {
	const steps, longest = 2_000_000, 1000
	if p.solver == nil {
		p.solver = solve.New(t.Graph, t.Graph, false)
		p.solver.Allow(steps)
	}
	candidates := []*model.Value{
		model.NullValue, model.StringValue(""), {Kind: model.Integer}, model.FalseValue,
		{Kind: model.Array}, {Kind: model.Object, Names: model.NamesOf()},
	}
	var value *model.Value
	if i := slices.IndexFunc(candidates, func(v *model.Value) bool { return p.solver.Satisfies(v, solve.Is(t)) == solve.Yes }); i >= 0 {
		value = candidates[i]
	} else if value = p.solver.Solve([]solve.Literal{solve.Is(t)}, model.AllKinds).Value; value == nil {
		return ""
	}
	if text, ok := value.JSON(longest); ok {
		return text
	}
	return ""
}

// keepProperty copies a declaration of the old version into an object of the candidate.
func (p *planner) keepProperty(object *jsontree.Node, old *model.Term, name string) {
	member, ok := declaration(old, name)
	if !ok || object == nil {
		return
	}
	switch properties := object.Get("properties"); {
	case properties == nil:
		p.addMember(object, "properties", "{"+p.member(name, p.copied(p.Old.Schema.Text(), member, object))+"}")
	case properties.Is(jsontree.Object) && properties.Get(name) == nil:
		p.addMember(properties, name, p.copied(p.Old.Schema.Text(), member, properties))
	}
}

func (p *planner) keepRequired(object *jsontree.Node, old *model.Term, name string) {
	switch list := object.Get("required"); {
	case list == nil:
		names := make([]string, len(old.Names.List))
		for i, required := range old.Names.List {
			names[i] = jsontree.Quote(required)
		}
		p.addMember(object, "required", p.list(names...))
	case list.Is(jsontree.Array):
		// Its old place shows a suggestion that is only the old version again.
		rank := old.Names.Index(name)
		before := slices.IndexFunc(list.Items, func(item *jsontree.Node) bool { return old.Names.Index(item.Text) > rank })
		if before < 0 {
			before = len(list.Items)
		}
		p.revise(list).add(before, name, jsontree.Quote(name))
	}
}

// keepValues puts each value that is gone back after the one that it followed.
func (p *planner) keepValues(enum, old *model.Term) {
	const longest = 1 << 16
	var lost []string
	next := 0
	for v := range old.EnumValues {
		if i := enum.Names.Index(v.Key()); i >= 0 {
			next = i + 1
		} else if text, ok := v.JSON(longest); ok && enum.Keyword == "enum" {
			p.revise(enum.Source).add(next, v.Key(), text)
		} else if ok {
			lost = append(lost, text)
		}
	}
	if object := p.holders[enum.Offset]; len(lost) > 0 && object != nil && object.Get("enum") == nil && !old.Names.Has(enum.Names.List[0]) {
		p.replace(enum.Offset, enum.Source, p.member("enum", p.list(append(lost, p.text[enum.Source.Start:enum.Source.End])...)))
	}
}

// keepBranch copies a branch of the old union into one that has another in its stead.
func (p *planner) keepBranch(union, old, branch *model.Term) {
	i := slices.Index(old.Args, branch)
	if old.Source == nil || i < 0 || i >= len(old.Source.Items) || len(union.Args) < len(old.Args) {
		return
	}
	item := old.Source.Items[i]
	text := p.copied(p.Old.Schema.Text(), jsontree.Member{Start: item.Start, Value: item}, union.Source)
	p.revise(union.Source).add(i, text, text)
}

func (p *planner) keepType(types, old *model.Term) {
	if types.Kinds&^old.Kinds == 0 {
		// The author narrowed it, and keeping the rest would only undo that.
		return
	}
	names := append(types.Kinds.TypeNames(), (old.Kinds &^ types.Kinds).TypeNames()...)
	for i, name := range names {
		names[i] = jsontree.Quote(name)
	}
	if types.Source.Is(jsontree.Array) {
		for _, name := range names[len(types.Kinds.TypeNames()):] {
			p.revise(types.Source).add(len(types.Source.Items), name, name)
		}
		return
	}
	p.replace(types.Source.Start, types.Source, p.list(names...))
}
