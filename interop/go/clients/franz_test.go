package clients

import (
	"errors"
	"testing"

	"github.com/twmb/franz-go/pkg/sr"

	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/interop/go/peertest"
)

func TestFranz(t *testing.T) {
	c := peertest.Must(sr.NewClient(sr.URLs(servertest.Start(t).URL)))
	ctx := t.Context()
	avro := func(text string) sr.Schema { return sr.Schema{Schema: text} }
	refused := func(t *testing.T, err error, code int) {
		t.Helper()
		if typed, ok := errors.AsType[*sr.ResponseError](err); !ok || typed.ErrorCode != code {
			t.Errorf("got %v, want code %d", err, code)
		}
	}

	t.Run("lookup after register, and latest", func(t *testing.T) {
		made := peertest.Must(c.CreateSchema(ctx, "a/b", avro(first)))
		equal(t, made.Version, 1)
		equal(t, peertest.Must(c.LookupSchema(ctx, "a/b", avro(first))).ID, made.ID)
		equal(t, peertest.Must(c.SchemaByID(ctx, made.ID)).Schema, first)
		equal(t, peertest.Must(c.SchemaTextByID(ctx, made.ID)), first)
		newer := peertest.Must(c.CreateSchema(ctx, "a/b", avro(second)))
		equal(t, peertest.Must(c.SchemaByVersion(ctx, "a/b", -1)), newer)
		equal(t, peertest.Must(c.Schemas(ctx, "a/b")), []sr.SubjectSchema{made, newer})
		equal(t, len(peertest.Must(c.SupportedTypes(ctx))), 3)
	})
	t.Run("normalize", func(t *testing.T) {
		ctx := sr.WithParams(ctx, sr.Normalize)
		made := peertest.Must(c.CreateSchema(ctx, "normal", sr.Schema{Type: sr.TypeJSON, Schema: jsonSchema}))
		equal(t, peertest.Must(c.LookupSchema(ctx, "normal", sr.Schema{Type: sr.TypeJSON, Schema: reordered})), made)
	})
	t.Run("contexts", func(t *testing.T) {
		made := peertest.Must(c.CreateSchema(ctx, ":.team:things", avro(first)))
		equal(t, made.Subject, ":.team:things")
		equal(t, peertest.Must(c.Subjects(sr.WithParams(ctx, sr.SubjectPrefix(":.team:")))), []string{":.team:things"})
		refused(t, errorOf(c.SubjectVersions(ctx, "things")), 40401)
	})
	t.Run("references", func(t *testing.T) {
		peertest.Must(c.CreateSchema(ctx, "inner", avro(first)))
		outer := peertest.Must(c.CreateSchema(ctx, "outer", sr.Schema{Schema: referrer, References: []sr.SchemaReference{{Name: "R", Subject: "inner", Version: 1}}}))
		equal(t, peertest.Must(c.SchemaReferences(ctx, "inner", 1)), []sr.SubjectSchema{outer})
		refused(t, errorOf(c.DeleteSubject(ctx, "inner", sr.SoftDelete)), 42206)
	})
	t.Run("deletes", func(t *testing.T) {
		peertest.Must(c.CreateSchema(ctx, "doomed", avro(first)))
		peertest.Must(c.CreateSchema(ctx, "doomed", avro(second)))
		equal(t, c.DeleteSchema(ctx, "doomed", 1, sr.SoftDelete), nil)
		equal(t, peertest.Must(c.SubjectVersions(ctx, "doomed")), []int{2})
		equal(t, peertest.Must(c.SubjectVersions(sr.WithParams(ctx, sr.ShowDeleted), "doomed")), []int{1, 2})
		refused(t, errorOf(c.DeleteSubject(ctx, "doomed", sr.HardDelete)), 40405)
		equal(t, peertest.Must(c.DeleteSubject(ctx, "doomed", sr.SoftDelete)), []int{2})
		equal(t, peertest.Must(c.DeleteSubject(ctx, "doomed", sr.HardDelete)), []int{1, 2})
	})
	t.Run("config", func(t *testing.T) {
		peertest.Must(c.CreateSchema(ctx, "set", avro(first)))
		equal(t, c.Compatibility(ctx)[0].Level, sr.CompatBackward)
		verdict := peertest.Must(c.CheckCompatibility(sr.WithParams(ctx, sr.Verbose), "set", -1, avro(breaking)))
		if verdict.Is || len(verdict.Messages) == 0 {
			t.Errorf("got %+v, want a refusal with reasons", verdict)
		}
		equal(t, c.SetCompatibility(ctx, sr.SetCompatibility{Level: sr.CompatNone}, "set")[0].Err, nil)
		equal(t, c.Compatibility(ctx, "set")[0].Level, sr.CompatNone)
		equal(t, peertest.Must(c.CheckCompatibility(ctx, "set", -1, avro(breaking))).Is, true)
		equal(t, c.ResetCompatibility(ctx, "set")[0].Err, nil)
		refused(t, c.Compatibility(ctx, "set")[0].Err, 40408)
	})
	t.Run("modes", func(t *testing.T) {
		equal(t, c.SetMode(ctx, sr.ModeImport, "moved")[0].Err, nil)
		equal(t, c.Mode(ctx, "moved")[0].Mode, sr.ModeImport)
		made := peertest.Must(c.CreateSchemaWithIDAndVersion(ctx, "moved", avro(`"string"`), 500, 7))
		equal(t, []int{made.ID, made.Version}, []int{500, 7})
		equal(t, c.ResetMode(ctx, "moved")[0].Err, nil)
	})
	t.Run("typed errors", func(t *testing.T) {
		peertest.Must(c.CreateSchema(ctx, "errors", avro(first)))
		refused(t, errorOf(c.SchemaByVersion(ctx, "errors", 9)), 40402)
		refused(t, errorOf(c.SchemaByID(ctx, 999999)), 40403)
		refused(t, errorOf(c.CreateSchema(ctx, "errors", avro("{"))), 42201)
		refused(t, errorOf(c.CreateSchema(ctx, "errors", avro(breaking))), 40901)
	})
}
