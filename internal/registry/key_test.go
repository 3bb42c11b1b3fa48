package registry

import (
	"context"
	"io"
	"log/slog"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/store"
)

func asRoot(ctx context.Context) context.Context {
	return WithCaller(ctx, Caller{Name: "root", Grants: []Grant{GrantAll(Admin)}})
}

func newKey(t *testing.T, r *Registry, name string, role Role) string {
	t.Helper()
	_, secret, err := r.CreateKey(asRoot(t.Context()), KeyRequest{Name: name, Grants: []Grant{GrantAll(role)}})
	wantNoError(t, err)
	return secret
}

func openSealing(t *testing.T, data store.Store, sealingKey string) *Registry {
	settings := DefaultSettings()
	settings.SealingKey = sealingKey
	r := must(Open(t.Context(), data, settings, slog.New(slog.DiscardHandler)))
	t.Cleanup(r.Close)
	return r
}

func backupText(t *testing.T, r *Registry) string {
	spool := must(r.Backup(asRoot(t.Context())))
	defer spool.Discard()
	return string(must(io.ReadAll(spool.Content())))
}

func TestASecretComesBackOnlyWithItsSealingKey(t *testing.T) {
	data := openStore(t)
	r := openSealing(t, data, "one")
	secret := newKey(t, r, "app", Writer)
	if strings.Contains(backupText(t, r), secret[len(SecretPrefix):][:12]) {
		t.Error("the backup holds the secret")
	}
	for sealingKey, works := range map[string]bool{"one": true, "other": false, "": false} {
		restarted := openSealing(t, data, sealingKey)
		if _, got, err := restarted.SigningKey(t.Context(), "app"); works != (got == secret) || works == IsKind(err, KeyCannotSign) {
			t.Errorf("under %q: %v", sealingKey, err)
		}
		wantNoError(t, failure(restarted.KeyBySecret(t.Context(), secret)))
	}
}

func TestAKeyExpires(t *testing.T) {
	r := openRegistry(t, openStore(t))
	request := KeyRequest{Name: "brief", Grants: []Grant{GrantAll(Reader)}, Expires: time.Now().Add(200 * time.Millisecond)}
	_, secret, err := r.CreateKey(t.Context(), request)
	wantNoError(t, err)
	time.Sleep(time.Until(request.Expires))
	wantKind(t, KeyRejected, failure(r.KeyBySecret(t.Context(), secret)))
	_, _, err = r.CreateKey(asRoot(t.Context()), request)
	wantKind(t, InvalidKey, err)
}

func TestAccessControlOutlastsTheLastKey(t *testing.T) {
	data, root := openStore(t), asRoot(t.Context())
	r := openRegistry(t, data)
	secret := newKey(t, r, "app", Admin)
	must(r.RevokeKey(root, "app"))
	file, restored := backupText(t, r), openRegistry(t, openStore(t))
	wantKind(t, NotPermitted, failure(restored.Restore(t.Context(), strings.NewReader(file))))
	restored.settings.Guarded = true
	must(restored.Restore(root, strings.NewReader(file)))
	for way, other := range map[string]*Registry{"revoking": r, "restart": openRegistry(t, data), "restore": restored} {
		if !other.HasHadKeys() {
			t.Errorf("open after %s", way)
		}
		wantKind(t, Forbidden, failure(other.Keys(t.Context())))
		wantKind(t, KeyRejected, failure(other.KeyBySecret(t.Context(), secret)))
	}
}

func TestARestoreOnlyAddsKeys(t *testing.T) {
	r, root := openRegistry(t, openStore(t)), asRoot(t.Context())
	app, leaked, replaced := newKey(t, r, "app", Writer), newKey(t, r, "leaked", Reader), newKey(t, r, "operator", Admin)
	file := backupText(t, r)

	open := openRegistry(t, openStore(t))
	must(open.Restore(t.Context(), strings.NewReader(file)))
	wantNoError(t, failure(open.KeyBySecret(t.Context(), app)))

	must(r.RevokeKey(root, "leaked"))
	must(r.RevokeKey(root, "operator"))
	operator := newKey(t, r, "operator", Admin)
	if restored := must(r.Restore(root, strings.NewReader(file))); !slices.Equal(restored.KeysLeftOut, []string{"app", "leaked", "operator"}) {
		t.Errorf("restored %+v", restored)
	}
	for secret, works := range map[string]bool{app: true, operator: true, leaked: false, replaced: false} {
		if key, err := r.KeyBySecret(t.Context(), secret); works != (err == nil) {
			t.Errorf("got %+v, %v", key, err)
		}
	}
	// The registry's own six, the backup's three, and the restore.
	if entries := must(r.Audit(root, AuditQuery{Limit: 100})).Entries; len(entries) != 10 || entries[0].Number != 10 || entries[0].Action != client.BackupRestored {
		t.Errorf("the log is %+v", entries)
	}
	must(openRegistry(t, openStore(t)).Restore(root, strings.NewReader(backupText(t, r))))
}

func TestAWriteUnderWayEndsWithItsKey(t *testing.T) {
	r, admin := openRegistry(t, openStore(t)), holding(t.Context(), "admin")
	request := KeyRequest{Name: "leaver", Grants: []Grant{GrantAll(Admin)}}
	key, _, err := r.CreateKey(admin, request)
	wantNoError(t, err)
	admitted := WithCaller(t.Context(), key.Caller())
	must(r.RevokeKey(admitted, key.Name))
	if _, _, err := r.CreateKey(admitted, request); !IsKind(err, Forbidden) {
		t.Errorf("creating a key: %v", err)
	}
	if _, err := r.Register(admitted, registration("a", record())); !IsKind(err, Forbidden) {
		t.Errorf("registering: %v", err)
	}
	wantKind(t, Forbidden, r.RequireRestorable(WithCaller(t.Context(), Caller{Name: "app"}), 1<<50))
	if _, err := r.Restore(admitted, backupRecords{}.file()); !IsKind(err, Forbidden) {
		t.Errorf("restoring: %v", err)
	}
}
