package schemafile

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// Edge is a reference from one import of a file to an earlier one.
type Edge struct {
	Name string
	To   int
}

// Graph tells what each import of a source refers to directly, so that
// it can be parsed or registered as a schema of its own.
type Graph struct {
	format  schema.Format
	options schema.ParseOptions
	imports []schema.Import
	Edges   [][]Edge
	// byName and byDefinition hold indexes of imports.
	byName, byDefinition map[string]int
}

func NewGraph(format schema.Format, imports []schema.Import, depth int) *Graph {
	g := &Graph{
		format: format, options: schema.ParseOptions{Strictness: schema.Stored, MaxDepth: depth}, imports: imports,
		byName: map[string]int{}, byDefinition: map[string]int{},
	}
	for at, imported := range imports {
		g.Edges = append(g.Edges, g.edgesOf(imported))
		g.byName[NameKey(imported.Name)] = at
	}
	return g
}

// edgesOf finds none in a text that cannot be read; parsing it tells why.
func (g *Graph) edgesOf(imported schema.Import) []Edge {
	outline, _ := formats.Outline(g.format, imported, g.options)
	// On its own, a JSON Schema needs each reference under the address as it is written.
	written := map[int]string{}
	if g.format == schema.JSON {
		alone, _ := formats.Outline(g.format, schema.Import{Text: imported.Text}, g.options)
		for _, need := range alone.Needs {
			written[need.Offset] = need.Name
		}
	}
	var edges []Edge
	for _, need := range outline.Needs {
		if to, found := g.find(need); found {
			if edge := (Edge{cmp.Or(written[need.Offset], g.imports[to].Name), to}); !slices.Contains(edges, edge) {
				edges = append(edges, edge)
			}
		}
	}
	for _, name := range outline.Defines {
		g.byDefinition[name] = len(g.Edges)
	}
	return edges
}

func (g *Graph) find(need schema.Need) (to int, found bool) {
	if to, found = g.byName[NameKey(need.Name)]; found && need.Path != "" {
		return to, true
	}
	for _, name := range need.Definitions {
		if to, found = g.byDefinition[name]; found {
			return to, true
		}
	}
	return 0, false
}

// Parse parses one import with only those that it needs.
func (g *Graph) Parse(at int) (schema.Schema, error) {
	source, taken := schema.Source{Text: g.imports[at].Text}, map[int]bool{}
	var take func(from int)
	take = func(from int) {
		for _, edge := range g.Edges[from] {
			if !taken[edge.To] {
				taken[edge.To] = true
				take(edge.To)
				source.Imports = append(source.Imports, g.imports[edge.To])
			}
		}
	}
	take(at)
	return formats.Parse(g.format, source, g.options)
}

// RefuseClashes fails if one name stands for two of the files behind the
// imports: a registry, and each of its clients, would take the first for both.
func (g *Graph) RefuseClashes(files []Import) error {
	named := maps.Clone(g.byName)
	for _, edge := range slices.Concat(g.Edges...) {
		if other, taken := named[NameKey(edge.Name)]; taken && files[other].File != files[edge.To].File {
			return errors.New(Clash(files[other].File, files[edge.To].File, edge.Name))
		}
		named[NameKey(edge.Name)] = edge.To
	}
	return nil
}
