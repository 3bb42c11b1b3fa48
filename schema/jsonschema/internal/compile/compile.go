// Package compile turns the text of a JSON Schema into a graph of terms.
package compile

import (
	"errors"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/internal/jsontree"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/stringset"
)

// ParseTree reads a text that must be an object or a boolean.
func ParseTree(text string, options schema.ParseOptions) (*jsontree.Node, *schema.ParseError) {
	tree, err := jsontree.Parse(text, jsontree.Options{MaxDepth: options.Depth()})
	return asSchema(text, tree, err)
}

func asSchema(text string, tree *jsontree.Node, err error) (*jsontree.Node, *schema.ParseError) {
	if err != nil {
		if located, ok := errors.AsType[*schema.ParseError](err); ok {
			return nil, located
		}
		return nil, &schema.ParseError{Cause: err.Error()}
	}
	if !isSchema(tree) {
		return nil, schema.ErrorAt(text, tree.Start, "a schema must be an object or a boolean, not "+tree.Kind.String())
	}
	return tree, nil
}

func isSchema(n *jsontree.Node) bool { return n.Kind == jsontree.Object || n.Kind == jsontree.Bool }

// Graph compiles the tree of source.Text and all that it refers to.
func Graph(tree *jsontree.Node, source schema.Source, options schema.ParseOptions) (*model.Graph, *schema.ParseError) {
	return run(tree, source, options, nil)
}

// Subschema is a schema in the main text or in an import.
type Subschema struct {
	*jsontree.Node
	Imported bool
}

// Targets maps the value of each reference, in a text that compiles, to where it leads.
func Targets(tree *jsontree.Node, source schema.Source, options schema.ParseOptions) map[*jsontree.Node]Subschema {
	targets := map[*jsontree.Node]Subschema{}
	_, _ = run(tree, source, options, targets)
	return targets
}

func run(tree *jsontree.Node, source schema.Source, options schema.ParseOptions, targets map[*jsontree.Node]Subschema) (*model.Graph, *schema.ParseError) {
	const spareRoom, bytesPerSchema = 100_000, 64
	c := compiler{
		graph: model.NewGraph(), options: options, imports: source.Imports, trees: jsontree.Imports{Memo: options.Memo}, targets: targets,
		main:     newDocument("", source.Text, tree, draft7),
		compiled: make(map[instance]*model.Term, len(source.Text)/bytesPerSchema),
		room:     spareRoom + len(source.Text)/2,
	}
	for _, imported := range source.Imports {
		c.room += len(imported.Text) / 2
	}
	c.err = c.main.err
	root := place{resource: c.main.root, scope: c.enter(new(scope), c.main.root)}
	c.graph.Root = c.schema(root, tree)
	for i := 0; i < len(c.links) && c.err == nil; i++ {
		c.follow(c.links[i])
	}
	c.refuseLoops()
	if options.Strictness == schema.Pedantic {
		c.refuseReservedNames(root, tree.Get("properties"))
	}
	if c.err != nil {
		return nil, c.err
	}
	c.graph.Finish()
	return c.graph, nil
}

// maxTerms bounds memory: ten bytes of "dependencies" make five terms.
const maxTerms = 1 << 20

type compiler struct {
	graph   *model.Graph
	options schema.ParseOptions
	main    *document
	imports []schema.Import
	trees   jsontree.Imports
	// err is the first fault. Compiling goes on without the faulty keyword.
	err *schema.ParseError
	// room is how many more terms and names may be made. Only dynamic
	// references can use it up, by having one text compiled many times.
	room int

	compiled map[instance]*model.Term
	links    []link
	// targets, unless nil, records where the links lead.
	targets map[*jsontree.Node]Subschema
	// pending holds the keywords of all schemas that are being compiled.
	pending []*model.Term

	loaded       map[int]*document
	importNames  map[string]map[string]int
	identifiers  map[string]*resource
	addresses    map[relativeAddress]string
	members      map[*jsontree.Node]map[string]*jsontree.Node
	metaSchemas  map[string]target
	metaCompiler *library.Compiler
	patterns     map[string]compiledPattern

	patternBudget stringset.Budget
	// ownTerms counts the terms of the main text.
	ownTerms int
}

type instance struct {
	node  *jsontree.Node
	scope *scope
}

// place is where the compiler stands.
type place struct {
	resource *resource
	scope    *scope
	location uint64
	// kinds are those that the schema's type allows. A malformed keyword for
	// another kind does no harm, and is passed over.
	kinds model.Kinds
}

var locationSeed = maphash.MakeSeed()

func (p place) under(key string) place {
	return p.at(maphash.String(locationSeed, key))
}

func (p place) at(step uint64) place {
	const oddMultiplier = 0x9E3779B97F4A7C15
	p.location = (p.location + step + 1) * oddMultiplier
	p.location ^= p.location >> 32
	return p
}

func (c *compiler) isStrict(p place) bool {
	return p.resource.document == c.main && c.options.Strictness != schema.Stored
}

// fail records a fault that makes any schema unusable.
func (c *compiler) fail(p place, offset int, cause string) {
	if c.err == nil {
		c.err = p.resource.document.errorAt(offset, cause)
	}
}

// refuse records a fault that is overlooked in a stored schema.
func (c *compiler) refuse(p place, offset int, cause string) {
	if c.isStrict(p) {
		c.fail(p, offset, cause)
	}
}

func (c *compiler) refuseReservedNames(p place, properties *jsontree.Node) {
	if properties == nil {
		return
	}
	for _, property := range properties.Members {
		if strings.HasPrefix(property.Key, "$$") {
			c.fail(p, property.Start, fmt.Sprintf("property %.200q: names that start with $$ are reserved", property.Key))
		}
	}
}

// add stores a term for a keyword, or for a schema if the member has no key.
func (c *compiler) add(p place, m jsontree.Member, term model.Term) *model.Term {
	term.Keyword, term.Location, term.Offset = m.Key, p.under(m.Key).location, schema.NoOffset
	if p.resource.document == c.main {
		term.Offset, term.Source = m.Start, m.Value
	}
	if c.room -= 1 + len(m.Value.Items)/2 + len(m.Value.Members)/2; c.room < 0 && len(p.scope.anchors) > 0 {
		c.fail(p, m.Start, "dynamic references give this schema too many different meanings")
	}
	if p.resource.document == c.main {
		if c.ownTerms++; c.ownTerms == maxTerms+1 {
			c.fail(p, m.Start, fmt.Sprintf("the schema makes more than the limit of %d conditions", maxTerms))
		}
	}
	return c.graph.Add(term)
}

func (c *compiler) schema(p place, n *jsontree.Node) *model.Term {
	switch {
	case n.Kind == jsontree.Bool && !n.IsTrue():
		return c.graph.False
	case !isSchema(n):
		c.refuse(p, n.Start, "a schema must be an object or a boolean, not "+n.Kind.String())
		return c.graph.True
	case len(n.Members) == 0 || c.err != nil:
		return c.graph.True
	}
	if r := p.resource.document.byNode[n]; r != nil {
		p.resource, p.scope = r, c.enter(p.scope, r)
	}
	if t := c.compiled[instance{n, p.scope}]; t != nil {
		return t
	}
	t := c.add(p, jsontree.Member{Start: n.Start, Value: n}, model.Term{Op: model.All, HasDefault: n.Get("default") != nil, Default: n.Get("default")})
	c.compiled[instance{n, p.scope}] = t
	first := len(c.pending)
	k := keywords{compiler: c, place: p, node: n, draft: p.resource.draft, first: first}
	k.compile()
	t.Args = slices.Clone(c.pending[first:])
	c.pending = c.pending[:first]
	return t
}
