package avro

import (
	"fmt"
	"sync"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/sides"
)

// report collects the faults of one comparison.
type report struct {
	sides.Of
	faults []fault
	causes map[cause]bool
	// listed and unlisted count faults by whether they refuse the change.
	listed, unlisted map[schema.Severity]int
}

// fault is a difference and the route to it.
type fault struct {
	schema.Difference
	at *place
	// unread lists the written branches that are at fault, if any are.
	unread []int
}

// cause stands for a fault that several routes can lead to.
type cause struct {
	rule  schema.Rule
	field *field
	pair  typePair
}

// wording is a message and advice, worked out only for a fault that is listed.
type wording func() (at spot, message, advice string)

func (r *report) add(rule schema.Rule, at *place, words wording, unread ...int) {
	if r.listed == nil {
		r.listed, r.unlisted = map[schema.Severity]int{}, map[schema.Severity]int{}
	}
	severity := rule.Severity(r.Policy)
	if r.listed[severity] == schema.MostListed {
		r.unlisted[severity]++
		return
	}
	r.listed[severity]++
	where, message, advice := words()
	// Confluent stops at the union, and people search their logs for its name.
	if rule != schema.AvroMissingUnionBranch && stopsDecoder(rule) && at.insideReaderUnion() {
		message += fmt.Sprintf(" So the union around it cannot read the value (%s).", schema.AvroMissingUnionBranch)
	}
	d := schema.Difference{Rule: rule, Path: where.path(), Offset: where.offset, Message: message, Advice: advice}
	if old := r.oldType(at); rule == schema.AvroNameMismatch && old.kind.isNamed() {
		// The advice differs by direction, and an alias is no help if old readers fail too.
		d.Cause = old.name.full
	}
	r.faults = append(r.faults, fault{Difference: d, at: at, unread: unread})
}

func (r *report) isNew(c cause) bool {
	if r.causes[c] {
		return false
	}
	if r.causes == nil {
		r.causes = map[cause]bool{}
	}
	r.causes[c] = true
	return true
}

func (r *report) undecided() {
	r.faults = append(r.faults, fault{Difference: schema.Difference{
		Rule: schema.Undecided, Path: "/", Offset: schema.NoOffset,
		Message: fmt.Sprintf("The comparison with %s takes more than the limit of %d steps.", r.Old, maxSteps),
		Advice:  "Make the change in smaller parts, or register it under a new subject.",
	}})
}

// explain lets each error yield a witness and a fix, should anyone ask.
func (r *report) explain(reader, writer *Schema) {
	if r.listed[schema.Error] == 0 {
		return
	}
	witnesses := &witnessFinder{reader: reader, messages: messageWriter{schema: writer}}
	fixes := &mender{layout: textLayout(reader.Text()), candidate: reader, old: writer}
	if r.Direction == schema.OldReadsNew {
		fixes = &mender{layout: textLayout(writer.Text()), candidate: writer, old: reader}
	}
	for i := range r.faults {
		if f := &r.faults[i]; f.at != nil && f.Rule.Severity(r.Policy) == schema.Error {
			witnesses.othersFail = witnesses.othersFail || stopsDecoder(f.Rule)
			f.Witness = func() *schema.Witness { return witnesses.find(f) }
			f.Fix = sync.OnceValue(func() []schema.Edit { return fixes.mend(f) })
		}
	}
}

// stopsDecoder reports whether a fault keeps two types from being resolved at all.
func stopsDecoder(rule schema.Rule) bool { return rule.Severity(schema.Lenient) == schema.Error }

func (r *report) differences() []schema.Difference {
	if len(r.faults) == 0 {
		return nil
	}
	all := make([]schema.Difference, len(r.faults))
	for i := len(all) - 1; i >= 0; i-- {
		all[i] = r.faults[i].Difference
		severity := all[i].Rule.Severity(r.Policy)
		all[i].Unlisted = r.unlisted[severity]
		delete(r.unlisted, severity)
	}
	return all
}

// contrast says what each side makes of a place, without a full stop.
func (r *report) contrast(at *place) string {
	return fmt.Sprintf("%s, %s writes %s but %s reads %s",
		at.subject(), r.WriterName(), describe(at.writer.node), r.ReaderName(), describe(at.reader.node))
}

// oldType is the type that the older schema has at a place.
func (r *report) oldType(at *place) *node {
	if at.candidateReads {
		return at.writer.node
	}
	return at.reader.node
}

// keepType advises against changing a type in place.
func (r *report) keepType(at *place) string {
	return fmt.Sprintf("Keep the type %s; for the new type, add a field with another name and a default.", describe(r.oldType(at)))
}
