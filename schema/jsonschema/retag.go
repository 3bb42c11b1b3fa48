package jsonschema

import (
	"hash/crc32"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/compile"
)

// Retag edits the tags of objects and properties, under the paths of [Schema.InlineTags].
func (s *Schema) Retag(edits *schema.TagEdits) (string, error) {
	tree, err := compile.ParseTree(s.source.Text, s.options)
	if err != nil {
		return "", err
	}
	// Checksums spare spelling out every path, each of which repeats the names above it.
	wanted := map[uint32]bool{}
	for _, entity := range edits.Pending() {
		wanted[crc32.ChecksumIEEE([]byte(entity.Path))] = true
	}
	var edited []*jsontree.Node
	tagsOf := map[*jsontree.Node][]string{}
	var visitor tagVisitor = func(path *tagPath, place tagPlace, n *jsontree.Node) {
		if !wanted[path.sum] || n.Kind != jsontree.Object && !n.IsTrue() {
			return
		}
		tags, known := tagsOf[n]
		if !known {
			tags = tagsIn(n)
		}
		if tags, found := edits.Apply(string(path.appendTo(nil)), place != onProperty, tags); found {
			tagsOf[n], edited = tags, append(edited, n)
		}
	}
	visitor.visit(tree, nil, false)
	for _, n := range edited {
		n.Kind = jsontree.Object
		n.SetStrings(tagsKeyword, tagsOf[n])
	}
	return string(jsontree.Printer{}.Append(nil, tree)), nil
}
