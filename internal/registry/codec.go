package registry

import (
	"cmp"
	"fmt"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/schema"
)

func encodeCounters(c counters) []byte {
	return rowWriter(nil).number(int64(c.lastID)).number(c.sequence).number(c.audited).number(c.pruned).number(c.folded)
}

func encodeSchema(s *Schema) []byte {
	const header = 160
	attached := s.withoutText().attachments()
	return make(rowWriter, 0, header+len(attached)+len(s.text)).
		text(string(s.Format)).number(s.sequence).bytes(s.GUID[:]).
		bytes(s.prints.canonical[:]).bytes(s.prints.identity[:]).bytes(s.sameness[:]).bytes(s.closure[:]).
		bytes(attached).text(string(s.text))
}

func decodeSchema(texts *textBlocks, context string, id int, value []byte) (*Schema, error) {
	r := rowReader{rest: value}
	s := &Schema{Context: interned(context), ID: id}
	s.Format, s.sequence = schema.Format(r.common()), r.number()
	for _, fixed := range [][]byte{s.GUID[:], s.prints.canonical[:], s.prints.identity[:], s.sameness[:], s.closure[:]} {
		r.fill(fixed)
	}
	if encoded := r.bytes(); len(encoded) > 0 {
		var attached attachments
		if err := json.Unmarshal(encoded, &attached); err != nil {
			return nil, err
		}
		s.References, s.Metadata, s.Rules = attached.References, attached.Metadata, attached.Rules
	}
	packed := r.bytes()
	s.text = packedText(texts.keepBytes(packed))
	return s, cmp.Or(r.err, unpack(packed, func([]byte) {}))
}

func encodeVersion(v *Version) []byte {
	row := make(rowWriter, 0, 96).
		number(int64(v.Schema.ID)).flag(v.Deleted).flag(v.hasSource).number(v.Created).number(v.Updated).
		text(v.Author).text(v.API).bytes(v.UUID[:]).bytes(v.submission[:])
	if former := v.formerUUIDs(); len(former) > 0 {
		row = row.number(int64(len(former)))
		for _, id := range former {
			row = row.bytes(id[:])
		}
	}
	return row
}

func decodeVersion(draft *Snapshot, name Name, number int, value []byte) (*Version, error) {
	r := rowReader{rest: value}
	id := int(r.number())
	v := &Version{
		Subject: name, Number: number, Schema: draft.schemas.withID(name.Context, id),
		Deleted: r.flag(), hasSource: r.flag(), Created: r.number(), Updated: r.number(),
		Origin: Origin{Author: r.common(), API: r.common()},
	}
	r.fill(v.UUID[:])
	r.fill(v.submission[:])
	if len(r.rest) > 0 {
		v.former = new([]uuid.UUID)
		for left := r.number(); left > 0 && r.err == nil; left-- {
			var former uuid.UUID
			r.fill(former[:])
			*v.former = append(*v.former, former)
		}
	}
	if r.err == nil && v.Schema == nil {
		return nil, fmt.Errorf("its schema %d is missing", id)
	}
	return v, r.err
}

// decodeChange is the reverse of encode, for the kinds that are held in memory.
func decodeChange(draft *Snapshot, stored store.Change) (change, error) {
	if stored.Key == "" {
		return nil, errMalformed
	}
	kind, key, value := stored.Key[:1], stored.Key[1:], stored.Value
	name, number, numbered := splitNumberedKey(key)
	var err error
	switch {
	case kind == countersRecord:
		r := rowReader{rest: value}
		decoded := setCounters{lastID: int(r.number()), sequence: r.number()}
		for _, later := range []*int64{&decoded.audited, &decoded.pruned, &decoded.folded} {
			if len(r.rest) > 0 {
				*later = r.number()
			}
		}
		return decoded, r.err
	case kind == configRecord:
		decoded := setConfig{scope: ParseName(key)}
		if value != nil {
			err = json.Unmarshal(value, &decoded.config)
		}
		return decoded, err
	case kind == modeRecord:
		return scopedMode{ParseName(key), Mode(value)}, nil
	case kind == contextRecord:
		return setContext{key, value != nil}, nil
	case kind == retiredRecord && len(value) == len(digest{}):
		return retireID{key, digest(value)}, nil
	case kind == schemaRecord && numbered:
		decoded := setSchema{key: key}
		if value != nil {
			decoded.schema, err = decodeSchema(draft.loading, name, number, value)
		}
		return decoded, err
	case kind == versionRecord && numbered:
		decoded := setVersion{subject: draft.keptName(ParseName(name)), number: number}
		if value != nil {
			decoded.version, err = decodeVersion(draft, decoded.subject, number, value)
		}
		return decoded, err
	case kind == customRecord && numbered:
		return decodeCustom(ParseName(name), number, value)
	case stored.Key == migrationRecord:
		return setMigration{Closed: value != nil, Source: string(value)}, nil
	case kind == kekRecord:
		return decodeKEK(key, value)
	case kind == dekRecord:
		return decodeDEK(key, value)
	case kind == sessionRecord:
		return decodeSession(key, value)
	case kind == keyRecord:
		return decodeKey(key, value)
	case kind == revokedRecord && len(key) == len(digest{}):
		return revokeSecret([]byte(key)), nil
	case kind == contextDetailsRecord:
		details, err := decodeJSON[*ContextDetails](value)
		return setContextDetails{key, details}, err
	case kind == subjectDetailsRecord:
		details, err := decodeJSON[*subjectDetails](value)
		return setSubjectDetails{ParseName(key), details}, err
	case kind == labelsRecord && len(key) == len(uuid.Nil):
		labels, err := decodeJSON[[]Label](value)
		return setLabels{uuid.UUID([]byte(key)), labels}, err
	case kind == failureRecord && len(key) == len(uuid.Nil):
		return decodeFailure(uuid.UUID([]byte(key)), value)
	}
	return nil, errMalformed
}
