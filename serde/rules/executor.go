package rules

import (
	"context"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

// Rule is a data rule, and where it runs.
type Rule struct {
	schema.DataRule
	// Contract has the phase, the subject, the format and the registry's client.
	Contract serde.Contract
}

// Param returns a parameter of the rule, or else the schema's metadata property of that name.
func (r Rule) Param(name string) (value string, ok bool) {
	if value, ok = r.Params[name]; ok {
		return value, true
	}
	return r.Contract.Metadata.Property(name)
}

// Field is the place of a value in a message. It is shared, and must not be changed.
type Field struct {
	Name, FullName string
	// Type is that of the value, also inside a union, an array or a map: STRING,
	// BYTES, INT, LONG, FLOAT, DOUBLE, BOOLEAN, ENUM, FIXED or NULL.
	Type string
	// Tags are the inline ones and those of the metadata.
	Tags []string
}

// FieldFunc returns a value's replacement, of the same Go type: string, []byte,
// int64, uint64, float64 or bool. It is not called for a null. It is called
// concurrently, and must not change or keep the bytes that it is given.
type FieldFunc func(ctx context.Context, field *Field, value any) (any, error)

// FieldExecutor runs the transforms of one type, such as ENCRYPT, on each value
// whose field shares a tag with the rule, or on all if the rule has no tags.
type FieldExecutor interface {
	Type() string
	// Bind runs once for each rule, topic, schema and phase.
	Bind(context.Context, Rule) (FieldFunc, error)
}

// PayloadFunc returns a payload's replacement. It must not change or keep its input.
type PayloadFunc func(ctx context.Context, payload []byte) ([]byte, error)

// PayloadExecutor runs the encoding rules of one type, such as ENCRYPT_PAYLOAD.
type PayloadExecutor interface {
	Type() string
	// Bind runs once for each rule, topic, schema and phase.
	Bind(context.Context, Rule) (PayloadFunc, error)
}
