package registry

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/stempel-registry/stempel/schema"
)

// allHits follows the pages, and spells each hit as subject/version[fields].
func allHits(ctx context.Context, r *Registry, s *Snapshot, query Query) (hits []string) {
	for {
		page := must(r.FindSubjects(ctx, s, query))
		for _, hit := range page.Items {
			var paths []string
			for _, field := range hit.Fields {
				paths = append(paths, field.Path)
			}
			hits = append(hits, fmt.Sprintf("%s/%d%v", hit.Subject, hit.Number, paths))
		}
		if query.After = page.Next; page.Next == "" {
			return hits
		}
	}
}

func indexNow(r *Registry, s *Snapshot) {
	for r.reindex(s); r.parser.indexing.Load(); {
		time.Sleep(time.Millisecond)
	}
}

func TestFindSubjectsThatChangedSinceTheIndexWasMade(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), t.Context()
	for _, subject := range []string{"b", "c", "d", "e"} {
		must(r.Register(ctx, registration(subject, record(optional("old")))))
	}
	indexNow(r, r.snapshot())
	for _, subject := range []string{"a", "c", "cc", "f"} {
		must(r.Register(ctx, registration(subject, record(optional("new")))))
	}
	must(r.DeleteSubject(ctx, ParseName("d"), false))
	for text, want := range map[string]string{"old": "b/1[R.old] e/1[R.old]", "new": "a/1[R.new] c/2[R.new] cc/1[R.new] f/1[R.new]"} {
		if got := strings.Join(allHits(ctx, r, r.snapshot(), Query{Text: text, Limit: 3}), " "); got != want {
			t.Errorf("%s finds %s", text, got)
		}
	}
}

func TestFindSubjectsByTheirOwnComments(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), t.Context()
	for subject, comment := range map[string]string{"a": "Zebra", "b": "Giraffe"} {
		request := registration(subject, "message M {\n// "+comment+"\noptional int32 f = 1; }")
		request.Format = schema.Protobuf
		must(r.Register(ctx, request))
	}
	for _, stage := range []string{"without an index", "with one"} {
		for text, want := range map[string]string{"zebra": "a/1[M.f]", "giraffe": "b/1[M.f]", "zebra giraffe": ""} {
			if got := strings.Join(allHits(ctx, r, r.snapshot(), Query{Text: text, Limit: 3}), " "); got != want {
				t.Errorf("%s, %s finds %s", stage, text, got)
			}
		}
		indexNow(r, r.snapshot())
	}
}

func TestFindSubjects(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), t.Context()
	add := func(request Registration, format schema.Format, metadata *schema.Metadata) *Version {
		request.Format, request.Metadata, request.Force = format, metadata, true
		return must(r.Register(ctx, request)).Version
	}
	add(registration("home", `{"type":"record","name":"acme.Home","fields":[{"name":"street","type":"string","confluent:tags":["PII"]}]}`), schema.Avro, nil)
	add(referring("orders", `{"type":"record","name":"Sale","namespace":"acme","fields":[{"name":"to","type":{"type":"array","items":"Home"}},{"name":"card","type":"int"}]}`, "acme.Home", "home"), schema.Avro,
		&schema.Metadata{Tags: map[string][]string{"**.card": {"PII"}}, Properties: map[string]string{"owner": "Checkout", "contact": "hush"}, Sensitive: []string{"contact"}})
	add(registration(":.dev:a", `message A { optional string order_id = 1 [(confluent.field_meta).doc = "Größe"]; }`), schema.Protobuf, nil)
	old := add(registration("j", `{"properties":{"legacy":{"confluent:tags":["PII2"]}}}`), schema.JSON, nil)
	add(registration("j", `{"properties":{"a":{"$ref":"#/$defs/p"},"b":{"$ref":"#/$defs/p"}},"$defs":{"p":{"properties":{"x":{}}}}}`), schema.JSON,
		&schema.Metadata{Tags: map[string][]string{"$.b.x": {"SECRET"}}})
	add(registration("gone", record(required("orderly"))), schema.Avro, nil)
	must(r.DeleteSubject(ctx, ParseName("gone"), false))

	for query, want := range map[Query]string{
		{Text: "ORDER"}:                          "orders/1[] :.dev:a/1[A.order_id]",
		{Text: "order", Visibility: WithDeleted}: "orders/1[] :.dev:a/1[A.order_id] gone/1[R.orderly]",
		{Text: "order", Context: "."}:            "orders/1[]",
		{Text: "order", Format: schema.Protobuf}: ":.dev:a/1[A.order_id]",
		{Text: "orders card"}:                    "orders/1[acme.Sale.card]",
		{Text: "grÖße"}:                          ":.dev:a/1[A.order_id]",
		{Text: "acme.sale"}:                      "orders/1[acme.Sale]",
		{Text: "checkout"}:                       "orders/1[]",
		{Owner: "check"}:                         "orders/1[]",
		{Tag: "pii", AllVersions: true}:          "home/1[acme.Home.street] orders/1[acme.Sale.card acme.Home.street]",
		{Tag: "SECRET"}:                          "j/2[$.b.x]",
		{Text: "legacy", AllVersions: true}:      "j/1[$.legacy]",
		{Text: "4"}:                              "j/1[]",
		{Text: old.UUID.String()}:                "j/1[]",
		{Text: old.Schema.GUID.String()}:         "j/1[]",
		{Text: "legacy"}:                         "",
		{Text: "string"}:                         "",
		{Text: "hush"}:                           "",
	} {
		for _, query.Limit = range []int{1, 100} {
			// Once from the texts, and once from the index.
			if query.Limit > 1 {
				indexNow(r, r.snapshot())
			} else {
				r.parser.cards.Store(nil)
				for stored := range r.snapshot().schemas.all() {
					stored.words.Store(nil)
				}
			}
			if got := strings.Join(allHits(ctx, r, r.snapshot(), query), " "); got != want {
				t.Errorf("%+v finds %q, want %q", query, got, want)
			}
		}
	}

	narrow := holding(ctx, "reader:orders")
	for query, want := range map[Query]string{
		{Tag: "PII"}: "orders/1[acme.Sale.card]", {Text: "street"}: "", {Text: "1"}: "", {Text: old.UUID.String()}: "", {}: "orders/1[]",
	} {
		query.Limit = 100
		if got := strings.Join(allHits(narrow, r, r.snapshot(), query), " "); got != want {
			t.Errorf("with one grant, %+v finds %q, want %q", query, got, want)
		}
	}
}

func TestFindSubjectsListsBoundedFieldsUnderALongName(t *testing.T) {
	r := openRegistry(t, openStore(t))
	fields := make([]string, 100)
	for i := range fields {
		fields[i] = required(fmt.Sprint("f", i))
	}
	must(r.Register(t.Context(), registration("s", record(fields...))))
	stored := r.snapshot().subject(ParseName("s")).version(Latest).Schema
	structure := must(r.Parsed(t.Context(), r.snapshot(), stored)).Structure()
	long := strings.Repeat("R", 1<<20)
	for _, field := range structure.Fields() {
		field.Record = long
	}
	if listed := len(describeFields(structure, stored)); listed < 30 || listed > 33 {
		t.Errorf("%d fields of a megabyte each are listed", listed)
	}
}

func TestASearchParsesOnlyWhatMayHoldItsWords(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), t.Context()
	request := registration("trips", `syntax = "proto3"; import "google/type/interval.proto"; message Trip { google.type.Interval span = 1; }`)
	request.Format, request.Metadata = schema.Protobuf, &schema.Metadata{Tags: map[string][]string{"Trip.span": {"PII"}}, Properties: map[string]string{"owner": "Travel"}}
	stored := must(r.Register(ctx, request)).Schema
	for query, want := range map[Query]string{
		{Text: "zebra"}: "", {Tag: "SECRET"}: "", {Tag: "PII"}: "trips/1[Trip.span]", {Text: "travel"}: "trips/1[]",
		{Text: "end_time"}: "trips/1[google.type.Interval.end_time]", {Text: "nanos"}: "trips/1[google.protobuf.Timestamp.nanos]",
	} {
		stored.words.Store(nil)
		query.Limit = 10
		got := strings.Join(allHits(ctx, r, r.snapshot(), query), " ")
		if parsed := stored.words.Load() != nil; got != want || parsed != (want != "") {
			t.Errorf("%+v finds %q, want %q; parsed: %v", query, got, want, parsed)
		}
	}
}

func TestAPanicWhileIndexingCostsOneCard(t *testing.T) {
	r := openRegistry(t, openStore(t))
	var versions []*Version
	for _, name := range []string{"a", "b"} {
		content := Content{Format: schema.Avro, Text: `{"type":"fixed","size":1,"name":"` + name + `"}`}
		must(r.Register(t.Context(), Registration{Subject: ParseName(name), Content: content}))
		versions = append(versions, r.snapshot().subject(ParseName(name)).version(Latest))
	}
	// Every method of a nil schema panics.
	r.parser.parsed.Set(versions[0].Schema.closure, parsedSchema{})
	indexNow(r, r.snapshot())
	if cards := *r.parser.cards.Load(); len(cards) != 2 || cards[0].isLive || !cards[1].isLive {
		t.Errorf("got %+v", cards)
	}
}
