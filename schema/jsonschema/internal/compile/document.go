package compile

import (
	"fmt"
	"net/url"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
)

type draft int

const (
	draft4    draft = 4
	draft6    draft = 6
	draft7    draft = 7
	draft2019 draft = 2019
	draft2020 draft = 2020
)

var draftsByAddress = map[string]draft{
	"json-schema.org/schema":               draft4,
	"json-schema.org/draft-04/schema":      draft4,
	"json-schema.org/draft-06/schema":      draft6,
	"json-schema.org/draft-07/schema":      draft7,
	"json-schema.org/draft/2019-09/schema": draft2019,
	"json-schema.org/draft/2020-12/schema": draft2020,
}

func draftOf(n *jsontree.Node, otherwise draft) draft {
	if declared := n.Get("$schema"); declared.Is(jsontree.String) {
		if d, ok := draftsByAddress[withoutScheme(strings.TrimSuffix(declared.Text, "#"))]; ok {
			return d
		}
	}
	return otherwise
}

func withoutScheme(address string) string {
	return strings.TrimPrefix(strings.TrimPrefix(address, "http://"), "https://")
}

// defaultBase is the address of a text that names none.
const defaultBase = "mem://input/"

// resolveAddress resolves a reference without a fragment against a base.
func resolveAddress(base, reference string) string {
	parsedBase, baseErr := url.Parse(base)
	parsed, err := url.Parse(reference)
	if baseErr != nil || err != nil || parsedBase.Opaque != "" {
		return reference
	}
	return parsedBase.ResolveReference(parsed).String()
}

// document is the main text, an import or a part of a meta-schema.
type document struct {
	// name is empty for the main text.
	name, text string
	root       *resource
	byAddress  map[string]*resource
	byNode     map[*jsontree.Node]*resource
	// addressBytes is the size of all that was resolved for this text.
	addressBytes int
	// err is set once its addresses pass a limit.
	err *schema.ParseError
}

// Each relative address repeats its base, so a long base under many of them
// would cost far more than the size of the text.
const maxAddressLength, maxAddressBytes = 4096, 16 << 20

// admits reports whether the address at an offset may be resolved against base.
func (d *document) admits(base, address string, offset int) bool {
	length := len(base) + len(address)
	switch d.addressBytes += length; {
	case d.err != nil:
	case length > maxAddressLength:
		d.err = d.errorAt(offset, fmt.Sprintf("this address and its base are longer than the limit of %d bytes", maxAddressLength))
	case d.addressBytes > maxAddressBytes:
		d.err = d.errorAt(offset, fmt.Sprintf("addresses and their bases together pass the limit of %d bytes", maxAddressBytes))
	}
	return d.err == nil
}

// resource is a schema that has an address of its own.
type resource struct {
	document *document
	node     *jsontree.Node
	address  string
	draft    draft
	anchors  map[string]*jsontree.Node
	// dynamicAnchors names the anchors that take part in dynamic references.
	dynamicAnchors map[string]bool
}

// recursiveAnchor is the name under which $recursiveAnchor is kept as a dynamic anchor.
const recursiveAnchor = ""

func newDocument(name, text string, tree *jsontree.Node, otherwise draft) *document {
	d := &document{name: name, text: text}
	d.root = &resource{document: d, node: tree, address: defaultBase, draft: draftOf(tree, otherwise)}
	if name != "" {
		d.root.address = resolveAddress(defaultBase, name)
	}
	d.root.scan(tree)
	return d
}

func (d *document) errorAt(offset int, cause string) *schema.ParseError {
	err := schema.ErrorAt(d.text, offset, cause)
	err.Import = d.name
	return err
}

// scan records the identifiers and anchors in and under a schema.
func (r *resource) scan(n *jsontree.Node) {
	for _, item := range n.Items {
		r.scan(item)
	}
	if n.Kind != jsontree.Object {
		return
	}
	r = r.identify(n)
	for _, member := range n.Members {
		switch value := member.Value; member.Key {
		case "const", "enum", "default", "examples":
		case "properties", "patternProperties", "definitions", "$defs", "dependencies", "dependentSchemas":
			for _, entry := range value.Members {
				r.scan(entry.Value)
			}
		case "$anchor", "$dynamicAnchor":
			if value.Kind == jsontree.String && value.Text != "" && r.draft >= draft2019 {
				r.addAnchor(value.Text, n, member.Key == "$dynamicAnchor" && r.draft >= draft2020)
			}
		case "$recursiveAnchor":
			if value.IsTrue() && n == r.node && r.draft == draft2019 {
				r.addAnchor(recursiveAnchor, n, true)
			}
		default:
			r.scan(value)
		}
	}
}

// identify returns the resource that n belongs to, which its identifier may start.
func (r *resource) identify(n *jsontree.Node) *resource {
	id := n.Get("$id")
	if r.draft == draft4 {
		id = n.Get("id")
	}
	if !id.Is(jsontree.String) || r.draft < draft2019 && n != r.node && n.Get("$ref") != nil {
		return r
	}
	address, fragment, _ := strings.Cut(id.Text, "#")
	if d := r.document; address != "" && d.admits(r.address, address, id.Start) {
		address = resolveAddress(r.address, address)
		if n != r.node {
			r = &resource{document: d, node: n, draft: draftOf(n, r.draft)}
		}
		if d.byAddress == nil {
			d.byAddress, d.byNode = map[string]*resource{}, map[*jsontree.Node]*resource{}
		}
		r.address, d.byNode[n] = address, r
		if d.byAddress[address] == nil {
			d.byAddress[address] = r
		}
	}
	if fragment != "" {
		r.addAnchor(fragment, n, false)
	}
	return r
}

func (r *resource) addAnchor(name string, n *jsontree.Node, dynamic bool) {
	if r.anchors == nil {
		r.anchors, r.dynamicAnchors = map[string]*jsontree.Node{}, map[string]bool{}
	}
	if r.anchors[name] == nil {
		r.anchors[name] = n
	}
	if dynamic {
		r.dynamicAnchors[name] = true
	}
}
