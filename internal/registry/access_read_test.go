package registry

import (
	"context"
	"fmt"
	"iter"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/client"
	"github.com/stempel-registry/stempel/schema"
)

func holding(ctx context.Context, grants ...string) context.Context {
	caller := Caller{Name: "ann"}
	for _, text := range grants {
		caller.Grants = append(caller.Grants, must(ParseGrant(text)))
	}
	return WithCaller(ctx, caller)
}

func configure(t *testing.T, r *Registry, scope string, config Config) {
	t.Helper()
	wantNoError(t, failure(r.UpdateConfig(t.Context(), ParseName(scope), func(c *Config) { *c = config })))
}

// populate gives a name one of the things that a name can have, and returns its UUIDs.
func populate(t *testing.T, r *Registry, random *rand.Rand, name Name, target *Version) (ids []uuid.UUID) {
	ctx, text := t.Context(), name.String()
	switch random.IntN(7) {
	case 0:
		return []uuid.UUID{define(t, r, custom(text, "opaque")).UUID}
	case 1:
		must(r.CreateSubject(ctx, NewSubject{Definition: avro(text, ""), Edit: Edit{Level: schema.Full}}))
		return nil
	case 2:
		configure(t, r, text, Config{Alias: ":" + target.Subject.Context + ":" + target.Subject.Subject})
		return nil
	}
	// All subjects share their first schema.
	first := must(r.Register(ctx, registration(text, record())))
	second := registration(text, record(optional(fmt.Sprint("f", random.Uint32()))))
	second.References = []schema.Reference{{Name: "Base", Subject: ":" + target.Subject.Context + ":" + target.Subject.Subject, Version: 1}}
	ids = append(ids, first.UUID, must(r.Register(ctx, second)).UUID, fail(t, r, text, record(required("x"))).UUID)
	wantNoError(t, r.AddLabel(ctx, first.UUID, "k", text))
	if random.IntN(3) == 0 {
		must(r.DeleteVersion(ctx, name, 2, false))
	}
	wantNoError(t, r.SetMode(ctx, name, ReadWrite, false))
	return ids
}

// answers asks every read about every name, id and UUID.
func answers(ctx context.Context, r *Registry, s *Snapshot, names []Name, ids []uuid.UUID, guids []uuid.UUID) (lines []string) {
	say := func(values ...any) { lines = append(lines, fmt.Sprint(values...)) }
	for _, prefix := range []string{"", "o", ":*:", ":*:orders", ":.team:"} {
		say(prefix, slices.Collect(s.Subjects(prefix, WithDeleted)), slices.Collect(s.Search(Search{Prefix: prefix, Aliases: true})))
	}
	for _, name := range names {
		say(name)
		say(s.Versions(name, WithDeleted))
		say(s.Version(name, Latest, LiveOnly))
		say(s.LatestWith(name, nil, WithDeleted))
		say(s.LiveVersion(name, 1, WithCustom))
		say(s.DescribeSubject(name))
		say(s.Config(name))
		say(s.Mode(name))
		say(s.EffectiveConfig(name), s.EffectiveMode(name), s.HighestID(name.Context))
		say(slices.Collect(s.SubjectsAfter(name.Context, name.String())), slices.Collect(s.SubjectsAfter("", name.String())))
		say(r.Lookup(ctx, s, Lookup{Subject: name, Content: Content{Text: record()}}))
		say(r.Lookup(ctx, s, Lookup{Subject: name, Content: Content{Text: `"int"`}}))
		say(r.Find(ctx, s, avro(name.String(), record())))
		for id := range len(names) {
			v, err := s.ByID(id, name)
			if say(id, v, err); err == nil {
				say(s.Holders(v.Schema, WithDeleted), slices.Collect(s.ReferrerIDs(v, WithDeleted)))
			}
		}
	}
	for _, id := range ids {
		say(s.ByUUID(id, WithCustom))
		say(s.Failed(id), s.Labels(&Version{UUID: id}))
	}
	for _, guid := range guids {
		say(s.ByGUID(guid))
	}
	for page := (Feed{More: true}); page.More; {
		page = s.listPresent(Position{Mark: page.Next.Mark}, 2)
		page.More = page.Next.Mark != ""
		for _, event := range page.Events {
			say(event.Type, event.Subject, event.Number, event.Config)
		}
		say(page.Next.Mark)
	}
	return lines
}

func TestHiddenSubjectsChangeNoAnswer(t *testing.T) {
	for seed, grants := range [][]string{
		{"reader:orders-*"}, {"owner:*-value", "reader:0"}, {"reader::.team:*"}, {"reader::*:orders-*"},
		{"reader::.:*"}, {"reader:orders", "writer::.team*:z*", "reader:0*"},
	} {
		t.Run(strings.Join(grants, ","), func(t *testing.T) {
			t.Parallel()
			r, ctx, random := openRegistry(t, openStore(t)), holding(t.Context(), grants...), rand.New(rand.NewPCG(uint64(seed), 7))
			caller, _ := CallerOf(ctx)
			var visible, hidden []Name
			for _, context := range []string{".", ".a", ".team", ".team-2"} {
				must(r.PutContext(t.Context(), context, NewOrExisting, ContextEdit{}))
				for _, subject := range []string{"0", "0-value", "orders", "orders-key", "orders-value", "z-value"} {
					if name := (Name{context, subject}); caller.sees(name) {
						visible = append(visible, name)
					} else {
						hidden = append(hidden, name)
					}
				}
			}
			base := must(r.Register(t.Context(), registration(visible[0].String(), `{"type":"fixed","name":"Base","size":1}`))).Version
			ids, before := []uuid.UUID{base.UUID}, r.snapshot()
			for _, name := range slices.Concat(visible[1:], hidden) {
				if ids = append(ids, populate(t, r, random, name, base)...); caller.sees(name) {
					before = r.snapshot()
				}
			}
			var guids []uuid.UUID
			for stored := range r.snapshot().schemas.all() {
				guids = append(guids, stored.GUID)
			}
			names := slices.Concat(visible, hidden)
			got := answers(ctx, r, r.Held(ctx), names, ids, guids)
			want := answers(ctx, r, before.For(ctx), names, ids, guids)
			for i := range want {
				if got[i] != want[i] {
					t.Fatalf("answer %d is\n%s\nand without the hidden subjects\n%s", i, got[i], want[i])
				}
			}
			// Nor is anything visible lost. Only the listing of the feed may differ, in its contexts.
			open := answers(t.Context(), r, before, names, ids, guids)
			for i := range slices.IndexFunc(open, func(line string) bool { return strings.Contains(line, string(client.ContextCreated)) }) {
				if got[i] != open[i] {
					t.Fatalf("answer %d is\n%s\nand with no grants in the way\n%s", i, got[i], open[i])
				}
			}
			if slices.Equal(got, answers(t.Context(), r, r.snapshot(), names, ids, guids)) {
				t.Error("nothing was hidden")
			}
		})
	}
}

func TestEveryIndexIsNarrowed(t *testing.T) {
	exempt := []string{
		"labels",                        // Reached only through a visible version.
		"keks",                          // Read through kekFilter, since a KEK follows DEKs and rules.
		"keys", "keysByHash", "revoked", // Read before there is a caller.
		"byBareName", // Only tells where to look among the subjects.
		"sessions",   // Read by a token, to find the caller.
	}
	narrowed := reflect.ValueOf(emptySnapshot(new(DefaultSettings())).For(holding(t.Context(), "reader:a"))).Elem()
	for field, value := range narrowed.Fields() {
		if strings.HasPrefix(field.Type.Name(), "index[") && value.FieldByName("sieve").IsNil() != slices.Contains(exempt, field.Name) {
			t.Errorf("the index %s needs either a sieve in Snapshot.For or an exemption here", field.Name)
		}
	}
}

func TestAGuardedRegistryGivesNothingWithoutACaller(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), t.Context()
	v := wantID(t, r, registration("a", record()), 1)
	r.settings.Guarded = true
	wantKind(t, SubjectNotFound, failure(r.View(ctx).Versions(v.Subject, WithDeleted)))
	wantKind(t, VersionNotFound, failure(r.ViewOfUUID(ctx, v.UUID).ByUUID(v.UUID, WithCustom)))
	_, _, err := r.ViewOfID(ctx, 1, defaultScope)
	wantKind(t, SchemaNotFound, err)
	if found := r.ViewOfGUID(ctx, v.Schema.GUID).ByGUID(v.Schema.GUID); len(found) > 0 {
		t.Errorf("the GUID finds %v", found)
	}
	wantKind(t, Forbidden, failure(r.Register(ctx, registration("a", record()))))
	wantKind(t, Forbidden, r.Validate(ctx, schema.Avro, record()))
}

func TestTheFeedTellsOnlyOfWhatIsVisible(t *testing.T) {
	r, ctx := openRegistry(t, openStore(t)), t.Context()
	wantID(t, r, registration("first", `"int"`), 1)
	since := r.snapshot().Position()
	for _, subject := range []string{"secret", ":.secret:orders-value", "orders-value"} {
		must(r.Register(ctx, registration(subject, record())))
		must(r.Register(ctx, registration(subject, record(optional("a")))))
		must(r.DeleteVersion(ctx, ParseName(subject), 2, false))
		must(r.DeleteVersion(ctx, ParseName(subject), 2, true))
		wantNoError(t, r.SetMode(ctx, ParseName(subject), ReadWrite, false))
		configure(t, r, subject, Config{Alias: "secret-too"})
	}
	configure(t, r, "", Config{Level: schema.Full})
	impatient, cancel := context.WithCancel(ctx)
	cancel()
	var got []string
	for _, event := range must(r.Changes(holding(ctx, "reader:orders-*"), impatient, since, 100)).Events {
		if got = append(got, fmt.Sprint(event.Type, " ", event.Subject)); event.Config != nil && event.Config.Alias != "" {
			t.Errorf("an event names %s", event.Config.Alias)
		}
	}
	want := []string{"version.registered orders-value", "version.purged orders-value", "mode.set orders-value", "config.set orders-value", "config.set "}
	if !slices.Equal(got, want) {
		t.Errorf("got %q; want %q", got, want)
	}
}

func TestAWaitingReaderGetsNothingOnceItsKeyIsRevoked(t *testing.T) {
	r, admin := openRegistry(t, openStore(t)), holding(t.Context(), "admin")
	key, _, err := r.CreateKey(admin, KeyRequest{Name: "app", Grants: []Grant{GrantAll(Reader)}})
	wantNoError(t, err)
	since, page := r.snapshot().Position(), make(chan Feed)
	go func() { page <- must(r.Changes(WithCaller(t.Context(), key.Caller()), t.Context(), since, 10)) }()
	must(r.RevokeKey(admin, "app"))
	must(r.Register(admin, registration("a", record())))
	if feed := <-page; len(feed.Events) > 0 {
		t.Errorf("got %+v", feed.Events)
	}
}

// crowd holds subjects of which ten start with "orders-", and which all share schema 1.
func crowd(size int) *Snapshot {
	s := emptySnapshot(new(DefaultSettings()))
	shared := NewSchema(DefaultContext, 1, Content{Format: schema.Avro, Text: `"int"`})
	s.schemas.set(shared.key(), shared)
	for i := range size {
		name := fmt.Sprint("az"[i%2:][:1], i)
		if i < 10 {
			name = fmt.Sprint("orders-", i)
		}
		putVersion(&Version{Subject: ParseName(name), Number: 1, Schema: shared, UUID: uuid.New()}).applyTo(s)
	}
	return s
}

type countingSieve[V any] struct {
	sieve[V]
	sifted *int
}

func (c countingSieve[V]) Sift(key string, value V) (V, bool) {
	*c.sifted++
	return c.sieve.Sift(key, value)
}

func count[Item any](items iter.Seq[Item]) int { return len(slices.Collect(items)) }

func TestANarrowListDoesNotVisitTheRest(t *testing.T) {
	whole := crowd(5000)
	for _, grant := range []string{"reader:orders-*", "reader::*:orders-*"} {
		s, sifted := whole.For(holding(t.Context(), grant)), 0
		s.subjects.sieve, s.holders.sieve = countingSieve[*subject]{s.subjects.sieve, &sifted}, countingSieve[*Version]{s.holders.sieve, &sifted}
		shown := count(s.Subjects(EveryContext, LiveOnly)) + count(s.SubjectsAfter("", "")) + len(s.Holders(must(s.ByID(1, defaultScope)).Schema, LiveOnly))
		if shown != 30 || sifted > 100 {
			t.Errorf("%s: looked at %d entries to show %d; want at most 100, to show 30", grant, sifted, shown)
		}
	}
}
