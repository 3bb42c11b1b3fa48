package model

import (
	"crypto/sha256"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/decimal"
)

// Kinds is a set of JSON types, in which integers and other numbers are apart.
type Kinds uint8

// The kinds, in the order in which examples are looked for.
const (
	String Kinds = 1 << iota
	Integer
	Fraction
	Boolean
	Object
	Array
	Null

	Number   = Integer | Fraction
	AllKinds = Null<<1 - 1
)

// Each yields the kinds of the set one by one.
func (k Kinds) Each(yield func(Kinds) bool) {
	for rest := k; rest != 0 && yield(rest&-rest); {
		rest &= rest - 1
	}
}

// TypeNames lists the names that "type" needs to allow the kinds.
func (k Kinds) TypeNames() (names []string) {
	if k&Fraction != 0 {
		k &^= Integer
	}
	for kind := range k.Each {
		names = append(names, typeNames[kind])
	}
	return names
}

var typeNames = map[Kinds]string{
	String: "string", Integer: "integer", Fraction: "number", Boolean: "boolean", Object: "object", Array: "array", Null: "null",
}

// Value is a JSON value. Values share their parts, so one can stand for a text
// far larger than itself.
type Value struct {
	Kind Kinds
	// Text is a string, or the spelling of a boolean or null.
	Text   string
	Number decimal.Decimal
	// Items holds an array's items, or the values under an object's Names.
	Items []*Value
	Names *Names
	// Padding is how many more times the last character, item or member
	// occurs. Such members have long names that no schema declares.
	Padding int64

	key string
}

// The values that have no parts.
var (
	NullValue  = (&Value{Kind: Null, Text: "null"}).withKey()
	TrueValue  = (&Value{Kind: Boolean, Text: "true"}).withKey()
	FalseValue = (&Value{Kind: Boolean, Text: "false"}).withKey()
)

// StringValue returns a JSON string.
func StringValue(text string) *Value { return &Value{Kind: String, Text: text} }

// NumberValue returns a JSON number.
func NumberValue(number decimal.Decimal) *Value {
	if number.IsInteger() {
		return &Value{Kind: Integer, Number: number}
	}
	return &Value{Kind: Fraction, Number: number}
}

// Size counts a string's characters, an array's items or an object's members.
func (v *Value) Size() int64 {
	if v.Kind == String {
		return int64(utf8.RuneCountInString(v.Text)) + v.Padding
	}
	return int64(len(v.Items)) + v.Padding
}

// Member returns the value under a name, or nil.
func (v *Value) Member(name string) *Value {
	if i := v.Names.Index(name); i >= 0 {
		return v.Items[i]
	}
	return nil
}

// Item returns the item at an index, or nil.
func (v *Value) Item(index int64) *Value {
	if index >= v.Size() {
		return nil
	}
	return v.Items[min(index, int64(len(v.Items)-1))]
}

// With returns a copy in which one of Items is replaced.
func (v *Value) With(index int, item *Value) *Value {
	changed := &Value{Kind: v.Kind, Items: slices.Clone(v.Items), Names: v.Names, Padding: v.Padding}
	changed.Items[index] = item
	return changed
}

// Key is the same for equal values only; a string is its own key. The first
// call stores it, so make that call before sharing v between goroutines.
func (v *Value) Key() string {
	if v.Kind == String && v.Padding == 0 {
		return v.Text
	}
	return v.withKey().key
}

func (v *Value) withKey() *Value {
	const notUTF8 = "\xff"
	switch {
	case v.key != "":
	case v.Kind&Number != 0:
		v.key = notUTF8 + v.Number.String()
	case v.Kind&(Boolean|Null) != 0:
		v.key = notUTF8 + v.Text
	default:
		parts := make([]string, len(v.Items))
		for i, item := range v.Items {
			if parts[i] = strconv.Quote(item.Key()); v.Kind == Object {
				parts[i] += strconv.Quote(v.Names.List[i])
			}
		}
		if v.Kind == Object {
			slices.Sort(parts)
		}
		sum := sha256.Sum256([]byte(strconv.FormatInt(v.Padding, 10) + " " + v.Text + strings.Join(parts, "")))
		v.key = notUTF8 + string(byte(v.Kind)) + string(sum[:])
	}
	return v
}

// JSON returns the value's text, or false if that is longer than limit bytes.
func (v *Value) JSON(limit int) (string, bool) {
	text, ok := v.appendJSON(nil, limit)
	return string(text), ok
}

func (v *Value) appendJSON(dst []byte, limit int) ([]byte, bool) {
	switch {
	case v.Padding > int64(limit-len(dst)-len(v.Text)):
		return dst, false
	case v.Kind == String:
		_, size := utf8.DecodeLastRuneInString(v.Text)
		return jsontree.AppendString(dst, v.Text+strings.Repeat(v.Text[len(v.Text)-size:], int(v.Padding))), true
	case v.Kind&Number != 0:
		return append(dst, v.Number.String()...), true
	case v.Kind&(Boolean|Null) != 0:
		return append(dst, v.Text...), true
	}
	brackets := "[]"
	if v.Kind == Object {
		brackets = "{}"
	}
	dst = append(dst, brackets[0])
	for i := range v.Size() {
		if i > 0 {
			dst = append(dst, ',')
		}
		if v.Kind == Object {
			dst = append(jsontree.AppendString(dst, v.name(i)), ':')
		}
		var ok bool
		if dst, ok = v.Item(i).appendJSON(dst, limit); !ok {
			return dst, false
		}
	}
	return append(dst, brackets[1]), true
}

func (v *Value) name(index int64) string {
	if index < int64(len(v.Items)) {
		return v.Names.List[index]
	}
	return "padding" + strconv.FormatInt(index, 10)
}
