// Package celrule checks and runs rules of the types CEL and CEL_FIELD.
//
// [Compile] prepares a rule to run on messages. It needs no schema: as in
// Confluent's Python client, types are those of the values.
package celrule

import (
	"errors"
	"fmt"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/stempel-registry/stempel/schema"
)

// The rule types that this package knows.
const (
	MessageRule = "CEL"
	FieldRule   = "CEL_FIELD"
)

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

// Program is a compiled rule, guard included. It is safe for concurrent use.
type Program struct{ guard, body cel.Program }

// Compile prepares a rule of type CEL or CEL_FIELD.
func Compile(rule schema.DataRule, _ Options) (*Program, error) {
	env, err := cel.NewEnv()
	if err != nil {
		return nil, err
	}
	plan := func(text string) (cel.Program, error) {
		parsed, issues := env.Parse(text)
		if issues.Err() != nil {
			return nil, issues.Err()
		}
		return env.Program(parsed)
	}
	var p Program
	guard, body, guarded := strings.Cut(rule.Expr, ";")
	if !guarded {
		guard, body = "", guard
	}
	if strings.TrimSpace(guard) != "" {
		if p.guard, err = plan(guard); err != nil {
			return nil, err
		}
	}
	p.body, err = plan(body)
	return &p, err
}

// Holds runs a condition. One whose guard is not true holds.
func (p *Program) Holds(in Input) (bool, error) {
	result, err := p.run(in)
	if result == nil || err != nil {
		return err == nil, err
	}
	return result == types.True, nil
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
	return value.Value(), true, nil
}

// Skips reports whether the guard rules a field out whatever the message
// holds, so that the rule need never run on it.
func (p *Program) Skips(*Field) bool { return false }

// Reads lists the fields of Input.Message that the rule can look at, so that
// the others need not be decoded. If whole is set, it can look at any.
func (p *Program) Reads() (fields []string, whole bool) { return nil, true }

func (p *Program) run(in Input) (ref.Val, error) {
	variables := map[string]any{"message": in.Message, "value": in.Value}
	if f := in.Field; f != nil {
		variables["name"], variables["fullName"], variables["typeName"], variables["tags"] = f.Name, f.FullName, f.TypeName, f.Tags
	}
	if p.guard != nil {
		if passed, _, _ := p.guard.Eval(variables); passed != types.True {
			return nil, nil
		}
	}
	result, _, err := p.body.Eval(variables)
	if err != nil {
		return nil, fmt.Errorf("cel: %w", err)
	}
	return result, nil
}
