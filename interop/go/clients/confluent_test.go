package clients

import (
	"errors"
	"testing"

	confluent "github.com/confluentinc/confluent-kafka-go/v2/schemaregistry"
	"github.com/confluentinc/confluent-kafka-go/v2/schemaregistry/rest"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
)

func TestConfluent(t *testing.T) {
	url := servertest.Start(t).URL
	// A client caches what it wrote, so each call gets a new one.
	at := func(url string) confluent.Client {
		c := peertest.Must(confluent.NewClient(confluent.NewConfig(url)))
		t.Cleanup(func() { c.Close() })
		return c
	}
	fresh := func() confluent.Client { return at(url) }
	avro := func(text string) confluent.SchemaInfo { return confluent.SchemaInfo{Schema: text} }
	refused := func(t *testing.T, err error, code int) {
		t.Helper()
		if typed, ok := errors.AsType[*rest.Error](err); !ok || typed.Code != code {
			t.Errorf("got %v, want code %d", err, code)
		}
	}

	t.Run("lookup after register", func(t *testing.T) {
		made := peertest.Must(fresh().RegisterFullResponse("a/b", avro(first), false))
		equal(t, peertest.Must(fresh().GetID("a/b", avro(first), false)), made.ID)
		equal(t, peertest.Must(fresh().GetVersion("a/b", avro(first), false)), 1)
		equal(t, peertest.Must(fresh().GetBySubjectAndID("a/b", made.ID)).Schema, first)
		equal(t, peertest.Must(fresh().GetByGUID(made.GUID)).Schema, first)
		equal(t, peertest.Must(fresh().GetSubjectsAndVersionsByID(made.ID)), []confluent.SubjectAndVersion{{Subject: "a/b", Version: 1}})
	})
	t.Run("normalize", func(t *testing.T) {
		id := peertest.Must(fresh().Register("normal", confluent.SchemaInfo{SchemaType: "JSON", Schema: jsonSchema}, true))
		equal(t, peertest.Must(fresh().GetID("normal", confluent.SchemaInfo{SchemaType: "JSON", Schema: reordered}, true)), id)
	})
	t.Run("latest", func(t *testing.T) {
		major := func(text, major string) confluent.SchemaInfo {
			return confluent.SchemaInfo{Schema: text, Metadata: &confluent.Metadata{Properties: map[string]string{"major": major}}}
		}
		older := peertest.Must(fresh().Register("latest", major(first, "1"), false))
		newer := peertest.Must(fresh().Register("latest", major(second, "2"), false))
		equal(t, peertest.Must(fresh().GetLatestSchemaMetadata("latest")).ID, newer)
		equal(t, peertest.Must(fresh().GetLatestWithMetadata("latest", map[string]string{"major": "1"}, true)).ID, older)
	})
	t.Run("contexts", func(t *testing.T) {
		id := peertest.Must(fresh().Register(":.team:things", avro(first), false))
		equal(t, peertest.Must(fresh().GetAllContexts()), []string{".", ".team"})
		equal(t, peertest.Must(fresh().GetBySubjectAndID(":.team:things", id)).Schema, first)
		equal(t, peertest.Must(at(url+"/contexts/.team").GetAllVersions("things")), []int{1})
		refused(t, errorOf(fresh().GetAllVersions("things")), 40401)
	})
	t.Run("references", func(t *testing.T) {
		peertest.Must(fresh().Register("inner", avro(first), false))
		references := []confluent.Reference{{Name: "R", Subject: "inner", Version: 1}}
		id := peertest.Must(fresh().Register("outer", confluent.SchemaInfo{Schema: referrer, References: references}, false))
		equal(t, peertest.Must(fresh().GetBySubjectAndID("outer", id)).References, references)
		refused(t, errorOf(fresh().DeleteSubject("inner", false)), 42206)
	})
	t.Run("deletes", func(t *testing.T) {
		peertest.Must(fresh().Register("doomed", avro(first), false))
		peertest.Must(fresh().Register("doomed", avro(second), false))
		equal(t, peertest.Must(fresh().DeleteSubjectVersion("doomed", 1, false)), 1)
		equal(t, peertest.Must(fresh().GetAllVersions("doomed")), []int{2})
		equal(t, peertest.Must(fresh().GetVersionIncludeDeleted("doomed", avro(first), false, true)), 1)
		equal(t, peertest.Must(fresh().DeleteSubject("doomed", false)), []int{2})
		equal(t, peertest.Must(fresh().DeleteSubject("doomed", true)), []int{1, 2})
		refused(t, errorOf(fresh().GetSchemaMetadataIncludeDeleted("doomed", 1, true)), 40401)
	})
	t.Run("config", func(t *testing.T) {
		peertest.Must(fresh().Register("set", avro(first), false))
		equal[confluent.Compatibility](t, peertest.Must(fresh().GetDefaultCompatibility()), confluent.Backward)
		equal[confluent.Compatibility](t, peertest.Must(fresh().GetConfig("set", true)).CompatibilityLevel, confluent.Backward)
		equal(t, peertest.Must(fresh().TestSubjectCompatibility("set", avro(second))), true)
		equal(t, peertest.Must(fresh().TestCompatibility("set", 1, avro(breaking))), false)
		equal[confluent.Compatibility](t, peertest.Must(fresh().UpdateCompatibility("set", confluent.None)), confluent.None)
		equal[confluent.Compatibility](t, peertest.Must(fresh().GetCompatibility("set")), confluent.None)
		peertest.Must(fresh().UpdateConfig("set", confluent.ServerConfig{CompatibilityGroup: "major"}))
		equal(t, peertest.Must(fresh().GetConfig("set", false)), confluent.ServerConfig{CompatibilityLevel: confluent.None, CompatibilityGroup: "major"})
	})
	t.Run("typed errors", func(t *testing.T) {
		peertest.Must(fresh().Register("errors", avro(first), false))
		refused(t, errorOf(fresh().GetSchemaMetadata("errors", 9)), 40402)
		refused(t, errorOf(fresh().GetID("errors", avro(second), false)), 40403)
		refused(t, errorOf(fresh().Register("errors", avro("{"), false)), 42201)
		refused(t, errorOf(fresh().Register("errors", avro(breaking), false)), 40901)
	})
}
