package cli

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/stempel-registry/stempel/internal/cli/schemafile"
	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// importLink is a reference from one import of a file to an earlier one.
type importLink struct {
	name string
	to   int
}

// importGraph tells what each import of a source refers to directly, so that
// it can be parsed or registered as a schema of its own.
type importGraph struct {
	format  schema.Format
	options schema.ParseOptions
	imports []schema.Import
	links   [][]importLink
	// byName and byDefinition hold indexes of imports.
	byName, byDefinition map[string]int
}

func linkImports(format schema.Format, imports []schema.Import, depth int) *importGraph {
	g := &importGraph{
		format: format, options: schema.ParseOptions{Strictness: schema.Stored, MaxDepth: depth}, imports: imports,
		byName: map[string]int{}, byDefinition: map[string]int{},
	}
	for at, imported := range imports {
		g.links = append(g.links, g.linksOf(imported))
		g.byName[schemafile.NameKey(imported.Name)] = at
	}
	return g
}

// linksOf finds none in a text that cannot be read; parsing it tells why.
func (g *importGraph) linksOf(imported schema.Import) []importLink {
	outline, _ := formats.Outline(g.format, imported, g.options)
	// On its own, a JSON Schema needs each reference under the address as it is written.
	written := map[int]string{}
	if g.format == schema.JSON {
		alone, _ := formats.Outline(g.format, schema.Import{Text: imported.Text}, g.options)
		for _, need := range alone.Needs {
			written[need.Offset] = need.Name
		}
	}
	var links []importLink
	for _, need := range outline.Needs {
		if to, found := g.find(need); found {
			if link := (importLink{cmp.Or(written[need.Offset], g.imports[to].Name), to}); !slices.Contains(links, link) {
				links = append(links, link)
			}
		}
	}
	for _, name := range outline.Defines {
		g.byDefinition[name] = len(g.links)
	}
	return links
}

func (g *importGraph) find(need schema.Need) (to int, found bool) {
	if to, found = g.byName[schemafile.NameKey(need.Name)]; found && need.Path != "" {
		return to, true
	}
	for _, name := range need.Definitions {
		if to, found = g.byDefinition[name]; found {
			return to, true
		}
	}
	return 0, false
}

// parse parses one import with only those that it needs.
func (g *importGraph) parse(at int) (schema.Schema, error) {
	source, taken := schema.Source{Text: g.imports[at].Text}, map[int]bool{}
	var take func(from int)
	take = func(from int) {
		for _, link := range g.links[from] {
			if !taken[link.to] {
				taken[link.to] = true
				take(link.to)
				source.Imports = append(source.Imports, g.imports[link.to])
			}
		}
	}
	take(at)
	return formats.Parse(g.format, source, g.options)
}

// refuseClashes fails if one name stands for two of the files behind the
// imports: a registry, and each of its clients, would take the first for both.
func (g *importGraph) refuseClashes(files []schemafile.Import) error {
	named := maps.Clone(g.byName)
	for _, link := range slices.Concat(g.links...) {
		if other, taken := named[schemafile.NameKey(link.name)]; taken && files[other].File != files[link.to].File {
			return errors.New(schemafile.Clash(files[other].File, files[link.to].File, link.name))
		}
		named[schemafile.NameKey(link.name)] = link.to
	}
	return nil
}
