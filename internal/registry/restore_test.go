package registry

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"iter"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/backup"
	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/sqlite"
	"github.com/stempel-registry/stempel/schema"
)

// backupRecords is a backup's content, to be tampered with.
type backupRecords map[string]string

func format1Records(t testing.TB) backupRecords {
	file, err := os.ReadFile("../backup/testdata/format1/registry.backup")
	if err != nil {
		t.Fatal(err)
	}
	records := backupRecords{}
	if _, err := backup.Read(bytes.NewReader(file), func(record store.Change) error {
		records[record.Key] = string(record.Value)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	return records
}

func (records backupRecords) file() *bytes.Buffer {
	var file bytes.Buffer
	w := backup.NewWriter(&file, time.Now())
	for _, key := range slices.Sorted(maps.Keys(records)) {
		_ = w.Add(store.Change{Key: key, Value: []byte(records[key])})
	}
	_, _ = w.Finish(1)
	return &file
}

func (records backupRecords) put(c change) { records[c.encode().Key] = string(c.encode().Value) }

// foldOf is a folded audit record with one commit at each time.
func foldOf(first int64, times ...time.Time) store.Change {
	var f folding
	for _, at := range times {
		var trail auditTrail
		trail.add(Origin{Author: "ann"}, AuditEntry{Action: client.ConfigSet, Subject: "orders", New: []byte("{}")})
		row := rowReader{rest: trail.records[0].Value}
		row.number()
		f.rows = f.rows.bytes(append(rowWriter(nil).number(at.UnixMilli()), row.rest...))
	}
	f.opener.Number = first
	f.closeFold()
	return f.lasting[0].encode()
}

func (records backupRecords) addFold(times ...time.Time) {
	counted := must(decodeChange(nil, store.Change{Key: countersRecord, Value: []byte(records[countersRecord])})).(setCounters)
	records.put(setAudit(foldOf(counted.audited+1, times...)))
	counted.audited += int64(len(times))
	records.put(counted)
}

// meddledStore lets a test step in as a restore is committed.
type meddledStore struct {
	store.Store
	before, midway func() error
}

func (m *meddledStore) CommitStream(ctx context.Context, expected store.Head, changes iter.Seq2[store.Change, error]) (store.Head, error) {
	if m.before != nil {
		if err := m.before(); err != nil {
			return store.Head{}, err
		}
	}
	return m.Store.CommitStream(ctx, expected, func(yield func(store.Change, error) bool) {
		for c, err := range changes {
			if m.midway != nil && c.Key == versionRecord+numberedKey("orders", 1) {
				err = m.midway()
			}
			if !yield(c, err) {
				return
			}
		}
	})
}

func openForRestore(t testing.TB) (*Registry, *meddledStore) {
	data, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "stempel.db"))
	if err != nil {
		t.Fatal(err)
	}
	meddled := &meddledStore{Store: data}
	r, err := Open(t.Context(), meddled, DefaultSettings(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		r.Close()
		_ = data.Close()
	})
	return r, meddled
}

func expectUntouched(t *testing.T, data store.Store) {
	t.Helper()
	if head, err := data.Read(t.Context(), store.Range{}, func(e store.Entry) error { return errors.New(e.Key) }); err != nil || head.Revision != 0 {
		t.Errorf("the store is at %v: %v", head, err)
	}
}

func TestRecordsThatDoNotLoadAreRefused(t *testing.T) {
	r, data := openForRestore(t)
	crafted := func(b backupRecords, content Content) *Schema {
		stored := NewSchema(DefaultContext, 400, content)
		b.put(setSchema{stored.key(), stored})
		return stored
	}
	referring := func(subject string, version, times int) Content {
		return Content{Format: schema.Avro, References: slices.Repeat([]schema.Reference{{Name: "n", Subject: subject, Version: version}}, times)}
	}
	for _, c := range []struct {
		cause  string
		tamper func(backupRecords)
	}{
		{"malformed", func(b backupRecords) { b["Zunknown"] = "x" }},
		{"malformed", func(b backupRecords) { b["A2"] = b["A"] }},
		{"malformed", func(b backupRecords) { b["C:.:orders"] = "{}" }},
		{"malformed", func(b backupRecords) { b["Cx"] = "null" }},
		{"malformed", func(b backupRecords) { b["Mx"] = "" }},
		{"malformed", func(b backupRecords) { b["Rx"] = strings.Repeat("x", 20) }},
		{"unexpected EOF", func(b backupRecords) { b["S"+numberedKey(".", 1)] = "" }},
		{`"SIDEWAYS" is unknown`, func(b backupRecords) { b["Cx"] = `{"compatibilityLevel":"SIDEWAYS"}` }},
		{`"readonly" is unknown`, func(b backupRecords) { b["Mx"] = "readonly" }},
		{`"XML" is unknown`, func(b backupRecords) { crafted(b, Content{Format: "XML"}) }},
		{"past the id counter", func(b backupRecords) { delete(b, "A") }},
		{"past the id counter", func(b backupRecords) { b.put(setCounters{lastID: 500}) }},
		{"out of range", func(b backupRecords) { b.put(setCounters{lastID: -1}) }},
		{"out of range", func(b backupRecords) { b["V"+numberedKey("x", 0)] = b["V"+numberedKey("orders", 1)] }},
		{"belonged to another", func(b backupRecords) { b.put(retireID{key: numberedKey(".", 1)}) }},
		{"schema 1 is missing", func(b backupRecords) { delete(b, "S"+numberedKey(".", 1)) }},
		{"which is missing", func(b backupRecords) { delete(b, "V"+numberedKey("address", 1)) }},
		{"which is missing", func(b backupRecords) { crafted(b, referring("address", Latest, 1)) }},
		{"does not match", func(b backupRecords) {
			b.put(putVersion(&Version{Subject: ParseName("loop"), Number: 1, Schema: crafted(b, referring("loop", 1, 1))}))
		}},
		{"malformed", func(b backupRecords) { b["tx"] = compressedMark }},
		{"corrupt", func(b backupRecords) { b["tx"] = compressedMark + "\x09x" }},
		{"malformed", func(b backupRecords) { b[auditKey(1)+"x"] = "x" }},
		{"no audit entry", func(b backupRecords) { b[auditKey(0)] = "\x01" }},
		{"no audit entry", func(b backupRecords) { b[auditKey(0)] = "\x00" }},
		{"impossible time", func(b backupRecords) { b.addFold(time.Date(10_000, 1, 1, 0, 0, 0, 0, time.UTC)) }},
		{"out of all proportion", func(b backupRecords) {
			b["Cx"] = `{"defaultRuleSet":{"domainRules":[` + strings.Repeat("{},null,", 1<<20) + `{}]}}`
		}},
		{"out of all proportion", func(b backupRecords) {
			stored := crafted(b, referring("address", 1, 10_000))
			b.put(putVersion(&Version{Subject: ParseName(strings.Repeat("x", 100_000)), Number: 1, Schema: stored}))
		}},
	} {
		records := format1Records(t)
		c.tamper(records)
		if _, err := r.Restore(t.Context(), records.file()); !IsKind(err, InvalidBackup) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("want %q, got %v", c.cause, err)
		}
	}
	expectUntouched(t, data)
}

func registerLong(ctx context.Context, r *Registry) (Registered, error) {
	return r.Register(ctx, Registration{Subject: ParseName("racer"), Content: Content{Text: `"long"`}})
}

func TestAWriteJustBeforeTheCommitStopsARestore(t *testing.T) {
	r, data := openForRestore(t)
	data.before = func() error {
		_, err := registerLong(t.Context(), r)
		return err
	}
	if _, err := r.Restore(t.Context(), format1Records(t).file()); !IsKind(err, NotEmpty) || r.snapshot().schemas.Len() != 1 {
		t.Errorf("%v, with %d schemas", err, r.snapshot().schemas.Len())
	}
}

func TestAWriteDuringTheCommitComesAfterTheRestore(t *testing.T) {
	r, data := openForRestore(t)
	outcome := make(chan string, 1)
	data.midway = func() error {
		go func() {
			if registered, err := registerLong(t.Context(), r); err != nil {
				outcome <- err.Error()
			} else {
				outcome <- fmt.Sprint("id ", registered.Schema.ID)
			}
		}()
		time.Sleep(50 * time.Millisecond)
		return nil
	}
	if _, err := r.Restore(t.Context(), format1Records(t).file()); err != nil {
		t.Fatal(err)
	}
	if got := <-outcome; got != "id 502" || r.snapshot().schemas.Len() != 11 {
		t.Errorf("%s, with %d schemas", got, r.snapshot().schemas.Len())
	}
}

func TestARestoreThatFailsMidwayLeavesNothing(t *testing.T) {
	r, data := openForRestore(t)
	data.midway = func() error { return errors.New("the disk failed") }
	if _, err := r.Restore(t.Context(), format1Records(t).file()); !IsKind(err, Unavailable) {
		t.Error(err)
	}
	expectUntouched(t, data)
}

// Whatever passes the trial must load at the next start, and bear being used.
func FuzzRestoredRecord(f *testing.F) {
	r, _ := openForRestore(f)
	whole := format1Records(f)
	whole.addFold(time.Unix(1, 0), time.Unix(2, 0), time.Unix(3, 0))
	packed := NewSchema(DefaultContext, 400, Content{Format: schema.Avro, Text: `["int","long",{"type":"array","items":["int","long"]}]`})
	packed.closure = packed.looseClosure()
	whole.put(setSchema{packed.key(), packed})
	whole.put(putVersion(&Version{Subject: ParseName("packed"), Number: 1, Schema: packed}))
	whole.put(setSource{sourceRecord + "x", strings.Repeat(packed.Text(), 3)})
	if _, err := r.Restore(f.Context(), whole.file()); err != nil {
		f.Fatal(err)
	}
	for key, value := range whole {
		f.Add(key, value)
	}
	f.Fuzz(func(t *testing.T, key, value string) {
		records := maps.Clone(whole)
		records[key] = value
		spool, err := backup.NewSpool()
		if err != nil {
			t.Fatal(err)
		}
		defer spool.Discard()
		_, _ = records.file().WriteTo(spool)
		if _, err := r.tryLoading(t.Context(), spool); IsKind(err, InvalidBackup) {
			return
		}
		s := emptySnapshot(&r.settings)
		if _, err := backup.Read(spool.Content(), func(c store.Change) error {
			switch c.Key[:1] {
			case sourceRecord:
				return unpack(c.Value, func([]byte) {})
			case auditRecord:
				return decodeAudit(c, AuditQuery{}, func(entry AuditEntry) { must(entry.Time.MarshalJSON()) })
			}
			return s.replay(store.Entry{Change: c})
		}); err != nil {
			t.Fatal(err)
		}
		for v := range s.Search(Search{Prefix: EveryContext, Visibility: WithDeleted, Aliases: true}) {
			if _, err := s.ByID(v.Schema.ID, Name{Context: v.Subject.Context}); err != nil {
				t.Error(err)
			}
			s.EffectiveConfig(v.Subject)
			_, _ = r.Parsed(t.Context(), s, v.Schema)
			s.purge([]*Version{v.Version})
		}
	})
}
