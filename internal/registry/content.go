package registry

import (
	"cmp"
	"crypto/md5"
	"crypto/sha256"
	"encoding/binary"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/go-json-experiment/json"
	"github.com/google/uuid"

	"github.com/stempel-registry/stempel/schema"
)

// Content is all that an id stands for.
type Content struct {
	Format     schema.Format
	Text       string
	References []schema.Reference
	Metadata   *schema.Metadata
	Rules      *schema.RuleSet
}

// Schema is content under an id. It is stored once in its context, however
// many versions hold it, and never changes.
type Schema struct {
	Format     schema.Format
	References []schema.Reference
	Metadata   *schema.Metadata
	Rules      *schema.RuleSet
	Context    string
	ID         int
	GUID       uuid.UUID

	text   packedText
	prints fingerprints
	// sameness covers the whole content, with the text in canonical form.
	sameness digest
	// closure covers all that parsing reads: the text and its references' texts.
	closure digest
	// sequence orders the ids of content that was imported under several.
	sequence int64
	// words is nil until a search has read the schema.
	words atomic.Pointer[searchWords]
}

// NewSchema returns content as a schema that is in no registry yet.
func NewSchema(context string, id int, c Content) *Schema {
	return newSchema(context, id, c, pack(readOnly(c.Text)))
}

func newSchema(context string, id int, c Content, text packedText) *Schema {
	return &Schema{
		Format: c.Format, text: text, References: c.References, Metadata: c.Metadata, Rules: c.Rules,
		Context: interned(context), ID: id,
	}
}

// Content makes the text anew: see [Schema.Text].
func (s *Schema) Content() Content {
	content := s.withoutText()
	content.Text = s.Text()
	return content
}

func (s *Schema) withoutText() Content {
	return Content{Format: s.Format, References: s.References, Metadata: s.Metadata, Rules: s.Rules}
}

// withPrints returns a copy that no search has read.
func (s *Schema) withPrints(prints fingerprints) *Schema {
	changed := newSchema(s.Context, s.ID, s.withoutText(), s.text)
	changed.GUID, changed.prints, changed.sameness, changed.closure, changed.sequence = s.GUID, prints, s.sameness, s.closure, s.sequence
	return changed
}

// fingerprints are what parsing yields for matching, kept so that a known text
// need not be parsed again.
type fingerprints struct {
	canonical digest
	identity  digest
}

// digest is a shortened SHA-256. Sameness rests on it and never on the GUID,
// whose parts run together and so can collide.
type digest [20]byte

func digestOf(text string) digest { return digester(readOnly(text)).sum() }

// TextDigest lets a caller that sends one text often have it hashed only once.
// A request may leave it out, and one of another text is ignored.
type TextDigest struct {
	text string
	sum  digest
	// alone is the text's closure if it has this format and no references.
	format schema.Format
	alone  digest
}

// DigestText hashes a schema's text. The format may be a guess.
func DigestText(format schema.Format, text string) TextDigest {
	format, sum := cmp.Or(format, schema.Avro), digestOf(text)
	return TextDigest{text, sum, format, make(digester, 0, 64).closure(format, sum).sum()}
}

// digester collects parts, each with its length, so that none runs into the next.
type digester []byte

func (d digester) text(part string) digester {
	return append(d.number(len(part)), part...)
}

func (d digester) number(part int) digester {
	return binary.AppendVarint(d, int64(part))
}

func (d digester) digest(part digest) digester { return append(d, part[:]...) }

// closure starts a schema's closure, which is whole unless it has references.
func (d digester) closure(format schema.Format, text digest) digester {
	return d.text(string(format)).digest(text)
}

func (d digester) sum() digest {
	full := sha256.Sum256(d)
	return digest(full[:len(digest{})])
}

// samenessOf digests content whose canonical text has the given digest.
func samenessOf(content Content, canonical digest) digest {
	return make(digester, 0, 128).text(string(content.Format)).digest(canonical).text(string(content.attachments())).sum()
}

// attachments is the stored form of everything but the format and the text.
type attachments struct {
	References []schema.Reference `json:"references,omitempty"`
	Metadata   *schema.Metadata   `json:"metadata,omitzero"`
	Rules      *schema.RuleSet    `json:"ruleSet,omitzero"`
}

func (c Content) attachments() []byte {
	if len(c.References) == 0 && c.Metadata == nil && c.Rules == nil {
		return nil
	}
	return mustMarshal(attachments{c.References, c.Metadata, c.Rules})
}

// mustMarshal is for the registry's own records, whose types always marshal.
func mustMarshal[Record jsonRecord](record Record) []byte {
	encoded, err := json.Marshal(record, json.Deterministic(true))
	if err != nil {
		panic(err)
	}
	return encoded
}

// guid is Confluent's: an MD5 of the parts, with nothing between them.
func (c Content) guid() uuid.UUID {
	input := readOnly(c.Text) // it is full, so an append copies it
	add := func(parts ...string) {
		for _, part := range parts {
			input = append(input, part...)
		}
	}
	addPairs := func(pairs map[string]string) {
		for _, key := range sortedKeys(pairs) {
			add(key, pairs[key])
		}
	}
	const present = "\x01"
	for _, reference := range c.References {
		add(reference.Name, reference.Subject, fourBytes(reference.Version))
	}
	if m := c.Metadata; m != nil {
		add(present)
		for _, path := range sortedKeys(m.Tags) {
			add(path)
			add(m.Tags[path]...)
		}
		addPairs(m.Properties)
		add(m.Sensitive...)
	}
	if c.Rules != nil {
		add(present)
		for _, rule := range c.Rules.All() {
			add(rule.Name, rule.Doc, rule.Kind, rule.Mode, rule.Type)
			add(rule.Tags...)
			addPairs(rule.Params)
			add(rule.Expr, rule.OnSuccess, rule.OnFailure)
			if rule.Disabled {
				add(present)
			}
		}
		add(c.Rules.EnableAt)
	}
	return md5.Sum(input)
}

func sortedKeys[V string | []string](pairs map[string]V) []string {
	return slices.SortedFunc(maps.Keys(pairs), schema.CompareUTF16)
}
