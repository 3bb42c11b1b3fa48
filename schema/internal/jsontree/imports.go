package jsontree

import (
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/parsed"
)

// Imports parses the imports of one schema, through a memo.
type Imports struct {
	Memo *schema.ImportMemo
	// given keeps an import that is listed twice from having the same nodes twice.
	given map[*Node]bool
}

// Parse returns a tree that must not be changed. A format always has the same options but for the depth.
func (i *Imports) Parse(format schema.Format, imported schema.Import, options Options) (tree *Node, err error) {
	if i.Memo == nil {
		return Parse(imported.Text, options)
	}
	key := parsed.Key{Format: string(format), Name: imported.Name, Text: imported.Text, MaxDepth: options.MaxDepth}
	if tree, _ = parsed.Get[*Node](i.Memo, key); tree == nil || i.given[tree] {
		if tree, err = Parse(imported.Text, options); err != nil {
			return nil, err
		}
		parsed.Put(i.Memo, key, tree)
	}
	if i.given == nil {
		i.given = map[*Node]bool{}
	}
	i.given[tree] = true
	return tree, nil
}
