package registry

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/schema"
)

// bulkyStore has a minute's worth of records that are not loaded.
type bulkyStore struct{ store.Store }

func (s bulkyStore) Load(ctx context.Context, below string, visit store.Visitor) (store.Head, error) {
	time.Sleep(time.Minute)
	return s.Store.Load(ctx, below, visit)
}

func TestALoadMayPassOverRecordsForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		data := openStore(t)
		registerEach(t, openRegistry(t, data), "a")
		if got := openRegistry(t, bulkyStore{data}).Stats().Versions; got != 1 {
			t.Errorf("loaded %d versions, want 1", got)
		}
	})
}

func TestASchemaThatWasRewrittenLoadsBeforeItsVersions(t *testing.T) {
	data := openStore(t)
	r := openRegistry(t, data)
	take := func(subject string, given client.VersionRecord) {
		given.Format = schema.Avro
		record := Record{RecordKey: client.RecordKey{Kind: client.VersionKind, Subject: subject, Version: 1}, Schema: &given}
		if clashes := must(r.Import(t.Context(), []Record{record}, false)).Clashes; len(clashes) > 0 {
			t.Fatal(clashes)
		}
	}
	user := client.VersionRecord{ID: new(1), Content: client.Content{Text: `{"type": "array", "items": "F"}`, References: []schema.Reference{{Name: "F", Subject: "type", Version: 1}}}}
	take("live", user)
	user.Deleted = true
	take("deleted", user)
	dangling := r.snapshot().schemas.withID(DefaultContext, 1).prints
	take("type", client.VersionRecord{Content: client.Content{Text: `{"type":"fixed","name":"F","size":1}`}})

	s := openRegistry(t, data).snapshot()
	stored := s.schemas.withID(DefaultContext, 1)
	if holders := s.Holders(stored, WithDeleted); stored.prints == dangling || len(holders) != 2 || holders[0].Schema != stored || holders[1].Schema != stored {
		t.Errorf("the schema was not rewritten, or is not held by both: %v", holders)
	}
}
