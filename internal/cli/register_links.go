package cli

import (
	"path"
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/formats"
)

// importLink is a reference from one import of a source to an earlier one.
type importLink struct {
	name string
	to   int
}

// linkImports tells what each import refers to directly, so that it can be
// registered as a schema of its own.
func linkImports(format schema.Format, source schema.Source, depth int) ([][]importLink, error) {
	links := make([][]importLink, len(source.Imports))
	byName, byDefinition := map[string]int{}, map[string]int{}
	for i, imported := range source.Imports {
		outline, err := formats.Outline(format, imported, schema.ParseOptions{MaxDepth: depth})
		if err != nil {
			return nil, err
		}
		for _, need := range outline.Needs {
			to, found := byName[path.Clean("/"+need.Name)]
			for _, name := range need.Definitions {
				if !found {
					to, found = byDefinition[name]
				}
			}
			if !found {
				continue
			}
			if link := (importLink{source.Imports[to].Name, to}); !slices.Contains(links[i], link) {
				links[i] = append(links[i], link)
			}
		}
		byName[path.Clean("/"+imported.Name)] = i
		for _, name := range outline.Defines {
			byDefinition[name] = i
		}
	}
	return links, nil
}
