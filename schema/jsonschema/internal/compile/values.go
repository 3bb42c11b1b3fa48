package compile

import (
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/decimal"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/stringset"
)

// valueKeyword compiles the keywords for listed values, numbers and strings.
func (k *keywords) valueKeyword(m jsontree.Member) {
	switch m.Key {
	case "const":
		k.enum(m, []*jsontree.Node{m.Value})
	case "enum":
		if k.expect(m, jsontree.Array, model.AllKinds) {
			k.enum(m, m.Value.Items)
		}
	case "minimum", "exclusiveMinimum":
		k.bound(m, model.Minimum, "exclusiveMinimum")
	case "maximum", "exclusiveMaximum":
		k.bound(m, model.Maximum, "exclusiveMaximum")
	case "multipleOf":
		k.multipleOf(m)
	case "minLength":
		k.size(m, model.MinSize, model.String)
	case "maxLength":
		k.size(m, model.MaxSize, model.String)
	case "pattern":
		if k.expect(m, jsontree.String, model.String) {
			k.emit(m, k.pattern(m.Value.Text, m.Value, model.String))
		}
	case "format":
		if !k.expect(m, jsontree.String, model.String) {
			return
		}
		if format := stringset.Format(m.Value.Text); format != nil {
			k.emit(m, model.Term{Op: model.Pattern, Kinds: model.String, Pattern: format, Names: model.NamesOf(m.Value.Text)})
		}
	}
}

var kindsByName = map[string]model.Kinds{
	"null": model.Null, "boolean": model.Boolean, "integer": model.Integer, "number": model.Number,
	"string": model.String, "array": model.Array, "object": model.Object,
}

func (k *keywords) types(m jsontree.Member) {
	names := m.Value.Items
	if m.Value.Kind != jsontree.Array {
		names = []*jsontree.Node{m.Value}
	}
	var kinds model.Kinds
	for _, name := range names {
		if name.Kind != jsontree.String {
			k.complain(name, model.AllKinds, `"type" must be a string or an array of strings, not %s`, name.Kind)
			return
		}
		if kindsByName[name.Text] == 0 {
			k.complain(name, model.AllKinds, "unknown type %.200q: use object, array, string, number, integer, boolean or null", name.Text)
			return
		}
		kinds |= kindsByName[name.Text]
	}
	k.kinds = kinds
	k.emit(m, model.Term{Op: model.Type, Kinds: kinds})
}

func (k *keywords) enum(m jsontree.Member, items []*jsontree.Node) {
	term := model.Term{Op: model.Enum, Names: model.NewNames(len(items)), Values: make([]*model.Value, 0, len(items))}
	for _, item := range items {
		if v := k.value(item); term.Names.Add(v.Key()) {
			term.Values = append(term.Values, v)
		}
	}
	k.emit(m, term)
}

func (k *keywords) value(n *jsontree.Node) *model.Value {
	switch n.Kind {
	case jsontree.String:
		return model.StringValue(n.Text)
	case jsontree.Number:
		return model.NumberValue(k.number(n))
	case jsontree.Bool:
		if n.IsTrue() {
			return model.TrueValue
		}
		return model.FalseValue
	case jsontree.Array:
		v := &model.Value{Kind: model.Array}
		for _, item := range n.Items {
			v.Items = append(v.Items, k.value(item))
		}
		return v
	case jsontree.Object:
		v := &model.Value{Kind: model.Object, Names: model.NewNames(len(n.Members))}
		for _, member := range n.Members {
			v.Names.Add(member.Key)
			v.Items = append(v.Items, k.value(member.Value))
		}
		return v
	default:
		return model.NullValue
	}
}

func (k *keywords) number(n *jsontree.Node) decimal.Decimal {
	number, ok := decimal.Parse(n.Text)
	if !ok {
		k.fail(k.place, n.Start, "the exponent of this number is too large")
	}
	return number
}

func (k *keywords) emitNumber(m jsontree.Member, op model.Op, number decimal.Decimal, exclusive bool) {
	k.emit(m, model.Term{Op: op, Kinds: model.Number, Exclusive: exclusive, Values: []*model.Value{model.NumberValue(number)}})
}

// bound compiles a limit. In draft 4 the exclusive keyword is a flag on the other.
func (k *keywords) bound(m jsontree.Member, op model.Op, exclusiveKey string) {
	if m.Key == exclusiveKey && k.draft == draft4 {
		k.expect(m, jsontree.Bool, model.Number)
		return
	}
	if !k.expect(m, jsontree.Number, model.Number) {
		return
	}
	number := k.number(m.Value)
	if flag, ok := k.member(exclusiveKey); ok && flag.Value.IsTrue() {
		m = flag
	}
	k.emitNumber(m, op, number, m.Key == exclusiveKey)
}

func (k *keywords) multipleOf(m jsontree.Member) {
	if !k.expect(m, jsontree.Number, model.Number) {
		return
	}
	if step := k.number(m.Value); step.Sign() == 0 {
		k.complain(m.Value, model.Number, `"multipleOf" must not be 0`)
	} else {
		k.emitNumber(m, model.MultipleOf, step.Abs(), false)
	}
}

func (k *keywords) count(m jsontree.Member, applies model.Kinds) (int64, bool) {
	if !k.expect(m, jsontree.Number, applies) {
		return 0, false
	}
	number := k.number(m.Value)
	if !number.IsInteger() {
		k.complain(m.Value, applies, "%q must be a whole number, not %s", m.Key, number)
		return 0, false
	}
	return number.Count(), true
}

func (k *keywords) size(m jsontree.Member, op model.Op, kinds model.Kinds) {
	if count, ok := k.count(m, kinds); ok && (count > 0 || op == model.MaxSize) {
		k.emit(m, model.Term{Op: op, Kinds: kinds, Count: count})
	}
}

// pattern returns the condition that a string matches a regular expression.
func (k *keywords) pattern(source string, at *jsontree.Node, applies model.Kinds) model.Term {
	term := model.Term{Op: model.Pattern, Kinds: model.String, Names: model.NamesOf(source)}
	compiled := memo.Cached(&k.patterns, source, func() (compiled compiledPattern) {
		compiled.pattern, compiled.err = k.patternBudget.Compile(source)
		return compiled
	})
	if term.Pattern = compiled.pattern; compiled.err != nil {
		k.complain(at, applies, "%.300v", compiled.err)
		term.Op = model.Opaque
	}
	return term
}

type compiledPattern struct {
	pattern *stringset.Pattern
	err     error
}
