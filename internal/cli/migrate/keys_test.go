package migrate

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestKeysFollowTheSource(t *testing.T) {
	for name, walks := range map[string]bool{"export": false, "API": true} {
		t.Run(name, func(t *testing.T) {
			ctx, old := t.Context(), servertest.Start(t)
			source, err := NewRegistry(client.Options{URLs: []string{old.URL}})
			must(t, err)
			t.Cleanup(source.Close)
			m := from(t)
			m.Source, source.walks = source, walks
			send := func(method, path, body string) {
				t.Helper()
				if status, answer := old.Send(method, "/dek-registry/v1/keks"+path, body); status >= http.StatusBadRequest {
					t.Fatal(answer)
				}
			}
			pass := func(differences int) {
				t.Helper()
				_, err := m.Copy(ctx)
				must(t, err)
				if found, err := m.Verify(ctx); err != nil || len(found.Differences) != differences || len(found.Skipped) > 0 {
					t.Fatalf("%+v, %v", found, err)
				}
			}
			send("POST", "", `{"name":"k","kmsType":"t","kmsKeyId":"x","kmsProps":{"a":"b"}}`)
			send("POST", "/k/deks/s", `{"encryptedKeyMaterial":"b25l"}`)
			send("POST", "/k/deks/:.dev:s", `{"encryptedKeyMaterial":"dHdv","algorithm":"AES256_SIV","version":7,"deleted":true}`)
			if found, err := m.Verify(ctx); err != nil || len(found.Differences) != 3 {
				t.Fatalf("%+v, %v", found, err)
			}
			pass(0)
			request := client.DEKRequest{KEKName: "k", Subject: "s", Deleted: true}
			given, err := source.root.DEK(ctx, request)
			must(t, err)
			if held, err := m.Target.DEK(ctx, request); err != nil || !alike(given, held) {
				t.Fatalf("%+v became %+v, %v", given, held, err)
			}

			// An open target may be in use.
			send("POST", "/k/deks/s?rewrap=true", `{"encryptedKeyMaterial":"bmV3"}`)
			if _, err := m.Copy(ctx); !errors.As(err, new(*ClashError)) {
				t.Fatalf("a DEK was replaced: %v", err)
			}
			must(t, m.Target.CloseForMigration(ctx, source.String()))
			m.seen = nil
			pass(0)

			send("DELETE", "/k/deks/s", "")
			send("DELETE", "/k/deks/s?permanent=true", "")
			pass(1)
			pass(1)
			if held, err := m.Target.DEK(ctx, request); err != nil || !held.Deleted || string(held.EncryptedKeyMaterial) != "new" {
				t.Fatalf("%+v, %v", held, err)
			}
		})
	}
}

func TestTheTargetsOwnDEKIsNeverReplaced(t *testing.T) {
	kek := client.KEK{Name: "k", KMSType: "t", KMSKeyID: "x"}
	m := from(t, []client.Record{KEKRecord(kek), DEKRecord(client.DEK{KEKName: "k", Subject: "s", Version: 1, Algorithm: client.AES256GCM, EncryptedKeyMaterial: []byte("theirs")})})
	_, err := m.Target.CreateKEK(t.Context(), kek)
	must(t, err)
	_, err = m.Target.CreateDEK(t.Context(), client.CreateDEKRequest{KEKName: "k", Subject: "s", EncryptedKeyMaterial: []byte("ours")})
	must(t, err)
	must(t, m.Target.CloseForMigration(t.Context(), m.Source.String()))
	if _, err := m.Copy(t.Context()); !errors.As(err, new(*ClashError)) {
		t.Fatal(err)
	}
}

func TestASharedKEKIsCopiedUnsharedAndFailsTheRun(t *testing.T) {
	m := from(t, []client.Record{KEKRecord(client.KEK{Name: "k", KMSType: "t", KMSKeyID: "x", Shared: true})})
	if outcome, err := m.Copy(t.Context()); err != nil || outcome.Written[client.KEKKind] != 1 || len(outcome.Skipped) != 1 {
		t.Fatalf("%+v, %v", outcome, err)
	}
}

func TestManyDeletesFitASmallRequest(t *testing.T) {
	old, small := servertest.Start(t), servertest.Start(t, func(c *server.Config) { c.MaxRequestBytes = 4 << 10 })
	source, err := NewRegistry(client.Options{URLs: []string{old.URL}})
	must(t, err)
	t.Cleanup(source.Close)
	m := from(t)
	m.Source = source
	m.Target, err = client.New(client.Options{URLs: []string{small.URL}})
	must(t, err)
	t.Cleanup(m.Target.Close)
	records := []client.Record{first("base", 1, client.Content{Text: `{"type":"fixed","name":"B","size":1}`})}
	for n := range 100 {
		records = append(records, first(fmt.Sprint(strings.Repeat("user", 20), n), 2, client.Content{Text: `["B"]`, References: []schema.Reference{{Name: "B", Subject: "base", Version: 1}}}))
	}
	var removals []client.Record
	for _, record := range records {
		record.Schema.Deleted = true
		removals = append(removals, client.Record{RecordKey: record.RecordKey, Removed: true})
	}
	must(t, m.Target.CloseForMigration(t.Context(), source.String()))
	var outcome Outcome
	for _, step := range [][]client.Record{records, append(removals, first("base", 3, client.Content{Text: `"int"`}))} {
		_, err := source.root.Import(t.Context(), client.ImportRequest{Records: step})
		must(t, err)
		outcome, err = m.Copy(t.Context())
		must(t, err)
	}
	if found, err := m.Verify(t.Context()); err != nil || len(found.Differences) > 0 || outcome.Removed[client.VersionKind] != len(removals) {
		t.Fatalf("%+v after %v, %v", found.Differences, outcome.Removed, err)
	}
}
