package registry

import (
	"iter"
	"slices"
	"strings"
)

// mark is a place in a listing of all records: a section, and a key in it.
type mark struct {
	section, key string
	// version stands in for its key, which only the end of a page needs.
	version *Version
}

func (m mark) String() string {
	if m.version != nil {
		return m.section + m.version.key()
	}
	return m.section + m.key
}

// section yields the changes that would build one kind of record, from a key on.
type section struct {
	name string
	from func(key string) iter.Seq2[mark, change]
}

func sectionOf[V any](name string, entries index[V], changeOf func(key string, value V) change) section {
	return section{name, func(from string) iter.Seq2[mark, change] {
		return func(yield func(mark, change) bool) {
			entries.Ascend(from, func(key string, value V) bool { return yield(mark{section: name, key: key}, changeOf(key, value)) })
		}
	}}
}

func versionSection(name string, subjects index[*subject]) section {
	return section{name, func(from string) iter.Seq2[mark, change] {
		return func(yield func(mark, change) bool) {
			versionsFrom(subjects, from)(func(v *Version) bool { return yield(mark{section: name, version: v}, putVersion(v)) })
		}
	}}
}

func (s *Snapshot) feedSections() []section {
	return []section{
		sectionOf("1", s.contexts, func(_, name string) change { return setContext{name, true} }),
		sectionOf("2", s.configs, func(key string, config *Config) change { return setConfig{ParseName(key), config} }),
		sectionOf("3", s.modes, func(_ string, mode scopedMode) change { return mode }),
		versionSection("4", s.subjects),
	}
}

// present yields the changes that the feed shows of the snapshot, from a mark on.
func (s *Snapshot) present(from string) iter.Seq2[mark, change] {
	return listed(s.feedSections(), from)
}

// exported is [Snapshot.present] with what the feed leaves out.
func (s *Snapshot) exported(from string) iter.Seq2[mark, change] {
	only := func(name string, c change, present bool) section {
		return section{name, func(string) iter.Seq2[mark, change] {
			return func(yield func(mark, change) bool) { _ = present && yield(mark{section: name}, c) }
		}}
	}
	return listed(slices.Concat(
		[]section{only("0", setContext{DefaultContext, true}, !s.contextDetails.get(DefaultContext).bare())},
		s.feedSections(),
		[]section{
			versionSection("5", s.customs),
			sectionOf("6", s.subjectDetails, func(key string, details *subjectDetails) change { return setSubjectDetails{ParseName(key), details} }),
			sectionOf("7", s.keks, func(name string, kek *KEK) change { return setKEK{name, kek} }),
			sectionOf("8", s.deks, func(_ string, dek *DEK) change { return setDEK{dek.DEKID, dek} }),
			only("9", setCounters(s.counters), true),
		},
	), from)
}

func listed(sections []section, from string) iter.Seq2[mark, change] {
	return func(yield func(mark, change) bool) {
		for _, part := range sections {
			key, inside := strings.CutPrefix(from, part.name)
			if !inside && from > part.name {
				continue
			} else if !inside {
				key = ""
			}
			for at, c := range part.from(key) {
				if !yield(at, c) {
					return
				}
			}
		}
	}
}

// versionsFrom yields the versions of subjects, from a [Version.key] on.
func versionsFrom(subjects index[*subject], key string) iter.Seq[*Version] {
	return func(yield func(*Version) bool) {
		first, number, _ := splitNumberedKey(key)
		subjects.Ascend(first, func(name string, held *subject) bool {
			start := 0
			if number > 0 && name == first {
				start, _ = held.search(number)
			}
			number = 0
			for _, v := range held.versions[start:] {
				if !yield(v) {
					return false
				}
			}
			return true
		})
	}
}
