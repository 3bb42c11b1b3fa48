package registry

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/internal/cache"
	"github.com/stempel-registry/stempel/schema"
)

// FoundField is a field, or a named type, as a search shows it.
type FoundField struct {
	// Path is the full name, as rules and metadata tags spell it.
	Path   string   `json:"path"`
	IsType bool     `json:"isType,omitzero"`
	Type   string   `json:"type,omitzero"`
	Doc    string   `json:"doc,omitzero"`
	Tags   []string `json:"tags,omitempty"`

	// name is the part of the path that is searched.
	name string
	// written is set for a field in the schema's own text.
	written *schema.Field
}

func (f FoundField) carries(tag string) bool {
	return slices.ContainsFunc(f.Tags, func(carried string) bool { return folded(carried) == tag })
}

func (f FoundField) text() string {
	return folded(f.name + " " + f.Doc + " " + strings.Join(f.Tags, " "))
}

func (f FoundField) mentions(words []string) bool {
	text := f.text()
	return slices.ContainsFunc(words, func(word string) bool { return strings.Contains(text, word) })
}

const foundCacheBytes = 8 << 20

func newFoundFields() *cache.Cache[*Schema, []FoundField] {
	return cache.ByWeight(foundCacheBytes, func(stored *Schema, fields []FoundField) int {
		const perField = 256
		// An entry keeps the text alive, also once the schema is deleted.
		size := stored.TextBytes()
		for _, field := range fields {
			size += perField + field.size()
		}
		return size
	})
}

// fieldsOfHit remembers its results, which must not be changed: someone who types
// meets the same schemas with each letter.
func (p *parser) fieldsOfHit(ctx context.Context, s *Snapshot, stored *Schema) ([]FoundField, error) {
	if fields, ok := p.found.Get(stored); ok && stored.words.Load() != nil {
		return fields, nil
	}
	fields, err := p.fieldsOf(ctx, s, stored)
	if err == nil {
		p.found.Set(stored, fields)
	}
	return fields, err
}

// fieldsOf lists a schema's named types and fields, and leaves its words with it.
// It keeps out of the cache of parsed schemas, which a search would flush.
func (p *parser) fieldsOf(ctx context.Context, s *Snapshot, stored *Schema) ([]FoundField, error) {
	leave, err := p.gate.enter(ctx)
	if err != nil {
		return nil, err
	}
	defer leave()
	parsed, cached := p.parsed.Get(stored.closure)
	if !cached {
		parsed, err = p.parseAnew(pastGate(ctx), s, stored)
	}
	var fields []FoundField
	if err == nil {
		fields = describeFields(parsed.Structure(), stored)
	} else if !unreadable(err) {
		return nil, err
	}
	if stored.words.Load() == nil {
		stored.words.Store(wordsOf(stored, fields))
	}
	return fields, nil
}

// describedBytes bounds a schema's fields as listed. Each repeats names, docs and
// tags from elsewhere, so that a megabyte of text could come to gigabytes.
const describedBytes = 32 << 20

func (f FoundField) size() int {
	const perTag = 64
	size := len(f.Path) + len(f.Type) + len(f.Doc)
	for _, tag := range f.Tags {
		size += perTag + len(tag)
	}
	return size
}

func describeFields(structure *schema.Structure, stored *Schema) (fields []FoundField) {
	tagger, room := stored.Metadata.Tagger(), describedBytes
	for described := range structure.Types() {
		isNamed := stored.Format != schema.JSON && (described.Kind == schema.KindRecord || described.Kind == schema.KindEnum || described.Kind == schema.KindFixed)
		if isNamed {
			fields = append(fields, FoundField{Path: described.Name, name: described.Name, IsType: true, Doc: described.Doc, Tags: described.Tags})
		} else if described == structure.Roots[0] && len(described.Doc)+len(described.Tags) > 0 {
			fields = append(fields, FoundField{Path: schema.RootPath, IsType: true, Doc: described.Doc, Tags: described.Tags})
		}
	}
	for path, field := range structure.Fields() {
		found := FoundField{Path: path, name: field.Name, Type: field.Type.String(), Doc: field.Doc, Tags: tagger.TagsOf(path, field.Tags)}
		if field.Offset != schema.NoOffset {
			found.written = &schema.Field{Name: field.Name, Doc: field.Doc, Tags: found.Tags}
		}
		if stored.Format == schema.JSON {
			// A definition has no name to be listed under, so it speaks through its uses.
			if found.Tags = sortedSet(slices.Concat(found.Tags, valueTags(field.Type, 2))); found.Doc == "" {
				found.Doc = field.Type.Doc
			}
		}
		if room -= found.size(); room < 0 {
			break
		}
		fields = append(fields, found)
	}
	if stored.Format == schema.JSON && stored.Metadata != nil {
		fields = append(fields, unlistedPaths(stored.Metadata.Tags, fields)...)
	}
	return fields
}

// valueTags gathers the tags of a type, and of its items and branches to some depth.
func valueTags(t *schema.Type, depth int) []string {
	const mostBranches = 16
	if t == nil || depth < 0 {
		return nil
	}
	tags := slices.Concat(t.Tags, valueTags(t.Element, depth-1))
	for _, branch := range t.Branches[:min(len(t.Branches), mostBranches)] {
		tags = append(tags, valueTags(branch, depth-1)...)
	}
	return tags
}

// unlistedPaths returns the tagged paths that match none of the fields, as one
// does that leads into a JSON definition at its second use.
func unlistedPaths(tags map[string][]string, fields []FoundField) (unlisted []FoundField) {
	byPath := &schema.Metadata{Tags: map[string][]string{}}
	for path := range tags {
		byPath.Tags[path] = []string{path}
	}
	tagger, left := byPath.Tagger(), maps.Clone(tags)
	for _, field := range fields {
		for _, path := range tagger.TagsOf(field.Path, nil) {
			delete(left, path)
		}
	}
	for _, path := range sortedKeys(left) {
		unlisted = append(unlisted, FoundField{Path: path, Tags: left[path], written: &schema.Field{Tags: left[path]}})
	}
	return unlisted
}

// ownFields keeps what was not worked out from the text of a reference.
func ownFields(fields []FoundField) (own []FoundField) {
	for _, field := range fields {
		if written := field.written; written != nil {
			own = append(own, FoundField{Path: field.Path, name: written.Name, Doc: written.Doc, Tags: written.Tags})
		}
	}
	return own
}
