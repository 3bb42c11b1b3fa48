package topic

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/cli/migrate"
	"github.com/stempel-registry/stempel/internal/registry"
)

// encryptedMark is the property that says that the sensitive ones are encrypted.
const encryptedMark = "__enc__"

func versionKey(name registry.Name, number int) client.RecordKey {
	return client.RecordKey{Kind: client.VersionKind, Subject: name.String(), Version: number}
}

func contextKey(context string) client.RecordKey {
	return client.RecordKey{Kind: client.ContextKind, Subject: registry.Name{Context: context}.String()}
}

func (r *replay) state() migrate.State {
	settings := maps.Clone(r.settings)
	records := []client.Record{{RecordKey: client.RecordKey{Kind: client.CounterKind}, LastID: r.lastID}}
	var notes []string
	for name, versions := range r.subjects {
		// Old registries wrote no record for a context.
		if key := contextKey(name.Context); name.Context != registry.DefaultContext {
			settings[key] = client.Record{RecordKey: key}
		}
		for number, version := range versions {
			records = append(records, client.Record{RecordKey: versionKey(name, number), Schema: version})
			if _, encrypted := version.Metadata.Property(encryptedMark); encrypted {
				notes = append(notes, fmt.Sprintf("The sensitive metadata of version %d of %q stays encrypted: only the old registry can read it.", number, name))
			}
		}
	}
	for a, exists := range r.associations {
		if exists {
			notes = append(notes, fmt.Sprintf("The association of %q (%q, in %q) with subject %q is not copied: Stempel keeps none.", a.resource, a.part, a.namespace, a.subject))
		}
	}
	records = slices.AppendSeq(records, maps.Values(settings))
	slices.SortFunc(records, func(a, b client.Record) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Subject, b.Subject), cmp.Compare(a.Version, b.Version))
	})
	slices.Sort(notes)
	return migrate.State{Records: records, Notes: slices.Concat(r.notes, notes), Skipped: slices.Sorted(maps.Values(r.skipped))}
}

// gone is asked about keys that the state lacks. Compaction drops tombstones in time,
// so a key that was never seen is gone too, unless a part of the topic is missing.
func (r *replay) gone(key client.RecordKey) bool {
	if removed, seen := r.removed[key]; seen {
		return removed
	}
	switch key.Kind {
	case client.VersionKind:
		return !r.incomplete && r.subjects[registry.ParseName(key.Subject)][key.Version] == nil
	case client.ConfigKind, client.ModeKind, client.ContextKind:
		return !r.incomplete
	}
	return false
}
