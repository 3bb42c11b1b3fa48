package compile

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"strconv"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/memo"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// target is a schema and the resource that it lies in.
type target struct {
	resource *resource
	node     *jsontree.Node
}

// link is a reference that waits to be followed. Following them one by one
// keeps a long chain off the stack.
type link struct {
	term   *model.Term
	from   place
	member jsontree.Member
}

// scope maps each dynamic anchor to the outermost schema that declares it on
// the way to a place. A schema is compiled once for each scope.
type scope struct {
	anchors map[string]target
	inner   map[*resource]*scope
}

func (c *compiler) enter(s *scope, r *resource) *scope {
	if len(r.dynamicAnchors) == 0 {
		return s
	}
	if s.inner[r] != nil {
		return s.inner[r]
	}
	entered := s
	for name := range r.dynamicAnchors {
		if _, bound := s.anchors[name]; bound {
			continue
		}
		if entered == s {
			entered = &scope{anchors: map[string]target{}}
			maps.Copy(entered.anchors, s.anchors)
			c.room -= len(s.anchors)
		}
		entered.anchors[name] = target{r, r.anchors[name]}
	}
	if s.inner == nil {
		s.inner = map[*resource]*scope{}
	}
	s.inner[r] = entered
	return entered
}

// bind returns where a reference ends whose static target is to.
func (s *scope) bind(keyword, fragment string, to target) target {
	if keyword != "$ref" && to.resource.dynamicAnchors[fragment] {
		return cmp.Or(s.anchors[fragment], to)
	}
	return to
}

func splitReference(reference string) (address, fragment string) {
	address, fragment, _ = strings.Cut(reference, "#")
	if unescaped, err := url.PathUnescape(fragment); err == nil {
		fragment = unescaped
	}
	return address, fragment
}

func (c *compiler) follow(l link) {
	reference := l.member.Value.Text
	address, fragment := splitReference(reference)
	if from := l.from.resource; address != "" && !from.document.admits(from.address, address, l.member.Value.Start) {
		c.err = from.document.err
		return
	}
	to := c.find(l.from.resource, address, fragment)
	if to.node == nil {
		c.dangling(l, address)
		return
	}
	to = l.from.scope.bind(l.member.Key, fragment, to)
	if to.node.Kind != jsontree.Object && to.node.Kind != jsontree.Bool {
		c.fail(l.from, l.member.Value.Start, fmt.Sprintf("%s %.200q points at %s, not at a schema", l.member.Key, reference, to.node.Kind))
		return
	}
	if c.targets != nil {
		c.targets[l.member.Value] = Subschema{to.node, to.resource.document != c.main}
	}
	at := place{resource: to.resource, scope: c.enter(l.from.scope, to.resource)}
	referred := c.schema(at.under(to.resource.document.name).under(fragment), to.node)
	referred.Shared = true
	l.term.Args = []*model.Term{referred}
}

// dangling handles a reference that leads nowhere. Another registry may have
// fetched it for a stored schema or an import, so only its address is known.
func (c *compiler) dangling(l link, address string) {
	reference, absolute := l.member.Value.Text, l.from.resource.address
	if address != "" {
		absolute = resolveAddress(absolute, address)
	}
	missing := address != "" && c.resourceAt(l.from.resource, address) == nil
	switch {
	case c.options.Strictness == schema.Stored, missing && !c.isStrict(l.from) && withoutScheme(absolute) != absolute:
		l.term.Op, l.term.Kinds = model.Opaque, model.AllKinds
		l.term.Names = model.NamesOf(absolute + reference[len(address):])
	case missing:
		c.fail(l.from, l.member.Value.Start, fmt.Sprintf("%s %.200q is not among the schema's references, and no file or URL is ever read", l.member.Key, reference))
	default:
		c.fail(l.from, l.member.Value.Start, fmt.Sprintf("%s %.200q points at nothing", l.member.Key, reference))
	}
}

func (c *compiler) find(from *resource, address, fragment string) target {
	r := from
	if address != "" {
		if r = c.resourceAt(from, address); r == nil {
			return c.metaSchema(resolveAddress(from.address, address), fragment)
		}
	}
	if fragment == "" {
		return target{r, r.node}
	}
	if strings.HasPrefix(fragment, "/") {
		if to := c.walk(r, fragment); to.node != nil {
			return to
		}
		if rest, ok := strings.CutPrefix(fragment, "/$defs/"); ok {
			return c.walk(r, "/definitions/"+rest)
		}
	}
	return target{r, r.anchors[fragment]}
}

var pointerEscapes = strings.NewReplacer("~1", "/", "~0", "~")

// walk follows a JSON pointer.
func (c *compiler) walk(r *resource, pointer string) target {
	n := r.node
	for token := range strings.SplitSeq(pointer[1:], "/") {
		if n = c.child(n, pointerEscapes.Replace(token)); n == nil {
			break
		}
		r = cmp.Or(r.document.byNode[n], r)
	}
	return target{r, n}
}

func (c *compiler) child(n *jsontree.Node, token string) *jsontree.Node {
	const scanLimit = 16
	if n.Kind == jsontree.Array {
		if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < len(n.Items) {
			return n.Items[i]
		}
	}
	if len(n.Members) <= scanLimit {
		return n.Get(token)
	}
	return memo.Cached(&c.members, n, func() map[string]*jsontree.Node {
		index := make(map[string]*jsontree.Node, len(n.Members))
		for _, member := range n.Members {
			index[member.Key] = member.Value
		}
		return index
	})[token]
}

type relativeAddress struct{ base, address string }

// resourceAt finds what an address names: a part of the same text, an import
// by its name, or else anything that has it as its identifier.
func (c *compiler) resourceAt(from *resource, address string) *resource {
	absolute := memo.Cached(&c.addresses, relativeAddress{from.address, address}, func() string { return resolveAddress(from.address, address) })
	if r := from.document.byAddress[absolute]; r != nil {
		return r
	}
	named := c.importsUnder(defaultBase)
	i, ok := named[absolute]
	if !ok {
		i, ok = named[resolveAddress(defaultBase, address)]
	}
	if ok {
		return c.load(i).root
	}
	if r := c.identified()[absolute]; r != nil {
		return r
	}
	if i, ok := c.importsUnder(c.main.root.address)[absolute]; ok {
		return c.load(i).root
	}
	return nil
}

// importsUnder indexes the imports by their names, resolved against a base.
func (c *compiler) importsUnder(base string) map[string]int {
	return memo.Cached(&c.importNames, base, func() map[string]int {
		index := make(map[string]int, len(c.imports))
		for i, imported := range c.imports {
			index[resolveAddress(base, strings.TrimSuffix(imported.Name, "#"))] = i
		}
		return index
	})
}

// identified indexes every resource of every text by its identifier.
func (c *compiler) identified() map[string]*resource {
	if c.identifiers == nil {
		c.identifiers = map[string]*resource{}
		for i := range c.imports {
			maps.Copy(c.identifiers, c.load(i).byAddress)
		}
		maps.Copy(c.identifiers, c.main.byAddress)
	}
	return c.identifiers
}

// load parses an import. One that names no draft has that of the main text.
func (c *compiler) load(i int) *document {
	return memo.Cached(&c.loaded, i, func() *document {
		imported := c.imports[i]
		tree, fault := c.trees.Parse(schema.JSON, imported, jsontree.Options{MaxDepth: c.options.Depth()})
		tree, err := asSchema(imported.Text, tree, fault)
		if err != nil {
			err.Import = imported.Name
			c.err = cmp.Or(c.err, err)
			tree = &jsontree.Node{Kind: jsontree.Object}
		}
		loaded := newDocument(imported.Name, imported.Text, tree, c.main.root.draft)
		c.err = cmp.Or(c.err, loaded.err)
		return loaded
	})
}

// refuseLoops fails on references that lead only to each other.
func (c *compiler) refuseLoops() {
	seenFrom := map[*model.Term]int{}
	for i, l := range c.links {
		t := l.term
		for t.Op == model.All && len(t.Args) == 1 && seenFrom[t] == 0 {
			seenFrom[t], t = i+1, t.Args[0]
		}
		if seenFrom[t] == i+1 && c.options.Strictness != schema.Stored {
			c.refuse(l.from, l.member.Value.Start, fmt.Sprintf("%s %.200q leads to a loop of references, and never to a schema", l.member.Key, l.member.Value.Text))
		}
	}
}
