package registry

import (
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/sqlite"
	"github.com/stempel-registry/stempel/schema"
)

// faultyStore fails the next commit, before or after it takes effect.
type faultyStore struct {
	store.Store
	failBefore, failAfter bool
}

func (f *faultyStore) Commit(ctx context.Context, expected store.Head, changes []store.Change) (head store.Head, err error) {
	if !f.failBefore {
		head, err = f.Store.Commit(ctx, expected, changes)
	}
	if f.failBefore || f.failAfter {
		f.failBefore, f.failAfter = false, false
		return store.Head{}, errors.New("the disk failed")
	}
	return head, err
}

func openStore(t *testing.T) *faultyStore {
	data, err := sqlite.Open(t.Context(), filepath.Join(t.TempDir(), "stempel.db"))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = data.Close() })
	return &faultyStore{Store: data}
}

func openRegistry(t *testing.T, data store.Store) *Registry {
	r, err := Open(t.Context(), data, DefaultSettings(), slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	return r
}

func registration(subject, text string) Registration {
	return Registration{Subject: ParseName(subject), Content: Content{Format: schema.Avro, Text: text}}
}

func wantID(t *testing.T, r *Registry, request Registration, id int) *Version {
	t.Helper()
	got, err := r.Register(t.Context(), request)
	if err != nil || got.Schema.ID != id {
		t.Fatalf("got %+v, %v; want id %d", got.Version, err, id)
	}
	return got.Version
}

func TestAFailedCommitIsNotPublished(t *testing.T) {
	data := openStore(t)
	r := openRegistry(t, data)
	data.failBefore = true
	if _, err := r.Register(t.Context(), registration("a", `"int"`)); !IsKind(err, Unavailable) {
		t.Fatalf("got %v", err)
	}
	if _, err := r.snapshot().ByID(1, defaultScope); !IsKind(err, SchemaNotFound) {
		t.Fatalf("the failed write shows: %v", err)
	}
	wantID(t, r, registration("b", `"long"`), 1)
}

func TestACommitThatOnlySeemedToFailKeepsItsID(t *testing.T) {
	data := openStore(t)
	r := openRegistry(t, data)
	data.failAfter = true
	if _, err := r.Register(t.Context(), registration("a", `"string"`)); !IsKind(err, Unavailable) {
		t.Fatalf("got %v", err)
	}
	if _, err := r.Register(t.Context(), registration("a", `"int"`)); !IsKind(err, Incompatible) {
		t.Fatalf("the version that was stored went unchecked: %v", err)
	}
	wantID(t, r, registration("b", `"long"`), 2)
}

func TestAWriterBelowTheFloorLoadsAfresh(t *testing.T) {
	data := openStore(t)
	ahead, behind := openRegistry(t, data), openRegistry(t, data)
	wantID(t, behind, registration("a", `"int"`), 1)
	wantID(t, ahead, registration("b", `"long"`), 2)
	for _, permanent := range []bool{false, true} {
		if _, err := ahead.DeleteSubject(t.Context(), ParseName("a"), permanent); err != nil {
			t.Fatal(err)
		}
	}
	if err := data.Purge(t.Context(), ahead.snapshot().head.Revision); err != nil {
		t.Fatal(err)
	}
	wantID(t, behind, registration("c", `"int"`), 3)
}

func TestKnownRequestsParseNothingAfterARestart(t *testing.T) {
	data := openStore(t)
	request := registration("a", `{ "type": "int" /* as submitted */ }`)
	first := wantID(t, openRegistry(t, data), request, 1)

	r := openRegistry(t, data)
	work := r.newWorkbench(t.Context())
	work.recallOnly = true
	again, _, err := r.snapshot().register(request, work)
	if err != nil || again.UUID != first.UUID || again.Created != first.Created {
		t.Fatalf("got %+v, %v; want %+v", again.Version, err, first)
	}
	var source string
	if _, err := data.Read(t.Context(), store.Only(sourceKey(first.Created, first.UUID)), func(e store.Entry) error {
		return unpack(e.Value, func(text []byte) { source = string(text) })
	}); err != nil || source != request.Text {
		t.Errorf("the store holds %q as the submitted text: %v", source, err)
	}
}

func TestADamagedRecordIsNamed(t *testing.T) {
	data := openStore(t)
	if _, err := data.Commit(t.Context(), store.Head{}, []store.Change{{Key: schemaRecord + numberedKey(".", 1), Value: []byte{9}}}); err != nil {
		t.Fatal(err)
	}
	if _, err := Open(t.Context(), data, DefaultSettings(), slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), "is damaged") {
		t.Fatalf("got %v", err)
	}
}

func FuzzDecodeChange(f *testing.F) {
	stored := NewSchema(".", 1, Content{Format: schema.Avro, Text: `"int"`, Metadata: &schema.Metadata{}})
	for _, c := range []change{setSchema{stored.key(), stored}, putVersion(&Version{Subject: ParseName("a"), Number: 1, Schema: stored}), setConfig{defaultScope, &Config{}}} {
		f.Add(c.encode().Key, c.encode().Value)
	}
	f.Add(schemaRecord+stored.key(), encodeSchema(NewSchema(".", 1, Content{Text: strings.Repeat(`"int",`, 40)})))
	f.Add(auditKey(1), foldOf(1, time.Unix(1, 0), time.Unix(2, 0), time.Unix(3, 0)).Value)
	f.Fuzz(func(t *testing.T, key string, value []byte) {
		first, _ := auditNumber(key)
		read := int64(0)
		_ = decodeAudit(store.Change{Key: key, Value: value}, AuditQuery{}, func(entry AuditEntry) {
			if read++; entry.Number != first+read-1 || read > entriesPerRecord {
				t.Fatalf("entry %d of record %d has the number %d", read, first, entry.Number)
			}
		})
		draft := emptySnapshot(new(DefaultSettings()))
		draft.schemas.set(stored.key(), stored)
		decoded, err := decodeChange(draft, store.Change{Key: key, Value: value})
		if err != nil {
			return
		}
		if c, ok := decoded.(setSchema); ok && c.schema != nil {
			if text := c.schema.Text(); len(text) != c.schema.TextBytes() || !c.schema.hasText(text) {
				t.Fatalf("%q unpacks in more than one way", c.schema.text)
			}
		}
		decoded.applyTo(draft)
		if _, err := decodeChange(draft, decoded.encode()); err != nil {
			t.Fatalf("%+v does not survive encoding: %v", decoded, err)
		}
	})
}
