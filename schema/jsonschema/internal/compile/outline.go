package compile

import (
	"cmp"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

// Outline lists a text's identifiers and the addresses that lead out of it.
func Outline(text schema.Import, options schema.ParseOptions) (schema.Outline, *schema.ParseError) {
	tree, err := ParseTree(text.Text, options)
	if err != nil {
		return schema.Outline{}, err
	}
	d := newDocument(text.Name, text.Text, tree, draft7)
	found := schema.Outline{Defines: slices.Sorted(maps.Keys(d.byAddress))}
	if d.byNode[tree] != nil {
		found.Root = d.root.address
	}
	d.root.appendNeeds(&found.Needs, tree)
	return found, d.err
}

func (r *resource) appendNeeds(needs *[]schema.Need, n *jsontree.Node) {
	r = cmp.Or(r.document.byNode[n], r)
	for _, item := range n.Items {
		r.appendNeeds(needs, item)
	}
	for _, member := range n.Members {
		switch value := member.Value; member.Key {
		case "const", "enum", "default", "examples":
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			for _, entry := range value.Members {
				r.appendNeeds(needs, entry.Value)
			}
		case "$ref", "$dynamicRef", "$recursiveRef":
			if need, leadsOut := r.needOf(value); leadsOut {
				*needs = append(*needs, need)
			}
		default:
			r.appendNeeds(needs, value)
		}
	}
}

func (r *resource) needOf(reference *jsontree.Node) (need schema.Need, leadsOut bool) {
	address, _, _ := strings.Cut(reference.Text, "#")
	if reference.Kind != jsontree.String || address == "" || !r.document.admits(r.address, address, reference.Start) {
		return need, false
	}
	absolute := resolveAddress(r.address, address)
	if r.document.byAddress[absolute] != nil || strings.HasPrefix(withoutScheme(absolute), "json-schema.org/") {
		return need, false
	}
	need = schema.Need{Name: address, Definitions: []string{absolute}, Offset: reference.Start}
	// What an import writes is relative to itself, but names hold for the whole source.
	if r.document.name != "" {
		need.Name = strings.TrimPrefix(absolute, defaultBase)
	}
	if parsed, err := url.Parse(address); err == nil && parsed.Scheme == "" && parsed.Host == "" && !strings.HasPrefix(parsed.Path, "/") {
		need.Path = parsed.Path
	}
	return need, true
}
