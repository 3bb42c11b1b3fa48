package avro

import (
	"maps"
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// Outline lists the types that a text defines, and those that it only names.
func Outline(text string, options schema.ParseOptions) (schema.Outline, error) {
	var outline schema.Outline
	tree, err := jsontree.Parse(text, jsontree.Options{MaxDepth: options.Depth(), Comments: true})
	if err != nil {
		return outline, err
	}
	p := parser{maxDepth: options.Depth(), names: map[string]*node{}, currentText: currentText{text: text}}
	root, err := p.parseType(tree, "")
	if err != nil {
		return outline, err
	}
	if root.kind.isNamed() && root.kind != kindUndefined {
		outline.Root = root.name.full
	}
	for _, full := range slices.Sorted(maps.Keys(p.names)) {
		if p.names[full].kind != kindUndefined {
			outline.Defines = append(outline.Defines, full)
		}
	}
	for _, early := range p.earlyUses {
		if early.kind == kindUndefined {
			outline.Needs = append(outline.Needs, schema.Need{
				Name: early.name.full, Definitions: []string{early.name.full, early.at.Text}, Offset: early.at.Start,
			})
		}
	}
	return outline, nil
}
