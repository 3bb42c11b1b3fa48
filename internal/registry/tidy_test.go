package registry

import (
	"fmt"
	"log/slog"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stempel-registry/stempel/internal/store"
)

func auditNumbers(t *testing.T, r *Registry) (numbers []int64) {
	t.Helper()
	for query := (AuditQuery{Limit: 2}); ; {
		page := must(r.Audit(t.Context(), query))
		for _, entry := range page.Entries {
			numbers = append(numbers, entry.Number)
		}
		if query.Before = page.Next; page.Next == 0 {
			return numbers
		} else if len(page.Entries) == 0 {
			t.Fatalf("an empty page leads to %d", page.Next)
		}
	}
}

func wantAudit(t *testing.T, r *Registry, want ...int64) {
	t.Helper()
	if got := auditNumbers(t, r); !slices.Equal(got, want) || r.Stats().AuditEntries != int64(len(want)) {
		t.Errorf("the audit log has %v and counts %d, want %v", got, r.Stats().AuditEntries, want)
	}
}

func registerEach(t *testing.T, r *Registry, subjects ...string) {
	t.Helper()
	for _, subject := range subjects {
		must(r.Register(t.Context(), registration(subject, fmt.Sprintf(`{"type":"fixed","name":%q,"size":1}`, subject))))
	}
}

func TestOnlyARetentionRemovesAuditEntries(t *testing.T) {
	for retention, want := range map[time.Duration][]int64{0: {4, 3, 2, 1}, time.Hour: {4, 3}} {
		synctest.Test(t, func(t *testing.T) {
			data, settings := openStore(t), DefaultSettings()
			settings.AuditRetention = retention
			r := must(Open(t.Context(), data, settings, slog.New(slog.DiscardHandler)))
			registerEach(t, r, "a", "b")
			time.Sleep(59 * time.Minute)
			registerEach(t, r, "c")
			wantAudit(t, r, 3, 2, 1)
			time.Sleep(59 * time.Minute)
			registerEach(t, r, "d")
			wantAudit(t, r, want...)
			r.Close()

			rows := 0
			must(data.Read(t.Context(), store.Range{From: auditKey(0), To: auditKey(100)}, func(store.Entry) error { rows++; return nil }))
			if rows != len(want) {
				t.Errorf("the store has %d audit records, want %d", rows, len(want))
			}
			wantAudit(t, openRegistry(t, data), want...)
		})
	}
}

func TestABackupOfAPrunedAuditLogIsRestoredWithoutGaps(t *testing.T) {
	source := openRegistry(t, openStore(t))
	registerEach(t, source, "a", "b")
	wantNoError(t, source.pruneAudit(t.Context(), time.Now().Add(time.Hour)))
	wantAudit(t, source)
	registerEach(t, source, "c")
	spool := must(source.Backup(t.Context()))
	defer spool.Discard()

	fresh := openRegistry(t, openStore(t))
	must(fresh.Restore(t.Context(), spool.Content()))
	wantAudit(t, fresh, 4, 3)

	used := openRegistry(t, openStore(t))
	wantNoError(t, used.SetMode(t.Context(), ParseName("a"), ReadOnly, false))
	must(used.DeleteMode(t.Context(), ParseName("a"), false))
	wantNoError(t, used.SetMode(t.Context(), ParseName("a"), ReadOnly, false))
	must(used.DeleteMode(t.Context(), ParseName("a"), false))
	must(used.Restore(t.Context(), spool.Content()))
	wantAudit(t, used, 6, 5, 4, 3, 2, 1)
}

func TestTombstonesLastTenMinutes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		data := openStore(t)
		r := openRegistry(t, data)
		registerEach(t, r, "a")
		followsFromStart := func() bool {
			_, err := data.Page(t.Context(), 0, 1, func(store.Entry) error { return nil })
			return err == nil
		}
		if time.Sleep(tombstoneAge + time.Second); !followsFromStart() {
			t.Error("a reader that lags by ten minutes cannot follow")
		}
		if time.Sleep(tidyInterval); followsFromStart() {
			t.Error("nothing was purged")
		}
	})
}
