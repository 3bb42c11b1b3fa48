// Package validate hands a parsed schema, with all that it refers to, to the
// validator library.
//
// It fills in the library's schemas itself. The library's compiler takes
// quadratic time, finds references in another way than a registry does, and
// refuses some schemas that a registry holds.
package validate

import (
	"encoding/json"
	"errors"
	"math/big"
	"strconv"
	"sync"

	library "github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/stringset"
)

const draft2019, draft2020 = 2019, 2020

type builder struct {
	built   []*library.Schema
	pending []*model.Term
	// unknown lists the schemas of which a part has no known meaning.
	unknown map[*library.Schema]bool
}

func build(graph *model.Graph) (*library.Schema, *builder) {
	b := &builder{built: make([]*library.Schema, graph.Size()), unknown: map[*library.Schema]bool{}}
	root := b.schema(graph.Root)
	for i := 0; i < len(b.pending); i++ {
		t := b.pending[i]
		s := b.built[t.ID]
		if t.Op != model.All {
			b.keyword(s, t)
			continue
		}
		for _, keyword := range t.Args {
			b.keyword(s, keyword)
		}
	}
	return root, b
}

// schema leaves the keywords for later, which keeps long chains off the stack.
func (b *builder) schema(t *model.Term) *library.Schema {
	if t = t.Plain(); b.built[t.ID] == nil {
		b.built[t.ID] = &library.Schema{DraftVersion: draft2020}
		b.pending = append(b.pending, t)
	}
	return b.built[t.ID]
}

func (b *builder) schemas(terms []*model.Term) []*library.Schema {
	schemas := make([]*library.Schema, len(terms))
	for i, t := range terms {
		schemas[i] = b.schema(t)
	}
	return schemas
}

func (b *builder) keyword(s *library.Schema, t *model.Term) {
	switch {
	case t.Keyword == "" && t.Op == model.All, t.Op == model.All && len(t.Args) == 1:
		s.AllOf = append(s.AllOf, b.schema(t))
	case t.Op == model.All:
		s.AllOf = append(s.AllOf, b.schemas(t.Args)...)
	case (t.Op == model.Any || t.Op == model.One) && len(t.Args) == 0:
		s.Bool = new(false)
	case t.Op == model.Any:
		s.AnyOf = b.schemas(t.Args)
	case t.Op == model.One:
		s.OneOf = b.schemas(t.Args)
	case t.Op == model.Not:
		s.Not = b.schema(t.Args[0])
	case t.Op == model.If && t.Names != nil:
		b.dependency(s, t)
	case t.Op == model.If:
		s.If, s.Then, s.Else = b.schema(t.Args[0]), b.schema(t.Args[1]), b.schema(t.Args[2])
	case t.Op == model.Opaque:
		b.unknown[s] = true
	case t.Op == model.Type || t.Op == model.Enum || t.Kinds&(model.Object|model.Array) == 0:
		b.valueKeyword(s, t)
	case t.Kinds == model.Object:
		b.objectKeyword(s, t)
	default:
		b.arrayKeyword(s, t)
	}
}

// beside returns a further schema that s asks for, for a keyword that s may have twice.
func beside(s *library.Schema, draft int) *library.Schema {
	further := &library.Schema{DraftVersion: draft}
	s.AllOf = append(s.AllOf, further)
	return further
}

func (b *builder) dependency(s *library.Schema, t *model.Term) {
	name, then := t.Names.List[0], t.Args[1]
	if then.Op == model.Required {
		beside(s, draft2020).DependentRequired = map[string][]string{name: then.Names.List}
	} else {
		beside(s, draft2020).DependentSchemas = map[string]*library.Schema{name: b.schema(then)}
	}
}

func (b *builder) valueKeyword(s *library.Schema, t *model.Term) {
	switch t.Op {
	case model.Type:
		s.Types = new(library.Types)
		for _, name := range t.Kinds.TypeNames() {
			s.Types.Add(name)
		}
		if t.Kinds == 0 {
			s.Bool = new(false)
		}
	case model.Enum:
		enum := *enumOfAllTypes()
		enum.Values = make([]any, 0, len(t.Names.List))
		for v := range t.EnumValues {
			enum.Values = append(enum.Values, b.plain(s, v))
		}
		if t.Keyword == "const" {
			s.Const = &enum.Values[0]
		} else {
			s.Enum = &enum
		}
	case model.Minimum:
		*either(t.Exclusive, &s.ExclusiveMinimum, &s.Minimum) = b.ratio(s, t.Values[0])
	case model.Maximum:
		*either(t.Exclusive, &s.ExclusiveMaximum, &s.Maximum) = b.ratio(s, t.Values[0])
	case model.MultipleOf:
		s.MultipleOf = b.ratio(s, t.Values[0])
	case model.MinSize:
		s.MinLength = new(int(t.Count))
	case model.MaxSize:
		s.MaxLength = new(int(t.Count))
	case model.Pattern:
		if t.Keyword == "format" {
			s.Format = format(t.Pattern)
		} else {
			s.Pattern = t.Pattern.Regexp()
		}
	}
}

func either[T any](condition bool, then, otherwise T) T {
	if condition {
		return then
	}
	return otherwise
}

var errMalformed = errors.New("malformed")

func format(members *stringset.Pattern) *library.Format {
	pattern := members.Regexp()
	return &library.Format{Name: members.Source(), Validate: func(v any) error {
		if text, ok := v.(string); ok && !pattern.MatchString(text) {
			return errMalformed
		}
		return nil
	}}
}

// enumOfAllTypes is there to be copied, since only the library can set the
// types that an enum looks at.
var enumOfAllTypes = sync.OnceValue(func() *library.Enum {
	const url = "urn:stempel:enum"
	compiler := library.NewCompiler()
	compiler.DefaultDraft(library.Draft7)
	if err := compiler.AddResource(url, map[string]any{"enum": []any{nil, true, 0.5, "", []any{}, map[string]any{}}}); err != nil {
		panic(err)
	}
	return compiler.MustCompile(url).Enum
})

// ratio returns nil for a number that the library cannot work with.
func (b *builder) ratio(s *library.Schema, v *model.Value) *big.Rat {
	text := v.Number.String()
	if !isModest(text) {
		b.unknown[s] = true
		return nil
	}
	ratio, _ := new(big.Rat).SetString(text)
	return ratio
}

// isModest reports whether a number is cheap to write out in full, as the library does.
func isModest(number string) bool {
	const largestExponent = 2000
	for i := range len(number) {
		if number[i] == 'e' || number[i] == 'E' {
			exponent, err := strconv.Atoi(number[i+1:])
			return err == nil && -largestExponent <= exponent && exponent <= largestExponent
		}
	}
	return true
}

// plain converts a value that s lists.
func (b *builder) plain(s *library.Schema, v *model.Value) any {
	switch v.Kind {
	case model.String:
		return v.Text
	case model.Boolean:
		return v.Text == "true"
	case model.Null:
		return nil
	case model.Array:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = b.plain(s, item)
		}
		return items
	case model.Object:
		members := make(map[string]any, len(v.Items))
		for i, item := range v.Items {
			members[v.Names.List[i]] = b.plain(s, item)
		}
		return members
	default:
		if text := v.Number.String(); isModest(text) {
			return json.Number(text)
		}
		b.unknown[s] = true
		return nil
	}
}
