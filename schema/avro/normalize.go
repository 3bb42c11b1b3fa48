package avro

import (
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// logicalFirst moves the properties that make up a logical type to the front.
func logicalFirst(sorted properties, logical logicalType) properties {
	var front, rest properties
	for _, prop := range sorted {
		if prop.Key == "logicalType" || prop.Key == "precision" && logical.precision != 0 || prop.Key == "scale" && logical.scale != 0 {
			front = append(front, prop)
		} else {
			rest = append(rest, prop)
		}
	}
	return append(front, rest...)
}

// respelled returns a default with its numbers spelled as values of their
// type. Like Confluent it goes by a union's first branch; unlike Confluent it
// keeps a default that belongs to another branch.
func respelled(value *jsontree.Node, t *node) *jsontree.Node {
	if t.kind == kindUnion && len(t.inner) > 0 {
		t = t.inner[0].node
	}
	switch {
	case value.Kind == jsontree.Number && t.kind == kindDouble:
		return floatNode(value.Text, 64)
	case value.Kind == jsontree.Number && t.kind == kindFloat:
		return floatNode(value.Text, 32)
	case value.Kind == jsontree.Array && t.kind == kindArray:
		items := make([]*jsontree.Node, len(value.Items))
		for i, item := range value.Items {
			items[i] = respelled(item, t.inner[0].node)
		}
		return &jsontree.Node{Kind: jsontree.Array, Items: items}
	case value.Kind == jsontree.Object && (t.kind == kindMap || t.kind == kindRecord):
		members := slices.Clone(value.Members)
		for i, member := range members {
			if t.kind == kindMap {
				members[i].Value = respelled(member.Value, t.inner[0].node)
			} else if at := t.position(member.Key); at >= 0 {
				members[i].Value = respelled(member.Value, t.fields[at].typ.node)
			}
		}
		return &jsontree.Node{Kind: jsontree.Object, Members: members}
	default:
		return value
	}
}

// floatNode reads the number as Jackson does, and holds it in so many bits.
func floatNode(spelling string, bits int) *jsontree.Node {
	f := floatOf(strings.Trim(string(appendNumber(nil, spelling)), `"`))
	if bits == 32 {
		f = float64(float32(f))
	}
	return &jsontree.Node{Kind: jsontree.Number, Text: strings.Trim(string(appendJavaFloat(nil, f, bits)), `"`)}
}
