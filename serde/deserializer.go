package serde

import (
	"context"
	"errors"
	"fmt"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// Deserializer reads framed messages into values of type T.
type Deserializer[T any] struct {
	registry
	hasNil bool
	reader Reader[T]
	plans  *cache[readKey, readPlan[T]]
}

// readKey holds the topic because its subject decides in which context an id is sought.
type readKey struct {
	id    SchemaID
	topic string
}

type readPlan[T any] struct {
	hasIndexes bool
	decode     Decoder[T]
}

// NewDeserializer is for packages that add a format.
func NewDeserializer[T any](c *client.Client, reader Reader[T], options ...Option) (*Deserializer[T], error) {
	r, err := newRegistry(c, options)
	if err != nil {
		return nil, err
	}
	if r.choice != autoRegister {
		return nil, errors.New("a deserializer takes the schema that each message names: LookupOnly and the Use options are for serializers")
	}
	return &Deserializer[T]{registry: r, hasNil: hasNil[T](), reader: reader, plans: newCache[readKey, readPlan[T]](r.limits)}, nil
}

// Decode reads a record's value, or with [ForKeys] its key. The schema is named
// by the last header for it, or else by the start of the data. The topic may be
// empty. The result shares no memory with the data.
//
// Nil data is a tombstone. It gives nil, or [ErrTombstone] if T has no nil.
func (d *Deserializer[T]) Decode(ctx context.Context, topic string, data []byte, headers ...Header) (T, error) {
	var value T
	if err := d.DecodeInto(ctx, topic, data, &value, headers...); err != nil {
		var zero T
		return zero, err
	}
	return value, nil
}

// DecodeInto is like [Deserializer.Decode], but replaces a value of the
// caller's, which saves an allocation. After an error that value is undefined.
func (d *Deserializer[T]) DecodeInto(ctx context.Context, topic string, data []byte, into *T, headers ...Header) error {
	if data == nil {
		var zero T
		if *into = zero; !d.hasNil {
			return ErrTombstone
		}
		return nil
	}
	frame, inHeader := data, false
	for i := range headers {
		if headers[i].Key == d.headerName() && headers[i].Value != nil {
			frame, inHeader = headers[i].Value, true
		}
	}
	id, payload, err := ConsumeID(frame)
	if err != nil && inHeader {
		return fmt.Errorf("header %s: %w", d.headerName(), err)
	} else if err != nil {
		return err
	}
	var plan *readPlan[T]
	if e := d.plans.newest(); e != nil && e.key.id == id && e.key.topic == topic {
		plan = d.plans.use(e)
	} else if plan = d.plans.get(readKey{id, topic}); plan == nil {
		if plan, err = d.fill(ctx, readKey{id, topic}); err != nil {
			return err
		}
	}
	var indexes Indexes
	if plan.hasIndexes {
		if indexes, payload, err = ConsumeIndexes(payload); err != nil {
			return fmt.Errorf("schema %s: %w", id, err)
		}
	}
	if inHeader {
		payload = data
	}
	switch err := plan.decode(indexes, payload, into); {
	case err == nil:
		return nil
	case errors.Is(err, ErrMismatch):
		return fmt.Errorf("schema %s: %w", id, err)
	default:
		return fmt.Errorf("schema %s: %w: %w", id, ErrCorrupt, err)
	}
}

func (d *Deserializer[T]) fill(ctx context.Context, key readKey) (*readPlan[T], error) {
	return d.plans.fill(ctx, key, func(ctx context.Context) (*readPlan[T], error) {
		plan, err := d.prepare(ctx, key)
		if err != nil {
			return nil, fmt.Errorf("schema %s: %w", key.id, err)
		}
		return plan, nil
	})
}

func (d *Deserializer[T]) prepare(ctx context.Context, key readKey) (*readPlan[T], error) {
	written, err := d.fetch(ctx, key.id, d.subjectHint(key.topic))
	if err != nil {
		return nil, err
	}
	binding, err := d.binding(ctx, written, reading)
	if err != nil {
		return nil, err
	}
	if binding.Imports, err = d.ownImports(ctx, key.topic); err != nil {
		return nil, err
	}
	binding.refuseMigration = func(isOwn func(Binding) bool) error {
		return d.refuseMigration(ctx, written, d.subjectHint(key.topic), func(format schema.Format, source schema.Source) bool {
			return isOwn(Binding{Format: format, Registered: source, Imports: binding.Imports})
		})
	}
	decode, err := d.reader(binding)
	if err != nil {
		return nil, err
	}
	return &readPlan[T]{hasIndexes: binding.Format == schema.Protobuf, decode: decode}, nil
}
