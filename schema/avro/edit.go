package avro

import (
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// textLayout makes edits to a JSON text in the manner of its author.
type textLayout string

func insertion(at int, text string) schema.Edit { return schema.Edit{Start: at, End: at, Text: text} }

func replacement(value *jsontree.Node, text string) schema.Edit {
	return schema.Edit{Start: value.Start, End: value.End, Text: text}
}

func (l textLayout) gapBefore(offset int) string { return jsontree.GapBefore(string(l), offset) }

// space is what the author puts after a colon in an object: a blank or nothing.
func (l textLayout) space(object *jsontree.Node) string {
	if len(object.Members) > 0 && l.gapBefore(object.Members[0].Value.Start) == "" {
		return ""
	}
	return " "
}

// member spells a key and its value like the first of an object.
func (l textLayout) member(like *jsontree.Node, key, value string) string {
	first := like.Members[0]
	colon := ":" + l.space(like)
	if strings.HasPrefix(string(l[first.Start:]), jsontree.Quote(first.Key)+" :") {
		colon = " " + colon
	}
	return jsontree.Quote(key) + colon + value
}

func (l textLayout) comma(object *jsontree.Node) string {
	return "," + l.gapBefore(object.Members[len(object.Members)-1].Start)
}

// set gives an object's key a value.
func (l textLayout) set(object *jsontree.Node, key, value string) schema.Edit {
	if present := object.Get(key); present != nil {
		return replacement(present, value)
	}
	after := object.Members[len(object.Members)-1].Value
	// A record's fields are long, and what follows them is easily missed.
	if key == "aliases" && object.Get("fields") != nil {
		after = object.Get("name")
	}
	return insertion(after.End, l.comma(object)+l.member(object, key, value))
}

// object spells members in the layout of another object.
func (l textLayout) object(like *jsontree.Node, members []string) string {
	return "{" + l.gapBefore(like.Members[0].Start) + strings.Join(members, l.comma(like)) + l.gapBefore(like.End-1) + "}"
}

// insert puts an item at an index of a list that has some; space follows the
// comma if the list does not show what does.
func (l textLayout) insert(list *jsontree.Node, index int, item, space string) schema.Edit {
	gap := l.gapBefore(list.Items[len(list.Items)-1].Start)
	if len(list.Items) == 1 && gap == "" {
		gap = space
	}
	if index == 0 {
		return insertion(list.Items[0].Start, item+","+gap)
	}
	return insertion(list.Items[min(index, len(list.Items))-1].End, ","+gap+item)
}
