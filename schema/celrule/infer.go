package celrule

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
)

// inference runs an expression on shapes in the place of values. cel-go's
// checker would refuse much that Confluent's Python client runs: it knows no
// unions, mixes no numbers, and checks branches that a field never takes.
//
// A shape without kinds stands for a failure on every message. An operator
// that may not need its operand absorbs that, so a fault also counts if its
// node works nowhere that it is reached.
type inference struct {
	*model
	*expression
	// tested holds the names that the rule tests for with has() or in.
	tested map[string]bool
	scope  []binding
	// place ends the cause of a fault, and last is the newest one.
	place string
	last  *Error
	// absent is the newest has() that can never be true.
	absent *Error

	faults map[int64]*Error
	worked map[int64]bool
}

type binding struct {
	name string
	shape
}

func (n *inference) fail(node ast.Expr, format string, args ...any) shape {
	n.steps -= 20
	n.last = n.faultAt(node, "%s%s", fmt.Sprintf(format, args...), n.place)
	n.faults[node.ID()] = cmp.Or(n.faults[node.ID()], n.last)
	return shape{}
}

func (n *inference) pass(node ast.Expr, result shape) shape {
	n.worked[node.ID()] = true
	return result
}

// deadFault returns the first fault of a node that never worked.
func (n *inference) deadFault() (first *Error) {
	for id, fault := range n.faults {
		if !n.worked[id] && (first == nil || compareFaults(fault, first) < 0) {
			first = fault
		}
	}
	return first
}

func compareFaults(a, b *Error) int {
	return cmp.Or(cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
}

func (n *inference) infer(node ast.Expr) shape {
	if n.steps--; n.steps < 0 {
		return anything
	}
	if _, isConstant := n.constants[node.ID()]; isConstant {
		if value, ok := language().env.CELTypeProvider().FindIdent(qualifiedName(node)); ok {
			return exactlyOf(value)
		}
		return ofKinds(kindInt | kindType)
	}
	if operand, name, ok := fieldAccess(node); ok {
		return n.access(node, n.infer(operand), name)
	}
	switch node.Kind() {
	case ast.LiteralKind:
		return exactlyOf(node.AsLiteral())
	case ast.IdentKind:
		for _, bound := range slices.Backward(n.scope) {
			if bound.name == node.AsIdent() {
				return bound.shape
			}
		}
		return anything
	case ast.ComprehensionKind:
		return n.loop(node)
	case ast.CallKind:
		switch node.AsCall().FunctionName() {
		case operators.LogicalAnd:
			return n.logic(node, types.False)
		case operators.LogicalOr:
			return n.logic(node, types.True)
		case operators.Conditional:
			return n.choice(node)
		}
	}
	var operands []shape
	for _, child := range children(node) {
		operand := n.infer(child)
		if operand.kinds == 0 {
			return operand
		}
		operands = append(operands, operand)
	}
	switch node.Kind() {
	case ast.CallKind:
		return n.call(node, operands)
	case ast.ListKind:
		if values, ok := knownValues(operands); ok {
			return exactlyOf(types.NewRefValList(adapter{}, values))
		}
		return ofKinds(kindList)
	case ast.StructKind:
		return ofKinds(kindMap | wellKnown[node.AsStruct().TypeName()])
	}
	return ofKinds(kindMap)
}

func (n *inference) access(node ast.Expr, of shape, name string) shape {
	if of.kinds == 0 {
		return of
	}
	found, listed := n.member(of, name)
	if of.kinds&kindMap == 0 && !listed {
		return n.fail(node, "a value of type %s has no field %.100q", of.kinds, name)
	}
	isTest := node.AsSelect().IsTestOnly()
	if !listed && len(of.sources) > 0 {
		lacks := fmt.Sprintf("%s has no field %.100q", recordName(of), name)
		meant := n.meant(of, name)
		if meant != "" {
			lacks += fmt.Sprintf(" (did you mean %.100q?)", meant)
		}
		switch closed := found.kinds == 0; {
		case closed && (!isTest || meant != "" && !n.tested[meant]):
			return n.fail(node, "%s", lacks)
		case closed:
			n.absent = n.faultAt(node, "%s, so the condition can never hold%s", lacks, n.place)
			return n.pass(node, exactlyOf(types.False))
		case !n.tested[name] && n.unforeseen(of, name) && (!of.loose || meant != ""):
			return n.fail(node, "%s; to read a property that is not listed, test for it with has() or set additionalProperties", lacks)
		}
	}
	if isTest {
		found = ofKinds(kindBool)
	}
	return n.pass(node, found)
}

func recordName(of shape) string {
	if name := of.sources[0].Name; len(of.sources) == 1 && name != "object" {
		return fmt.Sprintf("%.200s", name)
	}
	return "the schema"
}

func (n *inference) truth(node ast.Expr) shape {
	s := n.infer(node)
	if s.kinds != 0 && s.kinds&kindBool == 0 {
		return n.fail(node, "true or false is needed here, not a value of type %s", s.kinds)
	}
	return s
}

// logic takes the value of an operand that decides alone.
func (n *inference) logic(node ast.Expr, decisive types.Bool) shape {
	var failures, neutral int
	operands := children(node)
	for _, operand := range operands {
		switch s := n.truth(operand); {
		case s.kinds == 0:
			failures++
		case s.known == decisive:
			return s
		case s.known != nil:
			neutral++
		}
	}
	switch {
	case neutral == len(operands):
		return exactlyOf(!decisive)
	case failures+neutral == len(operands):
		return shape{}
	}
	return ofKinds(kindBool)
}

func (n *inference) choice(node ast.Expr) shape {
	parts := children(node)
	switch condition := n.truth(parts[0]); {
	case condition.kinds == 0:
		return condition
	case condition.known == types.True:
		return n.infer(parts[1])
	case condition.known == types.False:
		return n.infer(parts[2])
	}
	either := n.infer(parts[1]).or(n.infer(parts[2]))
	either.known = nil
	return either
}

func (n *inference) loop(node ast.Expr) shape {
	loop := node.AsComprehension()
	over, total := n.infer(loop.IterRange()), n.infer(loop.AccuInit())
	switch {
	case over.kinds == 0 || total.kinds == 0:
		return shape{}
	case over.kinds&(kindList|kindMap) == 0:
		return n.fail(node, "a loop needs a list or a map, not a value of type %s", over.kinds)
	}
	if total.known = nil; loop.AccuVar() != nodes.AccuIdentName() {
		total = anything
	}
	outer := len(n.scope)
	n.scope = append(n.scope, binding{loop.IterVar(), n.elements(over, false)}, binding{loop.AccuVar(), total})
	n.infer(loop.LoopStep())
	result := n.infer(loop.Result())
	n.scope = n.scope[:outer]
	if isFilter(loop) && over.kinds&kindMap == 0 {
		result.sources, result.loose = over.sources, over.loose
	}
	return n.pass(node, result)
}

// isFilter matches the step of filter(): test ? total + [item] : total.
func isFilter(loop ast.ComprehensionExpr) bool {
	step := children(loop.LoopStep())
	if len(step) != 3 || len(children(step[1])) != 2 {
		return false
	}
	added := children(step[1])[1].AsList().Elements()
	return len(added) == 1 && added[0].AsIdent() == loop.IterVar()
}

func describeCall(function string, operands ...string) string {
	if symbol, ok := operators.FindReverseBinaryOperator(function); ok && len(operands) == 2 {
		return operands[0] + " " + symbol + " " + operands[1]
	}
	name := strings.NewReplacer("_", "", "@", "").Replace(function)
	return name + "(" + strings.Join(operands, ", ") + ")"
}
