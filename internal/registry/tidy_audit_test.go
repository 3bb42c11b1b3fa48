package registry

import (
	"context"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

func wholeAudit(t *testing.T, r *Registry, query AuditQuery) (entries []AuditEntry) {
	t.Helper()
	for query.Limit = 7; ; {
		page := must(r.Audit(t.Context(), query))
		if entries, query.Before = append(entries, page.Entries...), page.Next; page.Next == 0 {
			return entries
		}
	}
}

func auditRows(t *testing.T, data store.Store) (rows, bytes int) {
	must(data.Read(t.Context(), store.Range{From: auditKey(0), To: auditKey(1 << 40)}, func(e store.Entry) error {
		rows, bytes = rows+1, bytes+len(e.Value)
		return nil
	}))
	return rows, bytes
}

// comeAndGo leaves three audit entries and a retired id for each subject.
func comeAndGo(t *testing.T, r *Registry, first, count int) {
	for i := first; i < first+count; i++ {
		subject := fmt.Sprint("s", i)
		registerEach(t, r, subject)
		must(r.DeleteSubject(t.Context(), ParseName(subject), false))
		must(r.DeleteSubject(t.Context(), ParseName(subject), true))
	}
}

func TestFoldingKeepsEveryEntryInFewerBytes(t *testing.T) {
	data := openStore(t)
	r := openRegistry(t, data)
	comeAndGo(t, r, 0, 30)
	const large = 40_000
	must(r.UpdateConfig(t.Context(), ParseName("s7"), func(c *Config) { c.Group = strings.Repeat("x", large) }))
	comeAndGo(t, r, 30, 2)
	all, ofOne := wholeAudit(t, r, AuditQuery{}), wholeAudit(t, r, AuditQuery{Subject: "s7"})
	_, bytesBefore := auditRows(t, data)

	wantNoError(t, r.foldAudit(t.Context()))
	if rows, bytes := auditRows(t, data); rows != 4 || bytes-large > (bytesBefore-large)/2 {
		t.Errorf("%d rows of %d bytes are left of %d", rows, bytes, bytesBefore)
	}
	var retired []int64
	must(data.Load(t.Context(), schemaRecord, func(e store.Entry) error {
		if strings.HasPrefix(e.Key, retiredRecord) {
			retired = append(retired, e.Revision)
		}
		return nil
	}))
	if len(retired) != 32 || retired[31]-retired[0] > 36 {
		t.Errorf("the retired ids have the revisions %v", retired)
	}
	restored := openRegistry(t, openStore(t))
	must(restored.Restore(t.Context(), strings.NewReader(backupText(t, r))))
	wantNoError(t, restored.foldAudit(t.Context()))
	for way, other := range map[string]*Registry{"folding": r, "restart": openRegistry(t, data), "restore": restored} {
		got := wholeAudit(t, other, AuditQuery{Before: all[0].Number + 1})
		if !reflect.DeepEqual(got, all) || len(ofOne) != 4 || !reflect.DeepEqual(wholeAudit(t, other, AuditQuery{Subject: "s7"}), ofOne) {
			t.Errorf("after %s the log has changed, to %d entries from %d", way, len(got), len(all))
		}
	}
}

func TestAFoldHoldsBackNoEntryFromItsRetention(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		data := openStore(t)
		r := openRegistry(t, data)
		comeAndGo(t, r, 0, 2)
		head := r.snapshot().head
		if time.Sleep(time.Hour); r.snapshot().head != head {
			t.Error("a quiet registry was written to")
		}
		comeAndGo(t, r, 2, 10)
		time.Sleep(2 * tidyInterval)
		if rows, _ := auditRows(t, data); rows != 2 {
			t.Errorf("the log has %d records", rows)
		}
		wantNoError(t, r.pruneAudit(t.Context(), time.Now().Add(-30*time.Minute)))
		if left := wholeAudit(t, r, AuditQuery{}); len(left) != 30 || left[29].Number != 7 {
			t.Errorf("%d entries are left", len(left))
		}
	})
}

func TestAClockThatWasBehindTakesNoYoungEntryWithIt(t *testing.T) {
	data := openStore(t)
	must(data.Commit(t.Context(), store.Head{}, []store.Change{foldOf(1, time.Now(), time.Unix(1, 0)), setCounters{audited: 2, folded: 2}.encode()}))
	r := openRegistry(t, data)
	wantNoError(t, r.pruneAudit(t.Context(), time.Now().Add(-time.Hour)))
	if left := wholeAudit(t, r, AuditQuery{}); len(left) != 2 {
		t.Errorf("%d entries are left", len(left))
	}
}

// interruptedStore lets a test act between a read and what follows from it.
type interruptedStore struct {
	store.Store
	afterRead func()
}

func (o *interruptedStore) Read(ctx context.Context, keys store.Range, visit store.Visitor) (store.Head, error) {
	head, err := o.Store.Read(ctx, keys, visit)
	if overtake := o.afterRead; overtake != nil {
		o.afterRead = nil
		overtake()
	}
	return head, err
}

func TestPruningThatAFoldOvertookTakesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		data := &interruptedStore{Store: openStore(t)}
		r := openRegistry(t, data)
		comeAndGo(t, r, 0, 1)
		time.Sleep(time.Second)
		comeAndGo(t, r, 1, 11)
		data.afterRead = func() { wantNoError(t, r.foldAudit(t.Context())) }
		wantNoError(t, r.pruneAudit(t.Context(), time.Now()))
		if left := wholeAudit(t, r, AuditQuery{}); len(left) != 36 {
			t.Errorf("%d entries are left", len(left))
		}
	})
}
