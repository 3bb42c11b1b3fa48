package avroserde

import (
	"cmp"
	"reflect"
	"slices"
	"strings"
)

// The codec drops what a schema has no field for, and leaves alone what a
// message has no value for. These walks return the path of such a field, or "".

func join(name, rest string) string { return name + "." + rest }

// lostField finds a field or a symbol of one schema that another has no place for.
func lostField(from, to *node, seen map[[2]*node]bool) string {
	if to == nil || seen[[2]*node{from, to}] {
		return ""
	}
	seen[[2]*node{from, to}] = true
	switch from.kind {
	case kindUnion:
		for _, branch := range from.branches {
			if path := lostField(branch, to, seen); path != "" {
				return path
			}
		}
	case kindArray, kindMap:
		if to = to.only(from.kind); to != nil {
			return lostField(from.element, to.element, seen)
		}
	case kindEnum:
		// Resolving would write the enum's default in its place.
		if i, ok := to.index[from.name]; ok && to.kind == kindUnion {
			to = to.branches[i]
		} else if to = to.only(kindEnum); to == nil {
			return ""
		}
		for _, symbol := range from.symbols {
			if _, ok := to.index[symbol]; !ok {
				return symbol
			}
		}
	case kindRecord:
		if i, ok := to.index[from.name]; ok && to.kind == kindUnion {
			to = to.branches[i]
		} else if to = to.only(kindRecord); to == nil {
			return ""
		}
		for _, f := range from.fields {
			i, ok := to.index[f.fieldName]
			if !ok {
				i = slices.IndexFunc(to.fields, func(other field) bool { return slices.Contains(other.fieldAliases, f.fieldName) })
			}
			if i < 0 {
				return f.fieldName
			}
			if path := lostField(f.node, to.fields[i].node, seen); path != "" {
				return join(f.fieldName, path)
			}
		}
	}
	return ""
}

// structCheck finds a field of a Go type that a schema lacks.
type structCheck struct {
	// sparesPointers lets a field be absent if it can be nil.
	sparesPointers bool
	seen           map[typeAndNode]bool
}

type typeAndNode struct {
	reflect.Type
	*node
}

func unknownField(t reflect.Type, n *node, sparesPointers bool) string {
	return structCheck{sparesPointers, map[typeAndNode]bool{}}.walk(t, n)
}

func (c structCheck) walk(t reflect.Type, n *node) string {
	if c.seen[typeAndNode{t, n}] {
		return ""
	}
	c.seen[typeAndNode{t, n}] = true
	switch t.Kind() {
	case reflect.Pointer:
		return c.walk(t.Elem(), n)
	case reflect.Slice, reflect.Array, reflect.Map:
		if container := cmp.Or(n.only(kindArray), n.only(kindMap)); container != nil {
			return c.walk(t.Elem(), container.element)
		}
	case reflect.Struct:
		if record := n.only(kindRecord); record != nil {
			return c.walkFields(t, record)
		}
	}
	return ""
}

func (c structCheck) walkFields(t reflect.Type, record *node) string {
	for f := range t.Fields() {
		name, options, _ := strings.Cut(f.Tag.Get("avro"), ",")
		isInline := name == "" && (f.Anonymous || options == "inline")
		i, isKnown := record.index[cmp.Or(name, f.Name)]
		switch kind := f.Type.Kind(); {
		case name == "-" || !f.IsExported() && !f.Anonymous:
		case isKnown:
			if path := c.walk(f.Type, record.fields[i].node); path != "" {
				return join(record.fields[i].fieldName, path)
			}
		case isInline:
			if path := c.walk(f.Type, record); path != "" {
				return path
			}
		case !c.sparesPointers || kind != reflect.Pointer && kind != reflect.Interface:
			return cmp.Or(name, f.Name)
		}
	}
	return ""
}

// unknownKey finds a key in generic data that a schema lacks. It is for a value
// that has been encoded, and so has no cycle.
func unknownKey(value any, n *node) string {
	switch value := value.(type) {
	case []any:
		if array := n.only(kindArray); array != nil {
			for _, item := range value {
				if path := unknownKey(item, array.element); path != "" {
					return path
				}
			}
		}
	case map[string]any:
		return unknownMember(value, n)
	}
	return ""
}

func unknownMember(members map[string]any, n *node) string {
	if n.kind == kindUnion && len(members) == 1 {
		for name, value := range members {
			if i, isTagged := n.index[name]; isTagged {
				return unknownKey(value, n.branches[i])
			}
		}
	}
	if n = cmp.Or(n.only(kindMap), n.only(kindRecord)); n == nil {
		return ""
	}
	for name, value := range members {
		inner := n.element
		if i, isField := n.index[name]; isField {
			inner = n.fields[i].node
		} else if n.kind == kindRecord {
			return cmp.Or(name, `""`)
		}
		if path := unknownKey(value, inner); path != "" {
			return join(name, path)
		}
	}
	return ""
}
