package avro

import (
	"fmt"

	"github.com/stempel-registry/stempel/schema"
)

// absentField reports a field that only the reader has, once for all writers.
func (r *report) absentField(rule schema.Rule, record *place, index int, words func(at *place) (spot, string, string)) {
	if r.isNew(cause{rule: rule, field: &record.reader.fields[index]}) {
		at := record.field(index, -1)
		r.add(rule, at, func() (spot, string, string) { return words(at) })
	}
}

func (r *report) missingDefault(record *place, index int) {
	r.absentField(schema.AvroMissingDefault, record, index, func(at *place) (spot, string, string) {
		name := at.fieldName()
		if at.candidateReads {
			return at.fieldKey(""),
				fmt.Sprintf("New field %s has no default, and messages of %s lack it.", name, r.Old),
				fmt.Sprintf("Give %s a default%s.", name, renameHint(at))
		}
		return at.fieldKey(""),
			fmt.Sprintf("Field %s is gone from the new schema, and %s has no default for it.", name, r.Old),
			fmt.Sprintf("Keep %s, or first register a version that gives it a default, and remove it once all readers use that.", name)
	})
}

// renameHint suggests an alias where the field stands in the place of one that is gone.
func renameHint(at *place) string {
	if former := formerField(at); former != nil {
		return fmt.Sprintf(", or the alias %q if it is that field renamed", clip(former.name))
	}
	return ""
}

// formerField returns the written field, of the same kind, whose place a new field took.
func formerField(at *place) *field {
	reader, writer := at.parent.reader, at.parent.writer
	if at.readerIndex >= len(writer.fields) {
		return nil
	}
	former := &writer.fields[at.readerIndex]
	if reader.position(former.name) >= 0 || former.typ.kind != at.reader.kind {
		return nil
	}
	return former
}

func (r *report) unusableDefault(record *place, index int) {
	r.absentField(schema.AvroUnusableDefault, record, index, func(at *place) (spot, string, string) {
		name, wanted := at.fieldName(), describe(at.reader.node)
		return at.fieldKey("default"),
			fmt.Sprintf("Messages of %s lack field %s, and its default in %s, %s, is not a valid %s.",
				r.WriterName(), name, r.ReaderName(), describeValue(at.readerField().defaultValue), wanted),
			r.Either(
				fmt.Sprintf("Give %s a default that is a valid %s.", name, wanted),
				fmt.Sprintf("Keep %s, or first register a version that mends its default, and remove it once all readers use that.", name))
	})
}

func (r *report) aliasMatchesTwoFields(at *place, second *field) {
	r.add(schema.AvroAliasMatchesTwoFields, at, func() (spot, string, string) {
		name, one, other := at.fieldName(), clip(at.writerField().name), clip(second.name)
		return at.fieldKey("aliases"),
			fmt.Sprintf("Through its aliases, field %s of %s matches both %s and %s of %s.", name, r.ReaderName(), one, other, r.WriterName()),
			r.Either(
				fmt.Sprintf("Remove the alias %q from %s.", other, name),
				fmt.Sprintf("Do not have both %s and %s: give one a name that is no alias in %s.", one, other, r.Old))
	})
}

func (r *report) aliasTakesField(at *place, rival *field) {
	r.add(schema.AvroAliasTakesField, at, func() (spot, string, string) {
		name, written := at.fieldName(), clip(at.writerField().name)
		return at.fieldKey("aliases"),
			fmt.Sprintf("Fields %s and %s of %s both claim field %s of %s, and a decoder gives its value to only one.",
				clip(rival.name), name, r.ReaderName(), written, r.WriterName()),
			r.Either(
				fmt.Sprintf("Remove the alias %q from %s, and give it a default.", written, name),
				fmt.Sprintf("First register a version in which %s lacks the alias %q.", name, written))
	})
}

func (r *report) fieldAliasIgnored(at *place) {
	record := at.parent
	if r.isNew(cause{rule: schema.AvroNamespaceNeedsAlias, pair: typePair{record.reader.node, record.writer.node}}) {
		r.add(schema.AvroNamespaceNeedsAlias, at, func() (spot, string, string) {
			return record.key("name"),
				fmt.Sprintf("Field %s of %s needs its alias %q, which Avro for Java ignores because %s calls the record %s and not %s.",
					at.fieldName(), r.ReaderName(), clip(at.writerField().name), r.WriterName(), clip(record.writer.name.full), clip(record.reader.name.full)),
				r.aliasAdvice(record)
		})
	}
}
