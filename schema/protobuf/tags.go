package protobuf

import (
	"iter"
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

const (
	confluentPrefix = "confluent."
	messageMeta     = confluentPrefix + "message_meta"
	fieldMeta       = confluentPrefix + "field_meta"
)

func appendTagged(tagged []schema.TaggedEntity, prefix string, messages []*syntax.Message) []schema.TaggedEntity {
	for _, message := range messages {
		path := prefix + message.Name
		if tags := tagsIn(message.Options, messageMeta); tags != nil {
			tagged = append(tagged, schema.TaggedEntity{Path: path, IsRecord: true, Tags: tags})
		}
		fields := slices.SortedFunc(message.AllFields, func(a, b *syntax.Field) int { return a.Offset - b.Offset })
		for _, field := range fields {
			if tags := tagsIn(field.Options, fieldMeta); tags != nil {
				tagged = append(tagged, schema.TaggedEntity{Path: path + "." + field.Name, Tags: tags})
			}
			if field.Group != nil {
				tagged = appendTagged(tagged, path+".", []*syntax.Message{field.Group})
			}
		}
		tagged = appendTagged(tagged, path+".", message.Messages)
	}
	return tagged
}

// tagsIn returns the tags that one of Confluent's options lists, each once.
func tagsIn(options []syntax.Option, meta string) []string {
	var tags []string
	for member := range metaMembers(options, meta) {
		if member.Key == "tags" {
			for _, tag := range member.Elements() {
				tags = append(tags, tag.Text)
			}
		}
	}
	return unusedNames(tags, map[string]bool{})
}

func docIn(options []syntax.Option, meta string) (doc string) {
	for member := range metaMembers(options, meta) {
		if member.Key == "doc" {
			doc = member.Text
		}
	}
	return doc
}

func setsMeta(option syntax.Option, meta string) bool {
	first := option.Name[0]
	return first.IsExtension && strings.TrimPrefix(first.Name, ".") == meta
}

// metaMembers yields all that is set in one of Confluent's options.
func metaMembers(options []syntax.Option, meta string) iter.Seq[syntax.Value] {
	return func(yield func(syntax.Value) bool) {
		for _, option := range options {
			if !setsMeta(option, meta) {
				continue
			}
			for _, member := range option.Nested().Items {
				if !yield(member) {
					return
				}
			}
		}
	}
}
