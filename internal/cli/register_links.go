package cli

import (
	"cmp"
	"fmt"
	"path"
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

// linker tells what each import refers to directly, so that it can be
// registered as a schema of its own.
type linker struct {
	format  schema.Format
	options schema.ParseOptions
	imports []schemafile.Import
	// byName and byDefinition hold indexes of imports.
	byName, byDefinition map[string]int
}

func linkImports(loaded *schemafile.Loaded, depth int) ([][]importLink, error) {
	l := linker{loaded.Schema.Format(), schema.ParseOptions{MaxDepth: depth}, loaded.Imports, map[string]int{}, map[string]int{}}
	for i, imported := range l.imports {
		l.byName[nameKey(imported.Name)] = i
	}
	links := make([][]importLink, len(l.imports))
	for i := range l.imports {
		var err error
		if links[i], err = l.linksOf(i); err != nil {
			return nil, err
		}
	}
	return links, l.refuseClashes(links)
}

// nameKey is equal for names that a JSON Schema takes for the same address.
func nameKey(name string) string { return path.Clean("/" + name) }

func (l *linker) linksOf(at int) ([]importLink, error) {
	imported := l.imports[at]
	outline, err := formats.Outline(l.format, schema.Import{Name: imported.Name, Text: imported.Text}, l.options)
	if err != nil {
		return nil, err
	}
	// On its own, a JSON Schema needs each reference under the address as it is written.
	written := map[int]string{}
	if l.format == schema.JSON {
		alone, err := formats.Outline(l.format, schema.Import{Text: imported.Text}, l.options)
		if err != nil {
			return nil, err
		}
		for _, need := range alone.Needs {
			written[need.Offset] = need.Name
		}
	}
	var links []importLink
	for _, need := range outline.Needs {
		if to, found := l.find(need); found && to < at {
			if link := (importLink{cmp.Or(written[need.Offset], l.imports[to].Name), to}); !slices.Contains(links, link) {
				links = append(links, link)
			}
		}
	}
	for _, name := range outline.Defines {
		l.byDefinition[name] = at
	}
	return links, nil
}

func (l *linker) find(need schema.Need) (to int, found bool) {
	if to, found = l.byName[nameKey(need.Name)]; found && need.Path != "" {
		return to, true
	}
	for _, name := range need.Definitions {
		if to, found = l.byDefinition[name]; found {
			return to, true
		}
	}
	return 0, false
}

// refuseClashes fails if one name stands for two files: a registry, and each
// of its clients, would take the first for both.
func (l *linker) refuseClashes(links [][]importLink) error {
	for _, link := range slices.Concat(links...) {
		if other, taken := l.byName[nameKey(link.name)]; taken && l.imports[other].File != l.imports[link.to].File {
			return fmt.Errorf("%s and %s would both be the reference %.200q: rename one", l.imports[other].Path, l.imports[link.to].Path, link.name)
		}
		l.byName[nameKey(link.name)] = link.to
	}
	return nil
}
