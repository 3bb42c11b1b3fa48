package avro

import (
	"fmt"
	"strconv"

	"github.com/stempel-registry/stempel/schema"
)

func (r *report) typeMismatch(at *place) {
	r.add(schema.AvroTypeMismatch, at, func() (spot, string, string) {
		return at.whole(), r.contrast(at) + ".", r.keepType(at)
	})
}

// unreadBranches reports the written branches that the reader has no type for.
func (r *report) unreadBranches(at *place, unread []int) {
	writers := branchesOf(at.writer)
	first := writers[unread[0]]
	rule := schema.AvroTypeMismatch
	switch at.reader.kind {
	case kindUnion:
		rule = schema.AvroMissingUnionBranch
	case first.kind:
		rule = schema.AvroNameMismatch
	}
	r.add(rule, at, func() (spot, string, string) {
		where := at.whole()
		if at.writer.kind == kindUnion {
			where.below = "/" + strconv.Itoa(unread[0])
		}
		if !at.candidateReads && !at.imported {
			where.offset = first.at.Start
		}
		types := listSome(len(unread), func(i int) string { return describe(writers[unread[i]].node) })
		message := fmt.Sprintf("%s, %s can write %s, which %s cannot read as %s.",
			at.subject(), r.WriterName(), types, r.ReaderName(), describe(at.reader.node))
		advice := fmt.Sprintf("Keep %s in the union.", types)
		if !at.candidateReads {
			advice = fmt.Sprintf("Leave out %s, or put it in a field with another name and a default.", types)
		} else if at.reader.kind != kindUnion || at.writer.kind != kindUnion {
			advice = fmt.Sprintf("Use a union that also has %s.", types)
		}
		return where, message, advice
	}, unread...)
}

func (r *report) nameMismatch(at *place) {
	r.add(schema.AvroNameMismatch, at, func() (spot, string, string) {
		return at.key("name"), r.contrast(at) + ", and the names do not match.", r.aliasAdvice(at)
	})
}

func (r *report) aliasAdvice(at *place) string {
	reader, writer := at.reader.name, at.writer.name
	return r.Either(
		fmt.Sprintf("Add %q to the aliases of %s.", clip(writer.absolute(reader.space)), clip(reader.full)),
		fmt.Sprintf("Keep the name %s: only the reader's aliases count, and %s has none for the new name.", clip(reader.full), r.Old))
}

func (r *report) branchNamespaceChanged(at *place) {
	if r.isNew(cause{rule: schema.AvroNamespaceNeedsAlias, pair: typePair{at.reader.node, at.writer.node}}) {
		r.add(schema.AvroNamespaceNeedsAlias, at, func() (spot, string, string) {
			return at.key("name"), r.contrast(at) + ", and Avro for Java finds this branch of a union only by its full name.", r.aliasAdvice(at)
		})
	}
}

func (r *report) sizeMismatch(at *place) {
	r.add(schema.AvroFixedSizeMismatch, at, func() (spot, string, string) {
		return at.key("size"),
			fmt.Sprintf("%s, %s writes fixed %s as %d bytes but %s reads %d.",
				at.subject(), r.WriterName(), clip(at.writer.name.full), at.writer.size, r.ReaderName(), at.reader.size),
			fmt.Sprintf("Keep the size %d; for another size, add a field with another name and a default.", r.oldType(at).size)
	})
}

func listSymbols(symbols []string) string {
	return listSome(len(symbols), func(i int) string { return clip(symbols[i]) })
}

func (r *report) missingSymbols(at *place, missing []string) {
	r.add(schema.AvroMissingEnumSymbols, at, func() (spot, string, string) {
		symbols, enum := listSymbols(missing), clip(at.reader.name.short)
		return at.key("symbols"),
			fmt.Sprintf("%s, %s can write %s, which enum %s lacks in %s.", at.subject(), r.WriterName(), symbols, enum, r.ReaderName()),
			r.Either(
				fmt.Sprintf("Keep %s, or give enum %s itself a default to read instead.", symbols, enum),
				fmt.Sprintf("First register a version that only gives enum %s a default, and add %s once all readers use it.", enum, symbols))
	})
}

func (r *report) enumDefaultUsed(at *place, missing []string) {
	r.add(schema.AvroEnumDefaultUsed, at, func() (spot, string, string) {
		symbols, fallback := listSymbols(missing), clip(at.reader.defaultSymbol.Text)
		return at.key("symbols"),
			fmt.Sprintf("%s, %s can write %s, which %s reads as %s, the default of enum %s.",
				at.subject(), r.WriterName(), symbols, r.ReaderName(), fallback, clip(at.reader.name.short)),
			fmt.Sprintf("Make sure that readers may take %s for %s.", symbols, fallback)
	})
}

// scalarFault reports a scalar that decodes, but not to the value written.
func (r *report) scalarFault(rule schema.Rule, at *place, key, consequence, advice string) {
	r.add(rule, at, func() (spot, string, string) {
		where := at.key(key)
		where.below = ""
		if advice == "" {
			advice = r.keepType(at)
		}
		return where, r.contrast(at) + ", " + consequence + ".", advice
	})
}

func (r *report) bytesToString(at *place) {
	r.scalarFault(schema.AvroBytesToString, at, "type", "so bytes that are not UTF-8 fail or are garbled", "")
}

func (r *report) logicalTypeChanged(at *place) {
	r.scalarFault(schema.AvroLogicalTypeChanged, at, "logicalType", "so the stored value is given another meaning and is not converted", "")
}

func (r *report) logicalTypeNarrows(at *place) {
	r.scalarFault(schema.AvroLogicalTypeNarrows, at, "logicalType", "which not every written value fits", "")
}

func (r *report) scaleChanged(at *place) {
	r.scalarFault(schema.AvroDecimalScaleChanged, at, "scale", "so the decimal point moves: only the digits are stored", "")
}

func (r *report) precisionDecreased(at *place) {
	r.scalarFault(schema.AvroDecimalPrecisionDecreased, at, "precision", "so a value can have more digits than the reader allows",
		fmt.Sprintf("Use a precision of at %s %d.", r.Either("least", "most"), r.oldType(at).logical.precision))
}

func (r *report) logicalTypeAdded(at *place) {
	r.scalarFault(schema.AvroLogicalTypeAdded, at, "logicalType", "which gives the stored value a meaning that the writer does not state",
		fmt.Sprintf("Make sure that the written values are meant as %s.", at.reader.logical))
}

func (r *report) logicalTypeRemoved(at *place) {
	r.scalarFault(schema.AvroLogicalTypeRemoved, at, "logicalType", "so the reader gets the stored value without its meaning",
		fmt.Sprintf("Keep the type %s, unless readers convert the value themselves.", describe(r.oldType(at))))
}

func (r *report) promotionRounds(at *place) {
	consequence := "which rounds whole numbers above 16777216"
	if at.reader.kind == kindDouble {
		consequence = "which rounds whole numbers above 9007199254740992"
	}
	r.scalarFault(schema.AvroPromotionRounds, at, "type", consequence, "Make sure that the values stay below that, or that rounding does no harm.")
}
