package web

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/stempel-registry/stempel/internal/registry"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/serde"
	"github.com/stempel-registry/stempel/serde/avroserde"
	"github.com/stempel-registry/stempel/serde/jsonserde"
	"github.com/stempel-registry/stempel/serde/protoserde"
)

const (
	// mostMessageBytes is about Kafka's default, and also holds once a message is inflated.
	mostMessageBytes = 1 << 20
	// mostPastedBytes has room for the largest message as a dump.
	mostPastedBytes     = 6 * mostMessageBytes
	mostMessageJSONSize = 16 << 20
)

var messageTranscoders = map[schema.Format]serde.Transcoder{
	schema.Avro: avroserde.Transcoder{}, schema.Protobuf: protoserde.Transcoder{}, schema.JSON: jsonserde.Transcoder{},
}

// pastedMessage is a message, and what travels beside it, as someone typed it.
type pastedMessage struct {
	Text     string
	Notation byteNotation
	// ContentType is Azure's, and Header the value of Confluent's.
	ContentType, Header string
	// Subject is the subject or context in which an id is sought.
	Subject     string
	MessageType string
}

// decodedMessage is as much as could be learnt of a message.
type decodedMessage struct {
	pastedBytes
	Frame *serde.Frame
	// Version holds the schema that the frame names.
	Version     *registry.Version
	MessageType string
	Value       serde.JSON
}

// unreadableMessage is a fault of the message's, in words for whoever pasted it.
type unreadableMessage struct{ error }

func unreadablef(format string, args ...any) error {
	return unreadableMessage{fmt.Errorf(format, args...)}
}

// decodeMessage runs no data rule, so what was encrypted stays so.
func decodeMessage(ctx context.Context, r *registry.Registry, view registry.View, pasted pastedMessage) (found decodedMessage, err error) {
	if found, err = pasted.framed(); err != nil {
		return found, err
	}
	if beta, ok := serde.ReadBetaFrame(found.data); ok && !found.Frame.InHeader {
		if _, err := view.ByUUID(beta.ID.UUID(), registry.WithCustom); err == nil {
			found.Frame = &beta
		}
	}
	if found.Version, err = versionOfFrame(view.Snapshot, found.Frame, pasted.Subject); err != nil {
		return found, view.Vouch(err)
	}
	source, err := view.Source(found.Version.Schema)
	if err != nil {
		return found, err
	}
	leave, err := r.Work(ctx)
	if err != nil {
		return found, err
	}
	defer leave()
	if err := found.readValue(source, pasted.MessageType); errors.Is(err, serde.ErrTooLarge) {
		return found, unreadablef("as JSON the message is larger than the limit of %s; stempel decode has none", humanize.IBytes(mostMessageJSONSize))
	} else if err != nil {
		return found, unreadableMessage{err}
	}
	return found, nil
}

func (m pastedMessage) headers() ([]serde.Header, error) {
	var headers []serde.Header
	if m.ContentType != "" {
		header := serde.ContentType(m.ContentType)
		if !strings.Contains(m.ContentType, "/") {
			header.Key = serde.AzureIDHeader
		}
		if _, err := serde.ReadFrame(nil, false, header); err != nil {
			return nil, unreadablef("the content type is not avro/binary+ or application/json+ and an id of 32 hex digits")
		}
		headers = append(headers, header)
	}
	if m.Header != "" {
		readings, err := readPasted(m.Header, "")
		if err != nil {
			return nil, unreadablef("the header is %w", err)
		}
		best := slices.IndexFunc(readings, func(reading pastedBytes) bool {
			_, _, err := serde.ConsumeID(reading.data)
			return err == nil
		})
		headers = append(headers, serde.Header{Key: serde.ValueHeader, Value: append([]byte{}, readings[max(best, 0)].data...)})
	}
	return headers, nil
}

// framed takes the first reading of the text that has a frame.
func (m pastedMessage) framed() (decodedMessage, error) {
	tooLarge := unreadablef("the message is larger than the limit of %s; stempel decode takes larger ones", humanize.IBytes(mostMessageBytes))
	if len(m.Text)+len(m.Header) > mostPastedBytes {
		return decodedMessage{}, tooLarge
	}
	headers, err := m.headers()
	if err != nil {
		return decodedMessage{}, err
	}
	readings, err := readPasted(m.Text, m.Notation)
	if err != nil {
		return decodedMessage{}, unreadablef("the message is %w", err)
	}
	var firstFault error
	for _, reading := range readings {
		if len(reading.data) > mostMessageBytes {
			return decodedMessage{}, tooLarge
		}
		frame, err := serde.ReadFrame(reading.data, false, headers...)
		if err == nil {
			return decodedMessage{pastedBytes: reading, Frame: &frame}, nil
		}
		if firstFault == nil {
			firstFault = unreadableMessage{err}
		}
	}
	return decodedMessage{pastedBytes: readings[0]}, firstFault
}

func versionOfFrame(s *registry.Snapshot, frame *serde.Frame, hint string) (*registry.Version, error) {
	if frame.Framing != serde.Confluent {
		return s.ByUUID(frame.ID.UUID(), registry.WithCustom)
	}
	id, isNumber := frame.ID.ID()
	if !isNumber {
		for _, held := range s.ByGUID(frame.ID.UUID()) {
			if v, err := s.ByID(held.ID, registry.Name{Context: held.Context}); err == nil {
				return v, nil
			}
		}
		return nil, &registry.Error{Kind: registry.SchemaNotFound, Message: fmt.Sprintf("No schema has the GUID %s.", frame.ID)}
	}
	if hint != "" {
		return s.ByID(id, registry.ParseName(hint))
	}
	// Imported ids overlap, and the wrong schema may well read the bytes.
	var found *registry.Version
	for context := range s.Contexts() {
		switch v, err := s.ByID(id, registry.Name{Context: context}); {
		case err != nil:
		case found == nil:
			found = v
		case found.Schema.GUID != v.Schema.GUID:
			return nil, unreadablef("id %d is one schema in subject %q and another in %q: name the subject", id, found.Subject, v.Subject)
		}
	}
	if found == nil {
		return s.ByID(id, registry.ParseName(""))
	}
	return found, nil
}

func (m *decodedMessage) readValue(source schema.Source, messageType string) error {
	stored := m.Version.Schema
	transcoder, ok := messageTranscoders[stored.Format]
	if !ok {
		return fmt.Errorf("the schema's format is %s, which only its own programs can read", stored.Format)
	}
	if err := serde.RequirePlainPayload(stored.Rules); err != nil {
		return err
	}
	binding := serde.Binding{Format: stored.Format, Registered: source, MessageType: messageType, MaxJSONSize: mostMessageJSONSize}
	if m.Frame.Framing != serde.Confluent {
		binding.Framing = serde.Glue
	}
	decode, err := transcoder.ToJSON(binding)
	if err != nil {
		return err
	}
	return m.Frame.Open(m.data, stored.Format, mostMessageBytes, func(indexes serde.Indexes, payload []byte) (err error) {
		if stored.Format == schema.Protobuf {
			if m.MessageType, err = protoserde.MessageName(binding, indexes); err != nil {
				return err
			}
		}
		var value serde.JSON
		if err = decode(indexes, payload, &value); err == nil {
			m.Value = value
		}
		return err
	})
}

// framing says in words how the message names its schema.
func (m decodedMessage) framing() string {
	place := "before the payload"
	if m.Frame.InHeader {
		place = "in a header"
	}
	switch m.Frame.Framing {
	case serde.Glue:
		return "AWS Glue"
	case serde.GlueZlib:
		return "AWS Glue, compressed with zlib"
	case serde.Azure:
		return "Azure, " + place
	case serde.AzureBeta:
		return "Azure's preview form"
	}
	if _, isNumber := m.Frame.ID.ID(); isNumber {
		return "Confluent, an id " + place
	}
	return "Confluent, a GUID " + place
}

// skippedRules names those that a consumer would run.
func (m decodedMessage) skippedRules() (names []string) {
	domain, _ := serde.ClientRules(m.Version.Schema.Rules)
	for _, rule := range domain {
		if serde.Reading.Includes(rule) {
			names = append(names, rule.Name)
		}
	}
	return names
}
