// Package celrule checks and runs rules of the types CEL and CEL_FIELD.
//
// [Compile] prepares a rule to run on messages. It needs no schema: as in
// Confluent's Python client, types are those of the values. [Check] tells
// beforehand whether rules can work on the messages of a schema.
package celrule

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/stempel-registry/stempel/schema"
)

// The rule types that this package knows.
const (
	MessageRule = "CEL"
	FieldRule   = "CEL_FIELD"
)

// IsCEL reports whether a rule has one of those types, in any letter case.
func IsCEL(rule schema.DataRule) bool {
	return strings.EqualFold(rule.Type, MessageRule) || strings.EqualFold(rule.Type, FieldRule)
}

// DefaultCostLimit is the cost that one run of a rule may have unless told otherwise.
const DefaultCostLimit = 1_000_000

// ErrCostLimit is wrapped by the error of a rule that costs too much.
var ErrCostLimit = errors.New("the expression exceeds the cost limit")

// Options tunes [Compile]. The zero value suits most uses.
type Options struct {
	// CostLimit bounds one run; 0 means DefaultCostLimit.
	CostLimit uint64
}

// Record is a message, or a part of one, whose fields are fetched when a rule
// asks for them.
type Record interface {
	// Field returns a field's value, of a type that [Input] lists.
	Field(name string) (value any, ok bool)
	// FieldNames lists the fields.
	FieldNames() []string
}

// Field describes the field that a CEL_FIELD rule runs on.
type Field struct {
	Name, FullName string
	// TypeName is STRING, BYTES, INT, LONG, FLOAT, DOUBLE or BOOLEAN.
	TypeName string
	Tags     []string
}

// Input is what a rule runs on. A value is nil, a bool, number, string or
// []byte, a json.Number, time.Time, time.Duration or *big.Rat, a slice or map
// of values, a pointer to one, a [Record] or a proto.Message.
type Input struct {
	// Message is the message; for CEL_FIELD, the record that holds the field.
	Message any
	// Field and Value are for CEL_FIELD only.
	Field *Field
	Value any
}

// Error says where and why a rule cannot work.
type Error struct {
	Rule string
	// Position is a place in the rule's expression, guard included.
	schema.Position
	Cause string

	costly bool
}

func (e *Error) Error() string {
	return fmt.Sprintf("line %d, column %d of the expression: %s", e.Line, e.Column, e.Cause)
}

// Is reports whether the target is [ErrCostLimit], and the cause too.
func (e *Error) Is(target error) bool { return e.costly && target == ErrCostLimit }

// Program is a compiled rule, guard included. It is safe for concurrent use.
type Program struct {
	// guard is nil if the rule has none.
	guard, body *expression
	limit       uint64
}

// Compile prepares a rule of type CEL or CEL_FIELD. A fault in the expression
// is an [*Error].
func Compile(rule schema.DataRule, options Options) (*Program, error) {
	p, err := compile(rule, options)
	if err != nil {
		return nil, err
	}
	for _, part := range p.parts() {
		if part.unsupported != nil {
			return nil, part.unsupported
		}
	}
	return p, nil
}

func compile(rule schema.DataRule, options Options) (p *Program, err error) {
	p = &Program{limit: cmp.Or(options.CostLimit, DefaultCostLimit)}
	// Clients split at the first semicolon, even inside a string.
	split := strings.IndexByte(rule.Expr, ';')
	if split > 0 && strings.TrimSpace(rule.Expr[:split]) != "" {
		if p.guard, err = newExpression(rule, 0, split, p.limit); err != nil {
			return nil, err
		}
	}
	if p.body, err = newExpression(rule, split+1, len(rule.Expr), p.limit); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Program) parts() []*expression {
	if p.guard == nil {
		return []*expression{p.body}
	}
	return []*expression{p.guard, p.body}
}

// Holds runs a condition. One whose guard is not true holds. An error's text
// may quote the message.
func (p *Program) Holds(in Input) (bool, error) {
	result, err := p.run(in)
	if result == nil || err != nil {
		return err == nil, err
	}
	holds, ok := result.(types.Bool)
	if !ok {
		return false, fmt.Errorf("the condition gave a value of type %s, not true or false", result.Type().TypeName())
	}
	return bool(holds), nil
}

// Transform runs a transform. If the guard is not true, applied is false and
// the value stays. The result is nil, a bool, int64, uint64, float64, string,
// []byte, time.Time, time.Duration, *big.Rat, []any, map[string]any or
// proto.Message, or a part of the input as it was given.
func (p *Program) Transform(in Input) (result any, applied bool, err error) {
	value, err := p.run(in)
	if value == nil || err != nil {
		return nil, false, err
	}
	result, err = native(value)
	return result, err == nil, err
}

// Skips reports whether the guard rules a field out whatever the message
// holds, so that the rule need never run on it.
func (p *Program) Skips(field *Field) bool {
	return p.guard != nil && p.guard.rulesOut(field, p.limit)
}

// Reads lists the fields of Input.Message that the rule can look at, so that
// the others need not be decoded. If whole is set, it can look at any.
func (p *Program) Reads() (fields []string, whole bool) {
	for _, part := range p.parts() {
		if part.readsWhole {
			return nil, true
		}
		fields = append(fields, part.reads...)
	}
	slices.Sort(fields)
	return slices.Compact(fields), false
}

// run returns nil if the guard is not true.
func (p *Program) run(in Input) (ref.Val, error) {
	state := beginRun(in, p.limit)
	defer state.end()
	if p.guard != nil {
		// A guard that fails is not true, as in Confluent's Java and Go clients.
		if passed, err := state.eval(p.guard); errors.Is(err, ErrCostLimit) {
			return nil, err
		} else if passed != types.True {
			return nil, nil
		}
	}
	return state.eval(p.body)
}
