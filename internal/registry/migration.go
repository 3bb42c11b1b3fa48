package registry

import (
	"context"
	"unicode/utf8"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store"
)

const longestSource = 2048

// Migration tells whether the registry is closed while it follows another. It lies
// apart from the modes, which are the source's.
type Migration struct {
	Closed bool   `json:"closed"`
	Source string `json:"source,omitzero"`
}

// Migration needs an admin.
func (r *Registry) Migration(ctx context.Context) (Migration, error) {
	s, err := r.freshForAdmin(ctx, "read the state of a migration")
	if err != nil {
		return Migration{}, err
	}
	return s.migration, nil
}

// SetMigration closes the registry to every change of its data but [Registry.Import], or opens it.
func (r *Registry) SetMigration(ctx context.Context, state Migration) (Migration, error) {
	if !state.Closed {
		state.Source = ""
	}
	return write(ctx, r, need{}, func(s *Snapshot, _ *workbench) (Migration, []change, error) {
		switch {
		case len(state.Source) > longestSource || !utf8.ValidString(state.Source):
			return state, nil, refuse(InvalidDetails, "The source must be UTF-8 of at most %d bytes.", longestSource)
		case state == s.migration:
			return state, nil, nil
		}
		return state, []change{setMigration(state)}, nil
	})
}

func (s *Snapshot) requireOpen() error {
	if s.migration.Closed {
		return refuse(NotPermitted, "The registry is in read-only mode while stempel migrate copies another into it. Make the change there, or wait for the cut-over.")
	}
	return nil
}

// setMigration has a record only while the registry is closed.
type setMigration Migration

func (c setMigration) applyTo(draft *Snapshot) { draft.migration = Migration(c) }

func (c setMigration) encode() store.Change {
	encoded := store.Change{Key: migrationRecord}
	if c.Closed {
		encoded.Value = append([]byte{}, c.Source...)
	}
	return encoded
}

func (c setMigration) audit(before *Snapshot) (AuditEntry, bool) {
	return AuditEntry{Action: client.MigrationSet, Old: auditValue(&before.migration), New: auditValue(new(Migration(c)))}, true
}
