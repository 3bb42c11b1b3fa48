package registry

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

var viaGlue = Origin{API: GlueAPI}

// record is spaced, so that its canonical text differs.
func record(fields ...string) string {
	return `{"type": "record", "name": "R", "fields": [` + strings.Join(fields, ", ") + `]}`
}

func required(name string) string { return `{"name": "` + name + `", "type": "int"}` }
func optional(name string) string { return `{"name": "` + name + `", "type": "int", "default": 0}` }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func wantKind(t *testing.T, kind Kind, err error) {
	t.Helper()
	if !IsKind(err, kind) {
		t.Errorf("got %v; want a refusal of kind %d", err, kind)
	}
}

func wantNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func avro(subject, text string) Definition {
	return Definition{Subject: ParseName(subject), Format: schema.Avro, Text: text}
}

func proposal(subject, text string) Proposal {
	return Proposal{Definition: avro(subject, text), Origin: viaGlue, Create: true}
}

func custom(subject, text string) Proposal {
	return Proposal{Definition: Definition{Subject: ParseName(subject), Format: Custom, Text: text}, Origin: Origin{API: AzureAPI}, Create: true}
}

func define(t *testing.T, r *Registry, request Proposal) *Version {
	t.Helper()
	defined, err := r.Define(t.Context(), request)
	wantNoError(t, err)
	return defined.Version
}

func fail(t *testing.T, r *Registry, subject, text string) *FailedVersion {
	t.Helper()
	request := proposal(subject, text)
	request.KeepFailure = true
	defined, err := r.Define(t.Context(), request)
	if err != nil || defined.Failed == nil {
		t.Fatalf("got %+v, %v; want a failed version", defined, err)
	}
	return defined.Failed
}

func TestOneOfRacingCreatorsWins(t *testing.T) {
	data := openStore(t)
	nodes := []*Registry{openRegistry(t, &sharedStore{Store: data}), openRegistry(t, &sharedStore{Store: data})}
	for round := range 10 {
		subject := fmt.Sprint("s", round)
		created, ids := make([]bool, 8), make([]uuid.UUID, 8)
		var racers sync.WaitGroup
		for i := range ids {
			racers.Go(func() {
				r, text := nodes[i%2], record(required("a"))+strings.Repeat(" ", i)
				_, err := r.CreateSubject(t.Context(), NewSubject{Definition: avro(subject, text), Origin: viaGlue, Edit: Edit{Level: schema.Full, Description: new(fmt.Sprint(i))}})
				if created[i] = err == nil; err != nil {
					wantKind(t, AlreadyExists, err)
				}
				ids[i] = must(r.Define(t.Context(), proposal(subject, text))).Version.UUID
			})
		}
		racers.Wait()
		info := must(must(nodes[0].Fresh(t.Context())).DescribeSubject(ParseName(subject)))
		for i := range ids {
			if created[i] != (info.Description == fmt.Sprint(i)) || ids[i] != info.Latest.UUID || info.Next != 2 || info.Level != schema.Full {
				t.Fatalf("created %v with ids %v, and left %+v", created, ids, info)
			}
		}
	}
}

func TestARefusedCreationLeavesNothing(t *testing.T) {
	r := openRegistry(t, openStore(t))
	create := func(d Definition) error {
		return failure(r.CreateSubject(t.Context(), NewSubject{Definition: d, Edit: Edit{Level: schema.Full}}))
	}
	wantKind(t, InvalidSchema, create(avro("a", "{")))
	wantKind(t, ContextNotFound, create(avro(":.missing:a", `"int"`)))
	wantKind(t, InvalidSubject, create(Definition{Subject: Name{DefaultContext, ":.other:a"}, Format: schema.Avro}))
	wantKind(t, InvalidSubject, failure(r.PutContext(t.Context(), ".a:b", MustBeNew, ContextEdit{})))
	if revision := r.snapshot().Revision(); revision != 0 {
		t.Errorf("the store is at revision %d", revision)
	}
}

func TestADefinitionMatchesByMeaningAndIsParsedOnce(t *testing.T) {
	data := openStore(t)
	r := openRegistry(t, data)
	proto := func(text string) Definition {
		return Definition{Subject: ParseName("p"), Format: schema.Protobuf, Text: text}
	}
	object := func(text string) Definition {
		return Definition{Subject: ParseName("j"), Format: schema.JSON, Text: text}
	}
	for _, pair := range [][2]Definition{
		{avro("a", `{"type": "int", "x": 1, "y": 2}`), avro("a", `{"y":2,"x":1,"type":"int"}`)},
		{object(`{"type": "string", "title": "T"}`), object(`{"title":"T","type":"string"}`)},
		{proto(`syntax = "proto3"; package p; /* M */ message M { M m = 1; }`), proto(`syntax = "proto3"; package p; message M { .p.M m = 1; }`)},
	} {
		first := define(t, r, Proposal{Definition: pair[0], Create: true})
		if again := define(t, r, Proposal{Definition: pair[1]}); again != first {
			t.Errorf("%s became version %d", pair[1].Text, again.Number)
		}
		restarted := openRegistry(t, data)
		for node, known := range map[*Registry]Definition{r: pair[1], restarted: pair[0]} {
			work := node.newWorkbench(t.Context())
			defined, changes, err := node.snapshot().define(Proposal{Definition: known}, work)
			if err != nil || len(changes) > 0 || defined.Version.UUID != first.UUID || work.analysis != nil {
				t.Errorf("%s: %v, %d changes, parsed: %t", known.Text, err, len(changes), work.analysis != nil)
			}
		}
		if text := must(restarted.SelfContained(t.Context(), restarted.snapshot(), first)); text != (Text{Text: pair[0].Text}) {
			t.Errorf("got %+v; want the text as submitted", text)
		}
	}
	wantKind(t, SchemaNotFound, failure(r.Find(t.Context(), r.snapshot(), avro("a", `"long"`))))
	wantKind(t, SubjectNotFound, failure(r.Find(t.Context(), r.snapshot(), avro("b", `"long"`))))
	wantKind(t, WrongFormat, failure(r.Define(t.Context(), proposal("j", `"long"`))))
}

func TestTheCanonicalTextStandsIn(t *testing.T) {
	data := openStore(t)
	r := openRegistry(t, data)
	commented := wantID(t, r, registration("c", `/* not JSON */ "int"`), 1)
	if text := must(r.SelfContained(t.Context(), r.snapshot(), commented)); text != (Text{Text: `"int"`}) {
		t.Errorf("got %+v for a text with a comment", text)
	}
	v := define(t, r, proposal("a", record()))
	wantNoError(t, data.Close())
	if text := must(r.SelfContained(t.Context(), r.snapshot(), v)); text != (Text{v.Schema.Text(), true}) {
		t.Errorf("got %+v with no store", text)
	}
}

func TestReferencesAreWrittenInPlace(t *testing.T) {
	r := openRegistry(t, openStore(t))
	for _, c := range []struct {
		format            schema.Format
		name, part, whole string
	}{
		{schema.Avro, "P", `{"type":"fixed","name":"P","size":77}`, record(`{"name":"p","type":"P"}`)},
		{schema.JSON, "p.json", `{"maximum":77}`, `{"items":{"$ref":"p.json"}}`},
		{schema.Protobuf, "p.proto", `syntax = "proto3"; message P {}`, `syntax = "proto3"; import "p.proto"; message W { P p = 1; }`},
	} {
		name := ParseName(string(c.format))
		must(r.Register(t.Context(), Registration{Subject: ParseName(c.name), Content: Content{Format: c.format, Text: c.part}}))
		whole := must(r.Register(t.Context(), Registration{Subject: name, Content: Content{
			Format: c.format, Text: c.whole, References: []schema.Reference{{Name: c.name, Subject: c.name, Version: 1}},
		}})).Version
		text, err := r.SelfContained(t.Context(), r.snapshot(), whole)
		if c.format == schema.Protobuf {
			wantKind(t, NotSelfContained, err)
			continue
		}
		if err != nil || !strings.Contains(text.Text, "77") || r.Validate(t.Context(), c.format, text.Text) != nil {
			t.Fatalf("got %s, %v", text.Text, err)
		}
		if found := define(t, r, Proposal{Definition: Definition{Subject: name, Text: " " + text.Text}}); found != whole {
			t.Errorf("%s became version %d", text.Text, found.Number)
		}
	}
}

func TestACheckpointBoundsTransitiveChecks(t *testing.T) {
	r, name := openRegistry(t, openStore(t)), ParseName("a")
	define(t, r, proposal("a", record()))
	define(t, r, proposal("a", record(optional("a"))))
	must(r.UpdateSubject(t.Context(), name, SubjectEdit{Edit: Edit{Level: schema.BackwardTransitive}}))
	wantKind(t, Incompatible, failure(r.Register(t.Context(), registration("a", record(required("a"))))))
	wantKind(t, VersionNotFound, failure(r.UpdateSubject(t.Context(), name, SubjectEdit{Checkpoint: 3})))
	must(r.UpdateSubject(t.Context(), name, SubjectEdit{Checkpoint: Latest}))
	wantID(t, r, registration("a", record(required("a"))), 3)

	// A checkpoint that is gone must not exempt the versions that take its number.
	must(r.UpdateSubject(t.Context(), name, SubjectEdit{Checkpoint: 3}))
	for _, number := range []int{3, 2} {
		must(r.DeleteVersion(t.Context(), name, number, false))
		must(r.DeleteVersion(t.Context(), name, number, true))
	}
	define(t, r, proposal("a", record(optional("a"))))
	wantKind(t, Incompatible, failure(r.Define(t.Context(), proposal("a", record(required("a"))))))
}

func TestDisabledHoldsUntilALevelIsSet(t *testing.T) {
	r, name := openRegistry(t, openStore(t)), ParseName("a")
	must(r.CreateSubject(t.Context(), NewSubject{Definition: avro("a", ""), Disable: true}))
	first := define(t, r, proposal("a", `"int"`))
	must(r.UpdateConfig(t.Context(), name, func(c *Config) { c.Policy = schema.Strict }))
	wantKind(t, VersioningDisabled, failure(r.Define(t.Context(), proposal("a", `"long"`))))
	wantKind(t, VersioningDisabled, failure(r.Register(t.Context(), registration("a", `"long"`))))
	if info := must(r.snapshot().DescribeSubject(name)); !info.Disabled || info.Level != schema.None || define(t, r, proposal("a", `"int"`)) != first {
		t.Errorf("got %+v", info)
	}
	for _, version := range []int{0, Latest, 1} {
		for text, want := range map[string]bool{`"int"`: true, `{"type": "int"}`: true, `"long"`: false} {
			verdict := must(r.Test(t.Context(), Test{Subject: name, Content: registration("a", text).Content, Version: version}))
			if verdict.Compatible != want || !want && verdict.Findings[0].Rule != "VERSIONING_DISABLED" {
				t.Errorf("%s against version %d: got %+v", text, version, verdict)
			}
		}
	}
	must(r.UpdateConfig(t.Context(), name, func(c *Config) { c.Level = schema.None }))
	wantID(t, r, registration("a", `"long"`), 2)
}

func TestALevelKeepsTheContextsPolicy(t *testing.T) {
	r := openRegistry(t, openStore(t))
	must(r.PutContext(t.Context(), ".c", MustBeNew, ContextEdit{}))
	must(r.UpdateConfig(t.Context(), Name{Context: ".c"}, func(c *Config) { c.Policy = schema.Strict }))
	must(r.CreateSubject(t.Context(), NewSubject{Definition: avro(":.c:a", ""), Edit: Edit{Level: schema.Full}}))
	if config := r.snapshot().EffectiveConfig(ParseName(":.c:a")); config.Policy != schema.Strict || config.Level != schema.Full {
		t.Errorf("got %+v", config)
	}
}

func TestFailedVersionsAreBoundedAndTakeNoNumber(t *testing.T) {
	r := openRegistry(t, openStore(t))
	define(t, r, proposal("a", record()))
	breaking := record(required("a"))
	first := fail(t, r, "a", breaking)
	if first.Number != 2 || !strings.Contains(first.Reason, "default") || must(r.FailedText(t.Context(), first)) != breaking || fail(t, r, "a", breaking) != first {
		t.Errorf("got %+v", first)
	}
	wantKind(t, SchemaNotFound, failure(r.Find(t.Context(), r.snapshot(), avro("a", breaking))))
	for i := range mostFailuresOfSubject + 5 {
		fail(t, r, "a", record(required(fmt.Sprint("f", i))))
	}
	if kept := r.snapshot().failures.Len(); kept != mostFailuresOfSubject {
		t.Errorf("%d are kept", kept)
	}
	must(r.UpdateSubject(t.Context(), ParseName("a"), SubjectEdit{Edit: Edit{Level: schema.None}}))
	if v := define(t, r, proposal("a", breaking)); v.Number != 2 {
		t.Errorf("got version %d", v.Number)
	}
}

func TestCustomIsOpaqueAndHidden(t *testing.T) {
	r, name := openRegistry(t, openStore(t)), ParseName("c")
	first := define(t, r, custom("c", "{ not a schema"))
	for i := range lastScanned + 5 {
		if v := define(t, r, custom("c", "{ not a schema"+strings.Repeat(" ", i))); v.Number != i+1 || define(t, r, custom("c", v.Schema.Text())) != v {
			t.Fatalf("text %d became version %d", i, v.Number)
		}
	}
	s := r.snapshot()
	if must(s.ByUUID(first.UUID, WithCustom)) != first || must(s.LiveVersion(name, 1, WithCustom)) != first {
		t.Error("it is not found by those who ask for it")
	}
	wantKind(t, VersionNotFound, failure(s.ByUUID(first.UUID, WithoutCustom)))
	wantKind(t, SubjectNotFound, failure(s.DescribeSubject(name)))
	wantKind(t, SubjectNotFound, failure(s.Versions(name, WithDeleted)))
	wantKind(t, SchemaNotFound, failure(s.ByID(0, defaultScope)))
	wantKind(t, WrongFormat, failure(r.Register(t.Context(), registration("c", `"int"`))))
	wantKind(t, InvalidSchema, failure(r.Register(t.Context(), Registration{Subject: ParseName("d"), Content: Content{Format: Custom, Text: "x"}})))
	if feed := must(r.readLog(t.Context(), s, Position{}, 100)); len(feed.Events) > 0 {
		t.Errorf("the feed shows %+v", feed.Events)
	}
}

func TestAContextsFormatHoldsForEveryAPI(t *testing.T) {
	r := openRegistry(t, openStore(t))
	must(r.PutContext(t.Context(), ".j", MustBeNew, ContextEdit{Format: schema.JSON}))
	wantKind(t, WrongFormat, failure(r.Register(t.Context(), registration(":.j:a", `"int"`))))
	wantKind(t, WrongFormat, failure(r.Define(t.Context(), custom(":.j:a", "x"))))
	wantID(t, r, registration(":.a:a", `"int"`), 1)
	wantKind(t, WrongFormat, failure(r.PutContext(t.Context(), ".a", MustExist, ContextEdit{Format: schema.JSON})))
	wantKind(t, NotPermitted, failure(r.PutContext(t.Context(), DefaultContext, MustExist, ContextEdit{Format: schema.JSON})))
}

func TestAUUIDOutlivesASoftDeleteAndCanBeImported(t *testing.T) {
	data := openStore(t)
	r, name := openRegistry(t, data), ParseName("a")
	var ids []uuid.UUID
	for range 3 {
		ids = append(ids, wantID(t, r, registration("a", `"int"`), 1).UUID)
		must(r.DeleteSubject(t.Context(), name, false))
	}
	for _, id := range ids {
		if v := must(openRegistry(t, data).snapshot().ByUUID(id, WithoutCustom)); v.UUID != id || v.Schema.ID != 1 {
			t.Errorf("got %+v", v)
		}
	}
	imported := registration("b", `"long"`)
	imported.UUID = ids[0]
	wantKind(t, InvalidSchema, failure(r.Register(t.Context(), imported)))
	imported.ID, imported.Version = new(7), 1
	wantNoError(t, r.SetMode(t.Context(), imported.Subject, Import, false))
	wantKind(t, NotPermitted, failure(r.Register(t.Context(), imported)))
	must(r.DeleteSubject(t.Context(), name, true))
	if v := wantID(t, r, imported, 7); v != wantID(t, r, imported, 7) || must(r.snapshot().ByUUID(ids[0], WithoutCustom)) != v {
		t.Errorf("got %+v", v)
	}
	imported.UUID = uuid.New()
	wantKind(t, NotPermitted, failure(r.Register(t.Context(), imported)))
}

func TestAKnownUUIDNeedsNoCheck(t *testing.T) {
	data := openStore(t)
	link := &sharedStore{Store: data}
	writer, reader := openRegistry(t, data), openRegistry(t, link)
	id := define(t, writer, proposal("a", `"int"`)).UUID
	must(reader.ViewOfUUID(t.Context(), id).ByUUID(id, WithoutCustom))
	link.gate.Lock()
	defer link.gate.Unlock()
	must(reader.ViewOfUUID(t.Context(), id).ByUUID(id, WithoutCustom))
}
