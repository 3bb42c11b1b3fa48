package serde

import (
	"fmt"
	"reflect"

	"github.com/stempel-registry/stempel/schema"
)

// Binding is what a format needs to prepare an encoder or a decoder.
type Binding struct {
	// Format and Registered are the schema that the frame names.
	Format     schema.Format
	Registered schema.Source
	// Framing decides how Protobuf's types are numbered, and whether Avro's bare
	// bytes have a length. A reader is given [Glue] for all that name a version.
	Framing Framing
	// Imports holds the texts behind [WithReferences].
	Imports []schema.Import
	// IsOwn is set if the registered schema is the one that [Writer.Describe] gave.
	IsOwn bool
	// Validate is unset by [SkipValidation].
	Validate bool
	// MessageType is set by the option of that name.
	MessageType string
	// HasRules is set if data rules run on the payloads.
	HasRules bool
	// MaxJSONSize, if set, stops a [Transcoder] once it is clear that a message's JSON
	// has more bytes. Names repeat in it, so it can be far larger than the payload.
	MaxJSONSize int

	refuseMigration func(isOwn func(Binding) bool) error
}

// RefuseMigration is for a [Reader] that has a schema of its own, which isOwn
// knows among the registered versions. It returns an [ErrRule] if a migration
// rule lies between that schema and the writer's.
func (b Binding) RefuseMigration(isOwn func(Binding) bool) error {
	if b.refuseMigration == nil || isOwn(b) {
		return nil
	}
	return b.refuseMigration(isOwn)
}

// Expect returns an [ErrMismatch] unless the schema is in the given format.
func (b Binding) Expect(format schema.Format) error {
	if b.Format != format {
		return fmt.Errorf("%w: it is %s, and this program expects %s", ErrMismatch, b.Format, format)
	}
	return nil
}

// File is a schema that the program brings along.
type File struct {
	// Name is the subject and the reference name of an import.
	Name    string
	Text    string
	Imports []*File
}

// Own is the program's own schema for a value. Its text is empty if it has none.
type Own struct {
	File
	Format schema.Format
	// RecordName is for [Naming].
	RecordName string
}

// Encoder writes payloads of one schema.
type Encoder[T any] struct {
	Indexes Indexes
	Append  func(dst []byte, value T) ([]byte, error)
	// Check is validation that Append leaves until the rules have run. It may be nil.
	Check func(payload []byte) error
}

// Decoder reads payloads of one schema. It keeps no part of its input.
type Decoder[T any] func(indexes Indexes, payload []byte, into *T) error

// Writer is a format's part of a [Serializer]. Its methods run once for each
// topic and type, not for each message.
type Writer[T any] interface {
	// Describe is given the texts behind [WithReferences].
	Describe(imports []schema.Import) (Own, error)
	Bind(Binding) (Encoder[T], error)
}

// Reader is a format's part of a [Deserializer]. It runs once for each topic and schema.
type Reader[T any] func(Binding) (Decoder[T], error)

// hasNil reports whether a nil T stands for a tombstone. A nil slice is an
// empty array, unless it is one of bytes.
func hasNil[T any]() bool {
	switch t := reflect.TypeFor[T](); t.Kind() {
	case reflect.Pointer, reflect.Interface, reflect.Map:
		return true
	case reflect.Slice:
		return t.Elem().Kind() == reflect.Uint8
	default:
		return false
	}
}

func isNil[T any](value T) bool {
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Invalid:
		return true
	case reflect.Pointer, reflect.Map:
		return v.IsNil()
	case reflect.Slice:
		return v.IsNil() && v.Type().Elem().Kind() == reflect.Uint8
	default:
		return false
	}
}
