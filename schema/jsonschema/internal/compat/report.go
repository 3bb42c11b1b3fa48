package compat

import (
	"cmp"
	"fmt"
	"strconv"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sides"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// A fault counts once more towards [schema.MostListed] for each longPath bytes of its path.
const longPath = 4096

// report collects the faults of one comparison.
type report struct {
	sides.Of
	faults []Fault
	causes map[cause]bool
	listed map[schema.Severity]int
}

// cause stands for a fault that several routes can lead to.
type cause struct {
	rule schema.Rule
	// reader is the keyword that refuses, and writer its counterpart, if any.
	reader, writer *model.Term
	name           string
}

// finding is a fault as seen from its place.
type finding struct {
	cause
	// route leads to the cause. If nil, it is the reader's keyword at the place.
	route *route
	// offset, if positive, is more exact than that of the keywords.
	offset          int
	message, advice string
	// readerProperties and writerProperties are set for a fault about a name.
	readerProperties, writerProperties *model.Term
	// writerUnion is set for a fault about one of its branches.
	writerUnion *model.Term
}

// add reports a fault that v shows, unless no whole message can hold v.
func (c *checker) add(at *place, v *model.Value, f finding) bool {
	const wordingCost = 100
	c.Spend(wordingCost + at.route.size() + f.route.size())
	retypes := at.declared && (f.rule == schema.JSONTypeChanged || f.rule == schema.JSONTypeNarrowed ||
		f.rule == schema.JSONSumTypeNarrowed && f.reader.May&v.Kind == 0)
	if at.under != "" && !retypes {
		f.rule = at.under
	} else if at.alias != "" && f.rule.Severity(schema.Lenient) == schema.Error {
		f.message += fmt.Sprintf(" Confluent reports this as %s.", at.alias)
	}
	if c.causes[f.cause] {
		return true
	}
	example := c.whole(at, v)
	if example == nil {
		c.misfits++
		return false
	}
	if f.route == nil {
		if f.route = at.route; f.reader.Keyword != "" {
			f.route = at.route.then(pointer(f.reader.Keyword), "")
		}
	}
	if f.offset <= 0 {
		f.offset = c.offsetOf(f.reader, f.writer, at.offset)
	}
	c.list(f, at, example)
	return true
}

func (r *report) list(f finding, at *place, example *model.Value) {
	if r.causes == nil {
		r.causes, r.listed = map[cause]bool{}, map[schema.Severity]int{}
	}
	r.causes[f.cause] = true
	if severity := f.rule.Severity(r.Policy); !r.isFull(severity) {
		r.listed[severity] += 1 + f.route.size()/longPath
		r.faults = append(r.faults, Fault{
			Difference: schema.Difference{Rule: f.rule, Path: f.route.path(), Offset: f.offset, Message: f.message, Advice: f.advice},
			Example:    example, Reader: f.reader, Writer: f.writer, Name: f.name, at: at,
			ReaderProperties: f.readerProperties, WriterProperties: f.writerProperties, WriterUnion: f.writerUnion,
		})
	}
}

func (r *report) isFull(severity schema.Severity) bool {
	return r.listed[severity] >= schema.MostListed
}

func (r *report) refuses() bool { return r.listed[schema.Error] > 0 }

func (r *report) undecided(outOfSteps bool) {
	d := schema.Difference{
		Rule: schema.Undecided, Path: "#", Offset: schema.NoOffset,
		Message: fmt.Sprintf("The comparison with %s takes more than its limit of steps.", r.Old),
		Advice:  "Make the change in smaller parts, or register it under a new subject.",
	}
	if !outOfSteps {
		d.Message = fmt.Sprintf("The comparison with %s turns on something that cannot be settled, such as a pattern with a back-reference or an unresolved $ref.", r.Old)
	}
	r.faults = append(r.faults, Fault{Difference: d})
}

// finish says so on the last fault if the list was cut short.
func (c *checker) finish() []Fault {
	if c.isFull(schema.Error) || c.isFull(schema.Warning) || c.refuses() && c.Exhausted() {
		c.faults[len(c.faults)-1].Unlisted = schema.Uncounted
	}
	return c.faults
}

// contrast says what each side makes of a place.
func (r *report) contrast(at *route, writer, reader string) string {
	return fmt.Sprintf("At %s, %s %s, but %s %s.", at.subject(), r.WriterName(), writer, r.ReaderName(), reader)
}

// longestQuote is the most characters of a name or a value that a sentence holds.
const longestQuote = 120

func quote(text string) string {
	if runes := []rune(text); len(runes) > longestQuote {
		text = string(runes[:longestQuote/2]) + "…" + string(runes[len(runes)-longestQuote/2:])
	}
	return strconv.Quote(text)
}

// show spells a value, or describes it if it is long.
func show(v *model.Value) string {
	if text, ok := v.JSON(longestQuote); ok && len(text) <= longestQuote {
		return text
	}
	unit := map[model.Kinds]string{model.String: "characters", model.Array: "items", model.Object: "properties"}[v.Kind]
	if unit == "" {
		return "a number with many digits"
	}
	return fmt.Sprintf("%s with %d %s", describe(v.Kind), v.Size(), unit)
}

// describe names a set of kinds.
func describe(kinds model.Kinds) (names string) {
	for _, k := range []struct {
		kinds model.Kinds
		name  string
	}{
		{model.AllKinds, "any value"}, {model.String, "a string"}, {model.Number, "a number"}, {model.Integer, "an integer"},
		{model.Fraction, "a number with a fraction"}, {model.Boolean, "a boolean"}, {model.Object, "an object"},
		{model.Array, "an array"}, {model.Null, "null"},
	} {
		if kinds&k.kinds != k.kinds {
			continue
		}
		if kinds &^= k.kinds; names != "" && kinds == 0 {
			names += " or "
		} else if names != "" {
			names += ", "
		}
		names += k.name
	}
	return cmp.Or(names, "no value")
}
