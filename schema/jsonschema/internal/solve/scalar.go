package solve

import (
	"math"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/decimal"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/stringset"
)

// longestWritten is the size past which a value is padded rather than written out.
const longestWritten = 1 << 12

const unlimited = math.MaxInt64

// sizes returns the least and the greatest size that the atoms allow.
func (s *search) sizes() (least, most int64) {
	most = unlimited
	for _, l := range s.atoms {
		switch t := l.Term; {
		case t.Op == model.MinSize && !l.Negated:
			least = max(least, t.Count)
		case t.Op == model.MinSize:
			most = min(most, t.Count-1)
		case t.Op == model.MaxSize && !l.Negated:
			most = min(most, t.Count)
		case t.Op == model.MaxSize:
			least = max(least, t.Count+1)
		}
	}
	return least, most
}

// isListed reports whether v is in an Enum that must fail.
func (s *search) isListed(v *model.Value) bool {
	s.steps -= len(s.atoms)
	return slices.ContainsFunc(s.atoms, func(l Literal) bool { return l.Term.Op == model.Enum && l.Term.Names.Has(v.Key()) })
}

// arithmeticCost is the price of dividing a number, which grows with the square of its digits.
func arithmeticCost(v *model.Value) int {
	const digitsPerStep = 32
	n := len(v.Number.String()) / digitsPerStep
	return 1 + n*n
}

func (s *search) buildNumber() Result {
	q := decimal.Query{Except: func(d decimal.Decimal) bool { return s.isListed(model.NumberValue(d)) }}
	if s.kind == model.Integer {
		q.Multiples = append(q.Multiples, decimal.One)
	} else {
		q.NotMultiples = append(q.NotMultiples, decimal.One)
	}
	for _, l := range s.atoms {
		switch t := l.Term; {
		case t.Op != model.Enum && len(t.Values) > 0 && !s.Spend(arithmeticCost(t.Values[0])):
			return unknown
		case t.Op == model.MultipleOf && l.Negated:
			q.NotMultiples = append(q.NotMultiples, t.Values[0].Number)
		case t.Op == model.MultipleOf:
			q.Multiples = append(q.Multiples, t.Values[0].Number)
		case t.Op == model.Minimum && !l.Negated, t.Op == model.Maximum && l.Negated:
			q.Above(decimal.Bound{Value: t.Values[0].Number, Exclusive: t.Exclusive != l.Negated})
		case t.Op == model.Minimum, t.Op == model.Maximum:
			q.Below(decimal.Bound{Value: t.Values[0].Number, Exclusive: t.Exclusive != l.Negated})
		}
	}
	switch number, ok, settled := q.Find(&s.steps); {
	case ok:
		return found(model.NumberValue(number))
	case settled:
		return Result{}
	default:
		return unknown
	}
}

func (s *search) buildString() Result {
	least, most := s.sizes()
	if least > most {
		return Result{}
	}
	q := stringset.Query{MinLength: int(least), MaxLength: -1}
	if most != unlimited {
		q.MaxLength = int(most)
	}
	for _, l := range s.atoms {
		if l.Term.Op == model.Pattern && l.Negated {
			q.Avoid = append(q.Avoid, l.Term.Pattern)
		} else if l.Term.Op == model.Pattern {
			q.Match = append(q.Match, l.Term.Pattern)
		}
	}
	if len(q.Match)+len(q.Avoid) == 0 {
		if v := s.plainString(least, most); v != nil {
			return found(v)
		}
	}
	result := s.findString(q)
	if result.Answer != Found || !s.isListed(result.Value) {
		return result
	}
	for _, l := range s.atoms {
		if l.Term.Op == model.Enum {
			for v := range l.Term.EnumValues {
				if s.steps--; v.Kind == model.String {
					q.Except = append(q.Except, v.Text)
				}
			}
		}
	}
	return s.findString(q)
}

// plainString counts through "a", "b", ... "aa", and gives nil where that runs out.
func (s *search) plainString(least, most int64) *model.Value {
	const letters = 'z' - 'a' + 1
	if least > longestWritten && !slices.ContainsFunc(s.atoms, func(l Literal) bool { return l.Term.Op == model.Enum && s.listsLength(l.Term, least) }) {
		return &model.Value{Kind: model.String, Text: "a", Padding: least - 1}
	}
	for n := 0; s.Spend(2 + int(least)/16); n++ {
		text := []byte{byte('a' + n%letters)}
		for rest := n / letters; rest > 0 || int64(len(text)) < least; rest /= letters {
			text = append(text, byte('a'+rest%letters))
		}
		if int64(len(text)) > most {
			break
		}
		if v := model.StringValue(string(text)); !s.isListed(v) {
			return v
		}
	}
	return nil
}

func (s *search) listsLength(enum *model.Term, length int64) bool {
	s.steps -= len(enum.Names.List)
	return slices.ContainsFunc(enum.Names.List, func(key string) bool { return int64(len(key)) >= length })
}

// findString remembers its answers, since each new member's name asks the same again.
func (s *search) findString(q stringset.Query) Result {
	patterns := slices.DeleteFunc(slices.Clone(s.atoms), func(l Literal) bool { return l.Term.Op != model.Pattern })
	key := stringKey{s.Key(patterns), strings.Join(q.Except, string(anySlot)), len(q.Except), q.MinLength, q.MaxLength}
	s.steps -= goalCost + len(key.except)/8
	result := memo.Cached(&s.strings, key, func() Result { return s.searchString(q) })
	if result.Answer == Unknown && s.Exhausted() {
		delete(s.strings, key)
	}
	return result
}

type stringKey struct {
	patterns, except        string
	exceptions, least, most int
}

func (s *search) searchString(q stringset.Query) Result {
	switch text, answer := stringset.Find(q, &s.steps); answer {
	case stringset.Found:
		return found(model.StringValue(text))
	case stringset.Empty:
		return Result{}
	default:
		return unknown
	}
}
