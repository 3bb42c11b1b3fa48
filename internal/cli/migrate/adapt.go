package migrate

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

// survey is one reading of both sides, with the source as the target is to hold it.
type survey struct {
	source, target holdings
	notes, skipped []string
}

// read takes both sides at once. The first that fails ends the other.
func (m *Migration) read(ctx context.Context) (source, target State, err error) {
	progress := m.Progress("Reading the source and the target", unknownTotal)
	group, ctx := errgroup.WithContext(ctx)
	m.target.digests = true
	group.Go(func() (err error) {
		if target, err = m.target.read(ctx, m.Target, progress); err != nil {
			return fmt.Errorf("reading the target %s: %w", m.Target, err)
		}
		return nil
	})
	group.Go(func() (err error) {
		if source, err = m.Source.Read(ctx, progress); err != nil {
			return fmt.Errorf("reading the source %s: %w", m.Source, err)
		}
		return nil
	})
	err = group.Wait()
	return source, target, err
}

func (m *Migration) survey(ctx context.Context, source, target State) (survey, error) {
	s := survey{hold(slices.Clone(source.Records)), hold(target.Records), slices.Clone(source.Notes), slices.Clone(source.Skipped)}
	if err := m.fetchReferents(ctx, &s); err != nil {
		return survey{}, fmt.Errorf("reading the source %s: %w", m.Source, err)
	}
	s.replaceLogical()
	s.raiseCounter()
	s.skipUnknownFormats()
	s.shareProperties()
	s.adaptKeys()
	return s, nil
}

// fetchReferents reads again if a new version refers to one that was not read:
// both may have been registered in mid-reading.
func (m *Migration) fetchReferents(ctx context.Context, s *survey) error {
	var later holdings
	for i := 0; i < len(s.source.records); i++ {
		record := s.source.records[i]
		for _, key := range referents(record) {
			if s.source.get(key) != nil || s.target.get(record.RecordKey) != nil {
				continue
			}
			if later.at == nil {
				state, err := m.Source.Read(ctx, m.Progress("Reading the source again", unknownTotal))
				if err != nil {
					return err
				}
				later = hold(state.Records)
			}
			if found := later.get(key); found != nil {
				s.source.put(*found)
			}
		}
	}
	return nil
}

func (s *survey) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *survey) replaceLogical() {
	for i, record := range s.source.records {
		if record.Config != nil && strings.EqualFold(string(record.Config.Policy), "LOGICAL") {
			config := *record.Config
			config.Policy = schema.Strict
			s.source.records[i].Config = &config
			s.note("In %s, the policy LOGICAL became STRICT.", Describe(record.RecordKey))
		}
	}
}

// skipUnknownFormats leaves out what a registry's plug-in has stored.
func (s *survey) skipUnknownFormats() {
	s.source = hold(slices.DeleteFunc(s.source.records, func(record client.Record) bool {
		version := record.Schema
		if version == nil || slices.Contains([]schema.Format{"", schema.Avro, schema.JSON, schema.Protobuf, client.CustomFormat}, version.Format) {
			return false
		}
		s.skipped = append(s.skipped, fmt.Sprintf("Stempel lacks the format %.40q of %s.", version.Format, Describe(record.RecordKey)))
		return true
	}))
}

func (s *survey) raiseCounter() {
	last := 0
	for _, record := range s.source.records {
		if last = max(last, record.LastID); record.Schema != nil && record.Schema.ID != nil {
			last = max(last, *record.Schema.ID)
		}
	}
	if last > 0 {
		s.source.put(client.Record{RecordKey: counterKey, LastID: last})
	}
}

type contextID struct {
	context string
	id      int
}

func idOf(record client.Record) (contextID, bool) {
	if record.Schema == nil || record.Schema.ID == nil {
		return contextID{}, false
	}
	return contextID{client.ContextOf(record.Subject), *record.Schema.ID}, true
}

// shareProperties serves registries that keep metadata by version, where an id has
// one set here. Tags and rules say what gets encrypted, so those are left to clash.
func (s *survey) shareProperties() {
	first := map[contextID]client.Record{}
	for _, held := range s.target.records {
		if id, ok := idOf(held); ok && s.source.get(held.RecordKey) != nil {
			first[id] = held
		}
	}
	taken := func(record client.Record) bool { return s.target.get(record.RecordKey) != nil }
	// Only metadata that the source itself has under the id is shared, never the target's own.
	models := map[contextID]client.Record{}
	for _, record := range s.source.records {
		id, ok := idOf(record)
		if !ok {
			continue
		}
		held, known := first[id]
		if _, chosen := models[id]; !chosen && (!known || taken(record) && alike(tidyMetadata(record.Schema.Metadata), tidyMetadata(held.Schema.Metadata))) {
			models[id] = record
		}
	}
	for i, record := range s.source.records {
		id, ok := idOf(record)
		model, chosen := models[id]
		if !ok || !chosen || model.RecordKey == record.RecordKey {
			continue
		}
		own, shared := tidyMetadata(record.Schema.Metadata), tidyMetadata(model.Schema.Metadata)
		if !alike(own, shared) && alike(withoutProperties(own), withoutProperties(shared)) {
			version := *record.Schema
			version.Metadata = model.Schema.Metadata
			s.source.records[i].Schema = &version
			s.note("The source gives id %d two sets of properties, so %s has those of %s.", id.id, Describe(record.RecordKey), Describe(model.RecordKey))
		}
	}
}

func withoutProperties(metadata *schema.Metadata) schema.Metadata {
	if metadata == nil {
		return schema.Metadata{}
	}
	return schema.Metadata{Tags: metadata.Tags, Sensitive: metadata.Sensitive}
}
