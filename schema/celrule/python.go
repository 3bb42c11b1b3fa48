package celrule

import (
	"strings"
	"time"
	"unicode/utf8"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/functions"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"github.com/cockroachdb/apd/v3"
)

// extension is a form of a standard function that only Confluent's Python client has.
type extension struct {
	// signatures are as in [dialect].
	signatures [][]kinds
	// call returns nil for operands that the standard function must take.
	call func(operands []ref.Val) ref.Val
}

var extensions = map[string]extension{
	overloads.Size: {[][]kinds{{kindInt, kindNull}}, func(operands []ref.Val) ref.Val {
		if operands[0] == types.NullValue {
			return types.IntZero
		}
		return nil
	}},
	overloads.TypeConvertInt: {[][]kinds{{kindInt, kindBool | kindDecimal}}, func(operands []ref.Val) ref.Val {
		switch value := operands[0].(type) {
		case types.Bool:
			return value.Compare(types.False)
		case decimal:
			return value.rounded(0, apd.RoundDown).ConvertToType(types.IntType)
		}
		return nil
	}},
	overloads.TypeConvertBool: {[][]kinds{{kindBool, kindInt}}, func(operands []ref.Val) ref.Val {
		if value, ok := operands[0].(types.Int); ok {
			return types.Bool(value != 0)
		}
		return nil
	}},
	overloads.TypeConvertDuration: {[][]kinds{{kindDuration, kindInt}}, func(operands []ref.Val) ref.Val {
		if seconds, ok := operands[0].(types.Int); ok {
			return (seconds.ConvertToType(types.StringType).(types.String) + "s").ConvertToType(types.DurationType)
		}
		return nil
	}},
	overloads.TypeConvertTimestamp: {[][]kinds{
		{kindTimestamp, kindInt, kindInt, kindInt},
		{kindTimestamp, kindInt, kindInt, kindInt, kindInt},
		{kindTimestamp, kindInt, kindInt, kindInt, kindInt, kindInt},
		{kindTimestamp, kindInt, kindInt, kindInt, kindInt, kindInt, kindInt},
	}, timestampOfParts},
	overloads.Contains: {[][]kinds{{kindBool, kindList | kindMap, anyKind}}, func(operands []ref.Val) ref.Val {
		if container, ok := operands[0].(traits.Container); ok && len(operands) == 2 {
			return container.Contains(operands[1])
		}
		return nil
	}},
	operators.In: {[][]kinds{{kindBool, kindString, kindString}}, func(operands []ref.Val) ref.Val {
		text, inText := operands[1].(types.String)
		letter, ok := operands[0].(types.String)
		if !inText || !ok {
			return nil
		}
		if utf8.RuneCountInString(string(letter)) != 1 {
			return types.NewErr("in finds only one character in a string: use contains()")
		}
		return types.Bool(strings.Contains(string(text), string(letter)))
	}},
}

// before returns a function that tries the extension and then the standard one.
func (e extension) before(standard *functions.Overload) functions.FunctionOp {
	return func(operands ...ref.Val) ref.Val {
		if result := e.call(operands); result != nil {
			return result
		}
		return apply(standard, operands)
	}
}

// timestampOfParts takes a year, month and day, and maybe an hour, minute and second.
func timestampOfParts(operands []ref.Val) ref.Val {
	var parts [6]int
	if len(operands) < 3 || len(operands) > len(parts) {
		return nil
	}
	for i, operand := range operands {
		part, ok := operand.(types.Int)
		if !ok {
			return nil
		}
		parts[i] = int(part)
	}
	at := time.Date(parts[0], time.Month(parts[1]), parts[2], parts[3], parts[4], parts[5], 0, time.UTC)
	if parts != [...]int{at.Year(), int(at.Month()), at.Day(), at.Hour(), at.Minute(), at.Second()} {
		return types.NewErr("there is no such date or time")
	}
	return types.Timestamp{Time: at}
}

// expandReduce is the Python client's list.reduce(total, item, first, next).
func expandReduce(f cel.MacroExprFactory, list ast.Expr, args []ast.Expr) (ast.Expr, *common.Error) {
	total, item := args[0].AsIdent(), args[1].AsIdent()
	if total == "" || item == "" || total == item {
		return nil, f.NewError(args[0].ID(), "reduce starts with the names of two variables")
	}
	return f.NewComprehension(list, item, total, args[2], f.NewLiteral(types.True), args[3], f.NewIdent(total)), nil
}

// expandMin is the Python client's list.min().
func expandMin(f cel.MacroExprFactory, list ast.Expr, _ []ast.Expr) (ast.Expr, *common.Error) {
	return f.NewCall("math.@min", list), nil
}
