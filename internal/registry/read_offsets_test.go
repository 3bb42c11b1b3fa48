package registry

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"testing"

	"github.com/google/uuid"
)

// patchwork has runs of subjects in several contexts, with one to three versions,
// some soft-deleted, and aliases that lead out of the default context.
func patchwork() (*Registry, *Snapshot) {
	s := crowd(0)
	shared := s.schemas.withID(DefaultContext, 1)
	for _, start := range []string{"0", "a", "z", ":.dev:a", ":.dev:z", ":.dev-2:a", ":.prod:a"} {
		for i := range 200 {
			for number := 1; number <= 1+i%3; number++ {
				putVersion(&Version{Subject: ParseName(fmt.Sprint(start, i)), Number: number, Schema: shared, UUID: uuid.New(), Deleted: (i+number)%7 == 0}).applyTo(s)
			}
		}
	}
	for i := range 210 {
		setConfig{ParseName(fmt.Sprint("alias", i)), &Config{Alias: fmt.Sprint(":.dev:a", i)}}.applyTo(s)
	}
	return &Registry{bookmarks: newBookmarks()}, s
}

func firstOf[Item any](items iter.Seq[Item], limit int) (page []Item) {
	for item := range items {
		if page = append(page, item); len(page) == limit {
			break
		}
	}
	return page
}

func wantPagesOf[Item any](t *testing.T, all iter.Seq[Item], at func(offset int) iter.Seq[Item]) {
	t.Helper()
	whole := slices.Collect(all)
	for _, offset := range []int{0, 1, 9, 30, 700, 255, 256, 257, 5000, 512, 1023, 1024, len(whole)} {
		rest := whole[min(offset, len(whole)):]
		if got, want := fmt.Sprint(firstOf(at(offset), 20)), fmt.Sprint(firstOf(slices.Values(rest), 20)); got != want {
			t.Errorf("at %d: got %s, want %s", offset, got, want)
		}
	}
}

func TestAnOffsetGivesThatPartOfTheWholeList(t *testing.T) {
	r, whole := patchwork()
	for _, ctx := range []context.Context{t.Context(), holding(t.Context(), "reader::*:a*"), holding(t.Context(), "reader::.:*")} {
		s := whole.For(ctx)
		for _, start := range []string{"", ":*:", ":*:a", ":.dev:", "a1", ":"} {
			for _, shown := range []Visibility{LiveOnly, WithDeleted, DeletedOnly} {
				wantPagesOf(t, s.Subjects(start, shown), func(offset int) iter.Seq[string] { return r.SubjectsAt(s, start, shown, offset) })
				for _, search := range []Search{{}, {NewestOnly: true}, {Aliases: true}, {RuleType: "CEL"}} {
					search.Prefix, search.Visibility = start, shown
					wantPagesOf(t, s.Search(search), func(offset int) iter.Seq[Found] { return r.SearchAt(s, search, offset) })
				}
			}
		}
	}
}

func TestBookmarksEndWithTheNextWrite(t *testing.T) {
	r, s := patchwork()
	before := firstOf(r.SubjectsAt(s, ":*:a", WithDeleted, 300), 2)
	s = s.fork()
	s.head.Revision++
	setVersion{subject: ParseName(":.dev-2:a0"), number: 1}.applyTo(s)
	if got := firstOf(r.SubjectsAt(s, ":*:a", WithDeleted, 300), 1); got[0] != before[1] {
		t.Errorf("got %v after a subject went, and %v before", got, before)
	}
}

// showsAll hides nothing, so that a countingSieve counts what a read looks at.
type showsAll[V any] struct{}

func (showsAll[V]) Sift(_ string, value V) (V, bool) { return value, true }
func (showsAll[V]) Skip(string, V) string            { return "" }

func TestPagesDoNotWalkThoseBefore(t *testing.T) {
	const size, limit = 20_000, 1000
	r, s, sifted := &Registry{bookmarks: newBookmarks()}, crowd(size), 0
	s.subjects.sieve = countingSieve[*subject]{showsAll[*subject]{}, &sifted}
	for offset := 0; offset < size; offset += limit {
		firstOf(r.SubjectsAt(s, "", LiveOnly, offset), limit)
		firstOf(r.SearchAt(s, Search{Aliases: true}, offset), limit)
	}
	if sifted > 4*size {
		t.Errorf("looked at %d entries to list %d twice", sifted, size)
	}
}

func TestDeepPagesAndDeletedSubjectsTakeNoWalk(t *testing.T) {
	r, s, sifted := &Registry{bookmarks: newBookmarks()}, crowd(20_000), 0
	v := s.subject(ParseName("z11")).versions[0]
	s.subjects.sieve = countingSieve[*subject]{showsAll[*subject]{}, &sifted}
	for _, step := range []struct {
		change
		deleted, last []string
	}{
		{softDelete(v, 0), []string{"z11"}, []string{"z9999"}},
		{putVersion(v), nil, []string{"z9997", "z9999"}},
		{softDelete(v, 0), []string{"z11"}, []string{"z9999"}},
		{setVersion{subject: v.Subject, number: 1}, nil, []string{"z9999"}},
	} {
		step.applyTo(s)
		deleted, last := slices.Collect(s.Subjects("", DeletedOnly)), slices.Collect(r.SubjectsAt(s, "", LiveOnly, 19_998))
		if !slices.Equal(deleted, step.deleted) || !slices.Equal(last, step.last) || sifted > 20 {
			t.Errorf("looked at %d entries for %v and %v", sifted, deleted, last)
		}
	}
}

func TestAPrefixListsJustWhatItCovers(t *testing.T) {
	_, s := patchwork()
	all, sifted := slices.Collect(s.subjects.under("")), 0
	s.subjects.sieve = countingSieve[*subject]{showsAll[*subject]{}, &sifted}
	for _, start := range []string{"", ":", "a1", ":*:", ":*:0", ":*:a19", ":*:z", ":*:a*", ":.dev:", ":.dev-2:a1", ":.d*:", ":.none:"} {
		var want []string
		for _, held := range all {
			if parsePrefix(start).covers(held.name) {
				want = append(want, held.name.String())
			}
		}
		sifted = 0
		if got := slices.Collect(s.Subjects(start, WithDeleted)); !slices.Equal(got, want) || sifted > len(want)+20 && start != ":*:a*" {
			t.Errorf("%q: looked at %d entries to list %d; want %d", start, sifted, len(got), len(want))
		}
	}
}

func TestOtherContextsCostNothing(t *testing.T) {
	whole := crowd(20)
	shared := whole.schemas.withID(DefaultContext, 1)
	for i := range 1000 {
		name := Name{fmt.Sprint(".c", i), fmt.Sprint("own", i)}
		setContext{name.Context, true}.applyTo(whole)
		putVersion(&Version{Subject: name, Number: 1, Schema: shared, UUID: uuid.New()}).applyTo(whole)
	}
	s, sifted := whole.For(holding(t.Context(), "reader::.c77*:*", "reader:orders-*")), 0
	s.subjects.sieve, s.contexts.sieve = countingSieve[*subject]{s.subjects.sieve, &sifted}, countingSieve[string]{s.contexts.sieve, &sifted}
	if subjects, contexts := count(s.Subjects(EveryContext, LiveOnly)), count(s.Contexts()); subjects != 21 || contexts != 12 {
		t.Errorf("got %d subjects in %d contexts", subjects, contexts)
	}
	if v := must(s.Version(ParseName("own777"), Latest, LiveOnly)); v.Subject.Context != ".c777" {
		t.Errorf("found %v", v.Subject)
	}
	wantKind(t, SubjectNotFound, failure(s.Version(ParseName("own5"), Latest, LiveOnly)))
	if sifted > 60 {
		t.Errorf("looked at %d entries", sifted)
	}
}

func TestANamesakeIsFoundAfterAStartAndUntilItGoes(t *testing.T) {
	data := openStore(t)
	must(openRegistry(t, data).Register(t.Context(), registration(":.dev:orders", record())))
	r := openRegistry(t, data)
	v := must(r.snapshot().Version(ParseName("orders"), Latest, LiveOnly))
	must(r.DeleteSubject(t.Context(), v.Subject, false))
	must(r.DeleteSubject(t.Context(), v.Subject, true))
	if left := r.snapshot().byBareName.Len(); left != 0 {
		t.Errorf("%d names are left in the index", left)
	}
}
