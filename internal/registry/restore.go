package registry

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/backup"
	"github.com/stempel-registry/stempel/internal/store"
)

// Restored tells what a restore brought in.
type Restored struct {
	backup.Summary
	Subjects, Versions, Schemas int
	// Keys names those that came in, and KeysLeftOut those that the registry
	// had revoked, or whose name was taken.
	Keys, KeysLeftOut []string
}

// Restore puts a backup into an empty registry, all or nothing. The store is not
// touched until the whole file has arrived and is known to load.
func (r *Registry) Restore(ctx context.Context, file io.Reader) (Restored, error) {
	if err := r.RequireRestorable(ctx, 0); err != nil {
		return Restored{}, err
	}
	// This check only spares the upload; the one that counts comes with the commit.
	target, err := r.Fresh(ctx)
	if err == nil {
		err = target.requireEmpty()
	}
	if err != nil {
		return Restored{}, err
	}
	spool, err := backup.NewSpool()
	if err != nil {
		return Restored{}, r.transferFailed(ctx, noTemporaryFile, err)
	}
	defer spool.Discard()
	summary, err := backup.Verify(io.TeeReader(io.LimitReader(file, int64(r.settings.RestoreBytes)+1), spool))
	if err := r.RequireRestorable(ctx, spool.Content().Size()); err != nil {
		return Restored{}, err
	}
	if _, isDisk := errors.AsType[*fs.PathError](err); isDisk {
		return Restored{}, r.transferFailed(ctx, noTemporaryFile, err)
	} else if err != nil {
		return Restored{}, invalidBackup(err)
	}
	trial, err := r.tryLoading(ctx, spool)
	if err != nil {
		return Restored{}, err
	}
	restored := Restored{Summary: summary, Subjects: trial.subjects.Len() + trial.customs.Len(), Versions: trial.versionCount(), Schemas: trial.schemas.Len()}
	trial.subjectDetails.Scan(func(name string, _ *subjectDetails) bool {
		if trial.subjects.get(name) == nil {
			restored.Subjects++
		}
		return true
	})
	if err := r.commitBackup(ctx, spool, trial, &restored); err != nil {
		return Restored{}, err
	}
	r.log.Info("restored a backup", "taken", summary.Taken, "records", summary.Records)
	return restored, nil
}

// RequireRestorable refuses anyone but an admin, and then a file that is large enough
// to fill the temporary directory.
func (r *Registry) RequireRestorable(ctx context.Context, size int64) error {
	if err := r.RequireAdmin(ctx, "restore a backup"); err != nil {
		return err
	}
	if limit := int64(r.settings.RestoreBytes); size > limit {
		return invalidBackup(fmt.Errorf("the file is past the limit of %d bytes (max-restore-size)", limit))
	}
	return nil
}

func invalidBackup(cause error) error {
	return refuse(InvalidBackup, "Nothing was restored: %v.", cause)
}

// requireEmpty is the rule for what a restore may find in its target. A kind of
// record that is not listed here may be present, and stays. That suits what a
// registry has before it can take a restore: keys, and their audit entries.
func (s *Snapshot) requireEmpty() error {
	for _, kind := range []struct {
		name  string
		count int
	}{
		{"subjects, live or soft-deleted", s.subjects.Len()},
		{"schemas", s.schemas.Len()},
		{"config records", s.configs.Len()},
		{"mode records", s.modes.Len()},
		{"contexts", s.contexts.Len()},
		{"subjects with a description or no version", s.subjectDetails.Len()},
		{"KEKs", s.keks.Len()},
		{"Custom subjects", s.customs.Len()},
	} {
		if kind.count > 0 {
			return refuse(NotEmpty, "Nothing was restored: the registry is not empty (%s: %d). Restore into a new store.", kind.name, kind.count)
		}
	}
	if s.migration.Closed {
		return refuse(NotEmpty, "Nothing was restored: the registry is closed for a migration. Restore into a new store.")
	}
	if !s.contextDetails.get(DefaultContext).bare() {
		return refuse(NotEmpty, "Nothing was restored: the registry is not empty (the default context has a description or tags). Restore into a new store.")
	}
	return nil
}

// requireSameIDs refuses a backup in which an id that was used here, and has
// been deleted or lost since, stands for something else.
func (s *Snapshot) requireSameIDs(incoming *Snapshot) (err error) {
	for key := range s.forgotten {
		if meaning, used := incoming.meaningOf(key); used {
			if err := s.requireRemembered(key, meaning); err != nil {
				return refuse(NotEmpty, "Nothing was restored. %v", err)
			}
		}
	}
	s.retired.Scan(func(key string, meaning digest) bool {
		if other, used := incoming.meaningOf(key); used && other != meaning {
			context, id, _ := splitNumberedKey(key)
			err = refuse(NotEmpty, "Nothing was restored: id %d in context %s belonged to another schema here, since deleted, and messages may still carry it. Restore into a new store.", id, context)
		}
		return err == nil
	})
	return err
}

// commitBackup commits on top of the very state that it found empty, so a write
// that races it, through any node, either stops it or comes after it.
func (r *Registry) commitBackup(ctx context.Context, spool *backup.Spool, incoming *Snapshot, restored *Restored) error {
	for {
		if err := r.check(ctx); err != nil {
			return err
		}
		target := r.snapshot()
		if err := cmp.Or(target.authorize(target.callerIn(ctx), need{}), target.requireEmpty()); err != nil {
			return err
		}
		if err := cmp.Or(target.requireSameIDs(incoming), target.requireWayIn(incoming)); err != nil {
			return err
		}
		restored.Keys, restored.KeysLeftOut = target.sortKeys(incoming)
		shift, pruned := joinAudit(target.counters, incoming.counters)
		trail := auditTrail{last: shift + incoming.counters.audited}
		trail.add(auditedOrigin(ctx), restored.auditEntry())
		highest := setCounters{
			lastID: max(r.highestID(), incoming.counters.lastID), sequence: max(target.counters.sequence, incoming.counters.sequence),
			audited: trail.last, pruned: pruned, folded: trail.last,
		}
		_, err := r.store.CommitStream(ctx, target.head, target.restoredChanges(spool, incoming, append(trail.records, highest.encode())))
		switch {
		case errors.Is(err, store.ErrStale):
			continue
		case errors.Is(err, store.ErrUnknownOutcome):
			return r.transferFailed(ctx, "The store's answer was lost, so the registry holds either all of the backup or none", err)
		case err != nil:
			return r.transferFailed(ctx, "Nothing was restored: the store failed", err)
		}
		if err := r.check(context.WithoutCancel(ctx)); err != nil {
			return r.transferFailed(ctx, "The backup is restored, but this node has not loaded it yet", err)
		}
		return nil
	}
}

func (r *Restored) auditEntry() AuditEntry {
	return AuditEntry{Action: client.BackupRestored, New: auditValue(&struct {
		Taken       time.Time `json:"taken"`
		Subjects    int       `json:"subjects"`
		Versions    int       `json:"versions"`
		Keys        []string  `json:"keys,omitempty"`
		KeysLeftOut []string  `json:"keysLeftOut,omitempty"`
	}{r.Taken.UTC(), r.Subjects, r.Versions, r.Keys, r.KeysLeftOut})}
}

// restoredChanges yields a backup's records as they join the target's, and then the
// closing ones. Its audit entries follow those of the target, which keep their numbers.
func (s *Snapshot) restoredChanges(spool *backup.Spool, incoming *Snapshot, closing []store.Change) iter.Seq2[store.Change, error] {
	return func(yield func(store.Change, error) bool) {
		stopped := errors.New("stopped")
		shift, _ := joinAudit(s.counters, incoming.counters)
		_, err := backup.Read(spool.Content(), func(record store.Change) error {
			if record.Key == countersRecord || s.leavesOut(record, incoming) {
				return nil
			}
			if first, isAudit := auditNumber(record.Key); isAudit {
				record.Key = auditKey(shift + first)
			}
			if !yield(record, nil) {
				return stopped
			}
			return nil
		})
		if err != nil {
			if !errors.Is(err, stopped) {
				yield(store.Change{}, err)
			}
			return
		}
		for _, record := range closing {
			if !yield(record, nil) {
				return
			}
		}
	}
}
