package registry

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store"
)

const (
	// revisedAtOnce bounds the audit records that one commit removes or folds.
	revisedAtOnce = 2000
	// fewestFolded spares a quiet registry the writes of folding.
	fewestFolded = 32
)

// errEnough ends a read of the store early.
var errEnough = errors.New("enough")

// pruneAudit removes the oldest records, up to the first with an entry that is not before a time.
func (r *Registry) pruneAudit(ctx context.Context, before time.Time) error {
	return r.reviseAudit(func(s *Snapshot) (changes []change, err error) {
		var last int64
		err = r.readAuditRecords(ctx, s, s.counters.pruned, func(record store.Change, entries []AuditEntry) error {
			// The last entry of a fold is not its youngest if a node's clock was behind.
			if slices.ContainsFunc(entries, func(e AuditEntry) bool { return e.Time.UnixMilli() >= before.UnixMilli() }) {
				return errEnough
			}
			changes, last = append(changes, setAudit{Key: record.Key}), entries[len(entries)-1].Number
			return nil
		})
		if len(changes) == 0 {
			return nil, err
		}
		return append(changes, setCounters{pruned: last}), err
	})
}

// foldAudit joins the records of recent commits, and compresses them. It also writes
// again the ids that those commits retired. Both would otherwise lie scattered among
// rows that are deleted, and keep nearly empty pages of the store in use for ever.
func (r *Registry) foldAudit(ctx context.Context) error {
	return r.reviseAudit(func(s *Snapshot) (_ []change, err error) {
		var f folding
		err = r.readAuditRecords(ctx, s, max(s.counters.pruned, s.counters.folded), func(record store.Change, entries []AuditEntry) error {
			f.add(record, entries[0], entries[len(entries)-1])
			f.noteRetired(s, entries)
			return nil
		})
		if f.records < fewestFolded {
			return nil, err
		}
		f.closeFold()
		return append(append(f.changes, f.lasting...), setCounters{folded: f.last}), err
	})
}

// folding gathers the changes of one commit of [Registry.foldAudit].
type folding struct {
	// lasting are apart from the tombstones, so that they get revisions side by side.
	changes, lasting []change
	records          int
	last             int64
	// rows are those of the open fold, which starts with the entry opener.
	rows   rowWriter
	opener AuditEntry
}

func (f *folding) add(record store.Change, oldest, newest AuditEntry) {
	f.records, f.last = f.records+1, newest.Number
	const room = largestCompressed / 2
	// A fold is pruned whole, so its span is how long an entry may outlive its retention.
	if newest.Number-f.opener.Number >= entriesPerRecord || newest.Time.Sub(f.opener.Time) > tidyInterval || len(f.rows)+len(record.Value) > room {
		f.closeFold()
	}
	switch {
	case len(record.Value) > room:
		return
	case len(f.rows) == 0:
		f.opener = oldest
	default:
		f.changes = append(f.changes, setAudit{Key: record.Key})
	}
	f.rows = f.rows.bytes(record.Value)
}

func (f *folding) closeFold() {
	if len(f.rows) > 0 {
		f.lasting = append(f.lasting, setAudit{Key: auditKey(f.opener.Number), Value: append([]byte{foldedMark}, pack(f.rows)...)})
		f.rows = f.rows[:0]
	}
}

func (f *folding) noteRetired(s *Snapshot, entries []AuditEntry) {
	for _, entry := range entries {
		if entry.Action != client.VersionPurged || entry.ID == nil {
			continue
		}
		key := numberedKey(ParseName(entry.Subject).Context, *entry.ID)
		if meaning, retired := s.retired.Get(key); retired {
			f.lasting = append(f.lasting, retireID{key, meaning})
		}
	}
}

// readAuditRecords visits some of the records after an entry's number, oldest first.
// The entries come without their values.
func (r *Registry) readAuditRecords(ctx context.Context, s *Snapshot, after int64, visit func(store.Change, []AuditEntry) error) error {
	if after >= s.counters.audited {
		return nil
	}
	var entries []AuditEntry
	left := revisedAtOnce
	_, err := r.store.Read(ctx, store.Range{From: auditKey(after + 1), To: auditKey(s.counters.audited + 1)}, func(record store.Entry) error {
		if left--; left < 0 {
			return errEnough
		}
		entries = entries[:0]
		err := decodeAudit(record.Change, AuditQuery{}, func(entry AuditEntry) {
			entry.Old, entry.New = nil, nil
			entries = append(entries, entry)
		})
		if err != nil || len(entries) == 0 {
			return err
		}
		return visit(record.Change, entries)
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

// reviseAudit commits one step after another, until one has no changes.
func (r *Registry) reviseAudit(step func(*Snapshot) ([]change, error)) error {
	for {
		s := r.snapshot()
		changes, err := step(s)
		if err != nil || len(changes) == 0 {
			return err
		}
		err = r.enqueue(&pendingWrite{decide: func(draft *Snapshot) ([]change, error) {
			if draft.epoch != s.epoch || draft.counters.pruned != s.counters.pruned || draft.counters.folded != s.counters.folded {
				return nil, errStale
			}
			return changes, nil
		}})
		if errors.Is(err, errStale) {
			return nil // another node is at it, or the store was put back
		} else if err != nil {
			return err
		}
	}
}

// setAudit replaces an audit record or, without a value, removes it.
type setAudit store.Change

func (setAudit) applyTo(*Snapshot) {}

func (setAudit) audit(*Snapshot) (AuditEntry, bool) { return AuditEntry{}, false }

func (c setAudit) encode() store.Change { return store.Change(c) }
