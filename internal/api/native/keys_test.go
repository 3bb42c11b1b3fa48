package native_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func TestKeysAndTheirAuditAreAsDescribed(t *testing.T) {
	d := startDescribed(t, servertest.WithAdminKey)
	admin := got(client.New(client.Options{URLs: []string{d.URL}, Transport: d, Token: servertest.AdminKey}))(t)
	request := client.CreateKeyRequest{Name: "app", Grants: []string{"OWNER:orders-*"}, Expires: time.Now().Add(time.Hour).Truncate(time.Second)}
	created := got(admin.CreateKey(t.Context(), request))(t)
	if _, err := admin.CreateKey(t.Context(), request); !errors.Is(err, client.ErrKeyExists) {
		t.Errorf("a second key of the name: %v", err)
	}
	if keys := got(admin.Keys(t.Context()))(t); len(keys) != 1 || keys[0].Grants[0] != "owner:orders-*" || !keys[0].Expires.Equal(request.Expires) || !keys[0].SigV4 {
		t.Errorf("listed %+v", keys)
	}
	app := d.As(created.Secret)
	app.Send("PUT", "/config/orders-a", `{"compatibility":"FULL"}`)
	app.Send("PUT", "/config/orders-a", `{"compatibility":"NONE"}`)
	app.Send("POST", "/subjects/orders-b/versions", `{"schema":"\"int\""}`)
	if status, answer := app.Send("GET", "/stempel/v1/audit?subject=orders-a", ""); status != 403 {
		t.Errorf("an owner gets %d %s", status, answer)
	}
	got(admin.RevokeKey(t.Context(), "app"))(t)
	if _, err := admin.RevokeKey(t.Context(), "app"); !errors.Is(err, client.ErrKeyNotFound) {
		t.Errorf("revoking again: %v", err)
	}

	var lines []string
	for _, e := range got(admin.Audit(t.Context(), client.AuditRequest{}))(t).Entries {
		lines = append(lines, fmt.Sprintf("%s %s %s %s %.30s|%.30s", e.Actor, e.API, e.Action, e.Subject, []byte(e.Old), []byte(e.New)))
	}
	if want := []string{
		`(admin) stempel key.revoked  {"name":"app","grants":["owner|`,
		`app confluent version.registered orders-b |`,
		`app confluent config.set orders-a {"compatibilityLevel":"FULL"}|{"compatibilityLevel":"NONE"}`,
		`app confluent config.set orders-a |{"compatibilityLevel":"FULL"}`,
		`(admin) stempel key.created  |{"name":"app","grants":["owner`,
	}; !slices.Equal(lines, want) {
		t.Errorf("the log is:\n%s", strings.Join(lines, "\n"))
	}
}

func TestBadRequestsForKeys(t *testing.T) {
	s := servertest.Start(t)
	for body, want := range map[string]string{
		`{"name":"a:b","grants":["reader"]}`: "is invalid",
		`{"name":"a"}`:                       "needs a grant",
		`{"name":"a","grants":["boss:*"]}`:   "unknown role",
		`{"name":"a","grants":["reader"],"expiry":"2999-01-01T00:00:00Z"}`:  "expiry",
		`{"name":"a","grants":["reader"],"expires":"2001-01-01T00:00:00Z"}`: "has passed",
	} {
		if status, answer := s.Send("POST", "/stempel/v1/keys", body); status/100 != 4 || !strings.Contains(answer, want) {
			t.Errorf("%s: %d %s", body, status, answer)
		}
	}
}
