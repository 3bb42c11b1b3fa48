package avroserde

import (
	"encoding"
	"encoding/json"
	"reflect"
	"time"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/serde/internal/walk"
)

// screen looks at the few parts of a Go value that could make its payload unsound.
// That is some times quicker than a [vetter], which is left for values that fail it.
type screen func(reflect.Value) (isSound bool)

type screenBuilder struct {
	// narrows is set if the schema has a float, which not every float64 fits.
	narrows bool
	open    map[reflect.Type]bool
}

// screenOf takes a struct, or a pointer to one. It returns nil if a value does not
// show all that is written, as with a map or a type that writes its own text.
func screenOf(t reflect.Type, root *node) screen {
	isFloat := func(n *node) bool { return n.kind == kindFloat }
	whole, _ := screenBuilder{root.holds(isFloat, map[*node]bool{}), map[reflect.Type]bool{}}.build(t)
	return whole
}

// build returns nil and true for a type with nothing to look at.
func (b screenBuilder) build(t reflect.Type) (_ screen, ok bool) {
	if t == reflect.TypeFor[time.Time]() {
		return nil, true
	}
	if b.open[t] || t == reflect.TypeFor[json.Number]() || writesItself(t) {
		return nil, false
	}
	b.open[t] = true
	defer delete(b.open, t)
	switch t.Kind() {
	case reflect.Interface, reflect.Map:
		return nil, false
	case reflect.String:
		return func(v reflect.Value) bool { return utf8.ValidString(v.String()) }, true
	case reflect.Float64:
		if b.narrows {
			return func(v reflect.Value) bool { return !walk.OverflowsFloat(v.Float()) }, true
		}
	case reflect.Pointer:
		inner, ok := b.build(t.Elem())
		if inner == nil {
			return nil, ok
		}
		return func(v reflect.Value) bool { return v.IsNil() || inner(v.Elem()) }, true
	case reflect.Slice, reflect.Array:
		return b.items(t.Elem())
	case reflect.Struct:
		return b.fields(t)
	}
	return nil, true
}

func writesItself(t reflect.Type) bool {
	t = reflect.PointerTo(t)
	return t.Implements(reflect.TypeFor[encoding.TextMarshaler]()) || t.Implements(reflect.TypeFor[encoding.TextAppender]())
}

func (b screenBuilder) items(t reflect.Type) (screen, bool) {
	inner, ok := b.build(t)
	if inner == nil {
		// Bytes may be written as a string.
		return nil, ok && t.Kind() != reflect.Uint8
	}
	return func(v reflect.Value) bool {
		for i := range v.Len() {
			if !inner(v.Index(i)) {
				return false
			}
		}
		return true
	}, true
}

func (b screenBuilder) fields(t reflect.Type) (screen, bool) {
	type screened struct {
		index int
		screen
	}
	var fields []screened
	for i := range t.NumField() {
		if f := t.Field(i); f.IsExported() || f.Anonymous {
			inner, ok := b.build(f.Type)
			if !ok {
				return nil, false
			} else if inner != nil {
				fields = append(fields, screened{i, inner})
			}
		}
	}
	return func(v reflect.Value) bool {
		for _, f := range fields {
			if !f.screen(v.Field(f.index)) {
				return false
			}
		}
		return true
	}, true
}
