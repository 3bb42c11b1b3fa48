package native_test

import (
	"errors"
	"reflect"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
)

func TestVersionsByUUID(t *testing.T) {
	d, ctx := startDescribed(t), t.Context()
	for _, subject := range []string{"a", ":.dev:a"} {
		d.do("POST", "/subjects/"+subject+"/versions", `{"schema":"\"int\"","metadata":{"properties":{"owner":"ann"}}}`)
	}
	plain := got(d.VersionWithUUID(ctx, client.VersionRequest{Subject: "a"}))(t)
	dev := got(d.VersionWithUUID(ctx, client.VersionRequest{Subject: ":.dev:a", Version: 1}))(t)
	if dev.UUID == plain.UUID || dev.Subject != ":.dev:a" || dev.Text != `"int"` || dev.Metadata.Properties["owner"] != "ann" {
		t.Errorf("%+v and %+v", plain, dev)
	}
	d.do("DELETE", "/subjects/:.dev:a", "")
	dev.Deleted = true
	if found := got(d.VersionByUUID(ctx, dev.UUID))(t); !reflect.DeepEqual(found, dev) {
		t.Errorf("%+v, want %+v", found, dev)
	}
	if _, err := d.VersionWithUUID(ctx, client.VersionRequest{Subject: ":.dev:a", Version: 1}); !errors.Is(err, client.ErrNotFound) {
		t.Error(err)
	}
	got(d.VersionWithUUID(ctx, client.VersionRequest{Subject: ":.dev:a", Version: 1, Deleted: true}))(t)
	if _, err := d.VersionByUUID(ctx, uuid.New()); !errors.Is(err, client.ErrSchemaNotFound) {
		t.Error(err)
	}
	for path, want := range map[string]string{
		"/versions/7": "not a UUID", "/subjects/a/versions/0": "42202", "/versions/" + strings.ReplaceAll(plain.UUID.String(), "-", ""): `"subject":"a"`,
	} {
		if _, body := d.Send("GET", "/stempel/v1"+path, ""); !strings.Contains(body, want) {
			t.Errorf("%s: %s", path, body)
		}
	}
}
