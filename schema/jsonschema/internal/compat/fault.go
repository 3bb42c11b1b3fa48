package compat

import (
	"slices"
	"strconv"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// Fault is a difference and a message that shows it.
type Fault struct {
	schema.Difference
	// Example is a whole message that the writer accepts and the reader refuses.
	// It is nil for an undecided pair and for a warning about an assumption.
	Example *model.Value
	// Reader is the keyword that refuses, and Writer its counterpart. Either may be nil.
	Reader, Writer *model.Term
	// Name is the property at fault, if any.
	Name string
	// ReaderProperties and WriterProperties are where each side declares the
	// properties of the object that Name belongs in. Either may be nil.
	ReaderProperties, WriterProperties *model.Term
	// WriterUnion is set where Writer is a branch of it that Reader lacks.
	WriterUnion *model.Term

	at *place
}

// Keyword names the keyword that refuses, or is empty.
func (f *Fault) Keyword() string {
	if f.Reader == nil {
		return ""
	}
	return f.Reader.Keyword
}

// Location leads through Example to the value that is refused.
func (f *Fault) Location() (steps []string) {
	for at := f.at; at != nil && at.parent != nil; at = at.parent {
		if at.outer.Kind == model.Object {
			steps = append(steps, at.outer.Names.List[at.index])
		} else {
			steps = append(steps, strconv.Itoa(at.index))
		}
	}
	slices.Reverse(steps)
	return steps
}
