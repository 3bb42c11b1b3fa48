package avro

import (
	"errors"
	"fmt"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// parser reads the imports and then the main text into one table of names.
type parser struct {
	maxDepth int
	imports  jsontree.Imports
	names    map[string]*node
	// usedEarly is set once a name has been used before its definition.
	usedEarly bool
	currentText
}

// currentText is the parser's state for one text.
type currentText struct {
	text             string
	strict, isImport bool
	earlyUses        []use
	repeats          []repeat
	openRepeats      int
	records          []*node
	// firstOrdinal is that of the first type that this text names.
	firstOrdinal int
	nameBytes    int
}

// maxNameBytes bounds the full names of one text. A long namespace is written
// once, but is repeated in every name inside it.
const maxNameBytes = 64 << 20

func (p *parser) qualify(at *jsontree.Node, written, space string) (name, error) {
	n := qualify(written, space)
	if p.nameBytes += len(n.full); p.nameBytes > maxNameBytes {
		return name{}, p.errorAt(at, "the full names add up to more than the limit of %d MiB: use shorter namespaces", maxNameBytes>>20)
	}
	return n, nil
}

func (p *parser) errorAt(at *jsontree.Node, format string, args ...any) error {
	return schema.ErrorAt(p.text, at.Start, fmt.Sprintf(format, args...))
}

func (p *parser) parseImport(imported schema.Import) error {
	p.currentText = currentText{text: imported.Text, isImport: true}
	root, err := p.parseTree(p.imports.Parse(schema.Avro, imported, p.treeOptions()))
	if fault, ok := errors.AsType[*schema.ParseError](err); ok {
		fault.Import = imported.Name
	}
	if err == nil && root.kind.isNamed() {
		root.referenced = true
	}
	return err
}

func (p *parser) parseMain(text string, strictness schema.Strictness) (use, error) {
	p.currentText = currentText{text: text, strict: strictness != schema.Stored}
	root, err := p.parseTree(jsontree.Parse(text, p.treeOptions()))
	if err == nil && p.strict {
		err = p.checkDefaults()
	}
	return root, err
}

func (p *parser) treeOptions() jsontree.Options {
	return jsontree.Options{MaxDepth: p.maxDepth, Comments: true}
}

func (p *parser) parseTree(tree *jsontree.Node, err error) (use, error) {
	if err != nil {
		return use{}, err
	}
	p.firstOrdinal = len(p.names)
	root, err := p.parseType(tree, "")
	if err != nil {
		return use{}, err
	}
	for _, early := range p.earlyUses {
		if early.kind == kindUndefined {
			return use{}, p.errorAt(early.at, "type %q is not defined: %s", clip(early.name.full), p.hintFor(early.name))
		}
	}
	return root, p.settleRepeats()
}

// hintFor guesses what was meant by a name that is not defined.
func (p *parser) hintFor(unknown name) string {
	lower := strings.ToLower(unknown.short)
	switch k := kindCalled(lower); {
	case k.isPrimitive():
		return fmt.Sprintf("did you mean %q?", lower)
	case k == kindUnion:
		return `a union is written as a list, such as ["null", "string"]`
	case k != kindUndefined:
		return fmt.Sprintf(`write it as an object of its own, {"type": %q, ...}`, lower)
	}
	if meant, ok := foreignTypeNames[lower]; ok {
		return "did you mean " + meant + "?"
	}
	var nearest string
	for full, t := range p.names {
		if t.kind != kindUndefined && strings.EqualFold(t.name.short, lower) && (nearest == "" || full < nearest) {
			nearest = full
		}
	}
	if nearest != "" {
		return fmt.Sprintf("did you mean %q?", clip(nearest))
	}
	return "define it, or add a reference to the schema that does"
}

var foreignTypeNames = map[string]string{
	"integer": `"int"`, "bool": `"boolean"`, "number": `"double"`, "str": `"string"`, "text": `"string"`,
	"date":      `{"type": "int", "logicalType": "date"}`,
	"timestamp": `{"type": "long", "logicalType": "timestamp-millis"}`,
	"uuid":      `{"type": "string", "logicalType": "uuid"}`,
}

func (p *parser) parseType(at *jsontree.Node, space string) (use, error) {
	var t *node
	var err error
	switch at.Kind {
	case jsontree.String:
		t, err = p.lookUp(at, space)
	case jsontree.Array:
		t, err = p.parseUnion(at, space)
	case jsontree.Object:
		t, err = p.parseObject(at, space)
	case jsontree.Null:
		err = p.errorAt(at, `the null type is written in quotes: "null"`)
	default:
		err = p.errorAt(at, "a type is a name, an object or a list of types, not %s", at.Kind)
	}
	return use{node: t, at: at}, err
}

// lookUp finds a type by name. An unknown name gets a node that its definition
// fills in later.
func (p *parser) lookUp(written *jsontree.Node, space string) (*node, error) {
	if k := kindCalled(written.Text); k.isPrimitive() {
		return &plainTypes[k], nil
	}
	wanted, err := p.qualify(written, written.Text, space)
	if err != nil {
		return nil, err
	}
	if wanted.space == "" {
		// A leading dot is for aliases and definitions; no type is found by it.
		wanted.full = written.Text
	}
	t := p.names[wanted.full]
	if t == nil || t.kind == kindUndefined {
		if global := p.names[written.Text]; global != nil && global.kind != kindUndefined {
			return global, nil
		}
	}
	if t == nil {
		t = p.declare(wanted)
		p.earlyUses = append(p.earlyUses, use{node: t, at: written})
		p.usedEarly = true
	}
	return t, nil
}

func (p *parser) parseObject(object *jsontree.Node, space string) (*node, error) {
	written := object.Get("type")
	if written == nil {
		return nil, p.errorAt(object, `the object has no "type"`)
	}
	if written.Kind != jsontree.String {
		return nil, p.errorAt(written, `"type" must be a name here, not %s: leave out the object around it`, written.Kind)
	}
	switch k := kindCalled(written.Text); {
	case k.isPrimitive():
		props := propertiesOf(object, isTypeKey)
		if len(props) == 0 {
			return &plainTypes[k], nil
		}
		t := &node{kind: k, props: props}
		t.logical = logicalTypeOf(t)
		return t, nil
	case k == kindArray, k == kindMap:
		return p.parseContainer(k, object, space)
	case k == kindRecord, k == kindEnum, k == kindFixed:
		return p.parseNamed(k, object, space)
	case written.Text == "error":
		return p.parseNamed(kindRecord, object, space)
	default:
		return p.lookUp(written, space)
	}
}

// contentKey is the key under which an array or a map holds its inner type.
func contentKey(k kind) string {
	if k == kindArray {
		return "items"
	}
	return "values"
}

func (p *parser) parseContainer(k kind, object *jsontree.Node, space string) (*node, error) {
	written := object.Get(contentKey(k))
	if written == nil {
		return nil, p.errorAt(object, "the %s has no %q", k, contentKey(k))
	}
	inner, err := p.parseType(written, space)
	return &node{kind: k, inner: []use{inner}, props: propertiesOf(object, isTypeKey)}, err
}

func (p *parser) parseUnion(list *jsontree.Node, space string) (*node, error) {
	union := &node{kind: kindUnion, inner: make([]use, len(list.Items))}
	var seenKinds [kindUnion]bool
	seenNames := map[*node]bool{}
	for i, written := range list.Items {
		branch, err := p.parseType(written, space)
		switch {
		case err != nil:
			return nil, err
		case branch.kind == kindUnion:
			return nil, p.errorAt(written, "a union cannot be a branch of a union: list its branches in the outer one")
		case branch.kind.isNamed() && seenNames[branch.node]:
			return nil, p.errorAt(written, "the union has %q twice", clip(branch.name.full))
		case branch.kind.isNamed():
			seenNames[branch.node] = true
		case seenKinds[branch.kind]:
			return nil, p.errorAt(written, "the union has two branches of type %s; only named types may share a kind", branch.kind)
		default:
			seenKinds[branch.kind] = true
		}
		union.inner[i] = branch
	}
	return union, nil
}

func isTypeKey(key string) bool {
	switch key {
	case "type", "name", "namespace", "doc", "aliases", "fields", "symbols", "size", "items", "values":
		return true
	}
	return false
}

func isEnumKey(key string) bool { return key == "default" || isTypeKey(key) }

func isFieldKey(key string) bool {
	switch key {
	case "name", "type", "doc", "default", "order", "aliases":
		return true
	}
	return false
}

func propertiesOf(object *jsontree.Node, isReserved func(key string) bool) properties {
	var props properties
	for _, member := range object.Members {
		if !isReserved(member.Key) {
			props = append(props, member)
		}
	}
	return props
}

// optionalString returns the string under key. Java takes a value of any other
// kind for none.
func optionalString(object *jsontree.Node, key string) *jsontree.Node {
	if value := object.Get(key); value.Is(jsontree.String) {
		return value
	}
	return nil
}

func (p *parser) required(object *jsontree.Node, owner, key string, wanted jsontree.Kind) (*jsontree.Node, error) {
	value := object.Get(key)
	if value == nil {
		return nil, p.errorAt(object, "the %s has no %q", owner, key)
	}
	if value.Kind != wanted {
		return nil, p.errorAt(value, "%q must be %s, not %s", key, wanted, value.Kind)
	}
	return value, nil
}
