package avro

import (
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// Retag edits the tags of the records and fields that the text itself defines.
// A path may leave out the namespace, and then means the first such record.
func (s *Schema) Retag(edits *schema.TagEdits) (string, error) {
	// The text may define a record twice, and the canonical one does not.
	own, err := Parse(schema.Source{Text: s.canonical, Imports: s.source.Imports}, s.options)
	if err != nil {
		return "", err
	}
	// The canonical text also spells out some types of the imports.
	isOwn := map[string]bool{}
	s.walk(func(t *node) {
		if t.kind == kindRecord && !t.imported {
			isOwn[t.name.full] = true
		}
	}, nil)
	retag := func(object *jsontree.Node, path string, isRecord bool) {
		if tags, found := edits.Apply(path, isRecord, tagsIn(object.Members)); found {
			object.SetStrings(tagsKeyword, tags)
		}
	}
	for _, nameOf := range []func(*node) string{
		func(record *node) string { return record.name.full },
		func(record *node) string { return record.name.short },
	} {
		own.walk(func(t *node) {
			if t.kind != kindRecord || t.imported || !isOwn[t.name.full] {
				return
			}
			retag(t.source, nameOf(t), true)
			for i := range t.fields {
				retag(t.fields[i].source, nameOf(t)+"."+t.fields[i].name, false)
			}
		}, nil)
	}
	return string(jsontree.Printer{}.Append(nil, own.root.at)), nil
}
