package celrule

import (
	"math/bits"
	"slices"
	"strings"

	"cel.dev/cel-go/common/types"
	"cel.dev/cel-go/common/types/ref"

	"github.com/stempel-registry/stempel/schema"
)

// kinds is a set of CEL's types. A value of a schema often has several: it is
// of a union, or the clients differ on what they hand to a rule.
type kinds uint16

const (
	kindBool kinds = 1 << iota
	kindInt
	kindUint
	kindDouble
	kindString
	kindBytes
	kindList
	kindMap
	kindTimestamp
	kindDuration
	kindDecimal
	kindType
	kindNull

	anyKind = kindNull<<1 - 1
	numbers = kindInt | kindUint | kindDouble | kindDecimal
)

var kindNames = [...]string{"bool", "int", "uint", "double", "string", "bytes", "list", "map", "timestamp", "duration", "decimal", "type", "null"}

func (k kinds) String() string {
	if k == anyKind {
		return "any"
	}
	var names []string
	for ; k != 0; k &= k - 1 {
		names = append(names, kindNames[bits.TrailingZeros16(uint16(k))])
	}
	return strings.Join(names, " | ")
}

// meets reports whether a value of one set can equal one of the other.
func (k kinds) meets(other kinds) bool { return k&other != 0 || k&numbers != 0 && other&numbers != 0 }

var kindsOfCEL = map[types.Kind]kinds{
	types.BoolKind: kindBool, types.IntKind: kindInt, types.UintKind: kindUint, types.DoubleKind: kindDouble,
	types.StringKind: kindString, types.BytesKind: kindBytes, types.ListKind: kindList, types.MapKind: kindMap,
	types.TimestampKind: kindTimestamp, types.DurationKind: kindDuration, types.TypeKind: kindType, types.NullTypeKind: kindNull,
}

func kindsOf(t *types.Type) kinds {
	if t == decimalType {
		return kindDecimal
	}
	if k, ok := kindsOfCEL[t.Kind()]; ok {
		return k
	}
	return anyKind
}

func kindOfValue(value ref.Val) kinds {
	if t, ok := value.Type().(*types.Type); ok {
		return kindsOf(t)
	}
	return anyKind
}

// shape is what is known of a value before there is a message.
type shape struct {
	kinds kinds
	// known is the value, if it is the same for all messages.
	known ref.Val
	// sources are the schema's records, maps and arrays that the value may be.
	sources []*schema.Type
	// loose is set if it may also be a list or map of anything.
	loose bool
	// branches are those of an Avro union, which the Go client keys by name.
	branches []*schema.Type
}

var anything = ofKinds(anyKind)

func ofKinds(k kinds) shape { return shape{kinds: k, loose: k&(kindList|kindMap) != 0} }

func exactlyOf(value ref.Val) shape {
	s := ofKinds(kindOfValue(value))
	s.known = value
	return s
}

// mostSources bounds the work on a shape; one with more is taken as loose.
const mostSources = 256

func (s shape) or(other shape) shape {
	if s.kinds == 0 {
		return other
	}
	merged := shape{kinds: s.kinds | other.kinds, loose: s.loose || other.loose, sources: slices.Clip(s.sources)}
	for _, source := range other.sources {
		if len(merged.sources) == mostSources {
			merged.loose = true
		} else if !slices.Contains(merged.sources, source) {
			merged.sources = append(merged.sources, source)
		}
	}
	return merged
}

// model gives the shapes of a schema's types.
type model struct {
	format  schema.Format
	shapes  map[*schema.Type]shape
	fields  map[*schema.Type]map[string]*schema.Field
	guesses map[misspelling]string
	// steps is what is left of the work that a check may take.
	steps int
}

type misspelling struct {
	record *schema.Type
	name   string
}

func newModel(format schema.Format) *model {
	return &model{
		format: format, steps: mostSteps,
		shapes: map[*schema.Type]shape{}, fields: map[*schema.Type]map[string]*schema.Field{}, guesses: map[misspelling]string{},
	}
}

func (m *model) shapeOf(t *schema.Type) shape {
	if s, ok := m.shapes[t]; ok {
		return s
	}
	var s shape
	for _, alternative := range m.alternatives(t, false) {
		s = s.or(m.plainShape(alternative))
	}
	if s.kinds == 0 {
		s = anything
	}
	if m.format == schema.Avro {
		s.branches = t.Branches
	}
	m.shapes[t] = s
	return s
}

// alternatives flattens unions, and with elements also arrays and maps.
func (m *model) alternatives(t *schema.Type, elements bool) (found []*schema.Type) {
	seen := map[*schema.Type]bool{}
	for queue := []*schema.Type{t}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if m.steps--; next == nil || seen[next] {
			continue
		}
		if seen[next] = true; next.Kind != schema.KindUnion {
			found = append(found, next)
		}
		if queue = append(queue, next.Branches...); elements {
			queue = append(queue, next.Element)
		}
	}
	return found
}

var wellKnown = map[string]kinds{
	"google.protobuf.Timestamp": kindTimestamp, "google.protobuf.Duration": kindDuration,
	"google.protobuf.Struct": kindMap, "google.protobuf.ListValue": kindList, "google.protobuf.Value": anyKind, "google.protobuf.Any": anyKind,
	"google.protobuf.StringValue": kindString, "google.protobuf.BytesValue": kindBytes, "google.protobuf.BoolValue": kindBool,
	"google.protobuf.Int32Value": kindInt, "google.protobuf.Int64Value": kindInt, "google.protobuf.UInt32Value": kindUint,
	"google.protobuf.UInt64Value": kindUint, "google.protobuf.FloatValue": kindDouble, "google.protobuf.DoubleValue": kindDouble,
	"confluent.type.Decimal": kindMap | kindDecimal,
}

var scalarKinds = map[schema.Kind]kinds{
	schema.KindBoolean: kindBool, schema.KindInt: kindInt, schema.KindLong: kindInt, schema.KindFloat: kindDouble, schema.KindDouble: kindDouble,
	schema.KindString: kindString, schema.KindEnum: kindString, schema.KindBytes: kindBytes, schema.KindFixed: kindBytes,
	schema.KindNull: kindNull, schema.KindAny: anyKind,
}

func (m *model) plainShape(t *schema.Type) shape {
	k := scalarKinds[t.Kind]
	switch isProtobuf := m.format == schema.Protobuf; {
	case isProtobuf && wellKnown[t.Name] != 0:
		return ofKinds(wellKnown[t.Name] | kindNull)
	case t.Kind == schema.KindRecord || t.Kind == schema.KindMap:
		return shape{kinds: kindMap, sources: []*schema.Type{t}}
	case t.Kind == schema.KindArray:
		return shape{kinds: kindList, sources: []*schema.Type{t}}
	case isProtobuf && t.Kind == schema.KindEnum:
		k = kindInt
	case isProtobuf && (strings.HasPrefix(t.Name, "uint") || strings.HasPrefix(t.Name, "fixed")):
		k |= kindUint
	case m.format == schema.JSON && k&numbers != 0:
		k |= kindInt | kindDouble
	}
	// A logical type reaches a rule converted in some clients, and raw in others.
	switch logical := t.Logical; {
	case strings.Contains(logical, "timestamp"), strings.HasPrefix(logical, "date"):
		k |= kindTimestamp
	case strings.HasPrefix(logical, "time-"), logical == "duration":
		k |= kindDuration
	case strings.HasSuffix(logical, "decimal"):
		k |= kindDecimal
	case logical == "uuid":
		k |= kindString
	}
	return ofKinds(k)
}

func (m *model) field(record *schema.Type, name string) *schema.Field {
	if m.fields[record] == nil {
		m.fields[record] = make(map[string]*schema.Field, len(record.Fields))
		for _, field := range record.Fields {
			m.fields[record][field.Name] = field
		}
	}
	return m.fields[record][name]
}

// member is the shape of a record's field or a map's value; it has no kinds if
// there is none. listed tells whether the schema names it.
func (m *model) member(of shape, name string) (found shape, listed bool) {
	open := of.loose
	m.steps -= len(of.sources) + len(of.branches)
	for _, source := range of.sources {
		switch field := m.field(source, name); {
		case field != nil:
			found, listed = found.or(m.shapeOf(field.Type)), true
		case source.Open:
			open = true
		case source.Kind == schema.KindMap:
			found = found.or(m.shapeOf(source.Element))
		}
	}
	for _, branch := range of.branches {
		if branch.Name == name {
			found, listed = found.or(m.shapeOf(branch)), true
		}
	}
	if open && (!listed || len(of.sources) > 1 || of.loose) {
		return anything, listed
	}
	return found, listed
}

// unforeseen reports whether JSON objects that list their properties give no
// sign of taking one of this name.
func (m *model) unforeseen(of shape, name string) (lists bool) {
	for _, source := range of.sources {
		m.steps -= len(source.Required)
		if source.Open && !source.OpenByDefault || slices.Contains(source.Required, name) {
			return false
		}
		lists = lists || m.format == schema.JSON && len(source.Fields) > 0
	}
	return lists
}

// elements is the shape of a list's items, and with values of a map's values.
func (m *model) elements(of shape, values bool) (found shape) {
	m.steps -= len(of.sources)
	for _, source := range of.sources {
		switch {
		case source.Kind == schema.KindArray, values && source.Kind == schema.KindMap && !source.Open:
			found = found.or(m.shapeOf(source.Element))
		case values:
			return anything
		case m.format == schema.Protobuf:
			found = found.or(ofKinds(kindString | kindInt | kindUint | kindBool))
		default:
			found = found.or(ofKinds(kindString))
		}
	}
	if of.loose || found.kinds == 0 {
		return anything
	}
	return found
}

// meant returns a field whose name is one slip of the hand from the given one.
func (m *model) meant(of shape, name string) string {
	plain := func(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", "")) }
	given := plain(name)
	for _, source := range of.sources {
		key := misspelling{source, name}
		if _, done := m.guesses[key]; !done {
			m.steps -= len(source.Fields)
			m.guesses[key] = ""
			if i := slices.IndexFunc(source.Fields, func(f *schema.Field) bool { return oneSlipApart(given, plain(f.Name)) }); i >= 0 {
				m.guesses[key] = source.Fields[i].Name
			}
		}
		if m.guesses[key] != "" {
			return m.guesses[key]
		}
	}
	return ""
}

// oneSlipApart allows for one letter more, less or other, or two swapped.
// Short names, and those that differ by a digit, are different on purpose.
func oneSlipApart(a, b string) bool {
	if a == b || min(len(a), len(b)) < 4 {
		return a == b
	}
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	swapped := len(a) == 2 && len(b) == 2 && a[0] == b[1] && a[1] == b[0]
	return (swapped || len(a) <= 1 && len(b) <= 1) && !strings.ContainsAny(a+b, "0123456789")
}
