package avroserde

import (
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"

	library "github.com/twmb/avro"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
)

type writer[T any] struct{ text string }

type appender[T any] = func(dst []byte, value T) ([]byte, error)

func (w writer[T]) Describe(imports []schema.Import) (serde.Own, error) {
	if w.text == "" {
		return serde.Own{}, nil
	}
	own, err := compileOwn(w.text, imports)
	if err != nil {
		return serde.Own{}, err
	}
	return serde.Own{File: serde.File{Text: w.text}, Format: schema.Avro, RecordName: own.parsed.FullName()}, nil
}

func (w writer[T]) Bind(b serde.Binding) (serde.Encoder[T], error) {
	registered, err := compileRegistered(b)
	if err != nil {
		return serde.Encoder[T]{}, err
	}
	encode, err := w.appenderFor(registered, b)
	if err == nil && registered.isRaw(b) {
		encode = withoutLength(encode)
	}
	return serde.Encoder[T]{Append: encode}, err
}

func (w writer[T]) appenderFor(registered compiled, b serde.Binding) (appender[T], error) {
	if w.text == "" {
		if path := unknownField(reflect.TypeFor[T](), registered.root, false); path != "" {
			return nil, fmt.Errorf("%w: it has no field %s, whose value would be lost", serde.ErrMismatch, path)
		}
		return direct[T](registered), nil
	}
	if b.IsOwn {
		return direct[T](registered), nil
	}
	own, err := compileOwn(w.text, b.Imports)
	if err != nil {
		return nil, err
	}
	if own.parsed.Identity() == registered.parsed.Identity() {
		return direct[T](registered), nil
	}
	return converting[T](own, registered)
}

func direct[T any](c compiled) appender[T] {
	if isStruct[T]() {
		return screened[T](c)
	}
	return func(dst []byte, value T) ([]byte, error) {
		dst, err := c.encode(dst, value)
		if err != nil {
			return nil, err
		}
		if path := unknownKey(value, c.root); path != "" {
			return nil, fmt.Errorf("there is no field %q", path)
		}
		return dst, nil
	}
}

// converting writes a value with its own schema and reads that as the registered one.
func converting[T any](own, registered compiled) (appender[T], error) {
	resolved, err := resolve(own, registered)
	if err != nil {
		return nil, err
	}
	if path := lostField(own.root, registered.root, map[[2]*node]bool{}); path != "" {
		return nil, fmt.Errorf("%w: it has no field or symbol %s, whose value would be lost", serde.ErrMismatch, path)
	}
	encode := direct[T](own)
	if slices.Equal(own.codec.Canonical(), registered.codec.Canonical()) {
		return encode, nil
	}
	return func(dst []byte, value T) ([]byte, error) {
		scratch, err := encode(dst, value)
		if err != nil {
			return nil, err
		}
		var converted any
		if _, err := resolved.Decode(scratch[len(dst):], &converted, library.TaggedUnions()); err != nil {
			return nil, err
		}
		return registered.encode(scratch[:len(dst)], converted)
	}, nil
}

func withoutLength[T any](encode appender[T]) appender[T] {
	return func(dst []byte, value T) ([]byte, error) {
		start := len(dst)
		dst, err := encode(dst, value)
		if err != nil {
			return nil, err
		}
		_, size := binary.Varint(dst[start:])
		return slices.Delete(dst, start, start+size), nil
	}
}

func isStruct[T any]() bool {
	t := reflect.TypeFor[T]()
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t.Kind() == reflect.Struct
}
