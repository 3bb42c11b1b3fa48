package accesstest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/backup"
	"github.com/stempel-registry/stempel/internal/server/servertest"
)

// marker is in the fields, docs, metadata, tags and descriptions of all that is hidden.
const marker = "xyzzy"

// place is what a request aims at: a subject in the context shop, or a whole context.
type place struct {
	name, group, note      string
	id, guid, uuid, failed string
	// previewed is what the page that previews the subject's deletion puts in its form.
	previewed string
	// references is a member for the requests that register its schemas, if they have any.
	references string
}

func (p place) record(moreFields string) string {
	field := `{"name":"` + p.note + `","type":"int","doc":"` + p.note + `"}`
	if p.references != "" {
		field += `,{"name":"annex","type":"annex"}`
	}
	quoted := strconv.Quote(`{"type":"record","name":"R","fields":[` + field + moreFields + `]}`)
	return quoted[1 : len(quoted)-1]
}

// message is one of the first version, in Confluent's framing and in hex.
func (p place) message() string {
	id, _ := strconv.Atoi(p.id)
	return fmt.Sprintf("00%08x02", id)
}

// fill replaces the words in braces. Schemas are escaped for a JSON string.
func (p place) fill(text string) string {
	return strings.NewReplacer(
		"{name}", p.name, "{subject}", ":.shop:"+p.name, "{group}", p.group, "{note}", p.note,
		"{id}", p.id, "{guid}", p.guid, "{uuid}", p.uuid, "{failed}", p.failed, "{message}", p.message(), "{previewed}", p.previewed,
		"{first}", p.record(""), "{next}", p.record(`,{"name":"next","type":"int","default":0}`),
		"{breaking}", `{\"type\":\"record\",\"name\":\"R\",\"fields\":[{\"name\":\"breaking\",\"type\":\"int\"}]}`,
		"{referrer}", `{"schema":"[\"null\",\"R\"]","references":[{"name":"R","subject":"`+p.name+`","version":1}]}`,
		"{SchemaId}", `"SchemaId":{"RegistryName":"shop","SchemaName":"`+p.name+`"}`,
		"{RegistryId}", `"RegistryId":{"RegistryName":"`+p.group+`"}`,
		"{arn}", "arn:aws:glue:us-east-1:000000000000:",
	).Replace(text)
}

// world is a store's file with keys and data, of which each test gets copies.
type world struct {
	file   []byte
	backup string
	keys   map[string]key
	// The narrow keys' grants cover inside alone. Absent is like outside, but does not exist.
	inside, outside, absent place
	// bridges lie inside, and are tied to something hidden.
	bridges []place
	// hidden has the words that an outsider may hear only as an echo.
	hidden []string
}

func newWorld(t testing.TB) *world {
	path := filepath.Join(t.TempDir(), "stempel.db")
	w := &world{keys: map[string]key{}}
	s := &site{world: w, t: t, server: start(t, path)}
	s.must(`PUT /config {"compatibility":"BACKWARD"}`)
	s.must(`PUT /mode {"mode":"READWRITE"}`)
	s.must(`AWSGlue.CreateRegistry {"RegistryName":"shop"}`)
	w.inside = s.furnish(place{name: "orders", group: "team", note: "homely"})
	w.outside = s.furnish(place{name: "wages", group: "vault", note: marker})
	w.absent = place{name: "ghost", group: "limbo", note: marker, id: "9999", guid: uuid.NewString(), uuid: uuid.NewString(), failed: uuid.NewString()}
	w.hidden = []string{marker, w.outside.name, w.outside.group, w.outside.guid, w.outside.uuid, strings.ReplaceAll(w.outside.uuid, "-", ""), w.outside.failed}
	s.buildBridges()
	s.createKeys()
	w.backup = s.must("GET /stempel/v1/backup").body
	s.server.Stop()
	var err error
	if w.file, err = os.ReadFile(path); err != nil {
		t.Fatal(err)
	}
	return w
}

// furnish gives a place all that the table's requests need.
func (s *site) furnish(p place) place {
	for _, request := range []string{
		`AWSGlue.CreateRegistry {"RegistryName":"{group}","Description":"{note}","Tags":{"note":"{note}"}}`,
		`AWSGlue.CreateRegistry {"RegistryName":"{group}-empty"}`,
		`PUT /config/:.{group}: {"compatibility":"FULL","compatibilityGroup":"{note}"}`,
		`PUT /mode/:.{group}: {"mode":"READWRITE"}`,
		`POST /subjects/:.{group}:things/versions {"schema":"{first}"}`,
		`POST /subjects/{subject}-gone/versions {"schema":"{first}"}`,
		`DELETE /subjects/{subject}-gone`,
		`POST /subjects/{subject}-purged/versions {"schema":"{first}"}`,
		`DELETE /subjects/{subject}-purged`,
		`DELETE /subjects/{subject}-purged?permanent=true`,
		`AWSGlue.CreateSchema {"RegistryId":{"RegistryName":"shop"},"SchemaName":"{name}-glue","DataFormat":"AVRO","SchemaDefinition":"{first}"}`,
		`AWSGlue.RegisterSchemaVersion {"SchemaId":{"SchemaArn":"{arn}schema/shop/{name}-glue"},"SchemaDefinition":"{next}"}`,
		`PUT /mode/{subject}-import {"mode":"IMPORT"}`,
	} {
		s.must(p.fill(request))
	}
	return s.furnishSubject(p)
}

// kek is the record of a KEK that a place's team has created.
func kek(suffix string, deleted bool) string {
	return `{"kind":"kek","kek":"kek-{name}` + suffix + `","encryptionKey":{"kmsType":"local-kms","kmsKeyId":"{note}","holders":["writer:{subject}*"],"deleted":` + strconv.FormatBool(deleted) + `}}`
}

// furnishSubject makes two live versions, a soft-deleted one and a failed one.
func (s *site) furnishSubject(p place) place {
	register := func(moreFields, members string) {
		s.must(p.fill(`POST /subjects/{subject}/versions {"schema":"` + p.record(moreFields) + `"` + p.references + members + `}`))
	}
	register("", "")
	register(`,{"name":"second","type":"int","default":0}`, `,"metadata":{"properties":{"note":"{note}"}}`)
	register(`,{"name":"third","type":"int","default":0}`, "")
	var first struct {
		ID         int
		GUID, UUID string
	}
	s.decode(s.must(p.fill("GET /stempel/v1/subjects/{subject}/versions/1")), &first)
	p.id, p.guid, p.uuid = strconv.Itoa(first.ID), first.GUID, first.UUID
	for _, request := range []string{
		`DELETE /subjects/{subject}/versions/3`,
		`POST /stempel/v1/import {"records":[` + kek("", false) + `,` + kek("-unused", false) + `,` + kek("-gone", true) + `]}`,
		`POST /dek-registry/v1/keks/kek-{name}/deks/{subject} {"encryptedKeyMaterial":"b25l"}`,
		`POST /dek-registry/v1/keks/kek-{name}/deks/{subject} {"encryptedKeyMaterial":"dHdv","version":2,"deleted":true}`,
		`PUT /config/{subject} {"compatibility":"FULL","compatibilityGroup":"group-{note}"}`,
		`PUT /mode/{subject} {"mode":"READWRITE"}`,
		`AWSGlue.UpdateSchema {{SchemaId},"Description":"{note}"}`,
		`AWSGlue.TagResource {"ResourceArn":"{arn}schema/shop/{name}","TagsToAdd":{"note":"{note}"}}`,
		`AWSGlue.PutSchemaVersionMetadata {"SchemaVersionId":"{uuid}","MetadataKeyValue":{"MetadataKey":"note","MetadataValue":"{note}"}}`,
	} {
		s.must(p.fill(request))
	}
	var failed struct{ SchemaVersionID, Status string }
	s.decode(s.must(p.fill(`AWSGlue.RegisterSchemaVersion {{SchemaId},"SchemaDefinition":"{breaking}"}`)), &failed)
	if failed.Status != "FAILURE" {
		s.t.Fatalf("a breaking version of %s has the status %s", p.name, failed.Status)
	}
	p.failed = failed.SchemaVersionID
	// A subject that is referred to cannot be deleted, and its page has no form.
	_, form, _ := strings.Cut(s.must(p.fill("GET /ui/subjects/{subject}/delete")).body, `name="versions" value="`)
	p.previewed, _, _ = strings.Cut(form, `"`)
	return p
}

func (s *site) buildBridges() {
	// This name is no secret: it is part of the schemas that refer to it.
	s.must(`POST /subjects/:.shop:annex/versions {"schema":"{\"type\":\"record\",\"name\":\"annex\",\"fields\":[{\"name\":\"` + marker + `\",\"type\":\"int\"}]}"}`)
	referrer := s.furnishSubject(place{name: "orders-referrer", note: "referrer", references: `,"references":[{"name":"annex","subject":"annex","version":1}]`})

	// Hidden subjects refer to this one, stand for it, and hold its first schema too.
	shared := place{name: "orders-shared", note: "shared"}
	s.must(shared.fill(`POST /subjects/:.shop:aa-wages/versions {"schema":"{first}"}`))
	shared = s.furnishSubject(shared)
	s.must(shared.fill(`POST /subjects/:.vault:{name}/versions {"schema":"{first}"}`))
	s.must(shared.fill(`POST /subjects/:.shop:wages-referrer/versions {referrer}`))
	s.must(shared.fill(`PUT /config/:.shop:wages-alias {"alias":"{name}"}`))

	alias := s.inside
	alias.name = "orders-alias"
	s.must(`PUT /config/:.shop:orders-alias {"alias":"wages"}`)

	// This name exists in a hidden context alone, where a fallback or a hint could find it.
	elsewhere := s.inside
	elsewhere.name = "orders-elsewhere"
	s.must(s.outside.fill(`POST /subjects/:.vault:orders-elsewhere/versions {"schema":"{first}"}`))

	s.bridges = []place{referrer, shared, alias, elsewhere}
}

// site is a server on a copy of the world.
type site struct {
	*world
	t      testing.TB
	server *servertest.Server
	// first is the revision of the world as it was built.
	first int64
}

func start(t testing.TB, path string) *servertest.Server {
	return servertest.Start(t, servertest.On(path), servertest.WithAdminKey)
}

func (w *world) open(t testing.TB) *site {
	s := &site{world: w, t: t}
	s.reset()
	s.first = s.revision()
	return s
}

func (s *site) reset() {
	if s.server != nil {
		s.server.Stop()
	}
	path := filepath.Join(s.t.TempDir(), "stempel.db")
	if err := os.WriteFile(path, s.file, 0o600); err != nil {
		s.t.Fatal(err)
	}
	s.server = start(s.t, path)
}

// revision rises with each commit to the store.
func (s *site) revision() int64 {
	summary, err := backup.Verify(strings.NewReader(s.must("GET /stempel/v1/backup").body))
	if err != nil {
		s.t.Fatal(err)
	}
	return summary.Revision
}

// undo reports whether anything was written, and if so starts afresh.
func (s *site) undo() (changed bool) {
	if changed = s.revision() != s.first; changed {
		s.reset()
	}
	return changed
}

// must makes a request with the admin key.
func (s *site) must(request string) answer {
	s.t.Helper()
	got := s.send(key{Secret: servertest.AdminKey, isBearer: true}, request)
	if got.status >= http.StatusMultipleChoices {
		s.t.Fatalf("%s: %v", request, got)
	}
	return got
}

func (s *site) decode(got answer, into any) {
	s.t.Helper()
	if err := json.Unmarshal([]byte(got.body), into); err != nil {
		s.t.Fatalf("%v in %v", err, got)
	}
}
