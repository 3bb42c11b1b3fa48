package migrate

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/contexts"
)

// kinds has the kinds of record in the order in which they are written; others
// follow them. The counter leads, so that a target that is open gives no id away,
// and keys come before the schemas that would have a producer make new ones.
var kinds = []client.RecordKind{
	client.CounterKind, client.KEKKind, client.DEKKind, client.ContextKind, client.ConfigKind, client.ModeKind, client.VersionKind, client.SubjectKind,
}

func rank(kind client.RecordKind) int {
	if at := slices.Index(kinds, kind); at >= 0 {
		return at
	}
	return len(kinds)
}

var counterKey = client.RecordKey{Kind: client.CounterKind}

func versionKey(subject string, version int) client.RecordKey {
	return client.RecordKey{Kind: client.VersionKind, Subject: subject, Version: version}
}

// Describe names a record for people.
func Describe(key client.RecordKey) string {
	switch key.Kind {
	case client.VersionKind:
		return fmt.Sprintf("version %d of %s", key.Version, key.Subject)
	case client.KEKKind:
		return "KEK " + key.KEK
	case client.DEKKind:
		return fmt.Sprintf("version %d of the %s DEK of %s under KEK %s", key.Version, key.Algorithm, key.Subject, key.KEK)
	case client.CounterKind:
		return "the id counter"
	case client.ContextKind, client.SubjectKind:
		return fmt.Sprintf("%s %s", key.Kind, cmp.Or(key.Subject, "."))
	}
	return fmt.Sprintf("the %s of %s", key.Kind, cmp.Or(key.Subject, "the default context"))
}

// holdings is what a registry holds, in order and by key.
type holdings struct {
	records []client.Record
	at      map[client.RecordKey]int
}

func hold(records []client.Record) holdings {
	h := holdings{records, make(map[client.RecordKey]int, len(records))}
	for i, record := range records {
		h.at[record.RecordKey] = i
	}
	return h
}

func (h holdings) get(key client.RecordKey) *client.Record {
	if i, ok := h.at[key]; ok {
		return &h.records[i]
	}
	return nil
}

func (h *holdings) put(record client.Record) {
	if held := h.get(record.RecordKey); held != nil {
		*held = record
		return
	}
	h.at[record.RecordKey] = len(h.records)
	h.records = append(h.records, record)
}

// subjects counts the versions of each subject.
func (h holdings) subjects() map[string]int {
	counts := map[string]int{}
	for _, record := range h.records {
		if record.Kind == client.VersionKind {
			counts[record.Subject]++
		}
	}
	return counts
}

// referents returns the keys of the versions that a record refers to.
func referents(record client.Record) (keys []client.RecordKey) {
	if record.Schema != nil {
		for _, reference := range record.Schema.References {
			keys = append(keys, versionKey(contexts.Qualify(reference.Subject, client.ContextOf(record.Subject)), reference.Version))
		}
	}
	return keys
}

// inWritingOrder sorts by kind, and puts each version after those that it refers to.
func inWritingOrder(records []client.Record) []client.Record {
	all, placed := hold(records), make([]bool, len(records))
	ordered := make([]client.Record, 0, len(records))
	var place func(i int)
	place = func(i int) {
		if placed[i] {
			return
		}
		placed[i] = true
		for _, key := range referents(records[i]) {
			if referent, ok := all.at[key]; ok {
				place(referent)
			}
		}
		ordered = append(ordered, records[i])
	}
	for turn := range len(kinds) + 1 {
		for i := range records {
			if rank(records[i].Kind) == turn {
				place(i)
			}
		}
	}
	return ordered
}
