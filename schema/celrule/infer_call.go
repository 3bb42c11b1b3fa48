package celrule

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
)

func (n *inference) call(node ast.Expr, operands []shape) shape {
	name := node.AsCall().FunctionName()
	if slices.Contains(equalities, name) {
		return n.equality(node, operands[0], operands[1])
	}
	result := n.resultOf(name, operands)
	if result.kinds == 0 {
		var given []string
		for _, operand := range operands {
			if described := operand.kinds.String(); strings.Contains(described, "|") {
				given = append(given, "("+described+")")
			} else {
				given = append(given, described)
			}
		}
		return n.fail(node, "the types do not fit in %s", describeCall(name, given...))
	}
	if name == overloads.Matches {
		if pattern, ok := operands[1].known.(types.String); ok && !n.worked[node.ID()] {
			if _, err := regexp.Compile(string(pattern)); err != nil {
				return n.fail(children(node)[1], "%.200s", err)
			}
		}
	}
	if value := n.fold(name, operands); types.IsError(value) {
		return n.fail(node, "%.200s", value)
	} else if value != nil {
		result = exactlyOf(value)
	}
	return n.pass(node, result)
}

func (n *inference) equality(node ast.Expr, a, b shape) shape {
	name := node.AsCall().FunctionName()
	if a.kinds != kindNull && b.kinds != kindNull && !(a.kinds &^ kindNull).meets(b.kinds) {
		// This gives an answer, always the same, so it is a fault only if it is all that the node does.
		n.fail(node, "values of these types are never equal: %s", describeCall(name, a.kinds.String(), b.kinds.String()))
		return ofKinds(kindBool)
	}
	if a.known != nil && b.known != nil {
		return n.pass(node, exactlyOf(types.Bool((types.Equal(a.known, b.known) == types.True) == (name == operators.Equals))))
	}
	return n.pass(node, ofKinds(kindBool))
}

func (n *inference) resultOf(name string, operands []shape) (result shape) {
	switch {
	case name == operators.Index && operands[0].kinds&(kindList|kindMap) != 0:
		return n.elements(operands[0], true)
	case name == operators.Index && operands[0].kinds&kindString != 0 && operands[1].kinds&kindInt != 0:
		return ofKinds(kindString)
	case name == operators.In:
		key, ok := operands[0].known.(types.String)
		if ok && operands[1].kinds&^kindNull == kindString && utf8.RuneCountInString(string(key)) != 1 {
			return shape{}
		}
		if ok && operands[1].kinds&^kindNull == kindMap {
			if found, _ := n.member(operands[1], string(key)); found.kinds == 0 {
				return exactlyOf(types.False)
			}
		}
	case name == overloads.TypeConvertType && len(operands) == 1:
		for _, t := range []*types.Type{types.BoolType, types.IntType, types.DoubleType, types.StringType, types.BytesType, types.ListType} {
			if operands[0].kinds == kindsOf(t) {
				return exactlyOf(t)
			}
		}
	case name == operators.Negate:
		result.kinds = operands[0].kinds & kindDecimal
	case len(operands) == 2 && operands[0].kinds&numbers != 0 && operands[1].kinds&numbers != 0:
		if slices.Contains(orderings, name) {
			result.kinds = kindBool
		} else if slices.Contains(arithmetic, name) {
			result.kinds = (operands[0].kinds | operands[1].kinds) & numbers
		}
	}
	for _, overload := range language().signatures[name] {
		if slices.EqualFunc(overload[1:], operands, func(wanted kinds, given shape) bool { return wanted&given.kinds != 0 }) {
			result.kinds |= overload[0]
		}
	}
	return ofKinds(result.kinds)
}

func knownValues(shapes []shape) (values []ref.Val, ok bool) {
	for _, s := range shapes {
		if s.known == nil || s.kinds == kindList && len(values) == 0 {
			return nil, false
		}
		values = append(values, s.known)
	}
	return values, true
}

// foldable are the functions by which a guard picks its fields. None makes a
// value larger than its operands together.
var foldable = []string{
	operators.LogicalNot, operators.In, overloads.StartsWith, overloads.EndsWith, overloads.Contains, overloads.Matches, overloads.Size,
	"lowerAscii", "upperAscii", overloads.TypeConvertTimestamp, overloads.TypeConvertDuration, "decimal",
	operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals,
}

// fold returns nil unless the call's value is known.
func (n *inference) fold(name string, operands []shape) ref.Val {
	values, ok := knownValues(operands)
	if !ok || !slices.Contains(foldable, name) {
		return nil
	}
	cost := uint64(1)
	for _, value := range values {
		cost *= 1 + textWeight(value)
	}
	if name == overloads.Matches {
		cost *= patternCost
	}
	if n.steps -= int(cost); n.steps < 0 {
		return nil
	}
	if slices.Contains(orderings, name) && values[0].Type() != values[1].Type() {
		return nil
	}
	return apply(language().bindings[name], values)
}
