// Package fields arranges a schema's fields for reading: as a tree, or as the
// changes between two versions.
package fields

import "github.com/stempel-registry/stempel/schema"

const (
	// deepest is the nesting from which a record starts a tree of its own.
	deepest = 8
	// Most bounds the fields of a tree, and the changes of a comparison.
	Most = 20_000
)

// Tree shows each record once, at its shallowest use.
type Tree struct {
	Roots []*Record
	Count int
	// Cut is set if there are more than [Most] fields.
	Cut bool
}

// Record is a type with fields. A root may also be any other type, and then has none.
type Record struct {
	// Number is unique in the tree.
	Number    int
	Name, Doc string
	Tags      []string
	Fields    []*Field
	// Named is false for a JSON object.
	Named   bool
	Symbols []string
}

// Field holds the records that are first met in its type, and points to the others.
type Field struct {
	Name, Type, Doc, Default string
	Tags, Symbols            []string
	Number                   int
	Required                 bool
	Holds, Repeats           []*Record
}

type unfilled struct {
	record *Record
	of     *schema.Type
	path   string
	depth  int
}

// contents is what a later use of a type shows of it.
type contents struct {
	record  *Record
	symbols []string
}

type grower struct {
	Tree
	tagger  schema.Tagger
	met     map[*schema.Type]contents
	queue   []unfilled
	records int
}

// TreeOf takes the tags from both the text and the metadata, which may be nil.
func TreeOf(structure *schema.Structure, metadata *schema.Metadata) Tree {
	g := grower{tagger: metadata.Tagger(), met: map[*schema.Type]contents{}}
	for _, root := range structure.Roots {
		var top Field
		g.enter(&top, root, schema.RootPath, 0)
		if root.Kind != schema.KindRecord {
			g.records++
			g.Roots = append(g.Roots, &Record{Number: g.records, Name: root.String(), Doc: root.Doc, Symbols: top.Symbols})
		}
		g.Roots = append(g.Roots, top.Holds...)
	}
	for ; len(g.queue) > 0 && !g.Cut; g.queue = g.queue[1:] {
		g.fill(g.queue[0])
	}
	return g.Tree
}

func (g *grower) fill(next unfilled) {
	required := setOf(next.of.Required)
	for _, f := range next.of.Fields {
		if g.Cut = g.Count == Most; g.Cut {
			return
		}
		g.Count++
		path := f.FullName(next.path)
		field := &Field{Name: f.Name, Type: f.Type.String(), Number: f.Number, Doc: f.Doc, Default: f.Default, Tags: g.tagger.TagsOf(path, f.Tags), Required: required[f.Name]}
		g.enter(field, f.Type, shortened(path), next.depth+1)
		next.record.Fields = append(next.record.Fields, field)
	}
}

// enter gives a field what its type holds, looking through arrays, maps and unions.
func (g *grower) enter(field *Field, t *schema.Type, path string, depth int) contents {
	found, met := g.met[t]
	if t == nil || met {
		if found.record != nil {
			field.Repeats = append(field.Repeats, found.record)
		}
		if field.Symbols == nil {
			field.Symbols = found.symbols
		}
		return found
	}
	found.symbols = t.Symbols
	field.Symbols = append(field.Symbols[:len(field.Symbols):len(field.Symbols)], t.Symbols...)
	if named := t.Name != "object"; t.Kind == schema.KindRecord && (named || len(t.Fields) > 0 || depth == 0) {
		g.records++
		record := &Record{Number: g.records, Name: t.Name, Doc: t.Doc, Tags: t.Tags, Named: named}
		if named {
			record.Tags = g.tagger.TagsOf(t.Name, t.Tags)
		} else if depth > 0 {
			record.Name = path
		}
		level := depth
		if depth < deepest {
			field.Holds = append(field.Holds, record)
		} else {
			field.Repeats, g.Roots, level = append(field.Repeats, record), append(g.Roots, record), 0
		}
		found.record, g.queue = record, append(g.queue, unfilled{record, t, path, level})
	}
	g.met[t] = found
	for _, inner := range append([]*schema.Type{t.Element}, t.Branches...) {
		below := g.enter(field, inner, path, depth)
		if found.record == nil {
			found.record = below.record
		}
		if found.symbols == nil {
			found.symbols = below.symbols
		}
	}
	g.met[t] = found
	return found
}

func setOf(names []string) map[string]bool {
	if len(names) == 0 {
		return nil
	}
	set := make(map[string]bool, len(names))
	for _, name := range names {
		set[name] = true
	}
	return set
}
