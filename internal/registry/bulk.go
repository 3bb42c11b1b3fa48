package registry

import (
	"cmp"
	"context"
	"errors"
	"math"
	"reflect"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// Import stores another registry's records as they are, in order and all or none.
// Modes do not bind it, since they are among what it copies.
func (r *Registry) Import(ctx context.Context, records []Record, dryRun bool) (client.Imported, error) {
	readings, memo := map[digest]reading{}, new(schema.ImportMemo)
	return write(ctx, r, need{}, func(s *Snapshot, work *workbench) (client.Imported, []change, error) {
		attempt := func(skims bool) (*bulk, error) {
			// Later records rest on earlier ones, so each is tried on a draft that is thrown away.
			r.current.mu.Lock()
			b := &bulk{Snapshot: s.fork(), work: work, readings: readings, dryRun: dryRun, skims: skims}
			r.current.mu.Unlock()
			if err := b.readAhead(records); err != nil {
				return nil, err
			}
			return b, b.takeAll(records)
		}
		work.memo = memo
		b, err := attempt(dryRun)
		if err == nil && dryRun && len(b.Clashes) > 0 {
			b, err = attempt(false)
		}
		if err != nil {
			return client.Imported{}, nil, err
		}
		if dryRun || len(b.Clashes) > 0 {
			return b.Imported, nil, nil
		}
		if b.counters != s.counters {
			b.changes = append(b.changes, setCounters(b.counters))
		}
		return b.Imported, b.changes, nil
	})
}

// bulk is one pass over the records of an import.
type bulk struct {
	*Snapshot
	client.Imported
	work *workbench
	// readings, by submission, outlast the pass, so that the writer parses nothing.
	readings map[digest]reading
	dryRun   bool
	// skims is set for a dry run's first pass, which knows each text by its bytes. Parsing
	// can only show that two are the same, so a pass without a clash need not parse.
	skims   bool
	changes []change
	// at is the record in hand, and removals are those that took a version away.
	at       client.Clash
	removals []client.Clash
}

func (b *bulk) apply(changes ...change) {
	for _, c := range changes {
		c.applyTo(b.Snapshot)
	}
	b.changes = append(b.changes, changes...)
}

func clashAt(place client.Clash, cause error) client.Clash {
	place.Message = cause.Error()
	return place
}

func (b *bulk) takeAll(records []Record) error {
	for i, record := range records {
		b.at = client.Clash{Index: i, RecordKey: record.RecordKey}
		changes, counters := len(b.changes), b.counters
		err := b.take(record)
		if _, refused := errors.AsType[*Error](err); refused {
			b.Clashes = append(b.Clashes, clashAt(b.at, err))
		} else if err != nil {
			return err
		} else if len(b.changes) > changes || b.counters != counters {
			b.Changed++
		}
	}
	for _, removal := range b.removals {
		if err := b.requireLinksTo(ParseName(removal.Subject), removal.Version); err != nil {
			b.Clashes = append(b.Clashes, clashAt(removal, err))
		}
	}
	slices.SortStableFunc(b.Clashes, func(x, y client.Clash) int { return cmp.Compare(x.Index, y.Index) })
	return nil
}

func (b *bulk) take(record Record) error {
	name, limits := ParseName(record.Subject), b.settings.Limits
	switch record.Kind {
	case client.ContextKind:
		return b.takeContext(name, record)
	case client.ConfigKind:
		if err := name.validateScope(limits); err != nil {
			return err
		}
		return b.takeConfig(name, record)
	case client.ModeKind:
		if err := name.validateScope(limits); err != nil {
			return err
		}
		return b.takeMode(name, record)
	case client.VersionKind:
		if err := name.validateSubject(limits); err != nil {
			return err
		}
		return b.takeVersion(name, record)
	case client.SubjectKind:
		return b.takeSubject(name, record)
	case client.KEKKind:
		return b.takeKEK(record)
	case client.DEKKind:
		return b.takeDEK(name, record)
	case client.CounterKind:
		if record.LastID < 0 || record.LastID > math.MaxInt32 {
			return refuse(InvalidSchema, "Invalid id %d: it must be from 0 to %d.", record.LastID, math.MaxInt32)
		}
		b.counters.lastID = max(b.counters.lastID, record.LastID)
		return nil
	}
	return refuse(NotPermitted, "The kind of record %.40q is unknown.", record.Kind)
}

func lacks(field string) error {
	return refuse(NotPermitted, "The record needs %q, or else \"removed\".", field)
}

func (b *bulk) takeConfig(scope Name, record Record) error {
	var config *Config
	if !record.Removed {
		if record.Config == nil {
			return lacks("config")
		}
		config = new(*record.Config)
		if err := config.tidy(scope, b.settings.Limits); err != nil {
			return err
		}
		config.Disabled = config.Disabled && config.Level == schema.None
	}
	if !reflect.DeepEqual(config, b.configs.get(scope.String())) {
		b.apply(setConfig{scope, config})
	}
	return nil
}

func (b *bulk) takeMode(scope Name, record Record) (err error) {
	var mode Mode
	if !record.Removed {
		if mode, err = ParseMode(string(record.Mode)); err != nil {
			return err
		}
	}
	if mode == b.modes.get(scope.String()).mode {
		return nil
	}
	if err = b.requireUnlockedModes(); err == nil {
		b.apply(scopedMode{scope, mode})
	}
	return err
}

func (b *bulk) takeContext(scope Name, record Record) error {
	if err := scope.validateSubject(b.settings.Limits); err != nil {
		return err
	}
	if !scope.isContext() {
		return refuse(InvalidSubject, "%q is not a context: write one as \":.name:\".", scope)
	}
	context, now := scope.Context, b.work.stamped().millis
	missing := b.requireContext(context) != nil
	if record.Removed {
		return b.removeContext(context, missing)
	}
	if record.Details == nil {
		if missing {
			b.apply(b.enterContext(context, now)...)
		}
		return nil
	}
	was, details := b.describeContext(context), record.Details.ContextDetails
	if err := cmp.Or(b.requireFormatFits(was, context, details.Format), requireModest("tags", details.Tags, details.Description), requireModest("properties", details.Properties, "")); err != nil {
		return err
	}
	details.Details = details.dated(was.Details, now)
	if missing {
		b.apply(setContext{context, true})
	}
	if !sameRecord(&details, b.contextDetails.get(context)) {
		b.apply(setContextDetails{context, &details})
	}
	return nil
}

// removeContext only takes the description from the default one.
func (b *bulk) removeContext(context string, missing bool) error {
	if context == DefaultContext {
		if was := b.contextDetails.get(context); !was.bare() {
			b.apply(setContextDetails{context, &ContextDetails{Details: Details{Created: was.Created, Updated: was.Updated}}})
		}
		return nil
	}
	empty := b.subject(Name{Context: context}) == nil
	for range b.namesIn(context) {
		empty = false
		break
	}
	if !empty {
		return refuse(ContextNotEmpty, "The specified context '%s' is not empty.", context)
	}
	if !missing {
		b.apply(b.leaveContext(context)...)
	}
	return nil
}

// dated fills in the times that a source lacks, the same at every import.
func (d Details) dated(was Details, now int64) Details {
	d.Created = cmp.Or(d.Created, was.Created, now)
	d.Updated = cmp.Or(d.Updated, was.Updated, d.Created)
	return d
}

func sameRecord[Record jsonRecord](a, b Record) bool {
	return slices.Equal(mustMarshal(a), mustMarshal(b))
}

func (b *bulk) takeSubject(name Name, record Record) error {
	if err := name.validateSubject(b.settings.Limits); err != nil {
		return err
	}
	was := b.subjectDetails.get(name.String())
	switch {
	case record.Removed:
		if was != nil {
			b.apply(b.removeDetails(name)...)
		}
		return nil
	case record.Details == nil:
		return lacks("details")
	}
	given, now := record.Details, b.work.stamped().millis
	details := &subjectDetails{
		Details: given.dated(cmp.Or(was, &subjectDetails{}).Details, now),
		Format:  cmp.Or(given.Format, b.formatOf(name), schema.Avro), Checkpoint: given.Checkpoint,
	}
	switch err := requireModest("tags", details.Tags, details.Description); {
	case err != nil:
		return err
	case name.isContext():
		return refuse(InvalidSubject, "The record names no subject.")
	case details.Format == Custom || !knownFormat(details.Format):
		return refuse(WrongFormat, "A subject cannot be described with the format %.40q.", details.Format)
	case details.Checkpoint < 0 || details.Checkpoint > math.MaxInt32:
		return refuse(InvalidDetails, "Invalid checkpoint %d.", details.Checkpoint)
	}
	if !sameRecord(details, was) {
		b.apply(append(b.enterContext(name.Context, now), setSubjectDetails{name, details})...)
	}
	return nil
}
