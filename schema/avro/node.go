package avro

import (
	"slices"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

type kind uint8

const (
	kindNull kind = iota
	kindBoolean
	kindInt
	kindLong
	kindFloat
	kindDouble
	kindBytes
	kindString
	kindArray
	kindMap
	kindUnion
	kindRecord
	kindEnum
	kindFixed
	// kindUndefined is a name that has been used and not yet defined.
	kindUndefined
)

var kindNames = [...]string{
	"null", "boolean", "int", "long", "float", "double", "bytes", "string",
	"array", "map", "union", "record", "enum", "fixed", "undefined",
}

func (k kind) String() string    { return kindNames[k] }
func (k kind) isPrimitive() bool { return k <= kindString }
func (k kind) isNamed() bool     { return k >= kindRecord }

// kindCalled returns the kind of a name, or kindUndefined.
func kindCalled(name string) kind {
	if i := slices.Index(kindNames[:], name); i >= 0 {
		return kind(i)
	}
	return kindUndefined
}

// node is a type. All uses of a named type share one node, so types form a
// graph that may have cycles and paths of any length.
type node struct {
	kind    kind
	logical logicalType
	props   properties
	// inner holds a union's branches, or the one type in an array or a map.
	inner []use
	// definition is nil unless the kind is named.
	*definition
}

// plainTypes holds the primitives that have no properties.
var plainTypes = func() (plain [kindString + 1]node) {
	for k := range plain {
		plain[k].kind = kind(k)
	}
	return plain
}()

// use is a type at one place in a text.
type use struct {
	*node
	at *jsontree.Node
}

// definition is what only records, enums and fixeds have.
type definition struct {
	name name
	// ordinal numbers the named types of a schema from 0.
	ordinal int
	source  *jsontree.Node
	// imported is set if source is in the text of an import, and referenced if
	// it is the root of that text.
	imported, referenced bool
	// displaced is set if source is inside a repeated definition of another type.
	displaced bool
	isError   bool
	doc       *jsontree.Node
	aliases   []name
	fields    []field
	symbols   []string
	// positions indexes fields or symbols by name, if there are many.
	positions     map[string]int
	defaultSymbol *jsontree.Node
	size          int
}

type field struct {
	name   string
	typ    use
	source *jsontree.Node
	doc    *jsontree.Node
	// defaultValue is nil if the field has none.
	defaultValue *jsontree.Node
	// order is empty for ascending.
	order   string
	aliases []string
	props   properties
}

// scanLimit is the length up to which scanning a list beats building a map.
const scanLimit = 16

// position returns the index of a field or symbol, or -1.
func (d *definition) position(name string) int {
	if d.positions != nil {
		if i, ok := d.positions[name]; ok {
			return i
		}
		return -1
	}
	for i := range d.fields {
		if d.fields[i].name == name {
			return i
		}
	}
	return slices.Index(d.symbols, name)
}

func (n *node) childCount() int {
	if n.kind == kindRecord {
		return len(n.fields)
	}
	return len(n.inner)
}

func (n *node) child(i int) use {
	if n.kind == kindRecord {
		return n.fields[i].typ
	}
	return n.inner[i]
}

// properties are the keys that Avro gives no meaning, in the order written.
type properties []jsontree.Member

func (p properties) get(key string) *jsontree.Node {
	return (&jsontree.Node{Members: p}).Get(key)
}

// distinct drops repeats in place and keeps the order.
func distinct[T comparable](all []T) []T {
	if len(all) < 2 {
		return all
	}
	seen := make(map[T]bool)
	return slices.DeleteFunc(all, func(one T) bool {
		repeated := seen[one]
		seen[one] = true
		return repeated
	})
}
