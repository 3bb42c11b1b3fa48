package avro

import (
	"fmt"
	"strings"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

const describedDepth = 3

// describe names a type for use in a sentence.
func describe(t *node) string { return describeTo(t, describedDepth) }

func describeTo(t *node, depth int) string {
	switch {
	case t.kind.isNamed() && t.logical.name != "":
		return fmt.Sprintf("%s %s as %s", t.kind, clip(t.name.full), t.logical)
	case t.kind.isNamed() && depth < describedDepth:
		// Namespaces would bury the names in a union.
		return clip(t.name.short)
	case t.kind.isNamed():
		return t.kind.String() + " " + clip(t.name.full)
	case t.logical.name != "":
		return t.logical.String()
	case t.kind.isPrimitive() || depth == 0:
		return t.kind.String()
	case t.kind == kindUnion:
		return "union [" + listSome(len(t.inner), func(i int) string { return describeTo(t.inner[i].node, depth-1) }) + "]"
	default:
		return t.kind.String() + " of " + describeTo(t.inner[0].node, depth-1)
	}
}

// listSome joins the first few of count items.
func listSome(count int, item func(int) string) string {
	const limit = 8
	items := make([]string, min(count, limit))
	for i := range items {
		items[i] = item(i)
	}
	if count > limit {
		return fmt.Sprintf("%s and %d more", strings.Join(items, ", "), count-limit)
	}
	return strings.Join(items, ", ")
}

func describeValue(value *jsontree.Node) string {
	return clip(string(jsontree.Printer{}.Append(nil, value)))
}
