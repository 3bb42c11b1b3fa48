package web_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/internal/server/servertest"
)

func apiHas(t *testing.T, s *servertest.Server, path, want string) {
	t.Helper()
	if _, got := s.Send("GET", path, ""); !strings.Contains(got, want) {
		t.Errorf("%s: got %s, want %s", path, got, want)
	}
}

// deletes reads the preview, and confirms it.
func (p person) deletes(address string, preview ...string) rawAnswer {
	p.t.Helper()
	return p.posts(address, "versions", p.previews(address, preview...))
}

func (p person) previews(address string, phrases ...string) (token string) {
	p.t.Helper()
	return p.opens(address).says(p.t, 200, phrases...).addresses(`name="versions" value="(\w+)"`)[0]
}

func TestSettingsOfEachScope(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, ":.team:a", "AVRO", `"int"`)
	p, manage := newPerson(t, s), "/ui/subjects/:.team:a/manage"
	p.posts("/ui/settings", "level", "FULL").leadsTo(t, "/ui/settings")
	apiHas(t, s, "/config/:.__GLOBAL:", "FULL")
	p.posts("/ui/settings?context=.team", "policy", "STRICT").leadsTo(t, "/ui/settings?context=.team")
	p.opens("/ui/settings?context=.team").says(t, 200, "FULL inherited", "STRICT set here")
	p.opens("/ui/settings?context=team").says(t, 400)

	p.posts(manage, "level", "NONE").says(t, 303)
	p.opens(manage).says(t, 200, "The level is now NONE", "NONE set here")
	p.posts(manage, "level", "").says(t, 303)
	p.opens(manage).says(t, 200, "FULL inherited", "STRICT inherited")
	p.posts(manage, "level", "sideways").says(t, 422, "Invalid compatibility level")
	p.posts(manage).says(t, 400)

	p.posts(manage, "mode", "READONLY").says(t, 303)
	p.opens(manage).says(t, 200, "read-only mode", "!Delete", "!FULL_TRANSITIVE", "IMPORT")
	p.posts(manage, "mode", "").says(t, 303)
	p.deletes("/ui/subjects/:.team:a/delete").says(t, 303)
	p.posts(manage, "mode", "IMPORT").says(t, 303)
	apiHas(t, s, "/subjects/:.team:a/versions?deleted=true", "[1]")
}

func TestDeletePreviewAndUndelete(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "a", "AVRO", `"int"`)
	holdSchema(t, s, "a", "AVRO", `"long"`)
	holdSchema(t, s, "twin", "AVRO", `"int"`)
	p, a := newPerson(t, s), "/ui/subjects/a/"
	p.opens(a+"delete?version=2&permanent=true").says(t, 422, "not deleted first")
	p.opens(a+"delete?version=").says(t, 400)
	stale := p.previews(a+"delete", "version 1 · version 2", "Stay readable")
	p.posts(a+"delete").says(t, 422)
	apiHas(t, s, "/subjects/a/versions", "[1,2]")

	p.deletes(a+"delete?version=2", "Latest afterwards Version 1").leadsTo(t, a+"manage")
	p.posts(a+"delete", "versions", stale).says(t, 422, "changed since the preview")
	apiHas(t, s, "/subjects/a/versions", "[1]")
	p.posts(a+"manage", "level", "FULL").says(t, 303)
	p.posts(a+"undelete?version=2").says(t, 409, "Witness", "Undelete all the same")
	p.posts(a+"undelete?version=2", "force", "true").says(t, 303)
	apiHas(t, s, "/subjects/a/versions", "[1,2]")

	p.deletes(a+"delete").says(t, 303)
	p.deletes(a+"delete?permanent=true", "carry id 2", "!id 1", "config and mode go", "cannot be undone").leadsTo(t, "/ui/")
	apiHas(t, s, "/schemas/ids/2", "40403")
	apiHas(t, s, "/schemas/ids/1", "int")
	p.opens(a+"manage").says(t, 404)
}

func TestManagingKeepsToTheGrants(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	holdSchema(t, s, "own-type", "AVRO", `{"type":"fixed","name":"T","size":1}`)
	for _, user := range []string{"hidden-user", "own-user"} {
		s.Send("POST", "/subjects/"+user+"/versions", `{"schema":"[\"T\"]","references":[{"name":"T","subject":"own-type","version":1}]}`)
	}
	owner, reader := signedIn(t, s, s.NewKey("olga", "owner:own-*")), signedIn(t, s, s.NewKey("rita", "reader"))
	owner.opens("/ui/subjects/own-type/delete").says(t, 200, "in use", "own-user version 1", "outside your grants", "!hidden-user")
	owner.opens("/ui/subjects/hidden-user/manage").says(t, 404)
	owner.opens("/ui/subjects/hidden-user/delete").says(t, 403)
	owner.opens("/ui/subjects/own-user/manage").says(t, 200, "Save", "Delete", "!Audit")
	owner.opens("/ui/settings").says(t, 200, "!Save")
	owner.posts("/ui/settings", "level", "NONE").says(t, 403)
	reader.opens("/ui/subjects/own-user/manage").says(t, 200, "BACKWARD", "!Save", "!Delete")
	reader.posts("/ui/subjects/own-user/delete", "versions", owner.previews("/ui/subjects/own-user/delete")).says(t, 403)
	for _, path := range []string{"/ui/audit", "/ui/keys", "/ui/keys/revoke?name=olga"} {
		owner.opens(path).says(t, 403)
	}
}

func TestAuditFiltersAndPages(t *testing.T) {
	s := servertest.Start(t, servertest.WithAdminKey)
	const markup = "<b>bold"
	signedIn(t, s, s.NewKey("olga", "owner")).posts("/ui/subjects/"+markup+"/manage", "level", "FULL").says(t, 303)
	for i := range 60 {
		holdSchema(t, s, fmt.Sprintf("s%02d", i), "AVRO", `"int"`)
	}
	p := signedIn(t, s, servertest.AdminKey)
	older := p.opens("/ui/audit").says(t, 200, "s59", "s10", "!s09", "!Newest").addresses(`rel="next" href="([^"]+)"`)[0]
	p.opens(older).says(t, 200, "s09", "!s10", "key.created", "Newest", "!Older")
	p.opens("/ui/audit?actor=olga").says(t, 200, "through web config.set "+markup, `"FULL"`, "!s59")
	p.opens("/ui/audit?subject=:.:s07").says(t, 200, "s07 version 1 id 1", "!s08")
	p.opens("/ui/audit?before=x").says(t, 400)
}

func TestKeysAreShownOnceAndRevoked(t *testing.T) {
	s := servertest.Start(t)
	p := newPerson(t, s)
	p.opens("/ui/keys").says(t, 200, "first key")
	p.posts("/ui/keys", "name", "root", "grants", "admin\r\nboss").says(t, 400, "admin boss")
	p.posts("/ui/keys", "name", "root", "grants", "admin", "expires", "2001-01-01").says(t, 422, "has passed")
	secret := p.posts("/ui/keys", "name", "root", "grants", "admin\r\n\r\nreader:a*", "expires", "2999-01-01").says(t, 200).addresses(`(stempel_\w{52})`)[0]
	p.isSignedOut()
	p = signedIn(t, s, secret)
	p.opens("/ui/keys").says(t, 200, "root", "reader:a*", "1 Jan 2999", "!"+secret, "!first key")
	p.opens("/ui/keys/revoke?name=root").says(t, 200, "signed in with this key")
	p.posts("/ui/keys/revoke", "name", "root").leadsTo(t, "/ui/keys")
	p.isSignedOut()
}

func TestLongListsOfVersionsAreCut(t *testing.T) {
	s := servertest.Start(t)
	var records []string
	for n := 1; n <= 230; n++ {
		records = append(records,
			fmt.Sprintf(`{"kind":"version","subject":"a","version":%d,"schema":{"schema":"{\"type\":\"fixed\",\"name\":\"T\",\"size\":%[1]d}"}}`, n),
			fmt.Sprintf(`{"kind":"version","subject":"users","version":%d,"schema":{"schema":"[\"null\",\"T\"]","references":[{"name":"T","subject":"a","version":%[1]d}]}}`, n))
	}
	mustSendOK(t, s, "POST", "/stempel/v1/import", `{"records":[`+strings.Join(records, ",")+`]}`)
	var lengths []int
	for next := []string{"/ui/subjects/a/manage"}; len(next) > 0; {
		page := askRaw(t, s, "GET", next[0]).mustHold(t, 200, "Delete the subject")
		lengths, next = append(lengths, len(page.addresses(`>Version (\d+)</a>`))), page.addresses(`rel="next" href="([^"]*)"`)
	}
	if fmt.Sprint(lengths) != "[100 100 30]" {
		t.Errorf("the pages have %v versions", lengths)
	}
	askRaw(t, s, "GET", "/ui/subjects/a/delete").mustHold(t, 200, "in use", "version 100", "and 130 more").mustLack(t, "version 101")
	mustSendOK(t, s, "DELETE", "/subjects/users", "")
	askRaw(t, s, "GET", "/ui/subjects/users/manage?to=30").mustHold(t, 200, "Undelete all", "Delete the subject for good", "Newest")
	if page := askRaw(t, s, "GET", "/ui/subjects/users/delete?permanent=true"); strings.Count(page.body, "and 130 more") != 2 {
		t.Errorf("the versions and ids that go are not both cut: %.3000s", page.body)
	}
}

func TestAHistoryThatWasShownFollowsThePolicy(t *testing.T) {
	s := servertest.Start(t)
	holdSchema(t, s, "a", "JSON", `{"type":"object"}`)
	holdSchema(t, s, "a", "JSON", `{"type":"object","properties":{"n":{"type":"string","default":""}}}`)
	for range 2 {
		askRaw(t, s, "GET", "/ui/subjects/a/history").mustHold(t, 200, "Version 2 reads, with warnings, version 1", "Version 1 reads version 2")
	}
	mustSendOK(t, s, "PUT", "/config/a", `{"compatibilityPolicy":"STRICT"}`)
	askRaw(t, s, "GET", "/ui/subjects/a/history").mustHold(t, 200, "Version 2 cannot read version 1")
}
