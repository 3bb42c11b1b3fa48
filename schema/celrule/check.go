package celrule

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"cel.dev/cel-go/common/ast"
	"cel.dev/cel-go/common/operators"
	"cel.dev/cel-go/common/types"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/stempel-registry/stempel/schema"
)

// mostSteps bounds the work of comparing a rule set with a schema. Rules that
// it does not reach are only compiled.
const mostSteps = 5_000_000

// Checks reports whether [Check] has anything to do for a rule set.
func Checks(rules *schema.RuleSet) bool {
	return rules != nil && rules.EnableAt != "NONE" && slices.ContainsFunc(rules.All(), isChecked)
}

func isChecked(rule schema.DataRule) bool {
	return !rule.Disabled && IsCEL(rule)
}

// Check returns an [*Error] for the first CEL or CEL_FIELD rule that does not
// compile, or cannot work on the schema's messages in any of Confluent's
// clients. The metadata, which may be nil, gives fields their tags.
func Check(parsed schema.Schema, metadata *schema.Metadata, rules *schema.RuleSet) error {
	if !Checks(rules) {
		return nil
	}
	c := checker{model: newModel(parsed.Format()), parsed: parsed, roots: parsed.Structure().Roots, tagger: metadata.Tagger()}
	if metadata != nil {
		for path := range metadata.Tags {
			if strings.ContainsAny(path, "*?") {
				c.wildcards++
			}
		}
	}
	for i, rule := range rules.All() {
		if !isChecked(rule) {
			continue
		}
		program, err := compile(rule, Options{})
		if err != nil {
			return err
		}
		// A migration sees another version's messages, and an encoding rule bytes.
		domain := i - len(rules.MigrationRules)
		if fault := c.check(program, domain >= 0 && domain < len(rules.DomainRules)); fault != nil {
			return fault
		}
	}
	return nil
}

type checker struct {
	*model
	parsed schema.Schema
	roots  []*schema.Type
	tagger schema.Tagger
	// wildcards counts the paths that the tagger tries on each field.
	wildcards int
}

func (c *checker) check(p *Program, seesSchema bool) *Error {
	for _, part := range p.parts() {
		if fault := cmp.Or(c.checkConstants(part), c.checkCost(part, p.limit)); fault != nil {
			return fault
		}
	}
	if !seesSchema || len(c.roots) == 0 {
		t := c.newTrial(p)
		// With no schema to hold the result to, only what can never run is a fault.
		_ = t.run([]binding{{"message", anything}}, "", anyKind)
		return t.deadFault()
	}
	// A producer may send any of a Protobuf file's messages, so a rule need fit
	// only one. That it does nothing on another is no excuse.
	var furthest *Error
	for _, root := range c.roots {
		t := c.newTrial(p)
		switch fault := cmp.Or(t.onRoot(root), t.deadFault()); {
		case c.steps < 0, fault == nil && t.bites:
			return nil
		case fault != nil && (furthest == nil || compareFaults(fault, furthest) > 0):
			furthest = fault
		}
	}
	return furthest
}

// checkConstants looks up the dotted names that start with no variable.
func (c *checker) checkConstants(e *expression) *Error {
	for _, id := range slices.Sorted(maps.Keys(e.constants)) {
		node := e.constants[id]
		name := qualifiedName(node)
		_, known := language().env.CELTypeProvider().FindIdent(name)
		if file, ok := c.parsed.(interface {
			Descriptor() protoreflect.FileDescriptor
		}); ok && !known {
			_, known = enumConstant(file.Descriptor(), name, map[string]bool{})
		}
		if !known && !slices.ContainsFunc(c.roots, func(root *schema.Type) bool { return root.Name == name }) {
			return e.unknownName(node)
		}
	}
	return nil
}

// checkCost runs an expression that needs no message.
func (c *checker) checkCost(e *expression, limit uint64) *Error {
	if len(e.uses) > 0 || c.steps < 0 {
		return nil
	}
	state := beginRun(Input{}, limit)
	defer state.end()
	if _, err := state.eval(e); errors.Is(err, ErrCostLimit) {
		return e.tooCostly(limit)
	}
	c.steps -= int(state.spent)
	return nil
}

// trial is one rule held against one type of message.
type trial struct {
	*checker
	rule        schema.DataRule
	guard, body *inference
	// bites is set once the rule has had an outcome that depends on the message.
	bites bool
}

func (c *checker) newTrial(p *Program) *trial {
	tested := map[string]bool{}
	begin := func(e *expression) *inference {
		if e == nil {
			return nil
		}
		ast.PreOrderVisit(e.tree.Expr(), ast.NewExprVisitor(func(node ast.Expr) {
			if c.steps--; node.AsSelect().IsTestOnly() {
				tested[node.AsSelect().FieldName()] = true
			} else if node.AsCall().FunctionName() == operators.In {
				key, _ := children(node)[0].AsLiteral().(types.String)
				tested[string(key)] = true
			}
		}))
		return &inference{model: c.model, expression: e, tested: tested, faults: map[int64]*Error{}, worked: map[int64]bool{}}
	}
	return &trial{checker: c, rule: p.body.rule, guard: begin(p.guard), body: begin(p.body)}
}

func (t *trial) deadFault() *Error {
	switch {
	case t.steps < 0:
		return nil
	case t.guard != nil:
		return cmp.Or(t.guard.deadFault(), t.body.deadFault())
	}
	return t.body.deadFault()
}

// run returns the fault of a rule that is sure to fail with these variables.
// A transform must give one of the kinds that it replaces.
func (t *trial) run(variables []binding, place string, replaces kinds) *Error {
	variables = append(variables, binding{"now", ofKinds(kindTimestamp)})
	sure := true
	if t.guard != nil {
		t.guard.scope, t.guard.place = variables, place
		passes := t.guard.truth(t.guard.tree.Expr())
		if passes.kinds == 0 || passes.known == types.False {
			return nil
		}
		sure = passes.known == types.True
	}
	body, root := t.body, t.body.tree.Expr()
	body.scope, body.place, body.absent = variables, place, nil
	result := body.infer(root)
	t.bites = t.bites || result.known == nil || !t.rule.IsCondition()
	// The result is a node of its own, with an id that the parser does not give.
	whole := nodes.NewUnspecifiedExpr(0)
	switch isCondition := t.rule.IsCondition(); {
	case result.kinds == 0:
	case isCondition && result.kinds&kindBool == 0:
		result = body.fail(whole, "a condition must give true or false, not a value of type %s", result.kinds)
	case isCondition && sure && result.known == types.False && body.absent != nil:
		return body.absent
	case !isCondition && t.rule.Mode != "READ" && !result.kinds.meets(replaces|kindNull):
		hint := ""
		if result.kinds == kindBool {
			hint = " (for a test, set the rule's kind to CONDITION)"
		}
		result = body.fail(whole, "the transform gives a value of type %s in the place of one of type %s%s", result.kinds, replaces, hint)
	default:
		body.pass(whole, result)
	}
	if sure && result.kinds == 0 {
		return body.last
	}
	return nil
}

func (t *trial) onRoot(root *schema.Type) *Error {
	if strings.EqualFold(t.rule.Type, MessageRule) {
		message := t.shapeOf(root)
		return t.run([]binding{{"message", message}}, "", message.kinds)
	}
	type holder struct {
		*schema.Type
		path string
	}
	seen := map[*schema.Type]bool{}
	for queue := []holder{{root, schema.RootPath}}; len(queue) > 0 && t.steps >= 0; queue = queue[1:] {
		held := t.alternatives(queue[0].Type, true)
		objects := 0
		for _, part := range held {
			if part.Kind == schema.KindRecord || part.Kind == schema.KindMap || part.Kind == schema.KindAny {
				objects++
			}
		}
		for _, record := range held {
			if seen[record] || t.format == schema.Protobuf && wellKnown[record.Name] != 0 {
				continue
			}
			seen[record] = true
			for _, field := range record.Fields {
				fullName := field.FullName(queue[0].path)
				if t.steps -= (1 + t.wildcards) * (1 + len(fullName)/bytesPerUnit); t.steps < 0 {
					return nil
				}
				if fault := t.onField(record, objects > 1, field, fullName); fault != nil {
					return fault
				}
				queue = append(queue, holder{field.Type, fullName})
			}
		}
	}
	return nil
}

var primitives = []schema.Kind{
	schema.KindString, schema.KindBytes, schema.KindInt, schema.KindLong, schema.KindFloat, schema.KindDouble, schema.KindBoolean,
}

// onField returns a fault if the rule fails on every type that the field can hold.
func (t *trial) onField(record *schema.Type, isPart bool, field *schema.Field, fullName string) (fault *Error) {
	tags := t.tagger.TagsOf(fullName, field.Tags)
	if len(t.rule.Tags) > 0 && !slices.ContainsFunc(t.rule.Tags, func(tag string) bool { return slices.Contains(tags, tag) }) {
		return nil
	}
	message := t.shapeOf(record)
	if t.format == schema.JSON {
		// The object may be one part of an allOf, beside others with more properties.
		message.loose = record.Open && isPart
	}
	works := false
	for _, held := range t.alternatives(field.Type, true) {
		if !slices.Contains(primitives, held.Kind) {
			continue
		}
		described := &Field{Name: field.Name, FullName: fullName, TypeName: string(held.Kind), Tags: tags}
		value := t.shapeOf(held)
		variables := []binding{{"message", message}, {"value", value}}
		for _, name := range fieldVariables {
			if known := described.variable(name); known != nil {
				variables = append(variables, binding{name, exactlyOf(known)})
			}
		}
		place := fmt.Sprintf(", on the %s field %.200s", strings.ToLower(described.TypeName), fullName)
		fault = t.run(variables, place, value.kinds)
		works = works || fault == nil
	}
	if works {
		return nil
	}
	return fault
}
