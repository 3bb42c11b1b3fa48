package registry

import (
	"fmt"
	"iter"
	"slices"
	"sort"

	"github.com/stempel-registry/stempel/internal/cache"
	"github.com/stempel-registry/stempel/internal/store"
)

// A client that pages by offset would have each page walk all those before it. Where
// the trees cannot count a list, a walk leaves bookmarks, at which later pages start
// until the next write.
const (
	itemsPerBookmark   = 256
	bookmarkCacheBytes = 4 << 20
)

// listKey is a list, with the grants that it is read under, in one state of the store.
type listKey struct {
	head store.Head
	list string
}

// bookmarks holds for each list the keys at itemsPerBookmark and its multiples.
type bookmarks = cache.Cache[listKey, []string]

func newBookmarks() *bookmarks {
	return cache.ByWeight(bookmarkCacheBytes, func(key listKey, marks []string) int {
		size := 128 + len(key.list)
		for _, mark := range marks {
			size += 16 + len(mark)
		}
		return size
	})
}

// Skip yields a list from an offset on, by walking it.
func Skip[Item any](all iter.Seq[Item], offset int) iter.Seq[Item] {
	return func(yield func(Item) bool) {
		left := offset
		for item := range all {
			if left--; left < 0 && !yield(item) {
				return
			}
		}
	}
}

// subjectList is to a list of names what a [Search] is to one of schemas.
type subjectList struct {
	start      string
	visibility Visibility
}

// SubjectsAt is [Snapshot.Subjects] from an offset on.
func (r *Registry) SubjectsAt(s *Snapshot, start string, visibility Visibility, offset int) iter.Seq[string] {
	if p := parsePrefix(start); offset > 0 && s.caller == nil && (!p.everywhere || p.coversAll()) {
		return s.subjectNames(start, visibility, s.subjectAt(p, visibility, offset))
	}
	from := func(mark string) iter.Seq[string] { return s.subjectNames(start, visibility, mark) }
	return enterAt(r.bookmarks, s, subjectList{start, visibility}, offset, from, func(name string) string { return name })
}

// subjectAt finds the name at an offset by the counts in the trees, which know nothing
// of grants. The prefix is of one context, or covers all.
func (s *Snapshot) subjectAt(p prefix, visibility Visibility, offset int) string {
	shownBelow := func(key string) int {
		switch visibility {
		case WithDeleted:
			return s.subjects.rank(key)
		case DeletedOnly:
			return s.deleted.rank(key)
		}
		return s.subjects.rank(key) - s.deleted.rank(key)
	}
	listedBelow := shownBelow
	if p.Context == DefaultContext {
		listedBelow = func(key string) int { return shownBelow(key) - shownBelow(min(max(key, contextMark), pastQualified)) }
	}
	before := listedBelow(p.keys())
	place := sort.Search(s.subjects.Len(), func(i int) bool {
		key, _, _ := s.subjects.GetAt(i)
		return listedBelow(key+separator)-before > offset
	})
	if key, _, found := s.subjects.GetAt(place); found {
		return key
	}
	return pastAll
}

// rank counts the keys below one, hidden or not.
func (x index[V]) rank(key string) int {
	return sort.Search(x.Len(), func(i int) bool {
		other, _, _ := x.GetAt(i)
		return other >= key
	})
}

// SearchAt is [Snapshot.Search] from an offset on.
func (r *Registry) SearchAt(s *Snapshot, search Search, offset int) iter.Seq[Found] {
	from := func(mark string) iter.Seq[Found] {
		resumed := search
		resumed.from = mark
		return s.Search(resumed)
	}
	return enterAt(r.bookmarks, s, search, offset, from, Found.key)
}

func (s *Snapshot) listKey(list string) listKey {
	if s.caller != nil {
		list += fmt.Sprintf(" %q", s.caller.Grants)
	}
	return listKey{s.head, list}
}

func enterAt[Query subjectList | Search, Item any](kept *bookmarks, s *Snapshot, query Query, offset int, from func(mark string) iter.Seq[Item], markOf func(Item) string) iter.Seq[Item] {
	if offset == 0 {
		return from("")
	}
	list := s.listKey(fmt.Sprintf("%#v", query))
	return func(yield func(Item) bool) {
		marks, _ := kept.Get(list)
		known, passed, start := len(marks), min(len(marks), offset/itemsPerBookmark), ""
		if passed > 0 {
			start = marks[passed-1]
		}
		marks = slices.Clip(marks)
		position := passed * itemsPerBookmark
		for item := range from(start) {
			if position == (len(marks)+1)*itemsPerBookmark {
				marks = append(marks, markOf(item))
			}
			if position++; position > offset && !yield(item) {
				break
			}
		}
		if len(marks) > known {
			kept.Set(list, marks)
		}
	}
}
