package folder

import (
	"slices"

	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/schema"
)

// order puts each entry after those that it refers to, and names cycles and clashes.
func (l *loading) order(entries []*Entry) []*Entry {
	ordered := make([]*Entry, 0, len(entries))
	var chain []*Entry
	open, done := map[*Entry]bool{}, map[*Entry]bool{}
	var visit func(*Entry)
	visit = func(entry *Entry) {
		if done[entry] {
			return
		}
		open[entry], chain = true, append(chain, entry)
		for i, r := range entry.References {
			if open[r.Entry] {
				var paths []string
				for _, member := range chain[slices.Index(chain, r.Entry):] {
					paths = append(paths, member.Path)
				}
				l.faultAt(entry.File, l.offsetOf(entry, i), "%s", schemafile.Cycle(append(paths, r.Entry.Path)))
			} else if r.Entry != nil {
				visit(r.Entry)
			}
		}
		open[entry], chain = false, chain[:len(chain)-1]
		done[entry], ordered = true, append(ordered, entry)
	}
	for _, entry := range entries {
		visit(entry)
	}
	l.refuseClashes(ordered)
	return ordered
}

// offsetOf places a reference in its text, or at the start if the manifest gives it.
func (l *loading) offsetOf(entry *Entry, reference int) int {
	if links := l.byPath[entry.Path].links; reference < len(links) {
		return links[reference].Offset
	}
	return 0
}

// refuseClashes finds each entry that reaches two files by one name: a
// registry, and each of its clients, would take the first for both.
func (l *loading) refuseClashes(ordered []*Entry) {
	first, contested := map[string]*Entry{}, map[string]bool{}
	for _, entry := range ordered {
		for _, r := range entry.References {
			if key := schemafile.NameKey(r.Name); r.Entry != nil && first[key] == nil {
				first[key] = r.Entry
			} else if r.Entry != nil && first[key].File != r.Entry.File {
				contested[key] = true
			}
		}
	}
	if len(contested) == 0 {
		return
	}
	reached := map[*Entry]map[string]*Entry{}
	for _, entry := range ordered {
		names, at := map[string]*Entry{}, schema.NoOffset
		reach := func(key string, target *Entry) {
			if other := names[key]; other == nil {
				names[key] = target
			} else if other.Text != target.Text && l.byPath[entry.Path].rule.References == nil {
				l.faultAt(entry.File, at, "%s", schemafile.Clash(other.File, target.File, key[1:]))
			}
		}
		for i, r := range entry.References {
			at = l.offsetOf(entry, i)
			if key := schemafile.NameKey(r.Name); r.Entry != nil && contested[key] {
				reach(key, r.Entry)
			}
			for key, target := range reached[r.Entry] {
				reach(key, target)
			}
		}
		reached[entry] = names
	}
}
