package registry

import (
	"math"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/schema"
)

// Custom is the format of an opaque text: it is never parsed or checked, and
// matches only byte for byte. Its versions are kept apart from all others and have
// no numeric id, so only a read that asks for them can come upon one.
const Custom schema.Format = "CUSTOM"

// Sight says whether a read takes in [Custom] versions.
type Sight bool

// The sights.
const (
	WithoutCustom Sight = false
	WithCustom    Sight = true
)

// seen returns the subject of a name, which is either Custom or not.
func (s *Snapshot) seen(name Name, sight Sight) *subject {
	if held := s.subject(name); held != nil || sight == WithoutCustom {
		return held
	}
	return s.customs.get(name.String())
}

func customVersion(name Name, number int, text string) *Version {
	stored := NewSchema(name.Context, 0, Content{Format: Custom, Text: text})
	stored.prints.canonical = digestOf(text)
	return &Version{Subject: name, Number: number, Schema: stored}
}

func (s *Snapshot) addCustom(sub submission, origin Origin, work *workbench) (*Version, []change, error) {
	if err := s.requireModeFor(Registration{Subject: sub.subject}); err != nil {
		return nil, nil, err
	}
	if s.subject(sub.subject) != nil {
		return nil, nil, refuse(WrongFormat, "Subject '%s' has soft-deleted versions, and cannot take the format %s.", sub.subject, Custom)
	}
	number := s.seen(sub.subject, WithCustom).nextNumber()
	if number > math.MaxInt32 {
		return nil, nil, noNumberLeft(sub.subject)
	}
	v, stamp := customVersion(sub.subject, number, sub.Text), work.stamped()
	v.UUID, v.Origin, v.Created, v.Updated = stamp.uuid, work.signed(origin), stamp.millis, stamp.millis
	return v, []change{setCustom(putVersion(v))}, nil
}

// setCustom is setVersion for a Custom version, whose record holds its text.
type setCustom setVersion

func (c setCustom) applyTo(draft *Snapshot) {
	draft.setVersion(draft.customs, c.subject, c.number, c.version)
}

func (c setCustom) encode() store.Change {
	encoded := store.Change{Key: customRecord + numberedKey(c.subject.String(), c.number)}
	if v := c.version; v != nil {
		encoded.Value = rowWriter(nil).number(v.Created).text(v.Author).text(v.API).bytes(v.UUID[:]).text(v.Schema.Text())
	}
	return encoded
}

func decodeCustom(name Name, number int, value []byte) (change, error) {
	if value == nil {
		return setCustom{subject: name, number: number}, nil
	}
	r := rowReader{rest: value}
	head := Version{Created: r.number(), Origin: Origin{Author: r.text(), API: r.text()}}
	r.fill(head.UUID[:])
	v := customVersion(name, number, r.text())
	v.UUID, v.Origin, v.Created, v.Updated = head.UUID, head.Origin, head.Created, head.Created
	return setCustom(putVersion(v)), r.err
}
