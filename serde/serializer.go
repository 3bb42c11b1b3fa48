// Package serde puts the id of a schema in front of each message, and on the
// far side fetches and caches that schema. It writes and reads what the serializers
// of Confluent, AWS Glue and Azure do, and is tied to no Kafka library.
//
// Make a [Serializer] or a [Deserializer] with avroserde, protoserde or
// jsonserde. Both are safe for concurrent use, and call the registry only for
// the first message of each topic and schema.
package serde

import (
	"cmp"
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
	// header has no key if the framing has none, or the registry gives no GUIDs.
	header Header
	// contentType is Azure's.
	contentType string
	append      func(dst []byte, value T) ([]byte, error)
	// rules is nil if there are none to run.
	rules   *BoundRules
	indexes Indexes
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
	var message []byte
	if plan.rules == nil {
		message, err = plan.append(append(dst, plan.prefix...), value)
	} else {
		message, err = plan.appendRuled(ctx, append(dst, plan.prefix...), value)
	}
	if err == nil && s.framing == GlueZlib {
		message, err = Deflate(message, len(dst), s.mostInflated)
	}
	if err != nil {
		return dst, plan.refuse(err)
	}
	return message, nil
}

// AppendWithHeader is like [Serializer.Append], but leaves the payload bare and
// names the schema in a header for the record: [Confluent]'s, with the GUID, or
// for values [Azure]'s. The header's value is shared and must not be changed. A
// tombstone has a header without a key, which is not to be sent.
func (s *Serializer[T]) AppendWithHeader(ctx context.Context, dst []byte, topic string, value T) ([]byte, Header, error) {
	if s.framing != Confluent && (s.framing != Azure || s.isKey) {
		return dst, Header{}, errors.New("only Confluent's framing, and for values Azure's, has a header: use Append")
	}
	plan, err := s.plan(ctx, topic, value)
	switch {
	case err != nil:
		return dst, Header{}, err
	case plan == nil:
		return nil, Header{}, nil
	case plan.header.Key == "":
		return dst, Header{}, fmt.Errorf("schema %s: the registry gives no GUID to put in a header", plan.id)
	}
	if dst, err = plan.appendBare(ctx, dst, value); err != nil {
		return dst, Header{}, err
	}
	return dst, plan.header, nil
}

// AppendWithContentType is like [Serializer.AppendWithHeader], but returns the
// content type for an Event Hubs message. It needs the [Azure] framing.
func (s *Serializer[T]) AppendWithContentType(ctx context.Context, dst []byte, topic string, value T) ([]byte, string, error) {
	if s.framing != Azure {
		return dst, "", errors.New("only Azure's framing has a content type: use WithFraming")
	}
	plan, err := s.plan(ctx, topic, value)
	if err != nil {
		return dst, "", err
	} else if plan == nil {
		return nil, "", nil
	}
	if dst, err = plan.appendBare(ctx, dst, value); err != nil {
		return dst, "", err
	}
	return dst, plan.contentType, nil
}

func (p *writePlan[T]) appendBare(ctx context.Context, dst []byte, value T) (payload []byte, err error) {
	if p.rules == nil {
		payload, err = p.append(dst, value)
	} else {
		payload, err = p.appendRuled(ctx, dst, value)
	}
	if err != nil {
		return dst, p.refuse(err)
	}
	if payload == nil {
		// An empty payload must not turn into a tombstone.
		payload = []byte{}
	}
	return payload, nil
}

func (p *writePlan[T]) refuse(cause error) error {
	if errors.Is(cause, ErrRuleFailed) {
		return fmt.Errorf("schema %s: %w", p.id, cause)
	}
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
	if s.framing >= Azure && own.Format != "" {
		// Nothing is registered for messages that cannot be framed.
		if _, err := azurePrefix(s.framing, SchemaID{}, own.Format); err != nil {
			return nil, err
		}
	}
	chosen, err := s.pick(ctx, subject, own)
	if err != nil {
		return nil, err
	}
	binding, err := s.binding(ctx, chosen, Writing)
	if err != nil {
		return nil, fmt.Errorf("schema %s: %w", chosen.id, err)
	}
	binding.Imports, binding.IsOwn = imports, s.choice <= lookupOnly
	encoder, err := writer.Bind(binding)
	if err != nil {
		return nil, fmt.Errorf("schema %s: %w", chosen.id, err)
	}
	plan, err := s.frame(ctx, subject, chosen, encoder)
	if err == nil && binding.HasRules {
		binding.MessageType = cmp.Or(own.RecordName, binding.MessageType)
		plan.rules, err = s.bindRules(ctx, chosen, plan.id, Contract{Binding: binding, Phase: Writing, Topic: topic, Subject: cmp.Or(subject, chosen.Subject), Check: encoder.Check})
	}
	if err != nil {
		return nil, fmt.Errorf("schema %s: %w", chosen.id, err)
	}
	return plan, nil
}

func (s *Serializer[T]) frame(ctx context.Context, subject string, chosen found, encoder Encoder[T]) (*writePlan[T], error) {
	id, err := s.frameID(ctx, subject, chosen)
	if err != nil {
		return nil, err
	}
	prefix, err := s.framing.Prefix(id, chosen.Format)
	if err != nil {
		return nil, err
	}
	plan := &writePlan[T]{id: id, prefix: append(prefix, encoder.Indexes...), append: encoder.Append, indexes: encoder.Indexes}
	if s.framing == Azure {
		plan.contentType, plan.header, err = azureNames(id, chosen.Format)
	} else if s.framing == Confluent && chosen.guid.kind == byGUID {
		plan.header = Header{confluentHeader(s.isKey), append(chosen.guid.Append(nil), encoder.Indexes...)}
	}
	plan.header.Value = slices.Clip(plan.header.Value)
	return plan, err
}
