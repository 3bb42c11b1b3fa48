package celrule

import (
	"slices"

	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
)

var (
	arithmetic = []string{operators.Add, operators.Subtract, operators.Multiply, operators.Divide, operators.Modulo}
	equalities = []string{operators.Equals, operators.NotEquals}
	orderings  = []string{operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals}
)

// decorate puts meters and operators in the place of their calls.
func decorate(node interpreter.InterpretableV2) (interpreter.InterpretableV2, error) {
	call, ok := node.(interpreter.InterpretableCall)
	if !ok {
		return node, nil
	}
	name, operands := call.Function(), call.Args()
	if slices.Contains(meters, name) {
		number := operands[0].(interpreter.InterpretableConst).Value().(types.Int)
		return &meter{call.ID(), name, int64(number), operands[1]}, nil
	}
	computes := slices.Contains(arithmetic, name)
	if len(operands) == 2 && (computes || slices.Contains(orderings, name) || slices.Contains(equalities, name)) {
		return &mixedOperator{call.ID(), operands[0], operands[1], language().bindings[name], computes}, nil
	}
	if _, extended := extensions[name]; extended && len(operands) > 0 {
		// cel-go makes a set of a constant list after in.
		if last, isFixed := operands[len(operands)-1].(interpreter.InterpretableConst); !isFixed || name != operators.In || last.Value().Type() != types.ListType {
			return interpreter.NewCall(call.ID(), name, call.OverloadID(), operands, language().bindings[name].Function), nil
		}
	}
	return node, nil
}

func apply(function *functions.Overload, operands []ref.Val) ref.Val {
	switch {
	case !operands[0].Type().HasTrait(function.OperandTrait):
	case len(operands) == 1 && function.Unary != nil:
		return function.Unary(operands[0])
	case len(operands) == 2 && function.Binary != nil:
		return function.Binary(operands[0], operands[1])
	case function.Function != nil:
		return function.Function(operands...)
	}
	return types.NewErr("no such overload: %s", describeCall(function.Operator, operands[0].Type().TypeName()))
}

// mixedOperator is a standard operator that also takes numbers of two types.
// Confluent's Python client does, and a JSON number's type depends on its spelling.
type mixedOperator struct {
	id          int64
	left, right interpreter.InterpretableV2
	standard    *functions.Overload
	computes    bool
}

func (o *mixedOperator) ID() int64 { return o.id }

func (o *mixedOperator) Eval(variables interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(variables, o.Exec)
}

func (o *mixedOperator) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	left := o.left.Exec(frame)
	if types.IsError(left) {
		return left
	}
	right := o.right.Exec(frame)
	if types.IsError(right) {
		return right
	}
	if left.Type() != right.Type() {
		left, right = o.widen(left, right)
	}
	if !left.Type().HasTrait(o.standard.OperandTrait) {
		return types.NewErr("no such overload: %s", describeCall(o.standard.Operator, left.Type().TypeName(), right.Type().TypeName()))
	}
	return flat(o.standard.Binary(left, right))
}

// flat copies a sum of lists. cel-go only links the two, and reading a long
// chain of links would take time that no meter sees.
func flat(value ref.Val) ref.Val {
	list, isList := value.(traits.Lister)
	if _, grows := value.(traits.MutableLister); !isList || grows {
		return value
	}
	var items []ref.Val
	for each := list.Iterator(); each.HasNext() == types.True; {
		items = append(items, each.Next())
	}
	return types.NewRefValList(adapter{}, items)
}

func (o *mixedOperator) widen(left, right ref.Val) (ref.Val, ref.Val) {
	a, b := kindOfValue(left), kindOfValue(right)
	switch both := a | b; {
	case both&^numbers != 0:
	case both&kindDecimal != 0:
		return toDecimal(left), toDecimal(right)
	case !o.computes:
	case both&kindDouble != 0:
		return left.ConvertToType(types.DoubleType), right.ConvertToType(types.DoubleType)
	default:
		if l, r := left.ConvertToType(types.IntType), right.ConvertToType(types.IntType); !types.IsError(l) && !types.IsError(r) {
			return l, r
		}
	}
	return left, right
}
