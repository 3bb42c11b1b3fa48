package compat

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/solve"
)

// limitRules gives each keyword its rule where the writer lacks it, and where
// the writer's is looser.
var limitRules = map[string]struct{ added, tightened schema.Rule }{
	"maxLength":        {schema.JSONMaxLengthAdded, schema.JSONMaxLengthDecreased},
	"maximum":          {schema.JSONMaximumAdded, schema.JSONMaximumDecreased},
	"exclusiveMaximum": {schema.JSONExclusiveMaximumAdded, schema.JSONExclusiveMaximumDecreased},
	"maxItems":         {schema.JSONMaxItemsAdded, schema.JSONMaxItemsDecreased},
	"maxProperties":    {schema.JSONMaxPropertiesAdded, schema.JSONMaxPropertiesDecreased},
	"maxContains":      {schema.JSONMaxContainsAdded, schema.JSONMaxContainsDecreased},
	"minLength":        {schema.JSONMinLengthAdded, schema.JSONMinLengthIncreased},
	"minimum":          {schema.JSONMinimumAdded, schema.JSONMinimumIncreased},
	"exclusiveMinimum": {schema.JSONExclusiveMinimumAdded, schema.JSONExclusiveMinimumIncreased},
	"minItems":         {schema.JSONMinItemsAdded, schema.JSONMinItemsIncreased},
	"minProperties":    {schema.JSONMinPropertiesAdded, schema.JSONMinPropertiesIncreased},
	"minContains":      {schema.JSONMinContainsAdded, schema.JSONMinContainsIncreased},
	"contains":         {schema.JSONContainsNarrowed, schema.JSONContainsNarrowed},
	"pattern":          {schema.JSONPatternAdded, schema.JSONPatternChanged},
	"format":           {schema.JSONFormatAdded, schema.JSONFormatChanged},
	"multipleOf":       {schema.JSONMultipleOfAdded, schema.JSONMultipleOfChanged},
	"uniqueItems":      {schema.JSONUniqueItemsAdded, schema.JSONUniqueItemsAdded},
	"not":              {schema.JSONNotTypeExtended, schema.JSONNotTypeExtended},
}

// valueFault words the fault of a keyword that refuses v as a whole.
func (c *checker) valueFault(at *place, t *model.Term, v *model.Value) finding {
	written := c.inForce(at, v)
	old := written.like(t)
	if t.Op == model.Minimum || t.Op == model.Maximum {
		// An exclusive bound may stand beside a plain one.
		old = cmp.Or(written.find(func(k *model.Term) bool { return k.Op == t.Op && k.Keyword == t.Keyword }), old)
	}
	switch t.Op {
	case model.Type:
		return c.typeFault(at, t, old, written)
	case model.Enum:
		return c.enumFault(at, t, old, v)
	}
	keyword := t.Keyword
	if t.Op == model.MinContains && t.Count > 1 && (old == nil || old.Count < t.Count) {
		keyword = "minContains"
	}
	f := finding{cause: cause{rule: limitRules[keyword].added, reader: t, writer: old}}
	allows := "allows " + show(v)
	f.advice = fmt.Sprintf("Leave out %s, or put it on a new property.", spell(t))
	if old != nil {
		allows += " under " + spell(old)
		f.advice = fmt.Sprintf("Keep %s as it was, or loosen it.", spell(old))
		if t.Op == model.MultipleOf && t.Values[0].Number.IsMultipleOf(old.Values[0].Number) {
			f.rule = schema.JSONMultipleOfExpanded
		} else if old.Keyword == t.Keyword && (keyword != "minContains" || old.Count != 1) {
			f.rule = limitRules[keyword].tightened
		}
	}
	f.message = c.contrast(at.route, allows, "refuses that under "+spell(t))
	f.advice = c.Either(f.advice, fmt.Sprintf("Keep %s as it was, or tighten it.", spell(t)))
	return f
}

// spell gives a keyword with its value, if that is short.
func spell(t *model.Term) string {
	switch t.Op {
	case model.Minimum, model.Maximum, model.MultipleOf:
		return t.Keyword + " " + show(t.Values[0])
	case model.MinSize, model.MaxSize, model.MaxContains:
		return t.Keyword + " " + strconv.FormatInt(t.Count, 10)
	case model.MinContains:
		if t.Count != 1 {
			return "minContains " + strconv.FormatInt(t.Count, 10)
		}
	case model.Pattern:
		return t.Keyword + " " + quote(t.Names.List[0])
	}
	return quote(t.Keyword)
}

func (c *checker) typeFault(at *place, t, old *model.Term, written keywords) finding {
	kinds := model.AllKinds
	for _, writer := range c.written(at) {
		kinds &= writer.May
	}
	if at.only != nil {
		kinds &= at.only.Kind
	}
	var lost model.Kinds
	for kind := range (at.kinds &^ t.Kinds).Each {
		ofKind := at.narrowed()
		if ofKind.kinds = kind; c.solve(ofKind) != nil {
			lost |= kind
		}
	}
	kinds = kinds&t.Kinds | lost
	f := finding{cause: cause{rule: schema.JSONTypeChanged, reader: t, writer: old}}
	f.message = c.contrast(at.route, "allows "+describe(kinds), "takes only "+describe(t.Kinds))
	f.advice = c.Either(
		fmt.Sprintf("Keep allowing %s; for another type, add a property with another name.", describe(kinds)),
		fmt.Sprintf("Allow only %s; for another type, add a property with another name.", describe(t.Kinds)))
	implied := written.find(func(k *model.Term) bool { return k.Op > model.Enum && k.Kinds&t.Kinds != 0 })
	switch {
	case old == nil && implied != nil && written.find(isEnum) == nil:
		f.rule = schema.JSONTypeAdded
		f.advice = c.Either(`Leave out "type".`, `Keep "type".`)
	case kinds != model.AllKinds && t.Kinds&^kinds == 0:
		f.rule = schema.JSONTypeNarrowed
	}
	return f
}

func (c *checker) enumFault(at *place, t, old *model.Term, v *model.Value) finding {
	const mostShown = 5
	f := finding{cause: cause{rule: schema.JSONEnumArrayAdded, reader: t, writer: old}}
	if old == nil {
		f.message = c.contrast(at.route, "allows "+show(v), "takes only what its "+t.Keyword+" lists")
		f.advice = c.Either("Leave out the "+t.Keyword+", or put it on a new property.", "Keep the "+t.Keyword+".")
		return f
	}
	shown, lost, kept := []string{show(v)}, 1, 0
	c.Spend(len(old.Names.List))
	for other := range old.EnumValues {
		if t.Names.Has(other.Key()) {
			kept++
		} else if other.Key() != v.Key() && other.Kind&at.kinds != 0 && c.Satisfies(other, at.goal...) == solve.Yes {
			if lost++; lost <= mostShown {
				shown = append(shown, show(other))
			}
		}
	}
	values := strings.Join(shown, ", ")
	if lost > mostShown {
		values += fmt.Sprintf(" and %d more", lost-mostShown)
	}
	if f.rule = schema.JSONEnumArrayChanged; kept == len(t.Names.List) {
		f.rule = schema.JSONEnumArrayNarrowed
	}
	f.message = c.contrast(at.route, "allows "+values, "does not")
	f.advice = c.Either("Keep "+values+" among the values.", "Leave out "+values+", or use a new property for new values.")
	return f
}

// refusalFault words a place at which the reader takes no value at all.
func (c *checker) refusalFault(at *place, t *model.Term, v *model.Value) finding {
	return finding{
		cause:   cause{rule: schema.JSONTypeChanged, reader: t, name: at.route.path()},
		message: c.contrast(at.route, "allows "+show(v), "takes no value"),
		advice:  c.Either("Keep the schema that was there.", "Keep forbidding it."),
	}
}
