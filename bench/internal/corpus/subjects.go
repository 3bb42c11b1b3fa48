// Package corpus makes schemas of a chosen size, in the three formats.
package corpus

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
)

// A stamp is a number in a schema's text that sets it apart from the subject's
// other schemas. A higher stamp gives a schema of the same size that is backward
// compatible with all lower ones, and that differs in structure, not just in text.
const (
	FirstStamp = 10_000_000 // version 1; each later version has the next
	TrialStamp = 20_000_000 // and up: tested but never registered
)

var firstStampText = []byte(strconv.Itoa(FirstStamp))

// Restamp returns version 1's schema, or a request for it, with another stamp.
func Restamp(request []byte, stamp int) []byte {
	return bytes.ReplaceAll(request, firstStampText, strconv.AppendInt(nil, int64(stamp), 10))
}

// Subject is the same on every server.
type Subject struct {
	Name   string
	Format Format
	Body   []byte // of a request that carries version 1
	record record
}

// Text returns the schema of a version, counted from 1.
func (s *Subject) Text(version int) string {
	return string(Restamp([]byte(s.Format.write(s.record)), FirstStamp+version-1))
}

// Words returns what any printing of a version's schema contains.
func (s *Subject) Words(version int) []string {
	words := []string{s.record.namespace, s.record.name, strconv.Itoa(FirstStamp + version - 1)}
	for _, f := range s.record.fields {
		words = append(words, f.name)
	}
	return words
}

// record is a schema in no format yet.
type record struct {
	namespace, name string
	fields          []field
	// byHand chooses a file as a person keeps it over what a serializer sends.
	byHand bool
}

type field struct {
	name, doc string
	kind      kind
}

type kind int

const (
	kindText kind = iota
	kindOptionalText
	kindInteger
	kindDecimal
	kindFlag
	kindTime
	kindList
	kindMap
	kindEnum
	kindNested
)

var topics = []string{"Order", "Payment", "Shipment", "Invoice", "Refund", "Booking", "Claim"}

var fieldPool = []field{
	{"customer_id", "Who placed it", kindInteger},
	{"created_at", "When it was accepted", kindTime},
	{"status", "Where it stands", kindEnum},
	{"email", "Absent for guests", kindOptionalText},
	{"total", "Including tax", kindDecimal},
	{"address", "Where it goes", kindNested},
	{"currency", "ISO 4217 code", kindText},
	{"tags", "Free labels", kindList},
	{"is_gift", "Hides the prices", kindFlag},
	{"coupon", "As the customer typed it", kindOptionalText},
	{"attributes", "Set by the sales channel", kindMap},
	{"quantity", "Number of items", kindInteger},
	{"channel", "Web, app or store", kindText},
}

// Subjects returns subjects that take the formats in turn, or all three if none is
// given. Their names begin with "bench-".
func Subjects(count, schemaBytes int, formats ...Format) []*Subject {
	if len(formats) == 0 {
		formats = Formats
	}
	// The run's name is in every subject and schema, so that all are new to a
	// server that has been measured before.
	run := "r" + strings.ToLower(rand.Text()[:6])
	subjects := make([]*Subject, count)
	for i := range subjects {
		f := formats[i%len(formats)]
		r := record{
			namespace: "com.example." + run,
			name:      fmt.Sprintf("%s%dEvent", topics[i%len(topics)], i),
			byHand:    i/len(formats)%2 == 0,
		}
		r.grow(f, i, schemaBytes)
		name := fmt.Sprintf("bench-%s-%s-value", run, strings.ToLower(r.name))
		subjects[i] = &Subject{Name: name, Format: f, record: r, Body: f.body(r)}
	}
	return subjects
}

// grow adds fields from the pool, beginning at start, until the text has about the size.
func (r *record) grow(f Format, start, size int) {
	const halfAField = 40
	r.fields = []field{{"event_id", "Unique for each event", kindText}}
	for n := 0; len(f.write(*r)) < size-halfAField; {
		// Large schemas grow by a share, so that this stays near linear.
		for range 1 + n/32 {
			next := fieldPool[(start+n)%len(fieldPool)]
			if lap := n / len(fieldPool); lap > 0 {
				next.name += strconv.Itoa(lap + 1)
			}
			r.fields = append(r.fields, next)
			n++
		}
	}
}

// Broken returns the body of a request for a schema that cannot read version 1.
func (s *Subject) Broken() []byte {
	r := s.record
	r.fields = append([]field{{r.fields[0].name, r.fields[0].doc, kindDecimal}}, r.fields[1:]...)
	return s.Format.body(r)
}

func (f Format) body(r record) []byte {
	body, err := json.Marshal(struct {
		Schema string `json:"schema"`
		Type   string `json:"schemaType,omitempty"`
	}{f.write(r), f.SchemaType})
	if err != nil {
		panic(err) // the text is ASCII
	}
	return body
}
