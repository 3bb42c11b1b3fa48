package celrule

import (
	"fmt"
	"slices"
	"strings"

	"cel.dev/cel-go/cel"
	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/containers"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"

	"github.com/stempel-registry/stempel/schema"
)

var (
	messageVariables = []string{"message", "now"}
	fieldVariables   = []string{"message", "now", "value", "name", "fullName", "typeName", "tags"}
)

// expression is a rule's guard or its body.
type expression struct {
	rule schema.DataRule
	// start is the offset of this part in the rule's expression.
	start int
	// tree is the expression as written, with the names of functions resolved.
	tree    *ast.AST
	program cel.Program

	variables map[int64]*ast.ReferenceInfo
	// constants are the names that start with no variable: types and enum values.
	constants map[int64]ast.Expr
	// uses holds the rule's variables that occur.
	uses       map[string]bool
	reads      []string
	readsWhole bool
	// unsupported is a call that only Confluent's clients can run.
	unsupported *Error
}

func newExpression(rule schema.DataRule, start, end int, limit uint64) (*expression, error) {
	e := &expression{rule: rule, start: start, variables: map[int64]*ast.ReferenceInfo{}, constants: map[int64]ast.Expr{}, uses: map[string]bool{}}
	text := rule.Expr[start:end]
	if strings.TrimSpace(text) == "" {
		return nil, e.errorAt(1, 0, "an expression is missing")
	}
	env := language().env
	parsed, issues := env.Parse(text)
	if issues.Err() != nil {
		first := issues.Errors()[0]
		cause := fmt.Sprintf("%.200s", first.Message)
		if end < len(rule.Expr) && strings.Contains(cause, "token recognition") {
			cause += `; the first ";" ends the guard even inside a string, so write it as \x3b there`
		}
		return nil, e.errorAt(first.Location.Line(), first.Location.Column(), cause)
	}
	e.tree = parsed.NativeRep()
	root := e.tree.Expr()
	if err := e.resolve(root, nil); err != nil {
		return nil, err
	}
	if fixedCost(root) > float64(limit) {
		return nil, e.tooCostly(limit)
	}
	metered := ast.NewCheckedAST(ast.NewAST(withMeters(e.tree), e.tree.SourceInfo()), map[int64]*types.Type{}, e.variables)
	var err error
	if e.program, err = env.PlanProgram(metered, cel.EvalOptions(cel.OptOptimize), cel.CustomDecoratorV2(decorate)); err != nil {
		return nil, e.faultAtStart("%.200s", err)
	}
	return e, nil
}

func (e *expression) tooCostly(limit uint64) *Error {
	fault := e.faultAtStart("%v of %d", ErrCostLimit, limit)
	fault.costly = true
	return fault
}

// errorAt takes a place in this part as cel-go counts: lines from 1, columns from 0.
func (e *expression) errorAt(line, column int, cause string) *Error {
	at := schema.PositionOf(e.rule.Expr, e.start)
	if line > 1 {
		at = schema.Position{Line: at.Line + line - 1, Column: 1}
	}
	at.Column += max(column, 0)
	return &Error{Rule: e.rule.Name, Position: at, Cause: cause}
}

func (e *expression) faultAt(node ast.Expr, format string, args ...any) *Error {
	at := e.tree.SourceInfo().GetStartLocation(node.ID())
	if at.Line() < 1 {
		return e.faultAtStart(format, args...)
	}
	return e.errorAt(at.Line(), at.Column(), fmt.Sprintf(format, args...))
}

func (e *expression) faultAtStart(format string, args ...any) *Error {
	at := schema.PositionOf(e.rule.Expr, len(e.rule.Expr)-len(strings.TrimLeft(e.rule.Expr[e.start:], " \t\r\n")))
	return &Error{Rule: e.rule.Name, Position: at, Cause: fmt.Sprintf(format, args...)}
}

func (e *expression) declared() []string {
	if strings.EqualFold(e.rule.Type, FieldRule) {
		return fieldVariables
	}
	return messageVariables
}

// resolve binds the names of variables and functions, and notes what is read.
// The locals are the variables of the loops around the node.
func (e *expression) resolve(node ast.Expr, locals []string) *Error {
	if operand, field, ok := fieldAccess(node); ok && operand.AsIdent() == "message" && !slices.Contains(locals, "message") {
		e.reads, e.uses["message"] = append(e.reads, field), true
		e.variables[operand.ID()] = ast.NewIdentReference("message", nil)
		return nil
	}
	if name := qualifiedName(node); name != "" {
		if first, _, _ := strings.Cut(name, "."); !slices.Contains(locals, first) && !slices.Contains(e.declared(), first) {
			if _, isType := language().env.CELTypeProvider().FindIdent(name); !isType && first == name {
				return e.unknownName(node)
			}
			e.constants[node.ID()] = node
			return nil
		}
	}
	switch node.Kind() {
	case ast.IdentKind:
		name := node.AsIdent()
		if e.variables[node.ID()] = ast.NewIdentReference(name, nil); !slices.Contains(locals, name) {
			e.uses[name], e.readsWhole = true, e.readsWhole || name == "message"
		}
	case ast.CallKind:
		if err := e.resolveFunction(node); err != nil {
			return err
		}
	case ast.ComprehensionKind:
		loop := node.AsComprehension()
		inner := append(slices.Clip(locals), loop.IterVar(), loop.AccuVar())
		for i, part := range children(node) {
			scope := inner
			if i < 2 {
				scope = locals
			}
			if err := e.resolve(part, scope); err != nil {
				return err
			}
		}
		return nil
	}
	for _, child := range children(node) {
		if err := e.resolve(child, locals); err != nil {
			return err
		}
	}
	return nil
}

// qualifiedName returns a.b.c, or nothing for another kind of node.
func qualifiedName(node ast.Expr) string {
	name, _ := containers.ToQualifiedName(node)
	return strings.TrimPrefix(name, ".")
}

func (e *expression) unknownName(node ast.Expr) *Error {
	name := qualifiedName(node)
	for node.Kind() == ast.SelectKind {
		node = node.AsSelect().Operand()
	}
	return e.faultAt(node, "the name %.100q is unknown: a %s rule has the variables %s", name, e.rule.Type, strings.Join(e.declared(), ", "))
}

// rulesOut reports whether this guard is untrue for a field whatever the message holds.
func (e *expression) rulesOut(field *Field, limit uint64) bool {
	if e.uses["message"] || e.uses["value"] || e.uses["now"] || len(e.constants) > 0 {
		return false
	}
	state := beginRun(Input{Field: field}, limit)
	defer state.end()
	passed, err := state.eval(e)
	return err == nil && passed != types.True
}

// resolveFunction makes a plain call of a method's, since Confluent's Python
// client takes f(x) and x.f() alike.
func (e *expression) resolveFunction(node ast.Expr) *Error {
	name, operands := node.AsCall().FunctionName(), children(node)
	functions := language().signatures
	if node.AsCall().IsMemberFunction() {
		if space := operands[0].AsIdent(); slices.Contains(namespaces, space) && (functions[space+"."+name] != nil || functions[name] == nil) {
			name, operands = space+"."+name, operands[1:]
		}
	}
	switch {
	case functions[name] == nil:
		return e.faultAt(node, "there is no function %.100q", name)
	case slices.Contains(variantFunctions, name) && e.unsupported == nil:
		e.unsupported = e.faultAt(node, "Stempel's serializers do not have the function %s", name)
	}
	node.SetKindCase(nodes.NewCall(node.ID(), name, operands...))
	return nil
}

var nodes = ast.NewExprFactory()

// fieldAccess matches x.field, has(x.field) and x['field'].
func fieldAccess(node ast.Expr) (operand ast.Expr, field string, ok bool) {
	if node.Kind() == ast.SelectKind {
		return node.AsSelect().Operand(), node.AsSelect().FieldName(), true
	}
	if call := node.AsCall(); node.Kind() == ast.CallKind && call.FunctionName() == operators.Index {
		key, ok := call.Args()[1].AsLiteral().(types.String)
		return call.Args()[0], string(key), ok
	}
	return nil, "", false
}

// children lists a node's operands. A loop's range and its first value come
// before the parts that see its variables.
func children(node ast.Expr) (all []ast.Expr) {
	switch node.Kind() {
	case ast.SelectKind:
		return []ast.Expr{node.AsSelect().Operand()}
	case ast.CallKind:
		if call := node.AsCall(); call.IsMemberFunction() {
			all = append(all, call.Target())
		}
		return append(all, node.AsCall().Args()...)
	case ast.ListKind:
		return node.AsList().Elements()
	case ast.MapKind:
		for _, entry := range node.AsMap().Entries() {
			all = append(all, entry.AsMapEntry().Key(), entry.AsMapEntry().Value())
		}
	case ast.StructKind:
		for _, field := range node.AsStruct().Fields() {
			all = append(all, field.AsStructField().Value())
		}
	case ast.ComprehensionKind:
		loop := node.AsComprehension()
		return []ast.Expr{loop.IterRange(), loop.AccuInit(), loop.LoopCondition(), loop.LoopStep(), loop.Result()}
	}
	return all
}
