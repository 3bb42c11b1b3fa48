// Package serde puts the id of a schema in front of each message, and on the
// far side fetches and caches that schema. It writes and reads what Confluent's
// serializers do, and is tied to no Kafka library.
//
// Make a [Serializer] or a [Deserializer] with avroserde, protoserde or
// jsonserde. Both are safe for concurrent use, and call the registry only for
// the first message of each topic and schema.
package serde

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// Serializer writes values of type T as framed messages. With a pointer for T
// it allocates nothing beyond what the codec does.
type Serializer[T any] struct {
	registry
	hasNil bool
	// nilPointer is a nil T, if T is a pointer: comparing with it needs no reflection.
	nilPointer any
	writer     Writer[T]
	writerOf   func(T) Writer[T]
	plans      *cache[writeKey[T], writePlan[T]]
}

type writeKey[T any] struct {
	topic  string
	writer Writer[T]
}

type writePlan[T any] struct {
	id     SchemaID
	prefix []byte
	// header is nil if the registry gives no GUIDs.
	header []byte
	append func(dst []byte, value T) ([]byte, error)
}

var errNoClient = errors.New("the registry's client is nil")

// NewSerializer is for packages that add a format.
func NewSerializer[T any](c *client.Client, writer Writer[T], options ...Option) (*Serializer[T], error) {
	s, err := NewMixedSerializer[T](c, nil, options...)
	if err != nil {
		return nil, err
	}
	s.writer = writer
	if len(s.references) > 0 {
		return s, nil
	}
	// With nothing to fetch, a faulty schema shows now and not at the first message.
	if _, err := s.describe(writer, nil); err != nil {
		return nil, err
	}
	return s, nil
}

// NewMixedSerializer is for packages that add a format whose values bring their
// own schemas. Values of the same schema must give writers that are equal.
func NewMixedSerializer[T any](c *client.Client, writerOf func(T) Writer[T], options ...Option) (*Serializer[T], error) {
	r, err := newRegistry(c, options)
	if err != nil {
		return nil, err
	}
	s := &Serializer[T]{registry: r, hasNil: hasNil[T](), writerOf: writerOf, plans: newCache[writeKey[T], writePlan[T]](r.limits)}
	if reflect.TypeFor[T]().Kind() == reflect.Pointer {
		s.nilPointer = *new(T)
	}
	return s, nil
}

// Append appends the schema's id and the value's encoding to dst. On an error
// it returns dst as it was.
//
// A nil pointer, map, interface or []byte is a tombstone, for which the result
// is nil, whatever dst holds.
func (s *Serializer[T]) Append(ctx context.Context, dst []byte, topic string, value T) ([]byte, error) {
	plan, err := s.plan(ctx, topic, value)
	if err != nil {
		return dst, err
	} else if plan == nil {
		return nil, nil
	}
	message, err := plan.append(append(dst, plan.prefix...), value)
	if err != nil {
		return dst, plan.refuse(err)
	}
	return message, nil
}

// AppendWithHeader is like [Serializer.Append], but leaves the payload bare and
// puts the schema's GUID in a header for the record. The header's value is
// shared and must not be changed. A tombstone has a header without a key, which
// is not to be sent.
func (s *Serializer[T]) AppendWithHeader(ctx context.Context, dst []byte, topic string, value T) ([]byte, Header, error) {
	plan, err := s.plan(ctx, topic, value)
	switch {
	case err != nil:
		return dst, Header{}, err
	case plan == nil:
		return nil, Header{}, nil
	case plan.header == nil:
		return dst, Header{}, fmt.Errorf("schema %s: the registry gives no GUID to put in a header", plan.id)
	}
	payload, err := plan.append(dst, value)
	if err != nil {
		return dst, Header{}, plan.refuse(err)
	}
	if payload == nil {
		// An empty payload must not turn into a tombstone.
		payload = []byte{}
	}
	return payload, Header{s.headerName(), plan.header}, nil
}

func (p *writePlan[T]) refuse(cause error) error {
	return fmt.Errorf("schema %s: %w the value: %w", p.id, ErrMismatch, cause)
}

// plan is nil for a tombstone.
func (s *Serializer[T]) plan(ctx context.Context, topic string, value T) (*writePlan[T], error) {
	if s.nilPointer != nil && any(value) == s.nilPointer || s.nilPointer == nil && s.hasNil && isNil(value) {
		return nil, nil
	}
	key := writeKey[T]{topic: topic}
	if s.writerOf != nil {
		key.writer = s.writerOf(value)
	}
	// Comparing here is cheaper than through the cache's type parameter.
	if e := s.plans.newest(); e != nil && e.key.topic == topic && e.key.writer == key.writer {
		return s.plans.use(e), nil
	}
	if plan := s.plans.get(key); plan != nil {
		return plan, nil
	}
	return s.fill(ctx, key)
}

func (s *Serializer[T]) fill(ctx context.Context, key writeKey[T]) (*writePlan[T], error) {
	writer := key.writer
	if writer == nil {
		writer = s.writer
	}
	return s.plans.fill(ctx, key, func(ctx context.Context) (*writePlan[T], error) {
		return s.prepare(ctx, key.topic, writer)
	})
}

func (s *Serializer[T]) describe(writer Writer[T], imports []schema.Import) (Own, error) {
	own, err := writer.Describe(imports)
	if err == nil && own.Text == "" && s.choice <= lookupOnly {
		err = errors.New("there is no schema to register: give one, or use UseLatest or UseSchema")
	}
	return own, err
}

func (s *Serializer[T]) prepare(ctx context.Context, topic string, writer Writer[T]) (*writePlan[T], error) {
	imports, err := s.ownImports(ctx, topic)
	if err != nil {
		return nil, err
	}
	own, err := s.describe(writer, imports)
	if err != nil {
		return nil, err
	}
	// A fixed schema is found without a subject.
	subject, err := s.naming(topic, own.RecordName, s.isKey)
	if err != nil && s.choice != useID {
		return nil, err
	}
	chosen, err := s.pick(ctx, subject, own)
	if err != nil {
		return nil, err
	}
	binding, err := s.binding(ctx, chosen, writing)
	if err != nil {
		return nil, fmt.Errorf("schema %s: %w", chosen.id, err)
	}
	binding.Imports, binding.IsOwn = imports, s.choice <= lookupOnly
	encoder, err := writer.Bind(binding)
	if err != nil {
		return nil, fmt.Errorf("schema %s: %w", chosen.id, err)
	}
	plan := &writePlan[T]{id: chosen.id, prefix: append(chosen.id.Append(nil), encoder.Indexes...), append: encoder.Append}
	if chosen.guid.kind == byGUID {
		plan.header = slices.Clip(append(chosen.guid.Append(nil), encoder.Indexes...))
	}
	return plan, nil
}
