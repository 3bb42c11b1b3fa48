package validate

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/stempel-registry/stempel/schema/jsonschema/internal/decimal"
	"github.com/stempel-registry/stempel/schema/jsonschema/internal/model"
)

// Quick recognizes most valid messages in one pass, without building them. It
// knows only the usual keywords and never refuses: what it does not accept goes
// to the library.
type Quick struct {
	// kinds holds those that may be accepted. Null always is, if it is there.
	kinds    model.Kinds
	takesAll bool
	// scalar holds the keywords for strings and numbers, and sizes those on size.
	scalar, sizes []*model.Term
	names         *model.Names
	properties    []*Quick
	required      *model.Names
	isRequired    []bool
	// These are for items and additional properties. Nil accepts all.
	restOfArray, restOfObject *Quick
	// inner is set for a choice between null and another schema.
	inner *Quick
}

// NewQuick returns a recognizer that is safe for concurrent use.
func NewQuick(graph *model.Graph) *Quick {
	b := quickBuilder{built: make([]*Quick, graph.Size())}
	root := b.schema(graph.Root)
	for i := 0; i < len(b.pending); i++ {
		b.fill(b.built[b.pending[i].ID], b.pending[i])
	}
	return root
}

type quickBuilder struct {
	built   []*Quick
	pending []*model.Term
}

func (b *quickBuilder) schema(t *model.Term) *Quick {
	if t = t.Plain(); b.built[t.ID] == nil {
		b.built[t.ID] = &Quick{kinds: t.May, takesAll: t.IsTrue()}
		b.pending = append(b.pending, t)
	}
	return b.built[t.ID]
}

func (b *quickBuilder) fill(q *Quick, t *model.Term) {
	keywords := []*model.Term{t}
	if t.Op == model.All {
		keywords = t.Args
	}
	if t.IsNullable() {
		other := either(t.Args[0].May == model.Null, t.Args[1], t.Args[0])
		q.inner, keywords = b.schema(other), nil
	}
	for _, keyword := range keywords {
		b.keyword(q, keyword)
	}
	q.kinds &= t.Must | ^model.Null
	for _, name := range namesOf(q.names) {
		q.isRequired = append(q.isRequired, q.required.Has(name))
	}
}

func namesOf(names *model.Names) []string {
	if names == nil {
		return nil
	}
	return names.List
}

func (b *quickBuilder) keyword(q *Quick, t *model.Term) {
	switch {
	case t.Op == model.Type:
	case t.Op == model.Enum:
		q.kinds, q.scalar = q.kinds&(model.String|model.Null), append(q.scalar, t)
	case t.Op == model.Minimum || t.Op == model.Maximum || t.Op == model.Pattern:
		q.scalar = append(q.scalar, t)
	case t.Op == model.MinSize || t.Op == model.MaxSize:
		q.sizes = append(q.sizes, t)
	case t.Op == model.Required && q.required == nil:
		q.required = t.Names
	case t.Op == model.Properties && q.names == nil:
		q.names = t.Names
		for _, property := range t.Args {
			q.properties = append(q.properties, b.schema(property))
		}
	case t.Op == model.Members && t.Keyword == "additionalProperties" && q.restOfObject == nil:
		q.restOfObject = b.schema(t.Args[1])
	case t.Op == model.Items && t.Count == 0 && q.restOfArray == nil:
		q.restOfArray = b.schema(t.Args[0])
	default:
		q.kinds &= t.Must
	}
}

type scan struct {
	jsontext.Decoder
	source   bytes.Buffer
	unquoted []byte
}

var scans = sync.Pool{New: func() any { return new(scan) }}

// Accepts reports whether a message is certainly valid.
func (q *Quick) Accepts(message []byte) bool {
	s := scans.Get().(*scan)
	defer scans.Put(s)
	s.source = *bytes.NewBuffer(message)
	s.Reset(&s.source)
	if !s.value(q) {
		return false
	}
	_, err := s.ReadToken()
	return errors.Is(err, io.EOF)
}

func (s *scan) token() bool {
	_, err := s.ReadToken()
	return err == nil
}

func (s *scan) text(raw jsontext.Value) []byte {
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	// The decoder has checked it.
	s.unquoted, _ = jsontext.AppendUnquote(s.unquoted[:0], raw)
	return s.unquoted
}

func (s *scan) value(q *Quick) bool {
	if q == nil || q.takesAll {
		return s.SkipValue() == nil
	}
	switch kind := s.PeekKind(); {
	case kind == 'n':
		return q.kinds&model.Null != 0 && s.token()
	case q.inner != nil:
		return s.value(q.inner)
	case kind == '{':
		return q.kinds&model.Object != 0 && s.token() && s.members(q) && s.token()
	case kind == '[':
		return q.kinds&model.Array != 0 && s.token() && s.items(q) && s.token()
	case kind == 't' || kind == 'f':
		return q.kinds&model.Boolean != 0 && s.token()
	}
	raw, err := s.ReadValue()
	switch {
	case err != nil:
		return false
	case raw[0] == '"':
		return q.kinds&model.String != 0 && (len(q.scalar)+len(q.sizes) == 0 || q.takesString(s.text(raw)))
	default:
		return q.takesNumber(raw)
	}
}

func (q *Quick) takesString(text []byte) bool {
	for _, t := range q.scalar {
		if t.Op == model.Enum && !t.Names.Has(string(text)) || t.Op == model.Pattern && !t.Pattern.Regexp().MatchString(string(text)) {
			return false
		}
	}
	return q.takesSize(model.String, utf8.RuneCount(text))
}

func (q *Quick) takesNumber(raw jsontext.Value) bool {
	if q.kinds&model.Number != model.Number && (q.kinds&model.Integer == 0 || bytes.ContainsAny(raw, ".eE")) {
		return false
	}
	for _, t := range q.scalar {
		if t.Op == model.Pattern {
			continue
		}
		number, ok := decimal.Parse(string(raw))
		order := number.Compare(t.Values[0].Number)
		if !ok || order == 0 && t.Exclusive || order < 0 && t.Op == model.Minimum || order > 0 && t.Op == model.Maximum {
			return false
		}
	}
	return true
}

func (q *Quick) takesSize(kind model.Kinds, size int) bool {
	for _, t := range q.sizes {
		if t.Kinds == kind && (t.Op == model.MinSize && int64(size) < t.Count || t.Op == model.MaxSize && int64(size) > t.Count) {
			return false
		}
	}
	return true
}

func (s *scan) items(q *Quick) bool {
	size := 0
	for ; s.PeekKind() != ']'; size++ {
		if !s.value(q.restOfArray) {
			return false
		}
	}
	return q.takesSize(model.Array, size)
}

func (s *scan) members(q *Quick) bool {
	// The decoder refuses a name that comes twice, so counting will do.
	size, missing, declared := 0, len(namesOf(q.required)), namesOf(q.names)
	for ; s.PeekKind() != '}'; size++ {
		raw, err := s.ReadValue()
		if err != nil {
			return false
		}
		// Members tend to come in the order of the schema.
		name, i, schema := s.text(raw), size, q.restOfObject
		if i >= len(declared) || declared[i] != string(name) {
			i = q.names.Index(string(name))
		}
		if i >= 0 {
			schema = q.properties[i]
		}
		if i >= 0 && q.isRequired[i] || i < 0 && q.required.Has(string(name)) {
			missing--
		}
		if !s.value(schema) {
			return false
		}
	}
	return missing == 0 && q.takesSize(model.Object, size)
}
