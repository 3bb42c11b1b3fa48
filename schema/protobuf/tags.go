package protobuf

import (
	"slices"
	"strings"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

const confluentPrefix = "confluent."

func appendTagged(tagged []schema.TaggedEntity, prefix string, messages []*syntax.Message) []schema.TaggedEntity {
	for _, message := range messages {
		path := prefix + message.Name
		if tags := tagsIn(message.Options, confluentPrefix+"message_meta"); tags != nil {
			tagged = append(tagged, schema.TaggedEntity{Path: path, IsRecord: true, Tags: tags})
		}
		fields := slices.SortedFunc(message.AllFields, func(a, b *syntax.Field) int { return a.Offset - b.Offset })
		for _, field := range fields {
			if tags := tagsIn(field.Options, confluentPrefix+"field_meta"); tags != nil {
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
	for _, option := range options {
		if first := option.Name[0]; !first.IsExtension || strings.TrimPrefix(first.Name, ".") != meta {
			continue
		}
		for _, member := range option.Nested().Items {
			if member.Key == "tags" {
				for _, tag := range member.Elements() {
					tags = append(tags, tag.Text)
				}
			}
		}
	}
	return unusedNames(tags, map[string]bool{})
}
