package schema

import (
	"slices"
	"strings"
)

// TagEdits are changes to inline tags, which [Schema.Retag] uses up as it finds
// their places. The zero value has none.
type TagEdits struct {
	pending map[tagPlace]*tagEdit
	order   []tagPlace
}

type tagPlace struct {
	path     string
	isRecord bool
}

type tagEdit struct{ add, remove []string }

// Add gives entities more tags. A leading dot in a path is ignored.
func (e *TagEdits) Add(entities ...TaggedEntity) {
	for _, entity := range entities {
		edit := e.at(entity)
		edit.add = append(edit.add, entity.Tags...)
	}
}

// Remove takes tags away, even those that Add gives.
func (e *TagEdits) Remove(entities ...TaggedEntity) {
	for _, entity := range entities {
		edit := e.at(entity)
		edit.remove = append(edit.remove, entity.Tags...)
	}
}

func (e *TagEdits) at(entity TaggedEntity) *tagEdit {
	place := placeOf(entity)
	if e.pending == nil {
		e.pending = map[tagPlace]*tagEdit{}
	}
	if e.pending[place] == nil {
		e.pending[place], e.order = new(tagEdit), append(e.order, place)
	}
	return e.pending[place]
}

// Apply uses up the edit of an entity, if there is one, and returns the tags that result.
func (e *TagEdits) Apply(path string, isRecord bool, tags []string) (edited []string, found bool) {
	edit := e.pending[tagPlace{path, isRecord}]
	if edit == nil {
		return tags, false
	}
	delete(e.pending, tagPlace{path, isRecord})
	skip := map[string]bool{}
	for _, tag := range edit.remove {
		skip[tag] = true
	}
	for _, tag := range slices.Concat(tags, edit.add) {
		if !skip[tag] {
			edited, skip[tag] = append(edited, tag), true
		}
	}
	return edited, true
}

// Pending lists, without tags, the entities whose edits have found no place.
func (e *TagEdits) Pending() []TaggedEntity {
	var entities []TaggedEntity
	for _, place := range e.order {
		if e.pending[place] != nil {
			entities = append(entities, TaggedEntity{Path: place.path, IsRecord: place.isRecord})
		}
	}
	return entities
}

// IsPending reports whether an entity's edit has found no place.
func (e *TagEdits) IsPending(entity TaggedEntity) bool { return e.pending[placeOf(entity)] != nil }

func placeOf(entity TaggedEntity) tagPlace {
	return tagPlace{strings.TrimPrefix(entity.Path, "."), entity.IsRecord}
}
