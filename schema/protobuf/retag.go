package protobuf

import (
	"slices"

	"github.com/stempel-registry/stempel/schema"
	"github.com/stempel-registry/stempel/schema/protobuf/internal/syntax"
)

// Retag edits the tags of the file's messages and fields, and imports Confluent's
// options if need be. A path may name the package, and a field's oneof.
func (s *Schema) Retag(edits *schema.TagEdits) (string, error) {
	_, main := s.relink()
	file, usesMeta := main.file, false
	retag := func(options *[]syntax.Option, meta, path string) {
		for _, spelling := range []string{path, qualified(file.Package, path)} {
			if tags, found := edits.Apply(spelling, meta == messageMeta, tagsIn(*options, meta)); found {
				*options, usesMeta = withTags(*options, meta, tags), usesMeta || len(tags) > 0
			}
		}
	}
	eachMessage("", file.Messages, func(path string, message *syntax.Message) {
		retag(&message.Options, messageMeta, path)
		for field := range message.AllFields {
			retag(&field.Options, fieldMeta, path+"."+field.Name)
		}
		for _, oneof := range message.Oneofs {
			for _, field := range oneof.Fields {
				retag(&field.Options, fieldMeta, path+"."+oneof.Name+"."+field.Name)
			}
		}
	})
	if usesMeta && !slices.ContainsFunc(file.Imports, func(i syntax.Import) bool { return i.Path == metaPath }) {
		file.Imports = append(file.Imports, syntax.Import{Path: metaPath})
	}
	return syntax.Print(file, len(s.canonical)), nil
}

// withTags gathers all settings of one of Confluent's options into one, with these tags.
func withTags(options []syntax.Option, meta string, tags []string) []syntax.Option {
	var members []syntax.Value
	places := map[string]int{}
	for member := range metaMembers(options, meta) {
		if i, isRepeated := places[member.Key]; isRepeated {
			members[i] = syntax.Join(members[i], member)
		} else if member.Key != "tags" {
			places[member.Key], members = len(members), append(members, member)
		}
	}
	if len(tags) > 0 {
		list := syntax.Value{Kind: syntax.List, Key: "tags"}
		for _, tag := range tags {
			list.Items = append(list.Items, syntax.Value{Kind: syntax.String, Text: tag})
		}
		members = append(members, list)
	}
	options = slices.DeleteFunc(options, func(option syntax.Option) bool { return setsMeta(option, meta) })
	if len(members) == 0 {
		return options
	}
	return append(options, syntax.NewOption(meta, true, syntax.Value{Kind: syntax.Aggregate, Items: members}))
}
