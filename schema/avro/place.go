package avro

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// move is a way from a pair of types to a pair inside them.
type move uint8

const (
	atRoot move = iota
	intoField
	intoContent
	intoBranch
)

// place is a pair of types that a decoder resolves. Its parents are the route
// to it from the root of a message.
type place struct {
	parent         *place
	reader, writer use
	// readerIndex and writerIndex are the fields or branches of the parent that
	// lead here. A field that only the reader has leaves writer empty, at -1.
	readerIndex, writerIndex int
	move                     move
	candidateReads           bool
	// imported is set where the candidate's use is in the text of an import.
	imported bool
	// offset is the candidate's use, or the name by which it leads into an import.
	offset int
}

func rootPlace(reader, writer use, direction schema.Direction) *place {
	root := &place{reader: reader, writer: writer, candidateReads: direction != schema.OldReadsNew}
	root.offset = root.candidate().at.Start
	return root
}

func (p *place) candidate() use {
	if p.candidateReads {
		return p.reader
	}
	return p.writer
}

func (p *place) enter(inner place) *place {
	inner.parent, inner.candidateReads, inner.imported, inner.offset = p, p.candidateReads, p.imported, p.offset
	if inner.move == intoField {
		inner.imported = p.candidate().imported
	}
	if at := inner.candidate().at; at != nil && !inner.imported {
		inner.offset = at.Start
	}
	return &inner
}

func (p *place) field(readerIndex, writerIndex int) *place {
	inner := place{move: intoField, readerIndex: readerIndex, writerIndex: writerIndex, reader: p.reader.fields[readerIndex].typ}
	if writerIndex >= 0 {
		inner.writer = p.writer.fields[writerIndex].typ
	}
	return p.enter(inner)
}

func (p *place) content() *place {
	return p.enter(place{move: intoContent, reader: p.reader.inner[0], writer: p.writer.inner[0]})
}

func (p *place) branch(readerIndex, writerIndex int) *place {
	return p.enter(place{
		move: intoBranch, readerIndex: readerIndex, writerIndex: writerIndex,
		reader: branchesOf(p.reader)[readerIndex], writer: branchesOf(p.writer)[writerIndex],
	})
}

// readerField and writerField are for a place that was entered by a field.
func (p *place) readerField() *field { return &p.parent.reader.fields[p.readerIndex] }
func (p *place) writerField() *field { return &p.parent.writer.fields[p.writerIndex] }

// spot is where a difference is reported.
type spot struct {
	*place
	// below continues the path of the place.
	below  string
	offset int
}

// key returns the spot of a key in the candidate's type, or of the whole type.
func (p *place) key(key string) spot {
	at := spot{place: p, offset: p.offset}
	if t := p.candidate(); t.kind.isNamed() && !t.imported {
		at.offset = cmp.Or(t.source.Get(key), t.source).Start
	} else if value := t.at.Get(key); value != nil && !t.kind.isNamed() && !p.imported {
		at.offset = value.Start
	}
	if p.reader.at.Is(jsontree.Object) || p.reader.kind.isNamed() {
		at.below = "/" + key
	}
	return at
}

func (p *place) whole() spot { return spot{place: p, offset: p.offset} }

// fieldKey returns the spot of the field that leads here, or of a key in it.
func (p *place) fieldKey(key string) spot {
	at := spot{place: p.parent, below: "/fields/" + strconv.Itoa(p.readerIndex), offset: p.offset}
	switch {
	case p.imported:
	case p.candidateReads:
		at.offset = cmp.Or(p.readerField().source.Get(key), p.readerField().source).Start
	case p.writerIndex >= 0:
		at.offset = p.writerField().source.Start
	default:
		at.offset = p.parent.writer.source.Get("fields").Start
	}
	return at
}

// path spells the spot as Confluent does: a JSON pointer into the reader, with
// named types in place. Of a very long route it keeps the end.
func (s spot) path() string {
	const mostMoves = 256
	parts := []string{s.below}
	p := s.place
	for ; p.move != atRoot && len(parts) <= mostMoves; p = p.parent {
		switch {
		case p.move == intoField:
			parts = append(parts, "/fields/"+strconv.Itoa(p.readerIndex)+"/type")
		case p.move == intoContent:
			parts = append(parts, "/"+contentKey(p.parent.reader.kind))
		case p.parent.reader.kind == kindUnion:
			parts = append(parts, "/"+strconv.Itoa(p.readerIndex))
		default:
			parts = append(parts, "/"+strconv.Itoa(p.writerIndex))
		}
	}
	if p.move != atRoot {
		parts = append(parts, "/...")
	}
	slices.Reverse(parts)
	return cmp.Or(strings.Join(parts, ""), "/")
}

// subject names the place for the start of a sentence.
func (p *place) subject() string {
	inside := ""
	for ; p.move == intoContent || p.move == intoBranch; p = p.parent {
		if p.move == intoContent {
			inside = "the " + contentKey(p.parent.reader.kind) + " of "
		}
	}
	if p.move == atRoot {
		return "In " + inside + "the message"
	}
	return "In " + inside + "field " + p.fieldName()
}

// fieldName names the reader's field that leads here, with its record unless
// that is the root.
func (p *place) fieldName() string {
	if p.parent.move == atRoot {
		return clip(p.readerField().name)
	}
	return clip(p.parent.reader.name.short) + "." + clip(p.readerField().name)
}

// insideReaderUnion reports whether a recent move was into a reader's union.
func (p *place) insideReaderUnion() bool {
	const mostMoves = 256
	for i := 0; i < mostMoves && p.move != atRoot; i, p = i+1, p.parent {
		if p.move == intoBranch && p.parent.reader.kind == kindUnion {
			return true
		}
	}
	return false
}

// namespace returns the one in force where the reader's type is written.
func (p *place) namespace() string {
	for ; p.move != atRoot; p = p.parent {
		if p.move == intoField {
			return p.parent.reader.name.space
		}
	}
	return ""
}
