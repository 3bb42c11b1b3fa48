// Package walk is what the formats share to show a payload's values to a rule.
package walk

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/stempel-registry/stempel/schema"
)

// Field is the place of a value. Type is the value's [schema.Kind].
type Field struct {
	Name, FullName string
	Type           string
	Tags           []string
}

// Selection names the fields of a record that a rule can look at.
type Selection struct {
	Names []string
	All   bool
}

// Has reports whether the field is among them.
func (s Selection) Has(name string) bool { return s.All || slices.Contains(s.Names, name) }

// IsEmpty reports whether the record is not needed at all.
func (s Selection) IsEmpty() bool { return !s.All && len(s.Names) == 0 }

// Visitor is one rule's pass over the values of a payload.
type Visitor struct {
	// Tags selects the fields that have one of them, or all if there is none.
	Tags []string
	// Raw asks for a decimal or a timestamp as it is encoded.
	Raw bool
	// Encrypts makes it an error to pass over a value below a selected field.
	Encrypts bool
	// Reads is what Visit needs of the record that holds the field.
	Reads Selection
	Visit func(field Field, holder, value any) (result any, isChanged bool, err error)
}

// ErrLeftClear is a value that a tag marks as secret, and that no client would encrypt.
var ErrLeftClear = errors.New("it would stay in the clear: tag a declared string or bytes field itself, not its type or the record or object around it")

// Shares reports whether two lists have a tag in common.
func Shares(a, b []string) bool {
	return slices.ContainsFunc(a, func(tag string) bool { return slices.Contains(b, tag) })
}

// Selects reports whether the visitor wants a field's values.
func (v *Visitor) Selects(field *Field) bool { return len(v.Tags) == 0 || Shares(v.Tags, field.Tags) }

// FieldError is a fault at one field.
type FieldError struct {
	FullName string
	Cause    error
}

func (e *FieldError) Error() string { return fmt.Sprintf("field %s: %v", e.FullName, e.Cause) }
func (e *FieldError) Unwrap() error { return e.Cause }

// Blame puts the field's name on an error, which may be nil.
func (f *Field) Blame(cause error) error {
	if cause == nil {
		return nil
	}
	return &FieldError{f.FullName, cause}
}

// As returns the field with the type of one of its values.
func (f *Field) As(kind schema.Kind) Field {
	typed := *f
	typed.Type = string(kind)
	return typed
}

// Misfit is the error for a rule's result of the wrong type or size.
func Misfit(result any, want string) error {
	return fmt.Errorf("the result, of type %T, does not fit %s", result, want)
}

// Named holds the fields of an Avro schema by their full names.
type Named map[string]*Field

// Name lists the fields of a structure with all their tags.
func Name(structure *schema.Structure, metadata *schema.Metadata) Named {
	named, tagger := Named{}, metadata.Tagger()
	for fullName, field := range structure.Fields() {
		named[fullName] = &Field{Name: field.Name, FullName: fullName, Tags: tagger.TagsOf(fullName, field.Tags)}
	}
	return named
}

// OverflowsFloat reports whether 32 bits would make an infinity of a finite number.
func OverflowsFloat(value float64) bool {
	return !math.IsInf(value, 0) && math.IsInf(float64(float32(value)), 0)
}
