package client_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httputil"
	"net/url"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/avro"
)

func connect(t *testing.T, options client.Options, urls ...string) *client.Client {
	t.Helper()
	options.URLs = urls
	c, err := client.New(options)
	fails(t, err, nil)
	t.Cleanup(c.Close)
	return c
}

func start(t *testing.T) *client.Client { return connect(t, client.Options{}, servertest.Start(t).URL) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func errorOf[T any](_ T, err error) error { return err }

func fails(t *testing.T, err, want error) {
	t.Helper()
	if !errors.Is(err, want) {
		t.Fatalf("got the error %v, want %v", err, want)
	}
}

func says(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want one with %q", err, want)
	}
}

func equal[T any](t *testing.T, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func record(name string, types ...string) client.Content {
	var fields []string
	content := client.Content{Format: schema.Avro}
	for i, typ := range types {
		fields = append(fields, fmt.Sprintf(`{"name":"f%d","type":%q}`, i, typ))
		if typ != strings.ToLower(typ) {
			content.References = append(content.References, schema.Reference{Name: typ, Subject: typ, Version: 1})
		}
	}
	content.Text = fmt.Sprintf(`{"type":"record","name":%q,"fields":[%s]}`, name, strings.Join(fields, ","))
	return content
}

func register(t *testing.T, c *client.Client, subject string, content client.Content) client.Schema {
	t.Helper()
	registered, err := c.Register(t.Context(), client.RegisterRequest{Subject: subject, Content: content})
	fails(t, err, nil)
	return registered
}

func TestASubjectsLife(t *testing.T) {
	c, ctx := start(t), t.Context()
	tagged := record("R", "int")
	tagged.Metadata = &schema.Metadata{Properties: map[string]string{"a": "1 &", "b": "2"}}
	first := register(t, c, "s", tagged)
	plain := record("R", "long")
	plain.Metadata = &schema.Metadata{}
	second := register(t, c, "s", plain)

	equal(t, must(c.SchemaByID(ctx, client.IDRequest{ID: first.ID})).Content, tagged)
	equal(t, must(c.SchemaByGUID(ctx, client.GUIDRequest{GUID: second.GUID})).Content, plain)
	equal(t, must(c.IDsByGUID(ctx, second.GUID)), []client.ContextID{{Context: ".", ID: 2}})
	equal(t, must(c.Lookup(ctx, client.LookupRequest{Subject: "s", Content: tagged})).Version, 1)
	equal(t, must(c.Latest(ctx, "s")).ID, second.ID)
	equal(t, must(c.LatestWithMetadata(ctx, client.MetadataRequest{Subject: "s", Properties: tagged.Metadata.Properties})).Version, 1)
	equal(t, must(c.VersionsByID(ctx, client.HoldersRequest{ID: 2})), []client.SubjectVersion{{Subject: "s", Version: 2}})
	equal(t, must(c.Test(ctx, client.TestRequest{Subject: "s", Content: tagged, Version: 1})).Compatible, true)
	equal(t, must(c.Test(ctx, client.TestRequest{Subject: "s", Content: tagged})).Findings[0].Rule, "TYPE_MISMATCH")
	equal(t, len(must(c.Formats(ctx))), 3)
	equal(t, len(must(c.Associations(ctx, client.AssociationsRequest{Topic: "t", Type: client.ValueAssociation}))), 0)

	breaking := client.RegisterRequest{Subject: "s", Content: record("R", "long", "int")}
	err := errorOf(c.Register(ctx, breaking))
	fails(t, err, client.ErrIncompatible)
	if refusal, _ := errors.AsType[*client.Error](err); refusal.Findings[0].Witness == nil || !strings.Contains(refusal.SuggestedSchema, "default") {
		t.Errorf("got %+v", *refusal)
	}
	breaking.Force = true
	equal(t, must(c.Register(ctx, breaking)).Version, 3)

	fails(t, errorOf(c.DeleteVersion(ctx, client.DeleteVersionRequest{Subject: "s"})), client.ErrInvalidVersion)
	fails(t, errorOf(c.DeleteSubject(ctx, client.DeleteSubjectRequest{Subject: "s", Permanent: true})), client.ErrSubjectNotDeleted)
	equal(t, must(c.DeleteVersion(ctx, client.DeleteVersionRequest{Subject: "s", Version: client.Latest})), 3)
	equal(t, must(c.Versions(ctx, client.VersionsRequest{Subject: "s", DeletedOnly: true})), []int{3})
	equal(t, must(c.Version(ctx, client.VersionRequest{Subject: "s", Version: 3, Deleted: true})).Deleted, true)
	equal(t, must(c.DeleteSubject(ctx, client.DeleteSubjectRequest{Subject: "s"})), []int{1, 2})
	equal(t, must(c.DeleteSubject(ctx, client.DeleteSubjectRequest{Subject: "s", Permanent: true})), []int{1, 2, 3})
	err = errorOf(c.Latest(ctx, "s"))
	equal(t, []bool{errors.Is(err, client.ErrSubjectNotFound), errors.Is(err, client.ErrNotFound), errors.Is(err, client.ErrVersionNotFound)}, []bool{true, true, false})
}

func TestConfigModeAndImport(t *testing.T) {
	c, ctx, scope := start(t), t.Context(), client.ScopeRequest{Subject: ":.old:"}
	fails(t, errorOf(c.Config(ctx, scope)), client.ErrConfigNotSet)
	config := client.Config{Level: schema.Full, Normalize: new(false), Group: "major"}
	equal(t, must(c.UpdateConfig(ctx, client.UpdateConfigRequest{Subject: scope.Subject, Set: config})), config)
	must(c.UpdateConfig(ctx, client.UpdateConfigRequest{Subject: scope.Subject, Clear: []client.ConfigField{client.GroupField}}))
	config.Group = ""
	equal(t, must(c.Config(ctx, client.ScopeRequest{Subject: ":.old:s", Effective: true})), config)
	fails(t, c.DeleteConfig(ctx, scope.Subject), nil)
	fails(t, errorOf(c.Config(ctx, scope)), client.ErrConfigNotSet)

	imported := client.RegisterRequest{Subject: ":.old:s", Content: record("R"), ID: new(0), Version: 7}
	fails(t, errorOf(c.Register(ctx, imported)), client.ErrNotPermitted)
	fails(t, c.SetMode(ctx, client.SetModeRequest{Subject: scope.Subject, Mode: client.Import}), nil)
	equal(t, must(c.Mode(ctx, scope)), client.Import)
	must(c.Register(ctx, imported))
	equal(t, must(c.SchemaByID(ctx, client.IDRequest{ID: 0, Subject: scope.Subject})).Version, 7)
	fails(t, c.DeleteMode(ctx, scope.Subject), nil)
	fails(t, errorOf(c.Mode(ctx, scope)), client.ErrModeNotSet)

	equal(t, must(c.Contexts(ctx)), []string{".", ".old"})
	fails(t, c.DeleteContext(ctx, ".old"), client.ErrContextNotEmpty)
	for _, permanent := range []bool{false, true} {
		must(c.DeleteSubject(ctx, client.DeleteSubjectRequest{Subject: imported.Subject, Permanent: permanent}))
	}
	fails(t, c.DeleteContext(ctx, ".old"), nil)
	equal(t, must(c.Contexts(ctx)), []string{"."})
}

func TestANameArrivesAsItIs(t *testing.T) {
	c, ctx := start(t), t.Context()
	names := []string{"a/b.proto", "a%2Fb.proto", "100%", "..", ".", "../config", "/", "a b", "a+b", " a ", "a?b#c", "a;b", "straße", ":.dev:a/.."}
	for _, name := range names {
		id := register(t, c, name, record("R")).ID
		equal(t, must(c.Latest(ctx, name)).Subject, name)
		equal(t, must(c.SchemaByID(ctx, client.IDRequest{ID: id, Subject: name})).Subject, name)
	}
	equal(t, slices.Sorted(slices.Values(must(c.Subjects(ctx, client.SubjectsRequest{})))), slices.Sorted(slices.Values(names)))
	says(t, errorOf(c.DeleteSubject(ctx, client.DeleteSubjectRequest{})), "empty")
}

func TestResolve(t *testing.T) {
	url, ctx := servertest.Start(t).URL, t.Context()
	c := connect(t, client.Options{}, url)
	register(t, c, "Zone", record("Zone", "string"))
	register(t, c, ":.dev:Zone", record("Zone", "int"))
	register(t, c, ":.dev:Address", record("Address", "Zone"))
	order := register(t, c, ":.dev:Order", record("Order", "Address", "Zone"))
	equal(t, must(c.ReferencedBy(ctx, client.VersionRequest{Subject: ":.dev:Zone"})), []int{3, 4})
	for _, subject := range []string{":.dev:Order", ":.dev:Address"} {
		must(c.DeleteSubject(ctx, client.DeleteSubjectRequest{Subject: subject}))
	}
	want := schema.Source{Text: order.Text, Imports: []schema.Import{{Name: "Zone", Text: record("Zone", "int").Text}, {Name: "Address", Text: record("Address", "Zone").Text}}}
	must(avro.Parse(want, schema.ParseOptions{}))
	for _, found := range []client.Schema{
		order, must(c.SchemaByID(ctx, client.IDRequest{ID: order.ID, Subject: ":.dev:"})), must(c.SchemaByGUID(ctx, client.GUIDRequest{GUID: order.GUID})),
	} {
		equal(t, must(c.Resolve(ctx, found)), want)
	}
	inContext := connect(t, client.Options{}, url+"/contexts/dev/")
	equal(t, must(inContext.Resolve(ctx, must(inContext.SchemaByID(ctx, client.IDRequest{ID: order.ID})))), want)

	fails(t, errorOf(connect(t, client.Options{MaxReferences: 1}, url).Resolve(ctx, order)), client.ErrTooLarge)
	fails(t, errorOf(connect(t, client.Options{MaxReferenceBytes: 100}, url).Resolve(ctx, order)), client.ErrTooLarge)
	looping := answering(t, http.StatusOK, `{"subject": "A", "version": 1, "schema": "{}", "references": [{"name": "A", "subject": "A", "version": 1}]}`)
	says(t, errorOf(connect(t, client.Options{}, looping.URL).Resolve(ctx, client.Schema{Content: record("R", "A")})), "cycle")
}

func TestListsAreWhole(t *testing.T) {
	const count = 25
	registry := servertest.Start(t)
	var want []string
	direct := connect(t, client.Options{}, registry.URL)
	register(t, direct, "Zone", record("Zone"))
	for i := range count {
		want = append(want, register(t, direct, fmt.Sprintf("s%02d", i), record(fmt.Sprint("R", i), "Zone")).Subject)
	}
	for name, c := range map[string]struct {
		alter    func(url.Values)
		maxBytes int
	}{
		"cut without a word": {alter: func(query url.Values) { query.Set("limit", strconv.Itoa(10)) }},
		"offset ignored":     {alter: func(query url.Values) { query.Del("offset") }},
		"pages too large":    {alter: func(url.Values) {}, maxBytes: 1000},
	} {
		t.Run(name, func(t *testing.T) {
			proxy := serving(t, (&httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
				r.SetURL(must(url.Parse(registry.URL)))
				query := r.Out.URL.Query()
				c.alter(query)
				r.Out.URL.RawQuery = query.Encode()
			}}).ServeHTTP)
			through := connect(t, client.Options{MaxResponseBytes: c.maxBytes}, proxy.URL)
			var got []string
			for found, err := range through.Schemas(t.Context(), client.SchemasRequest{Prefix: "s"}) {
				got = append(got, must(found, err).Subject)
			}
			equal(t, got, want)
			equal(t, must(through.Subjects(t.Context(), client.SubjectsRequest{Prefix: "s"})), want)
			equal(t, len(must(through.ReferencedBy(t.Context(), client.VersionRequest{Subject: "Zone"}))), count)
		})
	}
}
