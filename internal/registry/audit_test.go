package registry

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store"
)

func TestEveryKindOfWriteIsAudited(t *testing.T) {
	r, name := openRegistry(t, openStore(t)), ParseName(":.c:a")
	furnish(t, r)
	must(r.DeleteVersion(t.Context(), name, 4, false))
	must(r.Undelete(t.Context(), Undeletion{Subject: name, Version: 4, Force: true}))
	wantNoError(t, r.SetMode(t.Context(), name, ReadWrite, false))
	wantNoError(t, r.PurgeContext(t.Context(), ".c"))
	counts := map[client.EventType]int{}
	for _, entry := range must(r.Audit(t.Context(), AuditQuery{Limit: 1000})).Entries {
		counts[entry.Action]++
	}
	for action, want := range map[client.EventType]int{
		client.VersionRegistered: 5, client.VersionDeleted: 1, client.VersionUndeleted: 1, client.VersionPurged: 5, client.VersionRefused: 1, client.VersionLabelled: 3,
		client.ModeSet: 1, client.ModeRemoved: 1, client.ContextCreated: 1, client.ContextRemoved: 1, client.ContextDescribed: 2,
	} {
		if counts[action] != want {
			t.Errorf("%d of %s, want %d", counts[action], action, want)
		}
	}
	if counts[client.SubjectDescribed] == 0 || counts[client.ConfigSet] == 0 || counts[client.ConfigRemoved] == 0 {
		t.Errorf("got %v", counts)
	}
}

func TestAuditPagesMissAndRepeatNothing(t *testing.T) {
	const total = 2*auditWindow + 77
	data, trail := openStore(t), auditTrail{}
	for number := 1; number <= total; number++ {
		entry := AuditEntry{Action: client.ConfigSet, Subject: fmt.Sprint("s", number%100)}
		if number == auditWindow-1 || number == auditWindow {
			entry.Subject = fmt.Sprint("rare", number)
		}
		if number%800 == 7 {
			entry.New = auditValue(new(strings.Repeat("x", pageBytes*2/3)))
		}
		trail.add(Origin{}, entry)
	}
	must(data.Commit(t.Context(), store.Head{}, append(trail.records, setCounters{audited: total}.encode())))
	r := openRegistry(t, data)
	for _, query := range []AuditQuery{{Limit: 1000}, {Limit: 333}, {Limit: 40, Subject: "s7"}, {Limit: 1000, Subject: "s7"}, {Limit: 5, Subject: "none"},
		{Limit: 5, Subject: "rare1999"}, {Limit: 5, Subject: "rare2000"}} {
		var got, want []int64
		for number := int64(total); number > 0; number-- {
			if query.Subject == "" || query.Subject == fmt.Sprint("s", number%100) || query.Subject == fmt.Sprint("rare", number) {
				want = append(want, number)
			}
		}
		for more := true; more; more = query.Before != 0 {
			page, bytes := must(r.Audit(t.Context(), query)), 0
			for _, entry := range page.Entries {
				got, bytes = append(got, entry.Number), bytes+valueBytes(&entry)
			}
			if query.Before = page.Next; len(page.Entries) > query.Limit || bytes > 2*pageBytes {
				t.Errorf("a page has %d entries and %d bytes", len(page.Entries), bytes)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("%+v: got %d entries, want %d", query, len(got), len(want))
		}
	}
	if names, _ := r.auditNames.Get(auditWindowKey{r.snapshot().epoch, 0}); !names.ruleOut(AuditQuery{Subject: "none"}) || names.ruleOut(AuditQuery{Subject: "s7"}) {
		t.Errorf("the first window has %d names", len(names))
	}
}

func TestARestoreChecksAuditEntries(t *testing.T) {
	for want, trail := range map[string]*auditTrail{"and counts 0": {}, "out of order": {last: 5}} {
		trail.add(Origin{}, AuditEntry{Action: client.ModeSet})
		records := backupRecords{trail.records[0].Key: string(trail.records[0].Value)}
		if _, err := openRegistry(t, openStore(t)).Restore(t.Context(), records.file()); !IsKind(err, InvalidBackup) || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// BenchmarkAudit times what the writer does for the entry of a registration.
func BenchmarkAudit(b *testing.B) {
	s, c := emptySnapshot(new(DefaultSettings())), putVersion(&Version{Subject: ParseName("orders-value"), Number: 1, Schema: &Schema{ID: 1000}})
	var trail auditTrail
	for b.Loop() {
		entry, _ := c.audit(s)
		trail = auditTrail{}
		trail.add(Origin{"orders-service", ConfluentAPI}, entry)
	}
	b.ReportMetric(float64(len(trail.records[0].Key)+len(trail.records[0].Value)), "stored-bytes")
}
