package registry

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/internal/store"
	"github.com/stempel-registry/stempel/internal/store/postgres"
	"github.com/stempel-registry/stempel/internal/store/postgrestest"
	"github.com/stempel-registry/stempel/schema"
)

// furnish writes one record of every kind into the context .c, and returns the versions of :.c:a.
func furnish(t *testing.T, r *Registry) []*Version {
	described := Edit{Description: new("said"), AddTags: map[string]string{"team": "x"}, Level: schema.BackwardTransitive}
	must(r.PutContext(t.Context(), ".c", MustBeNew, ContextEdit{Edit: described, Properties: map[string]string{"p": "q"}}))
	must(r.CreateSubject(t.Context(), NewSubject{Definition: avro(":.c:empty", ""), Disable: true}))
	versions := []*Version{must(r.CreateSubject(t.Context(), NewSubject{Definition: avro(":.c:a", record()), Origin: viaGlue, Edit: described})).Latest}
	for _, field := range []string{"a", "b", "c"} {
		v := define(t, r, proposal(":.c:a", record(optional(field))))
		wantNoError(t, r.AddLabel(t.Context(), v.UUID, "topic", field))
		versions = append(versions, v)
	}
	must(r.UpdateSubject(t.Context(), versions[0].Subject, SubjectEdit{Checkpoint: 2}))
	fail(t, r, ":.c:a", record(required("z")))
	define(t, r, custom(":.c:custom", "opaque"))
	return versions
}

// kindsIn returns the first bytes of a store's keys.
func kindsIn(t *testing.T, data store.Store) string {
	var kinds []byte
	must(data.Read(t.Context(), store.Range{}, func(entry store.Entry) error {
		kinds = append(kinds, entry.Key[0])
		return nil
	}))
	return string(slices.Compact(kinds))
}

func TestRecordsGoWithTheirOwner(t *testing.T) {
	name := ParseName(":.c:a")
	for way, c := range map[string]struct {
		remove func(*Registry) error
		left   string
	}{
		"context": {func(r *Registry) error { return r.PurgeContext(t.Context(), ".c") }, "ARa"},
		"subject": {func(r *Registry) error { return r.PurgeSubject(t.Context(), name) }, "ACDNRXa"},
		"permanent delete": {func(r *Registry) error {
			must(r.DeleteSubject(t.Context(), name, false))
			return failure(r.DeleteSubject(t.Context(), name, true))
		}, "ACDNRXa"},
		"import mode": {func(r *Registry) error {
			must(r.DeleteSubject(t.Context(), name, false))
			return r.SetMode(t.Context(), name, Import, false)
		}, "ACDMNRXa"},
	} {
		data := openStore(t)
		r := openRegistry(t, data)
		versions := furnish(t, r)
		wantNoError(t, c.remove(r))
		if way != "context" {
			wantNoError(t, r.PurgeSubject(t.Context(), ParseName(":.c:empty")))
			wantKind(t, ContextNotEmpty, r.DeleteContext(t.Context(), ".c"))
		}
		if left := kindsIn(t, data); left != c.left {
			t.Errorf("%s: left %s; want %s", way, left, c.left)
		}
		wantKind(t, VersionNotFound, failure(r.snapshot().ByUUID(versions[1].UUID, WithCustom)))
	}
}

func TestACascadeIsRefusedWhole(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), t.Context()
	versions := furnish(t, r)
	name := versions[0].Subject
	referrer := registration("outside", `["null","R"]`)
	referrer.References = []schema.Reference{{Name: "R", Subject: name.String(), Version: 3}}
	must(r.Register(ctx, referrer))
	before := r.snapshot()
	wantKind(t, Referenced, r.PurgeContext(ctx, ".c"))
	wantKind(t, Referenced, r.PurgeSubject(ctx, name))
	wantKind(t, Referenced, failure(r.PurgeVersions(ctx, name, 3, 4)))
	wantKind(t, Protected, failure(r.PurgeVersions(ctx, name, 1, 1)))
	wantKind(t, Protected, failure(r.PurgeVersions(ctx, name, 2, 2)))
	wantKind(t, Protected, r.PurgeSubject(ctx, referrer.Subject))
	wantKind(t, Protected, r.PurgeContext(ctx, DefaultContext))
	wantKind(t, ContextNotFound, r.PurgeContext(ctx, GlobalContext))
	if r.snapshot() != before {
		t.Error("a refused delete changed something")
	}
	if numbers := must(r.PurgeVersions(ctx, name, 4, 9)); !slices.Equal(numbers, []int{4}) {
		t.Errorf("deleted %v", numbers)
	}
	// Even one that is soft-deleted, and so not listed, holds its context back.
	must(r.Register(ctx, registration(":.d:a", `"int"`)))
	must(r.DeleteSubject(ctx, ParseName(":.d:a"), false))
	wantKind(t, Protected, r.PurgeContext(ctx, ".d"))
}

func TestReadOnlyHoldsForEveryWrite(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), t.Context()
	v := furnish(t, r)[3]
	must(r.PutContext(ctx, ".described", MustBeNew, ContextEdit{Format: schema.Avro}))
	wantNoError(t, r.SetMode(ctx, globalScope, ReadOnly, false))
	before, breaking := r.snapshot(), proposal(":.c:a", record(required("y")))
	breaking.KeepFailure = true
	for _, err := range []error{
		failure(r.PutContext(ctx, ".new", NewOrExisting, ContextEdit{})),
		failure(r.PutContext(ctx, DefaultContext, MustExist, ContextEdit{})),
		failure(r.CreateSubject(ctx, NewSubject{Definition: avro("new", "")})),
		failure(r.UpdateSubject(ctx, v.Subject, SubjectEdit{Checkpoint: 3})),
		failure(r.Define(ctx, proposal("new", `"int"`))),
		failure(r.Define(ctx, breaking)),
		failure(r.Define(ctx, custom("new", "x"))),
		r.AddLabel(ctx, v.UUID, "k", "v"),
		r.RemoveLabel(ctx, v.UUID, "topic", "c"),
		failure(r.PurgeVersions(ctx, v.Subject, 4, 4)),
		r.PurgeSubject(ctx, v.Subject),
		r.PurgeContext(ctx, ".c"),
		r.DeleteContext(ctx, ".described"),
	} {
		wantKind(t, NotPermitted, err)
	}
	if define(t, r, proposal(":.c:a", record(optional("c")))) != v || r.snapshot() != before {
		t.Error("a known definition is not found, or something changed")
	}
}

func TestLabelsAndTagsAreBounded(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), t.Context()
	v := define(t, r, proposal("a", `"int"`))
	for i := range MostLabels {
		wantNoError(t, r.AddLabel(ctx, v.UUID, "k", fmt.Sprint(i)))
	}
	wantKind(t, AlreadyExists, r.AddLabel(ctx, v.UUID, "k", "0"))
	wantKind(t, TooMany, r.AddLabel(ctx, v.UUID, "k", "more"))
	wantNoError(t, r.RemoveLabel(ctx, v.UUID, "k", "0"))
	wantKind(t, LabelNotFound, r.RemoveLabel(ctx, v.UUID, "k", "0"))
	wantKind(t, InvalidDetails, r.AddLabel(ctx, v.UUID, "k", "\xff"))
	wantKind(t, VersionNotFound, r.AddLabel(ctx, uuid.New(), "k", "0"))
	tags := map[string]string{}
	for i := range MostTags + 1 {
		tags[fmt.Sprint(i)] = ""
	}
	wantKind(t, TooMany, failure(r.UpdateSubject(ctx, v.Subject, SubjectEdit{Edit: Edit{AddTags: tags}})))
}

func TestListingsGoOnFromAnyPlace(t *testing.T) {
	r := openRegistry(t, openStore(t))
	furnish(t, r)
	for _, subject := range []string{"0", "z", ":x", "gone", ":.c:m", ":.cc:a", ":.cc:"} {
		must(r.Register(t.Context(), registration(subject, `"int"`)))
	}
	must(r.DeleteSubject(t.Context(), ParseName("gone"), false))
	s := r.snapshot()
	for context, want := range map[string]string{
		"": "0 :.c:a :.c:empty :.c:m :.cc:a :x z", DefaultContext: "0 :x z", ".c": ":.c:a :.c:empty :.c:m", ".none": "",
	} {
		names := strings.Fields(want)
		for i, after := range append([]string{""}, names...) {
			var got []string
			for info := range s.SubjectsAfter(context, after) {
				if got = append(got, info.Name.String()); info.Created == 0 || info.Checkpoint == 0 || info.Format != schema.Avro {
					t.Errorf("got %+v", info)
				}
			}
			if !slices.Equal(got, names[i:]) {
				t.Errorf("in %q after %q: got %q", context, after, got)
			}
		}
	}
	for after, want := range map[string]string{"": "default-registry c cc ", DefaultContext: "c cc ", ".c": "cc "} {
		got := ""
		for info := range s.ContextsAfter(after) {
			if got += NameOfContext(info.Context) + " "; info.Created == 0 {
				t.Errorf("got %+v", info)
			}
		}
		if got != want {
			t.Errorf("after %q: got %q", after, got)
		}
	}
}

// portrait is all that the clients of Glue and Azure can read of what furnish wrote.
func portrait(t *testing.T, r *Registry) string {
	s := must(r.Fresh(t.Context()))
	lines := []string{fmt.Sprint(slices.Collect(s.ContextsAfter("")))}
	for info := range s.SubjectsAfter("", "") {
		info.Latest = nil
		lines = append(lines, fmt.Sprint(info))
	}
	for name := range s.namesIn(".c") {
		for v := range must(s.VersionsAfter(name, 0, WithCustom)) {
			found := must(s.ByUUID(v.UUID, WithCustom))
			lines = append(lines, fmt.Sprint(found.UUID, found.Number, found.Origin, found.Created, s.Labels(found), must(r.SelfContained(t.Context(), s, found))))
		}
		for _, failed := range s.failuresOf(name) {
			lines = append(lines, fmt.Sprint(*s.Failed(failed.UUID), must(r.FailedText(t.Context(), failed))))
		}
	}
	return strings.Join(lines, "\n")
}

func TestEveryRecordSurvivesARestartAndABackup(t *testing.T) {
	for name, open := range map[string]func(*testing.T) store.Store{
		"sqlite": func(t *testing.T) store.Store { return openStore(t) },
		"postgres": func(t *testing.T) store.Store {
			data := must(postgres.Open(t.Context(), postgrestest.URL(t)))
			t.Cleanup(func() { _ = data.Close() })
			return data
		},
	} {
		t.Run(name, func(t *testing.T) {
			data := open(t)
			r, follower := openRegistry(t, data), openRegistry(t, &sharedStore{Store: data})
			furnish(t, r)
			want := portrait(t, r)
			if kinds := kindsIn(t, data); kinds != "ACDFLNSUVXat" {
				t.Errorf("the store has the kinds %s", kinds)
			}
			spool, restored := must(r.Backup(t.Context())), openRegistry(t, open(t))
			defer spool.Discard()
			if counts := must(restored.Restore(t.Context(), spool.Content())); counts.Subjects != 3 || counts.Versions != 5 {
				t.Errorf("restored %+v", counts)
			}
			for way, other := range map[string]*Registry{"restart": openRegistry(t, data), "following": follower, "restore": restored} {
				if got := portrait(t, other); got != want {
					t.Errorf("after %s:\n%s\nwant:\n%s", way, got, want)
				}
			}
		})
	}
}

func TestTheNewerRecordsCountAgainstEmpty(t *testing.T) {
	for _, write := range []func(*Registry) error{
		func(r *Registry) error { return failure(r.Define(t.Context(), custom("a", "x"))) },
		func(r *Registry) error {
			return failure(r.CreateSubject(t.Context(), NewSubject{Definition: avro("a", "")}))
		},
		func(r *Registry) error {
			return failure(r.PutContext(t.Context(), DefaultContext, MustExist, ContextEdit{Edit: Edit{Description: new("said")}}))
		},
	} {
		r := openRegistry(t, openStore(t))
		wantNoError(t, write(r))
		wantKind(t, NotEmpty, failure(r.Restore(t.Context(), format1Records(t).file())))
	}
}

func TestARestoreChecksTheNewerRecords(t *testing.T) {
	twin := customVersion(ParseName("twin"), 1, "x")
	other := customVersion(ParseName("twin"), 2, "y")
	for _, changes := range [][]change{
		{setLabels{uuid.New(), []Label{{Key: "k"}}}},
		{setContextDetails{".unlisted", &ContextDetails{}}},
		{setContextDetails{DefaultContext, &ContextDetails{Format: "XML"}}},
		{setSubjectDetails{ParseName(":.unlisted:a"), &subjectDetails{Format: schema.Avro}}},
		{setSubjectDetails{ParseName("a"), &subjectDetails{}}},
		{setFailure{uuid.New(), &FailedVersion{}}},
		{setCustom(putVersion(twin)), setCustom(putVersion(other))},
	} {
		records := format1Records(t)
		for _, c := range changes {
			records.put(c)
		}
		wantKind(t, InvalidBackup, failure(openRegistry(t, openStore(t)).Restore(t.Context(), records.file())))
	}
}
