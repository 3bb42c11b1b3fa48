package avroserde

import (
	"slices"
	"strings"
	"sync"

	library "github.com/twmb/avro"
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
	kindFixed
	kindEnum
	kindArray
	kindMap
	kindRecord
	kindUnion
)

var kinds = map[string]kind{
	"null": kindNull, "boolean": kindBoolean, "int": kindInt, "long": kindLong, "float": kindFloat,
	"double": kindDouble, "bytes": kindBytes, "string": kindString, "fixed": kindFixed, "enum": kindEnum,
	"array": kindArray, "map": kindMap, "record": kindRecord, "error": kindRecord, "union": kindUnion,
}

// node is a type as the codec has it, with its names resolved and its members
// indexed, to walk a payload without reflection. It comes from the codec's reading
// of a schema, so that each walk agrees with the bytes that the codec writes.
type node struct {
	kind kind
	// name is the one that a union knows the type by, and key its form in JSON.
	name, key string
	// size is the number of bytes in a fixed, a float or a double.
	size    int
	symbols []string
	// defaultSymbol is an enum's, or empty.
	defaultSymbol string
	aliases       []string
	fields        []field
	// index finds a field, a symbol or a branch by its name.
	index    map[string]int
	element  *node
	branches []*node
	// logical is set for a logical type, and is the codec of this type alone.
	logical     func() (*library.Schema, error)
	logicalType string
	scale       int
}

type field struct {
	*node
	fieldName, fieldKey string
	fieldAliases        []string
	// encodedDefault is nil if the field has no default.
	encodedDefault func() ([]byte, error)
}

// namedTypes holds the types seen so far, by full name.
type namedTypes map[string]*node

func treeOf(codec *library.Schema) *node { return namedTypes{}.build(codec.Root(), "") }

func qualify(namespace, name string) string {
	if namespace == "" || strings.Contains(name, ".") {
		return strings.TrimPrefix(name, ".")
	}
	return namespace + "." + name
}

func (named namedTypes) build(s *library.SchemaNode, namespace string) *node {
	k, isDefinition := kinds[s.Type]
	if !isDefinition {
		if n := named[qualify(namespace, s.Type)]; n != nil {
			return n
		}
		return named[s.Type]
	}
	n := &node{kind: k, name: s.Type, symbols: s.Symbols, defaultSymbol: s.EnumDefault, aliases: s.Aliases, scale: s.Scale}
	if members := len(s.Symbols) + len(s.Branches) + len(s.Fields); members > 0 {
		n.index = make(map[string]int, members)
	}
	if k == kindRecord || k == kindEnum || k == kindFixed {
		n.name = qualify(s.Namespace, s.Name)
		namespace = n.name[:max(strings.LastIndexByte(n.name, '.'), 0)]
		named[n.name] = n
	}
	n.key = string(appendKey(nil, n.name))
	if s.LogicalType != "" {
		n.logical, n.logicalType = codecOf(s), s.LogicalType
	}
	switch k {
	case kindFixed:
		n.size = s.Size
	case kindFloat:
		n.size = 4
	case kindDouble:
		n.size = 8
	case kindArray:
		n.element = named.build(s.Items, namespace)
	case kindMap:
		n.element = named.build(s.Values, namespace)
	case kindEnum:
		for i, symbol := range s.Symbols {
			n.index[symbol] = i
		}
	case kindUnion:
		for i := range s.Branches {
			n.branches = append(n.branches, named.build(&s.Branches[i], namespace))
			n.index[n.branches[i].name] = i
		}
	case kindRecord:
		for i := range s.Fields {
			n.fields = append(n.fields, named.buildField(&s.Fields[i], namespace))
			n.index[s.Fields[i].Name] = i
		}
	}
	return n
}

func (named namedTypes) buildField(s *library.SchemaField, namespace string) field {
	f := field{node: named.build(&s.Type, namespace), fieldName: s.Name, fieldKey: string(appendKey(nil, s.Name)), fieldAliases: s.Aliases}
	if s.HasDefault {
		// A record of this field alone, encoded from nothing, is its default.
		holder := codecOf(&library.SchemaNode{Type: "record", Name: "stempel.DefaultHolder", Fields: []library.SchemaField{*s}})
		f.encodedDefault = sync.OnceValues(func() ([]byte, error) {
			if s.Default == nil && f.kind == kindUnion {
				return appendLong(nil, f.index["null"]), nil
			}
			codec, err := holder()
			if err != nil {
				return nil, err
			}
			return codec.Encode(map[string]any{})
		})
	}
	return f
}

func codecOf(s *library.SchemaNode) func() (*library.Schema, error) {
	return sync.OnceValues(func() (*library.Schema, error) { return s.Schema(library.WithLaxNames(nil)) })
}

// holds reports whether the type is, or leads to, one that is sought.
func (n *node) holds(isSought func(*node) bool, seen map[*node]bool) bool {
	if n == nil || seen[n] {
		return false
	}
	seen[n] = true
	return isSought(n) || n.element.holds(isSought, seen) ||
		slices.ContainsFunc(n.branches, func(branch *node) bool { return branch.holds(isSought, seen) }) ||
		slices.ContainsFunc(n.fields, func(f field) bool { return f.holds(isSought, seen) })
}

// only returns the one branch of the given kind, the type itself if it is of
// that kind, or nil.
func (n *node) only(k kind) *node {
	if n.kind == k {
		return n
	}
	var match *node
	for _, branch := range n.branches {
		if branch.kind == k && match != nil {
			return nil
		} else if branch.kind == k {
			match = branch
		}
	}
	return match
}
