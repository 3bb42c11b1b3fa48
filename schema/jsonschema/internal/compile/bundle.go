package compile

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"regexp"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
)

// Bundled is a schema that needs no other text.
type Bundled struct {
	Tree *jsontree.Node
	// Translated is set if a part was written in another draft than the main text.
	Translated bool
}

// Bundle copies a schema that compiles, and all that it refers to, into one
// resource in the main text's draft. Each target becomes a definition at the root,
// and each reference a plain pointer to one, so that no validator has to agree
// with us on addresses, anchors or dynamic scopes.
func Bundle(tree *jsontree.Node, source schema.Source, options schema.ParseOptions) (Bundled, error) {
	const spareBytes, mostCopies = 1 << 20, 8
	b := bundler{
		compiler:  &compiler{options: options, imports: source.Imports, main: newDocument("", source.Text, tree, draft7)},
		container: "definitions", names: map[string]int{}, bytesLeft: spareBytes + mostCopies*len(source.Text),
	}
	for _, imported := range source.Imports {
		b.bytesLeft += mostCopies * len(imported.Text)
	}
	if b.draft = b.main.root.draft; b.draft >= draft2019 {
		b.container = "$defs"
	}
	root := place{resource: b.main.root, scope: b.enter(new(scope), b.main.root)}
	b.pointers = map[instance]string{{tree, root.scope}: "#"}
	copied := b.copySchema(root, tree)
	definitions := objectOf()
	for i := 0; i < len(b.waiting) && b.failure == nil; i++ {
		next := b.waiting[i]
		definitions.Members = append(definitions.Members, member(next.name, b.copySchema(next.place, next.node)))
	}
	if len(definitions.Members) > 0 {
		copied.Members = append(copied.Members, member(b.container, definitions))
	}
	return Bundled{copied, b.translated}, b.failure
}

type bundler struct {
	*compiler
	draft draft
	// container is the keyword that holds definitions in that draft.
	container  string
	pointers   map[instance]string
	names      map[string]int
	waiting    []definition
	bytesLeft  int
	translated bool
	failure    error
}

type definition struct {
	name  string
	place place
	node  *jsontree.Node
}

func member(key string, value *jsontree.Node) jsontree.Member {
	return jsontree.Member{Key: key, Value: value}
}

func objectOf(members ...jsontree.Member) *jsontree.Node {
	return &jsontree.Node{Kind: jsontree.Object, Members: members}
}

func arrayOf(items ...*jsontree.Node) *jsontree.Node {
	return &jsontree.Node{Kind: jsontree.Array, Items: items}
}

// copySchema also takes a list of schemas, and leaves a malformed value as it is.
func (b *bundler) copySchema(p place, n *jsontree.Node) *jsontree.Node {
	switch {
	case n.Kind == jsontree.Array:
		list := arrayOf()
		for _, item := range n.Items {
			list.Items = append(list.Items, b.copySchema(p, item))
		}
		return list
	case n.Kind == jsontree.Bool && b.draft == draft4 && p.resource.draft != draft4:
		if n.IsTrue() {
			return objectOf()
		}
		return objectOf(member("not", objectOf()))
	case n.Kind != jsontree.Object:
		return n
	}
	if r := p.resource.document.byNode[n]; r != nil {
		p.resource, p.scope = r, b.enter(p.scope, r)
	}
	from, isRoot := p.resource.draft, n == b.main.root.node
	onlyReference := from < draft2019 && n.Get("$ref") != nil
	copied := objectOf()
	var references []*jsontree.Node
	for _, m := range n.Members {
		switch m.Key {
		case "$schema", "$id", "id", "$vocabulary":
			if isRoot {
				copied.Members = append(copied.Members, m)
			}
		case "definitions", "$defs", "$anchor", "$dynamicAnchor", "$recursiveAnchor":
		case "$ref", "$recursiveRef", "$dynamicRef":
			if since[m.Key] <= from && m.Value.Kind == jsontree.String {
				references = append(references, &jsontree.Node{Kind: jsontree.String, Text: b.pointerFor(p, m)})
			}
		case "title", "description", "default":
			copied.Members = append(copied.Members, m)
		default:
			// Before 2019-09 what stands beside a reference is ignored, and must stay so.
			if !onlyReference || b.draft < draft2019 && strings.ContainsAny(m.Key, ":.") {
				copied.Members = append(copied.Members, member(m.Key, b.copyKeyword(p, m)))
			}
		}
	}
	if from != b.draft {
		b.translated = true
		b.failure = cmp.Or(b.failure, translate(copied, from, b.draft))
	}
	for i, pointer := range references {
		if i == 0 && (b.draft >= draft2019 || onlyReference || len(copied.Members) == 0 && len(references) == 1) {
			copied.Members = append(copied.Members, member("$ref", pointer))
		} else {
			alsoRequire(copied, member("$ref", pointer))
		}
	}
	return copied
}

func (b *bundler) copyKeyword(p place, m jsontree.Member) *jsontree.Node {
	if firstDraftOf(m.Key) > p.resource.draft {
		return m.Value
	}
	switch m.Key {
	case "allOf", "anyOf", "oneOf", "not", "if", "then", "else", "items", "prefixItems", "additionalItems", "contains",
		"additionalProperties", "propertyNames", "unevaluatedItems", "unevaluatedProperties", "contentSchema":
		return b.copySchema(p, m.Value)
	case "properties", "patternProperties", "dependencies", "dependentSchemas":
		if m.Value.Kind == jsontree.Object {
			entries := objectOf()
			for _, entry := range m.Value.Members {
				entries.Members = append(entries.Members, member(entry.Key, b.copySchema(p, entry.Value)))
			}
			return entries
		}
	}
	return m.Value
}

// needsEscape is what a definition's name leaves out, so that a pointer holds it as it is.
var needsEscape = regexp.MustCompile(`[^A-Za-z0-9_.]+`)

// pointerFor returns where a reference's target is, or will be, in the bundle.
func (b *bundler) pointerFor(p place, reference jsontree.Member) string {
	address, fragment := splitReference(reference.Value.Text)
	to := b.find(p.resource, address, fragment)
	switch {
	case to.node == nil:
		b.failure = cmp.Or(b.failure, fmt.Errorf("%s %.200q is not among the schema's references", reference.Key, reference.Value.Text))
		return ""
	case address != "" && b.resourceAt(p.resource, address) == nil:
		// Every validator carries the meta-schemas.
		return resolveAddress(p.resource.address, address) + reference.Value.Text[len(address):]
	}
	to = p.scope.bind(reference.Key, fragment, to)
	at := place{resource: to.resource, scope: b.enter(p.scope, to.resource)}
	return memo.Cached(&b.pointers, instance{to.node, at.scope}, func() string {
		if b.bytesLeft -= to.node.End - to.node.Start; b.bytesLeft < 0 {
			b.failure = cmp.Or(b.failure, errors.New("writing its references in place would make it many times as large"))
		}
		name := needsEscape.ReplaceAllString(path.Base(cmp.Or(fragment, strings.TrimSuffix(address, ".json"), "schema")), "_")
		if b.names[name]++; b.names[name] > 1 {
			name = fmt.Sprintf("%s-%d", name, b.names[name])
		}
		b.waiting = append(b.waiting, definition{name, at, to.node})
		return "#/" + b.container + "/" + name
	})
}
