package registry

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store"
)

// The entries of a commit share records, so that a batch of writes pays for one
// row. A record's key is the number of its first entry, which makes any run of
// entries a short range of keys.
const (
	entriesPerRecord = 64
	// auditRecordBytes closes a record early. Only configs can be large.
	auditRecordBytes = 64 << 10
	// foldedMark, which starts no time, is followed by the packed rows of several commits.
	foldedMark = 0
)

func auditKey(number int64) string {
	return string(binary.BigEndian.AppendUint64([]byte(auditRecord), uint64(number)))
}

// auditNumber reports false for a record of another kind.
func auditNumber(key string) (first int64, ok bool) {
	if len(key) != len(auditRecord)+8 || key[:1] != auditRecord {
		return 0, false
	}
	return int64(binary.BigEndian.Uint64([]byte(key[1:]))), true
}

// auditTrail gathers the entries of one commit.
type auditTrail struct {
	// last is the number of the newest entry, in the log or here.
	last    int64
	records []store.Change
	// room is how many more entries the last record takes.
	room int
}

func (t *auditTrail) add(origin Origin, entry AuditEntry) {
	t.last++
	if t.room == 0 {
		t.records = append(t.records, store.Change{Key: auditKey(t.last), Value: make(rowWriter, 0, 128).number(time.Now().UnixMilli())})
		t.room = entriesPerRecord
	}
	record := &t.records[len(t.records)-1]
	row := rowWriter(record.Value).text(origin.Author).text(origin.API).text(string(entry.Action)).text(entry.Subject).
		number(int64(entry.Version)).flag(entry.Forced).flag(entry.ID != nil)
	if entry.ID != nil {
		row = row.number(int64(*entry.ID))
	}
	record.Value = row.bytes(entry.Old).bytes(entry.New)
	if t.room--; len(record.Value) >= auditRecordBytes {
		t.room = 0
	}
}

// decodeAudit visits a record's entries, unless none can match a query. Their values
// are valid only during the visit.
func decodeAudit(record store.Change, query AuditQuery, visit func(AuditEntry)) (err error) {
	first, ok := auditNumber(record.Key)
	if !ok {
		return errMalformed
	}
	next := first
	decodeRow := func(row []byte) error {
		r := rowReader{rest: row}
		for committed := r.number(); len(r.rest) > 0; next++ {
			entry := r.auditEntry(next, committed)
			if next-first >= entriesPerRecord {
				return errMalformed
			} else if r.err == nil {
				visit(entry)
			}
		}
		return r.err
	}
	packed, folded := bytes.CutPrefix(record.Value, []byte{foldedMark})
	if !folded {
		if !query.mayMatchIn(record.Value) {
			return nil
		}
		return decodeRow(record.Value)
	}
	damage := unpack(packed, func(rows []byte) {
		if !query.mayMatchIn(rows) {
			return
		}
		for r := (rowReader{rest: rows}); len(r.rest) > 0 && err == nil; {
			err = decodeRow(r.bytes())
		}
	})
	return cmp.Or(damage, err)
}

func (r *rowReader) auditEntry(number, committed int64) AuditEntry {
	entry := AuditEntry{
		Number: number, Time: time.UnixMilli(committed).UTC(), Actor: r.text(), API: r.text(),
		Action: client.EventType(r.text()), Subject: r.text(), Version: int(r.number()), Forced: r.flag(),
	}
	if r.flag() {
		entry.ID = new(int(r.number()))
	}
	entry.Old, entry.New = r.bytes(), r.bytes()
	return entry
}

// joinAudit numbers a backup's entries on from those of its target, without a gap.
// A target that has never had one takes the backup's numbers.
func joinAudit(target, incoming counters) (shift, pruned int64) {
	if target.audited == 0 {
		return 0, incoming.pruned
	}
	return target.audited - incoming.pruned, target.pruned
}

// checkAudit holds a backup's record to what paging and serving take for granted.
func (t *trial) checkAudit(record store.Change) error {
	const lastYear = 9999 // that JSON can carry
	sound, before := true, t.audited
	err := decodeAudit(record, AuditQuery{}, func(entry AuditEntry) {
		t.audited++
		sound = sound && entry.Number == t.counters.pruned+t.audited && entry.Time.Year() >= 0 && entry.Time.Year() <= lastYear &&
			(len(entry.Old) == 0 || entry.Old.IsValid(asAudited)) && (len(entry.New) == 0 || entry.New.IsValid(asAudited))
	})
	switch {
	case err != nil:
		return err
	case t.audited == before:
		// Nothing would bind its number, so it could replace a record of the target.
		return errors.New("it holds no audit entry")
	case !sound:
		return errors.New("its audit entries are out of order, or hold an impossible time or a value that is not JSON")
	}
	return nil
}
