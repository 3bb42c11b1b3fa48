package serde

import (
	"errors"
	"maps"
	"slices"
	"time"

	"github.com/stempel-registry/stempel/schema"
)

// Naming gives the subject for a topic and the full name of a record type. A
// deserializer, which does not know the type yet, passes an empty name.
type Naming func(topic, record string, isKey bool) (subject string, err error)

var (
	errNoTopic  = errors.New("the subject is named after the topic, which is empty")
	errNoRecord = errors.New("the subject is named after the record type, and this schema has no name")
)

// TopicName gives "topic-key" or "topic-value". It is the default.
func TopicName(topic, _ string, isKey bool) (string, error) {
	switch {
	case topic == "":
		return "", errNoTopic
	case isKey:
		return topic + "-key", nil
	default:
		return topic + "-value", nil
	}
}

// RecordName gives the type's full name; for JSON Schema that is the title.
func RecordName(_, record string, _ bool) (string, error) {
	if record == "" {
		return "", errNoRecord
	}
	return record, nil
}

// TopicRecordName gives "topic-full.Name".
func TopicRecordName(topic, record string, _ bool) (string, error) {
	switch {
	case topic == "":
		return "", errNoTopic
	case record == "":
		return "", errNoRecord
	default:
		return topic + "-" + record, nil
	}
}

// Option changes a serializer or a deserializer.
type Option func(*settings)

// choice is how a serializer picks its schema.
type choice int

const (
	autoRegister choice = iota
	lookupOnly
	useLatest
	useMetadata
	useID
)

type settings struct {
	limits
	isKey, normalize, skipValidation bool

	naming       Naming
	choice       choice
	conflict     bool
	id           SchemaID
	metadata     map[string]string
	references   []schema.Reference
	messageType  string
	framing      Framing
	mostInflated int
	rules        Rules
}

func settle(options []Option) (settings, error) {
	s := settings{naming: TopicName, mostInflated: DefaultMaxInflatedSize, limits: limits{size: 4096, failureTTL: time.Second}}
	for _, option := range options {
		option(&s)
	}
	switch {
	case s.conflict:
		return s, errors.New("give only one of LookupOnly, UseLatest, UseLatestWithMetadata and UseSchema")
	case s.choice == useMetadata && len(s.metadata) == 0:
		return s, errors.New("UseLatestWithMetadata needs at least one property")
	case s.size < 1:
		return s, errors.New("CacheSize must be at least 1")
	case s.framing > AzureBeta:
		return s, errors.New("WithFraming needs one of the framings")
	case s.mostInflated < 1:
		return s, errors.New("MaxInflatedSize must be at least 1")
	case s.naming == nil:
		return s, errors.New("WithNaming needs a function")
	case s.failureTTL < 0 || s.refreshAfter < 0:
		return s, errors.New("RefreshAfter and RememberFailures take no negative time")
	}
	if s.choice != useLatest && s.choice != useMetadata {
		s.refreshAfter = 0
	}
	return s, nil
}

func (s *settings) choose(c choice) {
	s.conflict = s.conflict || s.choice != autoRegister && s.choice != c
	s.choice = c
}

// WithFraming sets the framing that a serializer writes. The default is [Confluent].
func WithFraming(framing Framing) Option { return func(s *settings) { s.framing = framing } }

// MaxInflatedSize bounds the payload of a [GlueZlib] message before compression,
// for readers and writers alike. The default is [DefaultMaxInflatedSize].
func MaxInflatedSize(bytes int) Option { return func(s *settings) { s.mostInflated = bytes } }

// ForKeys is for the keys of records, where the default is their values.
func ForKeys() Option { return func(s *settings) { s.isKey = true } }

// WithNaming sets how subjects are named.
func WithNaming(naming Naming) Option { return func(s *settings) { s.naming = naming } }

// WithSubject uses one subject, whatever the topic and the type.
func WithSubject(subject string) Option {
	return WithNaming(func(string, string, bool) (string, error) { return subject, nil })
}

// LookupOnly makes a serializer fail unless its schema is already registered.
func LookupOnly() Option { return func(s *settings) { s.choose(lookupOnly) } }

// UseLatest makes a serializer write with the subject's latest version.
func UseLatest() Option { return func(s *settings) { s.choose(useLatest) } }

// UseLatestWithMetadata makes a serializer write with the latest version that
// has all these metadata properties.
func UseLatestWithMetadata(properties map[string]string) Option {
	return func(s *settings) {
		s.choose(useMetadata)
		s.metadata = maps.Clone(properties)
	}
}

// UseSchema makes a serializer write with one schema, named by [ID], [GUID] or [VersionUUID].
func UseSchema(id SchemaID) Option {
	return func(s *settings) {
		s.choose(useID)
		s.id = id
	}
}

// RefreshAfter asks for the latest version again, in the background, once the
// answer is this old. By default it is asked for once.
func RefreshAfter(age time.Duration) Option { return func(s *settings) { s.refreshAfter = age } }

// Normalize asks the registry to normalize the schema that it registers or looks up.
func Normalize() Option { return func(s *settings) { s.normalize = true } }

// WithReferences names the registered schemas that the program's own Avro or
// JSON schema refers to.
func WithReferences(references ...schema.Reference) Option {
	return func(s *settings) { s.references = slices.Concat(s.references, references) }
}

// SkipValidation writes and reads JSON messages without validating them.
func SkipValidation() Option { return func(s *settings) { s.skipValidation = true } }

// MessageType names the Protobuf message that [NewJSONSerializer] writes. The
// default is the first in the file. A reader without generated code takes it
// where a frame's indexes may stand for several.
func MessageType(name string) Option { return func(s *settings) { s.messageType = name } }

// CacheSize bounds the pairs of topic and schema that are kept. The default is 4,096.
func CacheSize(entries int) Option { return func(s *settings) { s.size = entries } }

// RememberFailures sets how long a failed call to the registry is answered
// from memory. The default is one second.
func RememberFailures(age time.Duration) Option { return func(s *settings) { s.failureTTL = age } }
