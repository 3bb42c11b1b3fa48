package celrule

import (
	"fmt"
	"sync"
	"time"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/interpreter"
)

// runVariable is how a part of an expression finds its run. No rule can spell it.
const runVariable = "@run"

// run is one rule at work on one input: its variables, and what it has cost.
type run struct {
	in           Input
	message, now ref.Val
	limit, spent uint64
	// factors holds the weight of a call's first operand until the last is known.
	factors map[int64]uint64
}

var runs = sync.Pool{New: func() any { return &run{factors: map[int64]uint64{}} }}

func beginRun(in Input, limit uint64) *run {
	r := runs.Get().(*run)
	r.in, r.limit = in, limit
	return r
}

func (r *run) end() {
	clear(r.factors)
	*r = run{factors: r.factors}
	runs.Put(r)
}

func (r *run) eval(e *expression) (ref.Val, error) {
	result, _, err := e.program.Eval(r)
	switch {
	case r.spent > r.limit:
		return nil, fmt.Errorf("%w of %d", ErrCostLimit, r.limit)
	case err != nil:
		return nil, err
	}
	return result, nil
}

// spend ends the run by a panic that cel-go recovers: an error value would be
// absorbed by || and &&, and the loop would go on.
func (r *run) spend(cost uint64) {
	if r.spent += cost; r.spent > r.limit {
		panic(interpreter.EvalCancelledError{Cause: interpreter.CostLimitExceeded})
	}
}

func (r *run) Parent() interpreter.Activation { return nil }

func (r *run) ResolveName(name string) (any, bool) {
	switch name {
	case "message":
		if r.message == nil {
			r.message = adapter{}.NativeToValue(r.in.Message)
		}
		return r.message, true
	case runVariable:
		return r, true
	case "value":
		return adapter{}.NativeToValue(r.in.Value), true
	case "now":
		if r.now == nil {
			r.now = types.Timestamp{Time: time.Now().UTC()}
		}
		return r.now, true
	}
	if value := r.in.Field.variable(name); value != nil {
		return value, true
	}
	return enumConstantFor(r.in.Message, name)
}

// variable returns nil for a name that is not one of the field's.
func (f *Field) variable(name string) ref.Val {
	if f == nil {
		return nil
	}
	switch name {
	case "name":
		return types.String(f.Name)
	case "fullName":
		return types.String(f.FullName)
	case "typeName":
		return types.String(f.TypeName)
	case "tags":
		return types.NewStringList(adapter{}, f.Tags)
	}
	return nil
}
