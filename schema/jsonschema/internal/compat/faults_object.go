package compat

import (
	"cmp"
	"fmt"
	"slices"
	"sync"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/solve"
)

// mostRounds is how many of the writer's cases are tried for one keyword.
const mostRounds = 32

func (c *checker) explainRequired(at *place, t *model.Term) (explained bool) {
	given := c.outright(at)
	for i, name := range t.Names.List {
		if !c.Spend(len(given)) || given.require(name) {
			continue
		}
		if v := c.solve(at, solve.FailsAt(t, i)); v != nil && c.add(at, v, c.requiredFault(at, t, name, v)) {
			explained = true
		}
	}
	return explained
}

func (c *checker) requiredFault(at *place, t *model.Term, name string, v *model.Value) finding {
	written := c.inForce(at, v)
	old, declaration := written.declaring(name), keywords(c.Conjuncts(at.reader)).declaring(name)
	f := finding{cause: cause{reader: t, writer: old, name: name}, readerProperties: declaration, writerProperties: cmp.Or(old, written.find(isProperties))}
	f.route = at.route.then(pointer("required", name), "")
	f.offset = c.nameOffset(t, old, name)
	lacks := "does not have it"
	var rules [2]schema.Rule
	switch {
	case old != nil && !c.declaresBeside(at.reader, t, name):
		rules, lacks = [2]schema.Rule{schema.JSONRequiredNameAdded, schema.JSONRequiredNameAdded}, "may leave it out"
	case old != nil:
		rules, lacks = [2]schema.Rule{schema.JSONRequiredAttributeAdded, schema.JSONRequiredAttributeWithDefaultAdded}, "may leave it out"
	case declaration == nil || declaration.Property(name).IsTrue():
		rules = [2]schema.Rule{schema.JSONRequiredNameAdded, schema.JSONRequiredNameAdded}
	case written.find(func(k *model.Term) bool { return k.Op == model.Members && !k.Args[1].IsTrue() }) == nil:
		rules = [2]schema.Rule{schema.JSONRequiredPropertyAddedToOpen, schema.JSONRequiredPropertyWithDefaultAddedToOpen}
	default:
		rules = [2]schema.Rule{schema.JSONRequiredPropertyAddedToUnopen, schema.JSONRequiredPropertyWithDefaultAddedToUnopen}
	}
	if old == nil && declaration != nil {
		f.route = at.route.then(pointer("properties", name), "")
	}
	subject := at.route.then("", "."+name).subject()
	f.message = fmt.Sprintf("Property %s is required by %s, but %s %s.", subject, c.ReaderName(), c.WriterName(), lacks)
	f.advice = c.Either(fmt.Sprintf(`Take %s out of "required".`, quote(name)), fmt.Sprintf("Keep %s, and keep it required.", quote(name)))
	if f.rule = rules[0]; declaration != nil && declaration.Property(name).HasDefault {
		f.rule = rules[1]
		f.message += " A validator does not fill in its default."
	} else if old == nil {
		f.advice = c.Either(fmt.Sprintf(`Take %s out of "required", and give it a default.`, quote(name)), f.advice)
	}
	return f
}

// declaresBeside reports whether the schema object that holds a Required term
// also declares the name. Confluent compares no other required names.
func (c *checker) declaresBeside(reader, required *model.Term, name string) bool {
	seen := map[*model.Term]bool{}
	var search func(t *model.Term) bool
	search = func(t *model.Term) bool {
		if seen[t] || !c.Spend(len(t.Args)) {
			return false
		}
		seen[t] = true
		if slices.Contains(t.Args, required) {
			return keywords(t.Args).declaring(name) != nil
		}
		return slices.ContainsFunc(t.Args, func(arg *model.Term) bool {
			return (arg.Op == model.All || arg.Op == model.Unevaluated) && search(arg)
		})
	}
	return search(reader)
}

// nameOffset locates a name in the candidate's Properties or Required term of
// the two. It returns 0 if it is not there.
func (r *report) nameOffset(reader, writer *model.Term, name string) int {
	t := reader
	if r.Direction == schema.OldReadsNew {
		t = writer
	}
	if t == nil || t.Source == nil {
		return 0
	}
	switch i := t.Names.Index(name); {
	case i >= 0 && i < len(t.Source.Members):
		return t.Source.Members[i].Start
	case i >= 0 && i < len(t.Source.Items):
		return t.Source.Items[i].Start
	default:
		return 0
	}
}

// explainProperties starts with what both sides declare, so that a long list of
// new properties cannot hide a retyped one.
func (c *checker) explainProperties(at *place, t *model.Term) (explained bool) {
	given := c.outright(at)
	var others []int
	least := sync.OnceValue(func() *model.Value { return c.leastPlainObject(at, given) })
	for i, name := range t.Names.List {
		c.Spend(len(given))
		switch old := given.declaring(name); {
		case t.Args[i].IsTrue():
		case old == nil:
			others = append(others, i)
		case old.Property(name).Print == t.Args[i].Print:
		case least() != nil && least().Names.Has(name) && !old.Property(name).IsTrue():
			explained = c.explainMemberAlone(at, least(), t, i, given) || explained
		default:
			explained = c.explainMember(at, t, i, t) || explained
		}
	}
	for _, i := range others {
		explained = c.explainMember(at, t, i, t) || explained
	}
	return explained
}

// leastPlainObject returns an object of the writer's, or nil unless the value
// of each member can change without the others.
func (c *checker) leastPlainObject(at *place, given keywords) *model.Value {
	entangles := func(t *model.Term) bool {
		return t.Op.InPlace() || t.Op == model.Enum || t.Op == model.Unevaluated || t.Op == model.Opaque
	}
	if at.only != nil || len(c.written(at)) != len(at.goal) || given.find(entangles) != nil {
		return nil
	}
	objects := at.narrowed()
	objects.kinds &= model.Object
	if v := c.solve(objects); v != nil && v.Padding == 0 {
		return v
	}
	return nil
}

// explainMemberAlone spares the search for a whole object for each member at
// fault, which takes quadratic time where many are required.
func (c *checker) explainMemberAlone(at *place, plain *model.Value, t *model.Term, i int, given keywords) bool {
	name := t.Names.List[i]
	inner := c.inside(at, plain, plain.Names.Index(name), c.memberSchemas(given, name), t.Args[i])
	inner.route, inner.declared, inner.independent = at.route.into(t, i), true, true
	if inner.offset == at.offset {
		inner.offset = cmp.Or(c.nameOffset(t, given.declaring(name), name), at.offset)
	}
	return c.solve(inner, solve.Not(t.Args[i])) != nil && c.explain(inner, t.Args[i])
}

// explainMember explains how the i-th name of a Properties term fails, in each
// of the writer's cases. The term is keyword itself, or a part of it.
func (c *checker) explainMember(at *place, t *model.Term, i int, keyword *model.Term) (explained bool) {
	name := t.Names.List[i]
	// With the whole of the reader's schema the solver can tell what is optional.
	further := []solve.Literal{solve.FailsAt(t, i), solve.Not(at.reader)}
	for range mostRounds {
		v := c.solve(at, further...)
		if v == nil {
			break
		}
		written := c.inForce(at, v)
		explained = c.explainMemberOf(at, v, name, keyword, written) || explained
		schemas := c.memberSchemas(written, name)
		if len(schemas) == 0 || !slices.ContainsFunc(written, isChoice) {
			break
		}
		further = append(further, solve.Is(c.Property(t, name, c.Refusing(t, schemas))))
	}
	return explained
}

// explainMembers takes the names that the writer declares one by one, and the
// others by the patterns that they match.
func (c *checker) explainMembers(at *place, t *model.Term, v *model.Value) (explained bool) {
	if t.Keyword == "propertyNames" {
		return c.add(at, v, finding{
			cause:   cause{rule: schema.JSONPropertyNamesNarrowed, reader: t},
			message: c.contrast(at.route, "allows a property named "+quote(c.refusedName(t, v)), "refuses that name under propertyNames"),
			advice:  c.Either("Let propertyNames allow every name that was allowed.", "Keep propertyNames as it was."),
		})
	}
	var done []*model.Term
	seen := map[string]bool{}
	for _, declaration := range c.possible(at) {
		if declaration.Op != model.Properties {
			continue
		}
		done = append(done, c.NameSet(declaration))
		for _, name := range declaration.Names.List {
			if _, applies := c.Applied(t, name); applies == solve.Yes && !seen[name] {
				seen[name] = true
				explained = c.explainMember(at, c.Property(t, name, t.Args[1]), 0, t) || explained
			}
		}
	}
	for range mostRounds {
		rest := c.MembersExcept(t, done...)
		if v = c.solve(at, solve.Not(rest)); v == nil {
			break
		}
		name, written := c.refusedName(rest, v), c.inForce(at, v)
		explained = v.Names.Has(name) && c.explainMemberOf(at, v, name, t, written) || explained
		rule := c.ruleFor(written, name)
		if rule == nil {
			break
		}
		done = append(done, rule.Args[0])
	}
	return explained
}

// ruleFor returns the Members term that applies to a name, or nil.
func (c *checker) ruleFor(k keywords, name string) *model.Term {
	return k.find(func(t *model.Term) bool {
		_, applies := c.Applied(t, name)
		return t.Op == model.Members && applies == solve.Yes
	})
}

// refusedName returns the name of the member of v that a Members term refuses.
func (c *checker) refusedName(t *model.Term, v *model.Value) string {
	for i, name := range v.Names.List {
		if _, applies := c.Applied(t, name); applies == solve.Yes && c.Satisfies(v.Items[i], solve.Is(t.Args[1])) == solve.No {
			return name
		}
	}
	return ""
}

// explainMemberOf explains why a Properties or Members term refuses a member of v.
func (c *checker) explainMemberOf(at *place, v *model.Value, name string, t *model.Term, written keywords) bool {
	reader, _ := c.Applied(t, name)
	schemas, old := c.memberSchemas(written, name), written.declaring(name)
	inner := c.inside(at, v, v.Names.Index(name), schemas, reader)
	inner.route, inner.declared = at.route.into(t, t.Names.Index(name)), old != nil
	if old != nil {
		inner.route.member = "." + name
	}
	f := finding{cause: cause{reader: t, writer: old}, route: inner.route}
	if f.offset = c.nameOffset(t, old, name); old != nil || t.Op == model.Properties {
		f.name = name
	} else {
		f.writer = c.ruleFor(written, name)
	}
	if f.offset > 0 && inner.offset == at.offset {
		// A schema that is true or false has no offset of its own.
		inner.offset = f.offset
	}
	switch isRest := t.Op == model.Members && t.Keyword != "patternProperties"; {
	case isRest && reader.IsFalse():
		return c.add(at, v, c.forbiddenFault(at, f, name))
	case len(schemas) == 0 && written.find(isEnum) == nil:
		if t.Op == model.Properties && old == nil && c.isMissing(at, name) {
			return true
		}
		return c.add(at, v, c.unconstrainedFault(at, f, name, written))
	case t.Keyword == "patternProperties":
		inner.under = schema.JSONPatternPropertyNarrowed
	case isRest && old != nil:
		inner.alias = "PROPERTY_REMOVED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL"
	case !isRest && old == nil && len(schemas) > 0:
		inner.alias = "PROPERTY_ADDED_NOT_COVERED_BY_PARTIALLY_OPEN_CONTENT_MODEL"
	}
	return c.explainInside(inner, reader)
}

// isMissing reports whether the reader requires a property that the writer may
// lack. That fault says all there is to say of a new property.
func (c *checker) isMissing(at *place, name string) bool {
	required := keywords(c.Conjuncts(at.reader)).find(func(t *model.Term) bool { return t.Op == model.Required && t.Names.Has(name) })
	return required != nil && c.solve(at, solve.FailsAt(required, required.Names.Index(name))) != nil
}

func (c *checker) forbiddenFault(at *place, f finding, name string) finding {
	keyword := f.reader.Keyword
	if f.name != "" {
		f.rule, f.route = schema.JSONPropertyRemovedFromClosed, at.route.then(pointer("properties", name), "."+name)
		f.message = fmt.Sprintf("Property %s is declared by %s, but %s forbids it under %s.", f.route.subject(), c.WriterName(), c.ReaderName(), keyword)
		f.advice = c.Either(
			fmt.Sprintf("Keep %s as an optional property.", quote(name)),
			fmt.Sprintf("Leave out %s: readers of a closed object must get a new property before writers do, as under BACKWARD.", quote(name)))
		return f
	}
	if f.rule = schema.JSONAdditionalPropertiesRemoved; keyword == "unevaluatedProperties" {
		f.rule = schema.JSONUnevaluatedPropertiesRemoved
	}
	f.message = c.contrast(at.route, "allows undeclared properties such as "+quote(name), "forbids them under "+keyword)
	f.advice = c.Either("Keep allowing them.", "Keep "+keyword+" false.")
	return f
}

func (c *checker) unconstrainedFault(at *place, f finding, name string, written keywords) finding {
	t := f.reader
	switch {
	case t.Op == model.Members:
		f.rule = map[string]schema.Rule{
			"patternProperties":     schema.JSONPatternPropertyNarrowed,
			"additionalProperties":  schema.JSONAdditionalPropertiesNarrowed,
			"unevaluatedProperties": schema.JSONUnevaluatedPropertiesNarrowed,
		}[t.Keyword]
		f.message = c.contrast(at.route, "allows any value in a property such as "+quote(name), "limits it under "+t.Keyword)
		f.advice = c.Either("Leave out that limit.", "Keep "+t.Keyword+" as it was.")
	case f.writer != nil:
		f.rule = schema.JSONUnconstrainedPropertyNarrowed
		f.message = c.contrast(f.route, "allows any value", "does not")
		f.advice = c.Either("Leave it unconstrained, and add a property with another name.", "Keep its schema.")
	default:
		f.rule, f.readerProperties, f.writerProperties = schema.JSONOptionalPropertyAddedToOpen, t, written.find(isProperties)
		f.message = fmt.Sprintf("Property %s is declared only by %s, so messages of %s may hold any value there.", f.route.subject(), c.ReaderName(), c.WriterName())
		f.advice = c.Either("Leave it unconstrained, or register the change under a new subject.", fmt.Sprintf("Keep %s.", quote(name)))
		if slices.ContainsFunc(c.written(at), func(w *model.Term) bool { return c.Mentions(w, name) }) || written.require(name) {
			break
		}
		if !t.Property(name).HasDefault {
			f.advice = c.Either(
				fmt.Sprintf("Give %s a default, which says that earlier messages lack it; the STANDARD policy accepts that.", quote(name)),
				fmt.Sprintf("Keep %s, or give it a default in a version before the one that removes it.", quote(name)))
		} else if c.Policy == schema.Strict {
			f.rule = schema.JSONOptionalPropertyWithDefaultAddedToOpen
			f.message += fmt.Sprintf(" Confluent reports this as %s.", schema.JSONOptionalPropertyAddedToOpen)
			f.advice = "If no such message has the property, use the STANDARD policy."
		}
	}
	return f
}
