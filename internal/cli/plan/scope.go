package plan

import (
	"slices"

	"github.com/stempel-registry/stempel/internal/cli/folder"
)

// Scope finds what a check of some entries takes in. Shown has them, their users,
// and all that either need. Sent also has whatever else is tied to those, so that
// the registry judges no user by a text that its file has left behind.
func Scope(entries []*folder.Entry, chosen func(*folder.Entry) bool) (sent []*folder.Entry, shown map[*folder.Entry]bool) {
	uses, usedBy := links{}, links{}
	shown = map[*folder.Entry]bool{}
	for _, entry := range entries {
		if chosen(entry) {
			shown[entry] = true
		}
		for _, reference := range entry.References {
			if used := reference.Entry; used != nil {
				uses[entry], usedBy[used] = append(uses[entry], used), append(usedBy[used], entry)
			}
		}
	}
	shown = spread(spread(shown, usedBy), uses)
	tied := spread(shown, uses, usedBy)
	return slices.DeleteFunc(slices.Clone(entries), func(entry *folder.Entry) bool { return !tied[entry] }), shown
}

type links map[*folder.Entry][]*folder.Entry

func spread(from map[*folder.Entry]bool, along ...links) map[*folder.Entry]bool {
	reached := map[*folder.Entry]bool{}
	var visit func(*folder.Entry)
	visit = func(entry *folder.Entry) {
		if reached[entry] {
			return
		}
		reached[entry] = true
		for _, way := range along {
			for _, next := range way[entry] {
				visit(next)
			}
		}
	}
	for entry := range from {
		visit(entry)
	}
	return reached
}
