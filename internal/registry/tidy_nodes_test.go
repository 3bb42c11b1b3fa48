package registry

import (
	"context"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store/postgres"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
	"github.com/stempel-registry/stempel/internal/ticking"
)

func TestNodesThatFoldAndPruneAtOnceLoseNothing(t *testing.T) {
	const nodes, each = 2, 40
	address := postgrestest.URL(t)
	open := func() *Registry {
		data := must(postgres.Open(t.Context(), address))
		t.Cleanup(func() { _ = data.Close() })
		return openRegistry(t, data)
	}
	wantNoGap := func(r *Registry) []AuditEntry {
		entries := wholeAudit(t, r, AuditQuery{})
		for i, entry := range entries {
			if entry.Number != entries[0].Number-int64(i) {
				t.Errorf("entry %d follows %d", entry.Number, entries[i-1].Number)
				break
			}
		}
		return entries
	}
	first := open()
	comeAndGo(t, first, nodes*each, 12)
	time.Sleep(2 * time.Millisecond)
	cutoff, position := time.Now(), first.snapshot().Position()

	var writers, tidiers sync.WaitGroup
	writing, done := context.WithCancel(t.Context())
	for node := range nodes {
		r := open()
		writers.Go(func() { comeAndGo(t, r, node*each, each) })
		for _, job := range []func() error{
			func() error { return r.foldAudit(t.Context()) },
			func() error { return r.pruneAudit(t.Context(), cutoff) },
			func() error { wantNoGap(r); return nil },
		} {
			tidiers.Go(func() {
				ticking.Every(writing, 10*time.Millisecond, func() {
					if err := job(); err != nil {
						t.Error(err)
					}
				})
			})
		}
	}
	writers.Wait()
	done()
	tidiers.Wait()

	restored := openRegistry(t, openStore(t))
	must(restored.Restore(t.Context(), strings.NewReader(backupText(t, first))))
	for way, r := range map[string]*Registry{"following": first, "restart": open(), "restore": restored} {
		if entries, s := wantNoGap(r), r.snapshot(); len(entries) < 3*nodes*each || s.retired.Len() != nodes*each+12 || s.counters.folded == 0 {
			t.Errorf("after %s: %d entries, %d retired ids, %+v", way, len(entries), s.retired.Len(), s.counters)
		}
	}
	purged := 0
	for feed := (Feed{Next: position, More: true}); feed.More; {
		feed = must(first.Changes(t.Context(), writing, feed.Next, 10))
		for _, event := range feed.Events {
			if event.Type == client.VersionPurged {
				purged++
			}
		}
	}
	if purged != nodes*each {
		t.Errorf("the feed tells of %d purges", purged)
	}
}
