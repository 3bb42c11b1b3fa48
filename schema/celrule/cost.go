package celrule

import (
	"regexp/syntax"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/overloads"
	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"
	"cel.dev/cel-go/common/types/traits"
	"cel.dev/cel-go/interpreter"
	"google.golang.org/protobuf/proto"
)

// cel-go's own tracker watches every node of every run. Here meters stand only
// where work can grow: on the step of a loop, and on operands that have a size.
// Each is paid before the work is done. A meter is written into the tree as a
// call of one of these names, with a number and the operand.
const (
	// meterStep costs its number.
	meterStep = "@step"
	// meterWhole costs the operand's weight; meterText only that of a string,
	// and meterList that of all but a map.
	meterWhole = "@whole"
	meterText  = "@text"
	meterList  = "@list"
	// meterFactor and meterProduct, of one number, cost the product of their weights.
	meterFactor  = "@factor"
	meterProduct = "@product"
	// meterPattern is meterProduct for a regular expression, which it must also compile.
	meterPattern = "@pattern"
)

var meters = []string{meterStep, meterWhole, meterText, meterList, meterFactor, meterProduct, meterPattern}

// bytesPerUnit is the length of text that costs as much as one node.
const bytesPerUnit = 16

// multiplying gives, for functions whose work or result can be the product of
// two operands' sizes, the place of the second.
var multiplying = map[string]int{overloads.Matches: 1, "indexOf": 1, "lastIndexOf": 1, "join": 1, "replace": 2}

// ownCost is the cost of a node's tree, without the steps of the loops in it.
func ownCost(node ast.Expr) uint64 {
	cost, parts := uint64(1), children(node)
	switch {
	case node.Kind() == ast.ComprehensionKind:
		parts = parts[:2]
	case node.Kind() == ast.LiteralKind:
		cost += textWeight(node.AsLiteral())
	}
	for _, part := range parts {
		cost += ownCost(part)
	}
	return cost
}

// fixedCost is the cost of loops over lists that are written out, run to their
// end, taking all other loops to have one step.
func fixedCost(node ast.Expr) float64 {
	cost := 1.0
	for i, part := range children(node) {
		times := 1.0
		if node.Kind() == ast.ComprehensionKind && i == 3 {
			over := node.AsComprehension().IterRange()
			times = float64(max(1, over.AsList().Size(), over.AsMap().Size()))
		}
		cost += times * fixedCost(part)
	}
	return cost
}

func isConstant(node ast.Expr) bool {
	return node.Kind() == ast.LiteralKind ||
		node.Kind() == ast.ListKind && !slices.ContainsFunc(children(node), func(item ast.Expr) bool { return item.Kind() != ast.LiteralKind })
}

// metering writes meters into a copy of a tree.
type metering struct{ lastID int64 }

func withMeters(tree *ast.AST) ast.Expr {
	m, root := metering{ast.MaxID(tree)}, nodes.CopyExpr(tree.Expr())
	m.visit(root)
	return root
}

func (m *metering) id() int64 {
	m.lastID++
	return m.lastID
}

// wrap puts a meter in a node's place. The operand keeps its id, by which its
// variable is bound.
func (m *metering) wrap(node ast.Expr, meter string, number int64) {
	operand := nodes.NewUnspecifiedExpr(node.ID())
	operand.SetKindCase(node)
	node.SetKindCase(nodes.NewLiteral(0, types.NullValue))
	node.RenumberIDs(func(int64) int64 { return m.id() })
	node.SetKindCase(nodes.NewCall(node.ID(), meter, nodes.NewLiteral(m.id(), types.Int(number)), operand))
}

func (m *metering) weigh(meter string, operands ...ast.Expr) {
	for _, operand := range operands {
		if !isConstant(operand) {
			m.wrap(operand, meter, 0)
		}
	}
}

func (m *metering) visit(node ast.Expr) {
	parts := children(node)
	var step uint64
	if node.Kind() == ast.ComprehensionKind {
		step = ownCost(parts[2]) + ownCost(parts[3])
	}
	for _, part := range parts {
		m.visit(part)
	}
	switch node.Kind() {
	case ast.ComprehensionKind:
		// On the condition: cel-go appends in place only if it knows the step's form.
		m.wrap(parts[2], meterStep, int64(step))
	case ast.ListKind, ast.MapKind:
		m.weigh(meterWhole, parts...)
	case ast.StructKind:
		m.weigh(meterWhole, parts...)
		m.structAsMap(node)
	case ast.CallKind:
		m.call(node, parts)
	}
}

// structAsMap lets a rule build a message of the schema's, whose type no
// program knows, as Confluent's Python client does: as a map of its fields.
func (m *metering) structAsMap(node ast.Expr) {
	if strings.HasPrefix(node.AsStruct().TypeName(), "google.protobuf.") {
		return
	}
	var entries []ast.EntryExpr
	for _, entry := range node.AsStruct().Fields() {
		field := entry.AsStructField()
		entries = append(entries, nodes.NewMapEntry(entry.ID(), nodes.NewLiteral(m.id(), types.String(field.Name())), field.Value(), false))
	}
	node.SetKindCase(nodes.NewMap(node.ID(), entries))
}

func (m *metering) call(node ast.Expr, operands []ast.Expr) {
	name := node.AsCall().FunctionName()
	if second, ok := multiplying[name]; ok && second < len(operands) {
		if pattern, ok := operands[second].AsLiteral().(types.String); ok && name == overloads.Matches {
			// A constant pattern stays bare, to be compiled once.
			m.wrap(operands[0], meterText, int64(patternWeight(pattern)))
			return
		}
		m.wrap(operands[0], meterFactor, node.ID())
		if name == overloads.Matches {
			m.wrap(operands[second], meterPattern, node.ID())
		} else {
			m.wrap(operands[second], meterProduct, node.ID())
		}
		return
	}
	if len(operands) > 0 && operands[0].AsIdent() == nodes.AccuIdentName() {
		// A macro adds to its result, in place as long as the step keeps its form.
		return
	}
	switch name {
	case operators.LogicalAnd, operators.LogicalOr, operators.LogicalNot, operators.Conditional, operators.NotStrictlyFalse, operators.Negate:
	case operators.Index:
		m.weigh(meterText, operands[1])
	case overloads.Size:
		m.weigh(meterText, operands...)
	case operators.In:
		m.weigh(meterText, operands[0])
		m.weigh(meterList, operands[1])
	case operators.Equals, operators.NotEquals, operators.Less, operators.LessEquals, operators.Greater, operators.GreaterEquals:
		if !slices.ContainsFunc(operands, isConstant) {
			m.weigh(meterWhole, operands...)
		}
	default:
		m.weigh(meterWhole, operands...)
	}
}

// patternCost is that of compiling a short regular expression.
const patternCost = 200

// patternWeight follows the size of the compiled pattern, which a{1000} hides.
func patternWeight(pattern types.String) uint64 {
	parsed, err := syntax.Parse(string(pattern), syntax.Perl)
	if err != nil {
		return 0
	}
	compiled, err := syntax.Compile(parsed.Simplify())
	if err != nil {
		return 0
	}
	return uint64(len(compiled.Inst) / 2)
}

type meter struct {
	id      int64
	name    string
	number  int64
	operand interpreter.InterpretableV2
}

func (m *meter) ID() int64 { return m.id }

func (m *meter) Eval(variables interpreter.Activation) ref.Val {
	return interpreter.EvalActivation(variables, m.Exec)
}

func (m *meter) Exec(frame *interpreter.ExecutionFrame) ref.Val {
	if m.name == meterStep {
		runOf(frame).spend(uint64(m.number))
		return m.operand.Exec(frame)
	}
	value := m.operand.Exec(frame)
	switch m.name {
	case meterText:
		if weight := textWeight(value); weight > 0 {
			runOf(frame).spend(weight * uint64(1+m.number))
		}
	case meterFactor:
		r := runOf(frame)
		before := r.spent
		r.weigh(value)
		r.factors[m.number] = r.spent - before + 1
	case meterProduct:
		r := runOf(frame)
		text, _ := value.(types.String)
		r.spend(r.factors[m.number] * uint64(len(text)))
	case meterPattern:
		r := runOf(frame)
		pattern, _ := value.(types.String)
		r.spend(patternCost + 16*uint64(len(pattern)))
		r.spend((r.factors[m.number] + 16) * patternWeight(pattern))
	default:
		switch value.(type) {
		case types.Int, types.Double, types.Bool:
		case traits.Mapper, record:
			if m.name != meterList {
				runOf(frame).weigh(value)
			}
		default:
			runOf(frame).weigh(value)
		}
	}
	return value
}

func runOf(frame *interpreter.ExecutionFrame) *run {
	r, _ := frame.ResolveName(runVariable)
	return r.(*run)
}

func textWeight(value ref.Val) uint64 {
	switch value := value.(type) {
	case types.String:
		return uint64(len(value) / bytesPerUnit)
	case types.Bytes:
		return uint64(len(value) / bytesPerUnit)
	}
	return 0
}

// weigh spends a value's size, with all that is in it.
func (r *run) weigh(value ref.Val) {
	if message, ok := value.(record); ok {
		if fields, ok := message.Record.(protoRecord); ok {
			r.spend(uint64(proto.Size(fields.Interface())))
			return
		}
	}
	switch value := value.(type) {
	case decimal:
		r.spend(uint64(value.span()))
	case keyed:
		_, isList := value.(traits.Lister)
		for each := value.Iterator(); each.HasNext() == types.True; {
			item := each.Next()
			r.spend(1)
			r.weigh(item)
			if !isList {
				r.weigh(value.Get(item))
			}
		}
	default:
		r.spend(textWeight(value))
	}
}
