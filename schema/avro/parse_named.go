package avro

import (
	"cmp"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

func newNamed(n name) *node {
	both := &struct {
		typ node
		def definition
	}{def: definition{name: n}}
	both.typ = node{kind: kindUndefined, definition: &both.def}
	return &both.typ
}

func (p *parser) declare(n name) *node {
	t := newNamed(n)
	t.ordinal = len(p.names)
	p.names[n.full] = t
	return t
}

// parseNamed reads a definition, and returns the node of the name's first one.
func (p *parser) parseNamed(k kind, object *jsontree.Node, space string) (*node, error) {
	n, err := p.parseName(k, object, space)
	if err != nil {
		return nil, err
	}
	first := p.names[n.full]
	if first == nil {
		first = p.declare(n)
	}
	if first.kind == kindUndefined {
		first.displaced = p.openRepeats > 0
		return first, p.define(first, k, object)
	}
	again := newNamed(n)
	p.repeats = append(p.repeats, repeat{first: first, again: again})
	again.displaced = p.openRepeats > 0
	p.openRepeats++
	err = p.define(again, k, object)
	p.openRepeats--
	return first, err
}

func (p *parser) parseName(k kind, object *jsontree.Node, space string) (name, error) {
	written, err := p.required(object, k.String(), "name", jsontree.String)
	if err != nil {
		return name{}, err
	}
	spaceAt := written
	if own := optionalString(object, "namespace"); own != nil && !strings.Contains(written.Text, ".") {
		space, spaceAt = own.Text, own
	}
	n, err := p.qualify(written, written.Text, space)
	if err != nil {
		return name{}, err
	}
	if kindCalled(n.full).isPrimitive() {
		return name{}, p.errorAt(written, "a type cannot be named %q, as a primitive type is", n.full)
	}
	if p.strict && n.space != "" {
		for part := range strings.SplitSeq(n.space, ".") {
			if fault := identifierFault(part, true); fault != "" {
				return name{}, p.errorAt(spaceAt, "part %q of namespace %q is invalid: %s", clip(part), clip(n.space), fault)
			}
		}
	}
	return n, p.checkIdentifier(written, "name", n.short)
}

func (p *parser) checkIdentifier(at *jsontree.Node, what, identifier string) error {
	if fault := identifierFault(identifier, p.strict); fault != "" {
		return p.errorAt(at, "%s %q is invalid: %s", what, clip(identifier), fault)
	}
	return nil
}

func (p *parser) define(t *node, k kind, object *jsontree.Node) error {
	t.kind, t.source, t.imported = k, object, p.isImport
	t.doc = optionalString(object, "doc")
	var err error
	switch k {
	case kindRecord:
		t.props, t.isError = propertiesOf(object, isTypeKey), object.Get("type").Text == "error"
		err = p.parseFields(t)
	case kindEnum:
		t.props = propertiesOf(object, isEnumKey)
		err = p.parseSymbols(t)
	default:
		t.props = propertiesOf(object, isTypeKey)
		err = p.parseSize(t)
		t.logical = logicalTypeOf(t)
	}
	if err != nil {
		return err
	}
	return p.parseTypeAliases(t)
}

func (p *parser) parseTypeAliases(t *node) error {
	aliases, err := p.parseAliases(t.source)
	if err != nil {
		return err
	}
	list := t.source.Get("aliases")
	for _, written := range aliases {
		alias, err := p.qualify(list, written, t.name.space)
		if err == nil && p.strict {
			err = p.checkIdentifier(list, "alias", alias.short)
		}
		if err != nil {
			return err
		}
		t.aliases = append(t.aliases, alias)
	}
	t.aliases = distinct(t.aliases)
	return nil
}

func (p *parser) parseAliases(object *jsontree.Node) ([]string, error) {
	list := object.Get("aliases")
	if list == nil {
		return nil, nil
	}
	if list.Kind != jsontree.Array {
		return nil, p.errorAt(list, `"aliases" must be an array, not %s`, list.Kind)
	}
	aliases := make([]string, len(list.Items))
	for i, alias := range list.Items {
		if alias.Kind != jsontree.String {
			return nil, p.errorAt(alias, "an alias must be a string, not %s", alias.Kind)
		}
		aliases[i] = alias.Text
	}
	return distinct(aliases), nil
}

func (p *parser) parseSize(fixed *node) error {
	written, err := p.required(fixed.source, "fixed", "size", jsontree.Number)
	if err != nil {
		return err
	}
	size, ok := integerOf(written, 32)
	if !ok || size < 0 {
		return p.errorAt(written, "size %s is not a whole number from 0 to 2147483647", clip(written.Text))
	}
	fixed.size = int(size)
	return nil
}

// admit checks the name of the field or symbol that is about to be appended.
func (p *parser) admit(owner *node, what string, written *jsontree.Node) error {
	if owner.position(written.Text) >= 0 {
		return p.errorAt(written, "%s %q has %s %q twice", owner.kind, clip(owner.name.full), what, clip(written.Text))
	}
	if owner.positions != nil {
		owner.positions[written.Text] = len(owner.positions)
	}
	return p.checkIdentifier(written, what, written.Text)
}

func newPositions(count int) map[string]int {
	if count <= scanLimit {
		return nil
	}
	return make(map[string]int, count)
}

func (p *parser) parseSymbols(enum *node) error {
	list, err := p.required(enum.source, "enum", "symbols", jsontree.Array)
	if err != nil {
		return err
	}
	enum.symbols, enum.positions = make([]string, 0, len(list.Items)), newPositions(len(list.Items))
	for _, symbol := range list.Items {
		if symbol.Kind != jsontree.String {
			return p.errorAt(symbol, "a symbol must be a string, not %s", symbol.Kind)
		}
		if err := p.admit(enum, "symbol", symbol); err != nil {
			return err
		}
		enum.symbols = append(enum.symbols, symbol.Text)
	}
	enum.defaultSymbol = optionalString(enum.source, "default")
	if written := enum.defaultSymbol; written != nil && enum.position(written.Text) < 0 {
		return p.errorAt(written, "default %q is not a symbol of enum %q", clip(written.Text), clip(enum.name.full))
	}
	return nil
}

func (p *parser) parseFields(record *node) error {
	list, err := p.required(record.source, "record", "fields", jsontree.Array)
	if err != nil {
		return err
	}
	p.records = append(p.records, record)
	// A list of mere numbers should not claim the memory of as many fields.
	room := min(len(list.Items), (list.End-list.Start)/len(`{"name":"a","type":"b"}`))
	record.fields, record.positions = make([]field, 0, room), newPositions(room)
	for _, object := range list.Items {
		f, err := p.parseField(record, object)
		if err != nil {
			return err
		}
		record.fields = append(record.fields, f)
	}
	return nil
}

func (p *parser) parseField(record *node, object *jsontree.Node) (field, error) {
	if object.Kind != jsontree.Object {
		return field{}, p.errorAt(object, `a field must be an object with "name" and "type", not %s`, object.Kind)
	}
	written, err := p.required(object, "field", "name", jsontree.String)
	if err != nil {
		return field{}, err
	}
	if err := p.admit(record, "field", written); err != nil {
		return field{}, err
	}
	f := field{
		name: written.Text, source: object, doc: optionalString(object, "doc"),
		defaultValue: object.Get("default"), props: propertiesOf(object, isFieldKey),
	}
	writtenType := object.Get("type")
	if writtenType == nil {
		return field{}, p.errorAt(object, `field %q has no "type"`, clip(f.name))
	}
	if f.typ, err = p.parseType(writtenType, record.name.space); err != nil {
		return field{}, err
	}
	if f.typ.kind == kindFloat || f.typ.kind == kindDouble {
		f.defaultValue = unquoteFloat(f.defaultValue)
	}
	if f.order, err = p.parseOrder(object.Get("order")); err != nil {
		return field{}, err
	}
	f.aliases, err = p.parseAliases(object)
	return f, err
}

func (p *parser) parseOrder(written *jsontree.Node) (string, error) {
	if written == nil {
		return "", nil
	}
	switch order := strings.ToLower(written.Text); order {
	case "ascending":
		return "", nil
	case "descending", "ignore":
		return order, nil
	default:
		return "", p.errorAt(written, `"order" must be "ascending", "descending" or "ignore"`)
	}
}

// repeat is a second definition of a name, which must agree with the first.
type repeat struct{ first, again *node }

func (p *parser) settleRepeats() error {
	for _, r := range p.repeats {
		if !sameDefinition(r.first, r.again) {
			where := "earlier in the text"
			if r.first.ordinal < p.firstOrdinal {
				where = "in a reference"
			}
			return p.errorAt(r.again.source, "type %q is defined differently %s: rename one, or refer to it by name", clip(r.first.name.full), where)
		}
		// A type from inside an import is printed in full, so the text's own docs count.
		if r.first.imported && !r.first.referenced && !p.isImport {
			r.again.ordinal = r.first.ordinal
			*r.first = *r.again
		}
	}
	return nil
}

// sameDefinition disregards docs and aliases, as Java does.
func sameDefinition(a, b *node) bool {
	return a.kind == b.kind && a.size == b.size && sameProperties(a.props, b.props) &&
		slices.Equal(a.symbols, b.symbols) && slices.EqualFunc(a.fields, b.fields, sameField)
}

func sameField(a, b field) bool {
	return a.name == b.name && a.order == b.order && sameType(a.typ, b.typ) &&
		sameValue(a.defaultValue, b.defaultValue) && sameProperties(a.props, b.props)
}

func sameType(a, b use) bool {
	return a.node == b.node ||
		a.kind == b.kind && !a.kind.isNamed() && sameProperties(a.props, b.props) && slices.EqualFunc(a.inner, b.inner, sameType)
}

func sameProperties(a, b properties) bool {
	return slices.EqualFunc(jsontree.SortedMembers(a), jsontree.SortedMembers(b), func(x, y jsontree.Member) bool {
		return x.Key == y.Key && sameValue(x.Value, y.Value)
	})
}

func sameValue(a, b *jsontree.Node) bool {
	if a == nil || b == nil {
		return cmp.Or(a, b) == nil
	}
	return slices.Equal(sortedJSON.Append(nil, a), sortedJSON.Append(nil, b))
}
