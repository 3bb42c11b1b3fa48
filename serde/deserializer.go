package serde

import (
	"cmp"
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
	format     schema.Format
	hasIndexes bool
	decode     Decoder[T]
	// rules is nil if there are none to run.
	rules *BoundRules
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
	if r.framing != Confluent {
		return nil, errors.New("a deserializer reads every framing: WithFraming is for serializers")
	}
	return &Deserializer[T]{registry: r, hasNil: hasNil[T](), reader: reader, plans: newCache[readKey, readPlan[T]](r.limits)}, nil
}

// Decode reads a record's value, or with [ForKeys] its key. The schema is named
// by the last header for it, or else by the start of the data, in any [Framing];
// [ContentType] makes a header of an Event Hubs message's. The topic may be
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
	var frame Frame
	err := frame.read(data, d.isKey, headers)
	if err == nil && mayBeBeta(data) {
		err = d.settleBeta(ctx, topic, data, &frame)
	}
	if err != nil {
		return err
	}
	id := frame.ID
	var plan *readPlan[T]
	if e := d.plans.newest(); e != nil && e.key.id == id && e.key.topic == topic {
		plan = d.plans.use(e)
	} else if plan = d.plans.get(readKey{id, topic}); plan == nil {
		if plan, err = d.fill(ctx, readKey{id, topic}); err != nil {
			return err
		}
	}
	if frame.Framing != Confluent {
		return d.decodeVersion(ctx, plan, &frame, data, into)
	}
	indexes, payload := Indexes(nil), frame.rest
	if plan.hasIndexes {
		if indexes, payload, err = ConsumeIndexes(payload); err != nil {
			return blame(id, err)
		}
	}
	if frame.InHeader {
		payload = data
	}
	if plan.rules == nil {
		err = plan.decode(indexes, payload, into)
	} else {
		err = plan.decodeRuled(ctx, indexes, payload, into)
	}
	if err != nil {
		return blame(id, err)
	}
	return nil
}

// decodeVersion reads the framings that name a version.
func (d *Deserializer[T]) decodeVersion(ctx context.Context, plan *readPlan[T], frame *Frame, data []byte, into *T) error {
	err := frame.Open(data, plan.format, d.mostInflated, func(indexes Indexes, payload []byte) error {
		if plan.rules != nil {
			return plan.decodeRuled(ctx, indexes, payload, into)
		}
		return plan.decode(indexes, payload, into)
	})
	if err != nil {
		return blame(frame.ID, err)
	}
	return nil
}

func blame(id SchemaID, err error) error {
	if errors.Is(err, ErrMismatch) || errors.Is(err, ErrCorrupt) || errors.Is(err, ErrRuleFailed) {
		return fmt.Errorf("schema %s: %w", id, err)
	}
	return fmt.Errorf("schema %s: %w: %w", id, ErrCorrupt, err)
}

// Frame is [ReadFrame] as [Deserializer.Decode] does it, which asks the
// registry if the data may be [AzureBeta].
func (d *Deserializer[T]) Frame(ctx context.Context, topic string, data []byte, headers ...Header) (Frame, error) {
	frame, err := ReadFrame(data, d.isKey, headers...)
	if err == nil {
		err = d.settleBeta(ctx, topic, data, &frame)
	}
	return frame, err
}

// settleBeta takes data for Azure's beta form only if the registry has that
// version: no message of Confluent's spells out 122 random bits by chance.
func (d *Deserializer[T]) settleBeta(ctx context.Context, topic string, data []byte, frame *Frame) error {
	beta, ok := ReadBetaFrame(data)
	if !ok || frame.InHeader {
		return nil
	}
	if key := (readKey{beta.ID, topic}); d.plans.get(key) == nil {
		_, err := d.fill(ctx, key)
		if _, isRefusal := errors.AsType[*client.Error](err); isRefusal && !errors.Is(err, client.ErrUnavailable) {
			return nil
		} else if err != nil {
			return err
		}
	}
	*frame = beta
	return nil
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
	binding, err := d.binding(ctx, written, Reading)
	if err != nil {
		return nil, err
	}
	if binding.Imports, err = d.ownImports(ctx, key.topic); err != nil {
		return nil, err
	}
	subject := d.subjectHint(key.topic)
	if key.id.kind == byVersion {
		binding.Framing, subject = Glue, written.Subject
	}
	binding.refuseMigration = func(isOwn func(Binding) bool) error {
		return d.refuseMigration(ctx, written, subject, func(format schema.Format, source schema.Source) bool {
			return isOwn(Binding{Format: format, Registered: source, Imports: binding.Imports})
		})
	}
	decode, err := d.reader(binding)
	if err != nil {
		return nil, err
	}
	plan := &readPlan[T]{format: binding.Format, hasIndexes: binding.Format == schema.Protobuf, decode: decode}
	if binding.HasRules {
		plan.rules, err = d.bindRules(ctx, written, key.id, Contract{Binding: binding, Phase: Reading, Topic: key.topic, Subject: cmp.Or(subject, written.Subject)})
	}
	return plan, err
}
