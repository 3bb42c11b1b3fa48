package migrate

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/internal/server/servertest"
	"github.com/stempel-registry/stempel/schema"
)

// readings is a source that gives its states in turn, and then stays at the last.
type readings [][]client.Record

func (r *readings) Read(context.Context, func(int)) (State, error) {
	state := State{Records: (*r)[0]}
	if len(*r) > 1 {
		*r = (*r)[1:]
	}
	return state, nil
}
func (*readings) Gone(context.Context, client.RecordKey) (bool, error) { return false, nil }
func (*readings) String() string                                       { return "readings" }

func from(t *testing.T, states ...[]client.Record) *Migration {
	target, err := client.New(client.Options{URLs: []string{servertest.Start(t).URL}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(target.Close)
	return &Migration{Source: new(readings(states)), Target: target, Progress: func(string, int) func(int) { return func(int) {} }}
}

func first(subject string, id int, content client.Content) client.Record {
	content.Format = schema.Avro
	return client.Record{RecordKey: versionKey(subject, 1), Schema: &client.VersionRecord{Content: content, ID: &id}}
}

func TestAReferentThatCameInMidReadingIsFetched(t *testing.T) {
	base := first("base", 1, client.Content{Text: `{"type":"fixed","name":"B","size":1}`})
	user := first("user", 2, client.Content{Text: `["B"]`, References: []schema.Reference{{Name: "B", Subject: "base", Version: 1}}})
	bad := first("bad", 3, client.Content{Text: `{"type":`})
	outcome, err := from(t, []client.Record{user, bad}, []client.Record{user, bad, base}).Copy(t.Context())
	if err != nil || outcome.Written[client.VersionKind] != 3 || len(outcome.Unparsed) != 1 || outcome.Unparsed[0].Subject != "bad" {
		t.Fatalf("%+v, %v", outcome, err)
	}
}

func TestOneIDWithTwoSetsOfProperties(t *testing.T) {
	owned := func(by string) client.Record {
		return first(by, 1, client.Content{Text: `"int"`, Metadata: &schema.Metadata{Properties: map[string]string{"owner": by}}})
	}
	// The set that the target took first stays, though another is listed before it later.
	m := from(t, []client.Record{owned("b")}, []client.Record{owned("a"), owned("b")})
	if _, err := m.Copy(t.Context()); err != nil {
		t.Fatal(err)
	}
	outcome, err := m.Copy(t.Context())
	if err != nil || len(outcome.Notes) != 1 || !strings.Contains(outcome.Notes[0], "version 1 of a has those of version 1 of b") {
		t.Fatalf("%+v, %v", outcome, err)
	}
}

func TestOneIDWithTwoSetsOfRulesClashesAcrossBatches(t *testing.T) {
	var records []client.Record
	for n := range 2000 {
		records = append(records, first(fmt.Sprint("s", n), 1, client.Content{Text: `"int"`}))
	}
	rules := &schema.RuleSet{DomainRules: []schema.DataRule{{Name: "hide", Type: "ENCRYPT"}}}
	m := from(t, append(records, first("secret", 1, client.Content{Text: `"int"`, RuleSet: rules})))
	_, err := m.Copy(t.Context())
	if clash, ok := errors.AsType[*ClashError](err); !ok || clash.Partial || len(clash.Clashes) != 1 || clash.Clashes[0].Subject != "secret" {
		t.Fatal(err)
	}
	if subjects, err := m.Target.Subjects(t.Context(), client.SubjectsRequest{}); err != nil || len(subjects) > 0 {
		t.Fatal(len(subjects), err)
	}
}

func TestHeavyRecordsFitTheTargetsLimits(t *testing.T) {
	metadata := &schema.Metadata{Properties: map[string]string{}}
	for n := range 50 {
		metadata.Properties[fmt.Sprint(n)] = "x"
	}
	var records []client.Record
	for n := range 1500 {
		records = append(records, first(fmt.Sprint("s", n), 1, client.Content{Text: `"int"`, Metadata: metadata}))
	}
	m := from(t, records)
	if _, err := m.Copy(t.Context()); err != nil {
		t.Fatal(err)
	}
	if outcome, err := m.Verify(t.Context()); err != nil || len(outcome.Differences) > 0 {
		t.Fatal(len(outcome.Differences), err)
	}
}

func TestACustomTextIsNoUnknownFormat(t *testing.T) {
	custom := client.Record{RecordKey: versionKey("a", 1), Schema: &client.VersionRecord{Content: client.Content{Format: client.CustomFormat, Text: "x"}}}
	outcome, err := from(t, []client.Record{custom}).Verify(t.Context())
	if err != nil || len(outcome.Skipped) > 0 || len(outcome.Differences) != 1 {
		t.Fatalf("%+v, %v", outcome, err)
	}
}
