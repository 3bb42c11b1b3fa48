package registry

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf"
)

// Comments maps full names to their Protobuf comments. They belong to a version,
// not to its schema, which texts with other comments share.
type Comments map[string]string

// CommentsOf is empty for other formats, and if the submitted text cannot be read.
func (r *Registry) CommentsOf(ctx context.Context, v *Version) Comments {
	return commentsIn(r.commentedText(ctx, v).Text)
}

func commentsIn(text string) Comments {
	if !strings.Contains(text, "//") && !strings.Contains(text, "/*") {
		return nil
	}
	return protobuf.Comments(text)
}

// commentedText is empty for a version that cannot have comments.
func (r *Registry) commentedText(ctx context.Context, v *Version) Text {
	if v.Schema.Format != schema.Protobuf || !v.hasSource {
		return Text{}
	}
	return r.Submitted(ctx, v)
}

// Document gives the messages and fields that have no doc their comments.
func (c Comments) Document(structure *schema.Structure) {
	if len(c) == 0 {
		return
	}
	for described := range structure.Types() {
		if described.Kind == schema.KindRecord {
			described.Doc = cmp.Or(described.Doc, c[described.Name])
		}
		for _, field := range described.Fields {
			field.Doc = cmp.Or(field.Doc, c[field.FullName("")])
		}
	}
}

// documented returns a copy, since searches share the fields.
func (c Comments) documented(fields []FoundField) []FoundField {
	fields = slices.Clone(fields)
	for i, field := range fields {
		fields[i].Doc = cmp.Or(field.Doc, c[field.Path])
	}
	return fields
}

func (c Comments) words() string { return folded(strings.Join(slices.Collect(maps.Values(c)), " ")) }
