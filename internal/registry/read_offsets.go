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

// bookmark is a subject, and how many of a list's items come before it.
type bookmark struct {
	subject string
	offset  int
}

// bookmarks holds some for each list, in order and about itemsPerBookmark apart.
type bookmarks = cache.Cache[listKey, []bookmark]

func newBookmarks() *bookmarks {
	return cache.ByWeight(bookmarkCacheBytes, func(key listKey, marks []bookmark) int {
		size := 128 + len(key.list)
		for _, mark := range marks {
			size += 24 + len(mark.subject)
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

// SubjectsAt is [Snapshot.Subjects] from an offset on.
func (r *Registry) SubjectsAt(s *Snapshot, start string, visibility Visibility, offset int) iter.Seq[string] {
	p := parsePrefix(start)
	if offset > 0 && s.caller == nil && (!p.everywhere || p.coversAll()) {
		return s.subjectNames(start, visibility, s.subjectAt(p, visibility, offset))
	}
	var at bookmark
	if offset > 0 {
		at = r.walkTo(offset, s.listKey(fmt.Sprintf("subjects %d %q", visibility, start)), func(first string) iter.Seq2[string, *subject] {
			return s.subjectsUnder(p, first)
		}, func(held *subject) int {
			if visibility.Shows(held.live == 0) {
				return 1
			}
			return 0
		})
	}
	return s.subjectNames(start, visibility, at.subject)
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
	if offset == 0 {
		return s.Search(search)
	}
	at := r.walkTo(offset, s.listKey(fmt.Sprintf("%#v", search)), func(first string) iter.Seq2[string, *subject] {
		subjects, _ := s.searched(search, first)
		return subjects
	}, search.count)
	return Skip(s.searchFrom(search, at.subject), offset-at.offset)
}

func (s *Snapshot) listKey(list string) listKey {
	if s.caller != nil {
		list += fmt.Sprintf(" %q", s.caller.Grants)
	}
	return listKey{s.head, list}
}

// walkTo returns the subject that has the item at an offset, or else a place past all.
func (r *Registry) walkTo(offset int, list listKey, from func(first string) iter.Seq2[string, *subject], count func(*subject) int) bookmark {
	marks, _ := r.bookmarks.Get(list)
	var at, last bookmark
	if len(marks) > 0 {
		last = marks[len(marks)-1]
	}
	if passed := sort.Search(len(marks), func(i int) bool { return marks[i].offset > offset }); passed > 0 {
		at = marks[passed-1]
	}
	known, position, found := len(marks), at.offset, bookmark{pastAll, offset}
	marks = slices.Clip(marks)
	for key, held := range from(at.subject) {
		here := bookmark{key, position}
		if position >= last.offset+itemsPerBookmark {
			marks, last = append(marks, here), here
		}
		if position += count(held); position > offset {
			found = here
			break
		}
	}
	if len(marks) > known {
		r.bookmarks.Set(list, marks)
	}
	return found
}
